"""What a soak needs beside the grid and the probes, to go on where it or another left off."""

from pydantic import Field

from archive_server.elites import entries
from archive_server.epochs import current_epoch
from archive_server.ledger import elites_of
from archive_server.models import Count, Entry, Fraction, GenomeJson, Model
from archive_server.registry import checked
from archive_server.sql import Connection, all_rows
from personas.roles import Cell, Role


class StoredCounter(Model):
    genome: GenomeJson
    battles: float = Field(gt=0, le=1e9)
    share: Fraction


class Counters(Model):
    """The best counter so far on each mover, to one role's strong elite. Each must fight again to join a panel."""

    role: Role
    epoch: Count
    leaders: list[StoredCounter] = Field(max_length=100)


def challengers(db: Connection) -> list[Entry]:
    """Of those bred for each cell with a whole block in this epoch: the youngest, and for an empty cell the best."""
    epoch = current_epoch(db)
    elites = elites_of(db, epoch)
    of_each_cell = """SELECT persona, target, personas.skill, max({}) FROM standings CROSS JOIN personas ON id = persona
                      WHERE standings.epoch = ? AND blocks GROUP BY target, personas.skill"""
    youngest, best = (all_rows(db, of_each_cell.format(most), [epoch]) for most in ("persona", "mean"))
    ids = [persona for persona, *cell, _ in youngest if persona != elites.get(Cell(*cell))]
    ids += [persona for persona, *cell, _ in best if Cell(*cell) not in elites]
    return list(entries(db, epoch, ids).values())


def counters(db: Connection) -> list[Counters]:
    rows = all_rows(db, "SELECT value FROM meta WHERE name GLOB 'counters_*' ORDER BY name")
    return [Counters.model_validate_json(text) for (text,) in rows]


def keep_counters(db: Connection, found: Counters) -> None:
    for leader in found.leaders:
        checked(leader.genome)
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (f"counters_{found.role}", found.model_dump_json()))

"""Who the elites are. Every page, command and export asks here.

A league's new epoch changes only the panel. So until a cell has an elite there, it shows the one that was carried in,
with its score from the epoch that last gave it one.
"""

from collections import defaultdict
from collections.abc import Iterable

from archive_server import registry
from archive_server.epochs import spec_of
from archive_server.ledger import elites_of
from archive_server.models import Entry
from archive_server.sql import Connection
from archive_server.tallies import load_scorecards
from personas.roles import CELLS, Cell


def holders(db: Connection, epoch: int) -> dict[Cell, tuple[int, int]]:
    """Each elite's id, and the epoch of its score: an earlier one, while it waits to be scored again."""
    scored = elites_of(db, epoch)
    carried = _carried(db, epoch) if len(scored) < len(CELLS) else {}
    waiting = {cell: (elite, held) for cell, (elite, held) in carried.items() if elite not in scored.values()}
    return waiting | {cell: (elite, epoch) for cell, elite in scored.items()}


def elites(db: Connection, epoch: int) -> dict[Cell, Entry]:
    """In the grid's order."""
    return _entries_of(db, holders(db, epoch))


def qd_score(grid: dict[Cell, Entry]) -> float:
    return sum(each.standing.shown.mean for each in grid.values() if each.standing.shown)


def carried_elites(db: Connection, epoch: int) -> dict[Cell, Entry]:
    """Those that the epoch showed when it began."""
    return _entries_of(db, _carried(db, epoch))


def entries(db: Connection, epoch: int, ids: Iterable[int]) -> dict[int, Entry]:
    personas = registry.personas_by_id(db, ids)
    cards = load_scorecards(db, epoch, spec_of(db, epoch), personas.values())
    return {id: Entry(persona=each, standing=cards[id].standing(), epoch=epoch) for id, each in personas.items()}


def _carried(db: Connection, epoch: int) -> dict[Cell, tuple[int, int]]:
    return registry.outgoing_elites(db, epoch) if epoch and spec_of(db, epoch).league_age else {}


def _entries_of(db: Connection, held: dict[Cell, tuple[int, int]]) -> dict[Cell, Entry]:
    by_epoch = defaultdict(list)
    for elite, epoch in held.values():
        by_epoch[epoch].append(elite)
    found = {epoch: entries(db, epoch, ids) for epoch, ids in by_epoch.items()}
    return {cell: found[held[cell][1]][held[cell][0]] for cell in CELLS if cell in held}

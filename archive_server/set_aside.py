"""Counts an archive afresh after a learner is set aside or restored: elites, and all that was built on them."""

from collections.abc import Mapping

from archive_server.database import Connection, all_rows
from archive_server.epoch_spec import EpochSpec, PanelMember
from archive_server.ledger import Ledger, elites_of
from archive_server.registry import name_of
from personas.roles import Cell, Role

# What the outgoing epoch was given passes on if it was never scored or its cell never filled, so nobody is lost.
CARRIED = """
SELECT :epoch, elite, role FROM cells WHERE epoch = :epoch - 1 AND elite IS NOT NULL
UNION ALL
SELECT :epoch, persona, seeds.role FROM seeds JOIN personas ON id = persona
LEFT JOIN cells ON (cells.epoch, cells.role, cells.skill) = (seeds.epoch, seeds.role, personas.skill)
WHERE seeds.epoch = :epoch - 1 AND (elite IS NULL OR NOT EXISTS (
    SELECT 1 FROM standings WHERE (standings.epoch, standings.persona) = (seeds.epoch, seeds.persona) AND blocks))
"""
_CREDENTIALS = (
    "SELECT elite FROM cells WHERE elite IS NOT NULL",
    "SELECT DISTINCT persona FROM standings",
)


def recount(db: Connection, specs: Mapping[int, EpochSpec], reason: str) -> tuple[int, set[int]]:
    """`specs` are those of the epochs to count, oldest first, up to the current one.

    Returns how many cells changed hands, and the personas that have lost their last cell or their last sample.
    """
    credited = [{row[0] for row in all_rows(db, sql)} for sql in _CREDENTIALS]
    inherited = {epoch: all_rows(db, CARRIED, {"epoch": epoch}) for epoch in specs}
    changed = 0
    for epoch, spec in specs.items():
        db.executemany("DELETE FROM seeds WHERE (epoch, persona, role) = (?, ?, ?)", inherited[epoch])
        db.execute(f"INSERT OR IGNORE INTO seeds {CARRIED}", {"epoch": epoch})
        before = elites_of(db, epoch)
        ledger = Ledger(db, epoch, spec, dict(before))
        ledger.recompute(reason)
        changed += sum(before.get(cell) != ledger.elites.get(cell) for cell in before | ledger.elites)
    lost = [had - {row[0] for row in all_rows(db, sql)} for had, sql in zip(credited, _CREDENTIALS, strict=True)]
    return changed, set().union(*lost)


def is_among(member: PanelMember, personas: set[int]) -> bool:
    """A bred member has its persona's name. A stock one never does, even if the archive holds its genome."""
    if member.persona:
        return member.persona in personas
    number = member.name.rpartition("#")[2]
    if not (number.isdecimal() and int(number) in personas):
        return False
    return any(member.name == name_of(Cell(role, member.skill), int(number)) for role in Role)

"""Stops or resumes counting a learner's samples, and counts afresh the elites and all that was built on them."""

from archive_server import epochs, style_map
from archive_server.epoch_spec import PanelMember
from archive_server.errors import NotFound
from archive_server.ledger import Ledger, elites_of, log_event
from archive_server.registry import name_of
from archive_server.sql import Connection, all_rows, one_row, one_value
from archive_server.tallies import epochs_fought_in
from personas.errors import suggestion
from personas.roles import Cell, Role


def change(db: Connection, learner: str, aside: bool) -> int:
    """Returns how many cells changed hands."""
    row = one_row(db, "SELECT id, set_aside FROM learners WHERE token = ?", [learner])
    if row is None:
        known = [token for (token,) in all_rows(db, "SELECT token FROM learners")]
        raise NotFound(f"there is no learner {learner[:80]!r}{suggestion(learner[:80], known)}")
    if row["set_aside"] == aside:
        return 0
    epoch, reason = epochs.current_epoch(db), f"learner {learner} was {'set aside' if aside else 'restored'}"
    spec = epochs.spec_of(db, epoch)
    whole = [number for (number,) in all_rows(db, "SELECT number FROM epochs WHERE NOT pruned ORDER BY 1")]
    credentials = [_credentials(db, member) for member in spec.panel]
    with style_map.recounting(db, {number: epochs.spec_of(db, number) for number in whole}, row["id"]):
        db.execute("UPDATE learners SET set_aside = ? WHERE id = ?", (aside, row["id"]))
    log_event(db, epoch, "learner", reason)
    first = one_value(db, "SELECT epoch FROM samples WHERE learner = ? ORDER BY id LIMIT 1", [row["id"]])
    changed = sum(_recount(db, number, reason) for number in whole if first and number >= first)
    kept = [had <= _credentials(db, member) for member, had in zip(spec.panel, credentials, strict=True)]
    if not any(keep and member.tells_role for member, keep in zip(spec.panel, kept, strict=True)):
        kept = [keep or member.tells_role for member, keep in zip(spec.panel, kept, strict=True)]
    if aside and not all(kept):  # an epoch's panel never changes
        panel = [member for member, keep in zip(spec.panel, kept, strict=True) if keep]
        epochs.begin(db, spec.model_copy(update={"panel": panel}))
    return changed


def _recount(db: Connection, epoch: int, reason: str) -> int:
    epochs.carry_into(db, epoch)
    before = elites_of(db, epoch)
    ledger = Ledger(db, epoch, epochs.spec_of(db, epoch), dict(before))
    ledger.recompute(reason)
    return sum(before.get(cell) != ledger.elites.get(cell) for cell in before | ledger.elites)


def _credentials(db: Connection, member: PanelMember) -> set[str]:
    """What a bred member has to show for its place."""
    if (persona := _persona_of(member)) is None:
        return set()
    held = one_value(db, "SELECT 1 FROM cells WHERE elite = ?", [persona])
    return {name for name, has in (("a cell", held), ("samples", epochs_fought_in(db, persona))) if has}


def _persona_of(member: PanelMember) -> int | None:
    """A bred member has its persona's name. A stock one never does, even if the archive holds its genome."""
    number = member.name.rpartition("#")[2]
    if member.persona or not number.isdecimal():
        return member.persona
    return int(number) if any(member.name == name_of(Cell(role, member.skill), int(number)) for role in Role) else None

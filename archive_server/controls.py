"""What a user changes in a running archive: its settings, its candidates and its pin."""

from collections.abc import Mapping, Sequence
from typing import Any

from archive_server import registry, reports
from archive_server.bodies import Added
from archive_server.epochs import current_epoch, enter
from archive_server.errors import ArchiveError
from archive_server.ledger import log_event
from archive_server.models import NewPersona, Settings, StoredPersona, this_platform
from archive_server.sql import Connection, one_value
from personas.errors import suggestion
from personas.words import counted


def change_settings(db: Connection, changes: Mapping[str, Any]) -> Settings:
    old = reports.settings(db).model_dump()
    for name in changes.keys() - old.keys():
        raise ArchiveError(f"there is no setting {name[:80]!r}{suggestion(name[:80], old)}")
    settings = Settings.model_validate({**old, **changes}, strict=True)
    if changed := [f"{name} {old[name]} -> {value}" for name, value in settings if value != old[name]]:
        db.execute("INSERT OR REPLACE INTO meta VALUES ('settings', ?)", [settings.model_dump_json()])
        log_event(db, current_epoch(db), "settings", ", ".join(changed))
    return settings


def add(db: Connection, personas: Sequence[NewPersona]) -> list[Added]:
    epoch = current_epoch(db)
    known = one_value(db, "SELECT count(*) FROM seeds WHERE epoch = ?", [epoch])
    ids = [enter(db, each, this_platform(), epoch) for each in personas]
    if new := one_value(db, "SELECT count(*) FROM seeds WHERE epoch = ?", [epoch]) - known:
        log_event(db, epoch, "added", f"{counted(new, 'candidate')} added")
    stored = registry.personas_by_id(db, ids)
    blocks = "SELECT blocks FROM standings WHERE epoch = ? AND persona = ?"
    return [Added(persona=stored[id], scored=bool(one_value(db, blocks, (epoch, id)))) for id in ids]


def pin(db: Connection, persona: int | NewPersona | None) -> StoredPersona | None:
    epoch, old = current_epoch(db), reports.pinned(db)
    number = enter(db, persona, this_platform(), epoch) if isinstance(persona, NewPersona) else persona or 0
    db.execute("INSERT OR REPLACE INTO meta VALUES ('pin', ?)", [number])
    new = reports.pinned(db)
    if new != old:
        reason = f"pinned {new.name}" if new else "cleared the pin"
        log_event(db, epoch, "pin", reason, persona=number or None)
    return new

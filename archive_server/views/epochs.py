"""The epochs, and what the current one offers to choose from."""

from operator import attrgetter

from archive_server import reports
from archive_server.elites import elites, qd_score
from archive_server.epoch_spec import EpochSpec
from archive_server.epochs import current_epoch, described, spec_of
from archive_server.models import Settings
from archive_server.routes import Query, whole_number
from archive_server.sql import Connection
from archive_server.store import Store
from archive_server.views.rows import Json

_LISTED = 10


def epochs(store: Store, query: Query) -> list[Json]:
    """The latest few up to the one asked for, newest first."""
    with store.reading() as db:
        last = min(whole_number(query, "last", current_epoch(db)), current_epoch(db))
        return [_summary(db, number) for number in range(last, max(last - _LISTED, 0), -1)]


def _summary(db: Connection, number: int) -> Json:
    epoch, grid = described(db, number), elites(db, number)
    return (
        epoch.model_dump(exclude={"spec"})
        | _conditions(epoch.spec)
        | {
            "is_current": number == current_epoch(db),
            "coverage": len(grid),
            "qd_score": qd_score(grid),
            "waiting": sum(each.epoch < number for each in grid.values()),
        }
    )


def choices(store: Store, query: Query) -> Json:
    with store.reading() as db:
        epoch = current_epoch(db)
        return {
            "epoch": epoch,
            "conditions": _conditions(spec_of(db, epoch)) if epoch else None,
            "elites": sorted((each.persona for each in elites(db, epoch).values()), key=attrgetter("name")),
            "pin": reports.pinned(db),
            "settings": reports.settings(db),
            "settings_schema": Settings.model_json_schema()["properties"],
        }


def _conditions(spec: EpochSpec) -> Json:
    members = {
        "panel": [spec.panel[at].name for at in spec.block],
        "ladder": len(spec.ladder),
        "unseen": len(spec.unseen),
    }
    return spec.model_dump(include={"game", "behaviour_version", "rounds", "objective", "setup"}) | members

"""The epochs, and what the current one offers to choose from."""

from archive_server import reports
from archive_server.epoch_spec import EpochSpec
from archive_server.models import Settings
from archive_server.routes import Query
from archive_server.store import Store, current_epoch
from archive_server.views.rows import Json, records


def epochs(store: Store, query: Query) -> list[Json]:
    with store.reading() as db:
        found = records(
            db,
            """SELECT number, started, pruned, sum(samples) AS samples,
                      count(elite) AS coverage, total((
                          SELECT avg(score / samples) FROM tallies
                          WHERE epoch = number AND persona = elite AND held_out)) AS qd_score
               FROM epochs JOIN cells ON epoch = number GROUP BY number ORDER BY number DESC""",
        )
        return [epoch | _conditions(store.spec(db, epoch["number"])) for epoch in found]


def choices(store: Store, query: Query) -> Json:
    with store.reading() as db:
        epoch = current_epoch(db)
        return {
            "epoch": epoch,
            "conditions": _conditions(store.spec(db, epoch)) if epoch else None,
            "elites": records(
                db,
                """SELECT id, name, cells.skill FROM cells JOIN personas ON id = elite
                   WHERE cells.epoch = ? ORDER BY name""",
                [epoch],
            ),
            "pin": reports.pinned(db),
            "settings": reports.settings(db),
            "settings_schema": Settings.model_json_schema()["properties"],
        }


def _conditions(spec: EpochSpec) -> Json:
    panel = [opponent.name for opponent in spec.panel]
    return spec.model_dump(include={"behaviour_version", "rounds", "objective", "setup"}) | {"panel": panel}

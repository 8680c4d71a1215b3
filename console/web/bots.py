"""Stored gauntlets."""

from archive_server.errors import NotFound
from archive_server.gauntlets import Gauntlet
from archive_server.routes import Query
from archive_server.store import Store
from archive_server.views.rows import Json, records
from console.web.trials import recordings_of
from personas.game.measures import in_words
from soak.lab.gauntlet.changes import changes, last_version

_RUNS_LISTED = 50
_BOTS = "SELECT name, token AS latest, max(id) AS number FROM gauntlets GROUP BY name ORDER BY number DESC"
_SUMMARY = {"id", "content_hash", "time", "finished", "share", "low", "high"}


def bots(store: Store, query: Query) -> Json:
    """The gauntlet asked for, or else the newest, with the others of its name."""
    with store.reading() as db:
        names = records(db, _BOTS)
    if not names and "gauntlet" not in query:
        return {"shown": None}
    shown = _gauntlet(store, query["gauntlet"] if "gauntlet" in query else names[0]["latest"])
    runs = store.gauntlets(shown.name, limit=_RUNS_LISTED)
    earlier = last_version(shown, [run for run in runs if run.time < shown.time])
    return {
        "bots": names,
        "runs": [run.model_dump(include=_SUMMARY) | {"even_skill": run.even and run.even.skill} for run in runs],
        "shown": shown,
        "description": in_words(shown.measures),
        "changes": changes(earlier, shown).lines if earlier else [],
        "recordings": list(recordings_of(store, shown)),
    }


def _gauntlet(store: Store, id: str) -> Gauntlet:
    for found in store.gauntlets(id=id):
        return found
    raise NotFound(f"there is no gauntlet {id[:80]!r}")

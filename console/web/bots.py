"""Stored gauntlets, and their recordings."""

from pathlib import Path

from starlette.responses import FileResponse

from archive_server.errors import NotFound
from archive_server.gauntlets import Gauntlet, recordings_folder
from archive_server.routes import Query
from archive_server.store import Store
from archive_server.views.rows import Json, records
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
        "recordings": list(_recordings(store, shown)),
    }


def recording(store: Store, query: Query) -> FileResponse:
    """Only a file that a stored gauntlet names."""
    gauntlet, name = _gauntlet(store, query.get("gauntlet", "")), query.get("recording", "")
    if path := _recordings(store, gauntlet).get(name):
        return FileResponse(path, media_type="application/gzip")
    raise NotFound(f"that gauntlet has no recording {name[:80]!r} beside the archive")


def _gauntlet(store: Store, id: str) -> Gauntlet:
    for found in store.gauntlets(id=id):
        return found
    raise NotFound(f"there is no gauntlet {id[:80]!r}")


def _recordings(store: Store, gauntlet: Gauntlet) -> dict[str, Path]:
    folder = recordings_folder(store.path, gauntlet.id)
    paths = [folder / row.recording for row in gauntlet.rows if row.recording]
    return {path.name: path for path in paths if path.is_file()}

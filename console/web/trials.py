"""Stored ladders, tunes and A/B tests, and the recordings of any trial."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from starlette.responses import FileResponse
from starlette.routing import Route

from archive_server.api import read_route
from archive_server.errors import NotFound
from archive_server.gauntlets import Gauntlet, recordings_folder
from archive_server.routes import Query
from archive_server.store import Store
from archive_server.trials import StoredTrial
from archive_server.views.rows import Json
from soak.lab.ladder import LadderResult
from soak.lab.reports import report_of
from soak.lab.trial_store import own_file

_LOOKED_AT = 2000
_LISTED = 50
_SILENT_SECONDS = 120  # after which a trial that never said that it had ended is taken for killed


@dataclass(frozen=True)
class Trials:
    """A trial that was run where there was no archive is in the user's state folder. Only their own machine sees it."""

    with_state_folder: bool

    def routes(self, store: Store) -> list[Route]:
        reads = {"trials": self.listed, "trial": self.report, "recording": self.recording}
        return [read_route(f"/console/{name}", store, read) for name, read in reads.items()]

    def listed(self, store: Store, query: Query) -> list[Json]:
        """Those of one kind, newest first."""
        with self._homes(store) as homes:
            found = [each for home in homes for each in home.trials(limit=_LOOKED_AT) if each.kind == query.get("kind")]
        latest = {each.id: each for each in sorted(found, key=lambda each: each.time)}
        return [_about(each) for each in sorted(latest.values(), key=lambda each: -each.time)[:_LISTED]]

    def report(self, store: Store, query: Query) -> Json:
        trial, folder = self._find(store, query.get("trial", ""))
        report = report_of(trial)
        return _about(trial) | {"report": report, "recordings": list(_present(folder, report))}

    def recording(self, store: Store, query: Query) -> FileResponse:
        """Only a file that a stored report names."""
        id, name = query.get("trial", ""), query.get("recording", "")
        if gauntlets := store.gauntlets(id=id):
            paths = recordings_of(store, gauntlets[0])
        else:
            trial, folder = self._find(store, id)
            paths = _present(folder, report_of(trial))
        if name not in paths:
            raise NotFound(f"that trial has no recording {name[:80]!r} beside the archive")
        return FileResponse(paths[name], media_type="application/gzip")

    def _find(self, store: Store, id: str) -> tuple[StoredTrial, Path]:
        """With the folder of its recordings."""
        with self._homes(store) as homes:
            found = [(each, recordings_folder(home.path, each.id)) for home in homes for each in home.trials(id)]
        if not found:
            raise NotFound(f"there is no trial {id[:80]!r}")
        return max(found, key=lambda each: each[0].time)

    @contextmanager
    def _homes(self, store: Store) -> Iterator[list[Store]]:
        if self.with_state_folder and own_file().is_file() and own_file().stat().st_size:
            with Store.open(own_file()) as own:
                yield [store, own]
        else:
            yield [store]


def _about(trial: StoredTrial) -> Json:
    is_running = bool(trial.progress) and not trial.finished and time.time() - trial.time < _SILENT_SECONDS
    return trial.model_dump(exclude={"report", "plan", "sizes"}) | {"running": is_running}


def recordings_of(store: Store, gauntlet: Gauntlet) -> dict[str, Path]:
    return _present(recordings_folder(store.path, gauntlet.id), gauntlet)


def _present(folder: Path, report: object) -> dict[str, Path]:
    rows = report.entries[0].rows if isinstance(report, LadderResult) else getattr(report, "rows", [])
    named = {row.recording for row in rows}
    return {path.name: path for path in folder.glob("*") if path.name in named and path.is_file()}

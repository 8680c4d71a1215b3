"""Where trials are kept: in the user's archive, or else in an archive of their own in the state folder."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from archive_server.client import ArchiveClient
from archive_server.errors import ArchiveError, NotFound
from archive_server.locations import is_url, path_of, state_folder
from archive_server.trials import MAX_BATTLES_PER_POST, StoredTrial, TrialBattle, TrialPost

_MOST_TRIALS = 10_000

Found = TypeVar("Found")


def own_file() -> Path:
    return state_folder() / "trials.db"


class TrialStore:
    """It reads both archives, so a trial outlives a change of home. It writes to the first that takes a post."""

    def __init__(self, opened: ExitStack, warn: Callable[[str], None]) -> None:
        self._opened, self._warn = opened, warn
        self._archive: ArchiveClient | None = None
        self._own: ArchiveClient | None = None
        self._writes_own = True

    @classmethod
    @contextmanager
    def open(
        cls,
        location: str | Path,
        warn: Callable[[str], None],
        *,
        keep_out_of: Iterable[Path] = (),
        create: bool = False,
    ) -> Iterator[Self]:
        """Nothing is written inside the folders of `keep_out_of`. `create` starts the archive if it is missing."""
        with ExitStack() as opened:
            store = cls(opened, warn)
            there = is_url(location) or path_of(location).exists()
            inside = not is_url(location) and any(map(path_of(location).resolve().is_relative_to, keep_out_of))
            if (there or create) and not inside:
                try:
                    store._archive = opened.enter_context(ArchiveClient.open(location, create=not there))
                    store._archive.trials(limit=1)
                    store._writes_own = False
                except ArchiveError as error:
                    store._archive = None
                    store._move(error)
            if own_file().exists():
                store._open_own()
            yield store

    @property
    def location(self) -> str:
        """Of the archive that is written."""
        return str(own_file()) if self._writes_own or not self._archive else self._archive.location

    def read(self, ask: Callable[[ArchiveClient], list[Found]]) -> list[Found]:
        found = []
        if self._archive:
            try:
                found = ask(self._archive)
            except ArchiveError as error:
                self._archive = None
                self._move(error)
        return found + (ask(self._own) if self._own else [])

    def write(self, post: Callable[[ArchiveClient], object]) -> None:
        if self._archive and not self._writes_own:
            try:
                post(self._archive)
                return
            except ArchiveError as error:
                self._move(error)
        post(self._open_own())

    def trials(self, id: str | None = None, plan: str | None = None) -> list[StoredTrial]:
        """Newest first."""
        found = sorted(self.read(lambda archive: archive.trials(id, plan, _MOST_TRIALS)), key=lambda each: each.time)
        return sorted({each.id: each for each in found}.values(), key=lambda each: -each.time)

    def named(self, typed: str) -> StoredTrial:
        """With its report. The start of an id will do."""
        ids = [each.id for each in self.trials() if typed.strip() and each.id.startswith(typed.strip().casefold())]
        if len(ids) != 1:
            problem = "several trials begin with" if ids else "there is no trial"
            raise NotFound(f"{problem} {typed!r:.40}; `personas trials` lists them")
        return self.trials(ids[0])[0]

    def battle(self, bout: str) -> TrialBattle | None:
        return next(iter(self.read(lambda archive: archive.trial_battles(bout=bout))), None)

    def battles(self, id: str) -> list[TrialBattle]:
        def every_page(archive: ArchiveClient) -> list[TrialBattle]:
            found: list[TrialBattle] = []
            while page := archive.trial_battles(id, skip=len(found)):
                found += page
            return found

        return self.read(every_page)

    def post(self, trial: StoredTrial, battles: list[TrialBattle]) -> None:
        for start in range(0, len(battles) or 1, MAX_BATTLES_PER_POST):
            post = TrialPost(trial=trial, battles=battles[start : start + MAX_BATTLES_PER_POST])
            self.write(partial(ArchiveClient.post_trial, post=post))

    def forget(self, id: str) -> None:
        for archive in filter(None, (self._archive, self._own)):
            if archive.trials(id):
                archive.forget_trial(id)

    def _move(self, cause: ArchiveError) -> None:
        self._writes_own = True
        self._warn(f"The archive cannot be used ({cause}), so trials are kept in {own_file()}.")

    def _open_own(self) -> ArchiveClient:
        if self._own is None:
            own_file().parent.mkdir(parents=True, exist_ok=True)
            there = own_file().exists() and own_file().stat().st_size > 0
            self._own = self._opened.enter_context(ArchiveClient.open(own_file(), create=not there))
        return self._own

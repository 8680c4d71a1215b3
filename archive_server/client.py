"""One synchronous client for an archive, be it a file or a server. Threads may share it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel

from archive_server.bodies import (
    MAX_CANDIDATES_PER_POST,
    Added,
    Candidates,
    Changed,
    DuelPost,
    LearnerChange,
    LivePost,
    NewEpoch,
    Nothing,
    Pin,
    Post,
    Receipt,
    SettingsChange,
)
from archive_server.epoch_spec import Epoch
from archive_server.errors import Unavailable
from archive_server.gauntlets import Gauntlet
from archive_server.keys import key_from_environment
from archive_server.league_report import LeagueReport
from archive_server.locations import is_url, path_of
from archive_server.models import (
    Entry,
    Event,
    LearnerRecord,
    Lineage,
    LiveResult,
    NewPersona,
    Overview,
    Profile,
    Settings,
    StoredPersona,
)
from archive_server.probes import Probes
from archive_server.routes import FileLink
from archive_server.search_state import Counters
from archive_server.store import Store
from archive_server.style_map import StyleMap
from archive_server.trials import StoredTrial, TrialBattle, TrialId, TrialPost

if TYPE_CHECKING:
    from archive_server.http_link import HttpLink

_LONGEST_PAUSE_SECONDS = 5.0


class ArchiveClient:
    """Every request is safe to repeat, so while the archive is `Unavailable` it is, for `patience` seconds."""

    def __init__(self, link: "FileLink | HttpLink", location: str, *, patience: float = 0) -> None:
        self._link = link
        self.location = location
        self.patience = patience
        self.on_retry: Callable[[Unavailable], None] = lambda error: None  # may raise, to stop waiting

    @classmethod
    @contextmanager
    def open(
        cls,
        location: str | Path,
        *,
        key: str | None = None,
        create: bool = False,
        check: bool = False,
        patience: float = 0,
        timeout: float = 60,
    ) -> Iterator[Self]:
        if is_url(location):
            from archive_server.http_link import HttpLink, connect  # httpx is slow to import, and a file needs none

            with connect(str(location).strip(), key or key_from_environment(), timeout) as http:
                link = HttpLink(http)
                yield cls(link, link.location, patience=patience)
        else:
            with Store.open(path_of(location), create=create, check=check) as store:
                yield cls(FileLink(store), str(location), patience=patience)

    def overview(self, epoch: int | None = None) -> Overview:
        return self._get("", Overview, epoch=epoch)

    def epoch(self, number: int | None = None) -> Epoch:
        return self._get("/epoch", Epoch, number=number)

    def profile(self, who: str | int) -> Profile:
        """`who` is a persona's id or name, or a cell."""
        return self._get("/profile", Profile, who=who)

    def lineage(self, who: str | int, limit: int = 200, skip: int = 0) -> Lineage:
        return self._get("/lineage", Lineage, who=who, limit=limit, skip=skip)

    def styles(self) -> StyleMap:
        return self._get("/styles", StyleMap)

    def league(self) -> LeagueReport:
        return self._get("/league", LeagueReport)

    def gauntlets(self, name: str | None = None, limit: int = 50, id: str | None = None) -> list[Gauntlet]:
        """Newest first."""
        return self._get("/gauntlets", list[Gauntlet], name=name, id=id, limit=limit)

    def trials(self, id: str | None = None, plan: str | None = None, limit: int = 50) -> list[StoredTrial]:
        """Newest first."""
        return self._get("/trials", list[StoredTrial], id=id, plan=plan, limit=limit)

    def trial_battles(self, id: str | None = None, bout: str | None = None, skip: int = 0) -> list[TrialBattle]:
        """The battle of one bout, or a page of a trial's."""
        return self._get("/trials/battles", list[TrialBattle], id=id, bout=bout, skip=skip)

    def probes(self, cell: str | None = None, limit: int | None = None, after: int = 0) -> Probes:
        return self._get("/probes", Probes, cell=cell, limit=limit, after=after)

    def challengers(self) -> list[Entry]:
        return self._get("/challengers", list[Entry])

    def counters(self) -> list[Counters]:
        return self._get("/counters", list[Counters])

    def events(self, limit: int = 50, cell: str | None = None) -> list[Event]:
        return self._get("/events", list[Event], limit=limit, cell=cell)

    def learners(self, limit: int = 200) -> list[LearnerRecord]:
        return self._get("/learners", list[LearnerRecord], limit=limit)

    def post(self, post: Post) -> Receipt:
        return self._post("/result", Receipt, post)

    def post_live(self, results: Sequence[LiveResult]) -> int:
        """Returns how many were new."""
        return self._post("/live", Changed, LivePost(results=list(results))).count

    def post_duels(self, post: DuelPost) -> int:
        """Returns how many were new."""
        return self._post("/duels", Changed, post).count

    def keep_counters(self, counters: Counters) -> None:
        self._post("/counters", Changed, counters)

    def post_gauntlet(self, gauntlet: Gauntlet) -> None:
        self._post("/gauntlets", Changed, gauntlet)

    def post_trial(self, post: TrialPost) -> None:
        self._post("/trials", Changed, post)

    def forget_trial(self, id: str) -> int:
        return self._post("/trials/forget", Changed, TrialId(id=id)).count

    def start_epoch(self, new: NewEpoch) -> Epoch:
        return self._post("/epoch", Epoch, new)

    def prune(self) -> int:
        return self._post("/prune", Changed, Nothing(), slow=True).count

    def add(self, personas: Sequence[NewPersona]) -> list[Added]:
        """Makes them candidates of the current epoch, or of the first."""
        starts = range(0, len(personas), MAX_CANDIDATES_PER_POST)
        posts = [Candidates(personas=list(personas[start : start + MAX_CANDIDATES_PER_POST])) for start in starts]
        return [each for post in posts for each in self._post("/candidates", list[Added], post)]

    def pin(self, persona: int | NewPersona | None) -> StoredPersona | None:
        return self._post("/pin", StoredPersona | None, Pin(persona=persona))

    def change_settings(self, **changes: Any) -> Settings:
        return self._post("/settings", Settings, SettingsChange(changes))

    def set_aside(self, learner: str, set_aside: bool = True) -> int:
        """Returns how many cells changed hands."""
        return self._post("/learners", Changed, LearnerChange(learner=learner, set_aside=set_aside), slow=True).count

    def download(self, destination: Path) -> None:
        """Writes a consistent copy of the archive's file."""
        self._link.download(destination)

    def _get(self, path: str, answer: Any, **query: Any) -> Any:
        given = {name: str(value).encode(errors="replace").decode()[:500] for name, value in query.items() if value}
        return self._patiently(lambda: self._link.get("/personas" + path, answer, given))

    def _post(self, path: str, answer: Any, body: BaseModel, *, slow: bool = False) -> Any:
        return self._patiently(lambda: self._link.post("/personas" + path, answer, body, slow))

    def _patiently(self, request: Callable[[], Any]) -> Any:
        deadline, pause = time.monotonic() + self.patience, 0.1
        while True:
            try:
                return request()
            except Unavailable as error:
                if time.monotonic() + pause > deadline:
                    raise
                self.on_retry(error)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

"""One synchronous client for an archive, be it a file or a server. Threads may share it."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

import httpx
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from archive_server.errors import BY_STATUS, ArchiveError, Unavailable
from archive_server.keys import key_from_environment
from archive_server.models import (
    Bred,
    Changed,
    Entry,
    Epoch,
    Event,
    Learner,
    LearnerChange,
    Lineage,
    LivePost,
    LiveResult,
    NewEpoch,
    NewPersona,
    Overview,
    Persona,
    Pin,
    Post,
    Profile,
    Receipt,
    Settings,
)

_LONGEST_PAUSE_SECONDS = 5.0
_adapter = cache(TypeAdapter)


def is_url(location: str | Path) -> bool:
    return isinstance(location, str) and "://" in location


def path_of(location: str | Path) -> Path:
    return Path(os.path.expanduser(location))


class ArchiveClient:
    """Every request is safe to repeat, so while the archive is `Unavailable` it is, for `patience` seconds."""

    def __init__(self, http: httpx.Client, location: str, *, patience: float = 0) -> None:
        self._http = http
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
        patience: float = 0,
        timeout: float = 60,
    ) -> Iterator[Self]:
        with ExitStack() as stack:
            if is_url(location):
                http = _connect(str(location).strip(), key or key_from_environment(), timeout)
            else:
                from archive_server.in_process import transport_to

                transport = stack.enter_context(transport_to(path_of(location), create=create))
                http = httpx.Client(transport=transport, base_url="http://archive", trust_env=False)
            shown = str(http.base_url).rstrip("/") if is_url(location) else str(location)
            yield cls(stack.enter_context(http), shown, patience=patience)

    def overview(self, epoch: int | None = None) -> Overview:
        return self._get("", Overview, epoch=epoch)

    def epoch(self, number: int | None = None) -> Epoch:
        return self._get("/epoch", Epoch, number=number)

    def profile(self, who: str | int) -> Profile:
        """`who` is a persona's id or name, or a cell."""
        return self._get("/profile", Profile, who=who)

    def lineage(self, who: str | int, limit: int = 200, skip: int = 0) -> Lineage:
        return self._get("/lineage", Lineage, who=who, limit=limit, skip=skip)

    def stones(self, epoch: int | None = None) -> list[Entry]:
        return self._get("/stones", list[Entry], epoch=epoch)

    def children(self, emitter: str, epoch: int, among: int) -> list[Bred]:
        """An emitter's children, of those `among` the newest personas."""
        return self._get("/children", list[Bred], emitter=emitter, epoch=epoch, among=among)

    def events(self, limit: int = 50) -> list[Event]:
        return self._get("/events", list[Event], limit=limit)

    def learners(self, limit: int = 200) -> list[Learner]:
        return self._get("/learners", list[Learner], limit=limit)

    def post(self, post: Post) -> Receipt:
        return self._post("/result", Receipt, post)

    def post_live(self, results: Sequence[LiveResult]) -> int:
        """Returns how many were new."""
        return self._post("/live", Changed, LivePost(results=list(results))).count

    def start_epoch(self, new: NewEpoch) -> Epoch:
        return self._post("/epoch", Epoch, new)

    def prune(self) -> int:
        return self._post("/prune", Changed, {}, timeout=None).count

    def pin(self, persona: int | NewPersona | None) -> Persona | None:
        return self._post("/pin", Persona | None, Pin(persona=persona))

    def change_settings(self, **changes: Any) -> Settings:
        return self._post("/settings", Settings, changes)

    def set_aside(self, learner: str, set_aside: bool = True) -> int:
        """Returns how many cells changed hands."""
        return self._post("/learners", Changed, LearnerChange(learner=learner, set_aside=set_aside), timeout=None).count

    def download(self, destination: Path) -> None:
        """Writes a consistent copy of the archive's file."""
        with self._reaching(), self._http.stream("GET", "/personas/backup", timeout=None) as response:
            if not response.is_success:
                response.read()
                raise self._refusal(response)
            if response.headers.get("content-type") != "application/vnd.sqlite3":
                raise self._stranger()
            with destination.open("wb") as file:
                file.writelines(response.iter_bytes())

    def _get(self, path: str, answer: Any, **query: Any) -> Any:
        given = {name: str(value).encode(errors="replace").decode()[:500] for name, value in query.items() if value}
        return self._request("GET", path, answer, params=given)

    def _post(self, path: str, answer: Any, body: Any, **options: Any) -> Any:
        headers = {"Content-Type": "application/json"}
        return self._request("POST", path, answer, content=to_json(body), headers=headers, **options)

    def _request(self, method: str, path: str, answer: Any, **options: Any) -> Any:
        deadline, pause = time.monotonic() + self.patience, 0.1
        while True:
            try:
                with self._reaching():
                    response = self._http.request(method, "/personas" + path, **options)
                if not response.is_success:
                    raise self._refusal(response)
                return _adapter(answer).validate_json(response.content)
            except ValidationError as error:
                raise self._stranger() from error
            except Unavailable as error:
                if time.monotonic() + pause > deadline:
                    raise
                self.on_retry(error)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.RequestError as error:
            cause = str(error) or type(error).__name__
            raise Unavailable(f"cannot reach the archive at {self.location}: {cause}") from error

    def _refusal(self, response: httpx.Response) -> ArchiveError:
        kind = Unavailable if response.is_server_error else BY_STATUS.get(response.status_code, ArchiveError)
        try:
            return kind(_adapter(dict[str, str]).validate_json(response.content)["error"])
        except (ValidationError, KeyError):
            if response.is_server_error:
                return Unavailable(f"{self.location} answered HTTP {response.status_code}")
            return ArchiveError(f"{self.location} answered HTTP {response.status_code}; is it a Personas archive?")

    def _stranger(self) -> ArchiveError:
        return ArchiveError(f"{self.location} does not answer as a Personas archive of this release")


def _connect(location: str, key: str | None, timeout: float) -> httpx.Client:
    try:
        url = httpx.URL(location)
    except httpx.InvalidURL as error:
        raise ArchiveError(f"the archive's address is not valid: {error}") from error
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise ArchiveError("an archive's address looks like http://HOST:PORT")
    key = key or url.fragment.removeprefix("key=")  # the address that `serve` prints carries the key
    return httpx.Client(
        base_url=url.copy_with(fragment=None, query=None, userinfo=b""),
        headers={b"Authorization": f"Bearer {key}".encode()} if key else None,
        timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
        # A proxy set for the internet must not be handed the key to a server on this machine.
        trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),
    )

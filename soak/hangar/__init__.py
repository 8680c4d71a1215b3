"""A live bot's dealings with the archive: which persona to fly, and where its results go."""

import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from typing import Self

from pydantic import ValidationError

from archive_server.client import ArchiveClient
from archive_server.errors import ArchiveError, NotFound, Unavailable, WrongKey
from archive_server.models import Entry, LiveResult, Overview, StoredPersona, this_platform
from personas.bot.flight import Outcome
from personas.bot.pilot import Pilot
from personas.errors import PersonasError
from personas.fighter import Fighter
from personas.genome import Genome
from soak.hangar.locker import Locker
from soak.who import Who, from_profile

UNNAMED_OPPONENT = "(not named by the server)"

_DEFAULT = Pilot(Fighter(Genome()))
_REQUEST_SECONDS = 5.0
_SHARE_OF_READY_TIMEOUT = 0.4


def _score(entry: Entry) -> float:
    return entry.standing.shown.mean if entry.standing.shown else 0.0


def _first_choice(overview: Overview) -> tuple[StoredPersona, str] | None:
    if overview.pin:
        return overview.pin, "it is pinned"
    if overview.elites:
        best = max(overview.elites.values(), key=_score)
        return best.persona, f"nothing is pinned, and it is the best elite ({_score(best):.1%} on the panel)"
    return None


class Hangar:
    """With `fixed`, that pilot flies every battle; otherwise the archive is asked before each."""

    def __init__(self, location: str, say: Callable[[str], None], fixed: Pilot | None = None) -> None:
        self.locker = Locker(location)
        self._location, self._say, self._fixed = location, say, fixed
        self._announced = ""
        # One thread, so that a post is over before the next battle starts and cannot cost it a turn.
        self._errands = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        """A mistake, such as a wrong key, fails here. An archive that is merely away does not."""
        try:
            self._announce(*self._ask())
        except (Unavailable, NotFound) as error:
            self._announce(*self._fall_back(str(error)))
        self._errands.submit(self._post)
        return self

    def __exit__(self, *_: object) -> None:
        self._errands.submit(self._post)
        self._errands.shutdown()
        if waiting := len(self.locker.waiting()):
            self._say(
                f"Results waiting for the archive: {waiting}, in {self.locker.outbox}. The next `live` posts them."
            )

    def choose(self, ready_timeout: float) -> Pilot:
        try:
            pilot, why = self._errands.submit(self._ask).result(
                min(_REQUEST_SECONDS, _SHARE_OF_READY_TIMEOUT * ready_timeout)
            )
        except (PersonasError, TimeoutError) as error:
            pilot, why = self._fall_back(str(error) or "the archive is slow to answer")
        self._announce(pilot, why)
        return pilot

    def report(self, outcome: Outcome) -> None:
        # By genome and not by id, which could mean another persona by the time that this is posted.
        persona = Who(outcome.pilot.fighter, role=outcome.pilot.role).reference()
        self.locker.queue(
            LiveResult(
                id=secrets.token_hex(16),
                persona=persona,
                finder=this_platform(),
                opponent=(outcome.opponent or UNNAMED_OPPONENT).encode(errors="replace").decode()[:200],
                rounds=outcome.rounds,
                rounds_won=outcome.rounds_won,
                share=outcome.placing.share if outcome.placing else None,
                skipped_turns=outcome.skipped_turns,
            )
        )
        self._errands.submit(self._post)

    def _open(self) -> AbstractContextManager[ArchiveClient]:
        return ArchiveClient.open(self._location, timeout=_REQUEST_SECONDS)

    def _ask(self) -> tuple[Pilot, str]:
        if self._fixed:
            return self._fixed, "you named it"
        with self._open() as archive:
            choice = _first_choice(archive.overview())
            if choice is None:
                pilot, why = _DEFAULT, "the archive has no pin and no elite yet"
            else:
                persona, why = choice
                found = from_profile(archive.profile(persona.id))
                pilot = Pilot(found.fighter, found.role)
        with suppress(OSError):  # a cache that cannot be written is no reason not to fly
            self.locker.remember(pilot if choice else None)
        return pilot, why

    def _fall_back(self, cause: str) -> tuple[Pilot, str]:
        if pilot := self._fixed or self.locker.recall():
            return pilot, "you named it" if self._fixed else f"this is the cached copy of the last choice ({cause})"
        return _DEFAULT, f"there is no cached persona, so this is the default genome ({cause})"

    def _announce(self, pilot: Pilot, why: str) -> None:
        line = f"Flying {pilot.fighter.name}: {why}."
        if line != self._announced:
            self._say(line)
        self._announced = line

    def _post(self) -> None:
        waiting = self.locker.waiting()
        if not waiting:
            return
        with suppress(ArchiveError), self._open() as archive:
            for file in waiting:
                try:
                    archive.post_live([LiveResult.model_validate_json(file.read_bytes())])
                    file.unlink()
                except FileNotFoundError:
                    continue  # another `live` has posted it
                except (Unavailable, WrongKey):
                    return
                except (ArchiveError, ValidationError) as error:  # one bad result must not hold up the rest
                    self._say(f"warning: {file} cannot be posted: {str(error).splitlines()[0]}")

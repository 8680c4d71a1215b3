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
from personas.bot.session import LiveOutcome
from personas.errors import PersonasError
from personas.persona import Persona
from personas.skills import Skill
from soak.live.outbox import Outbox, PersonaCache
from soak.roster import champion_cell
from soak.who import as_candidate, from_profile, starter

UNNAMED_OPPONENT = "(not named by the server)"

_REQUEST_SECONDS = 5.0
_SHARE_OF_READY_TIMEOUT = 0.4


def _best_starter() -> Persona:
    return starter(champion_cell()).persona


def _score(entry: Entry) -> float:
    return entry.standing.shown.mean if entry.standing.shown else 0.0


def _first_choice(overview: Overview) -> tuple[StoredPersona, str] | None:
    if overview.pin:
        return overview.pin, "it is pinned"
    if overview.elites:
        best = max(overview.elites.values(), key=lambda each: (each.persona.id == overview.champion, _score(each)))
        return best.persona, f"nothing is pinned, and it is the best elite ({_score(best):.1%} on the panel)"
    return None


class ArchiveLink:
    """`fixed` flies every battle; without it the archive is asked before each. `skill` overrides the persona's."""

    def __init__(
        self,
        location: str,
        say: Callable[[str], None],
        fixed: Persona | None = None,
        skill: Skill | float | None = None,
    ) -> None:
        self.outbox, self._cache = Outbox(location), PersonaCache(location)
        self._location, self._say, self._fixed, self._skill = location, say, fixed, skill
        self._announced = ""
        # One thread, so that a post is over before the next battle starts and cannot cost it a turn.
        self._requests = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        """A mistake, such as a wrong key, fails here. An archive that is merely away does not."""
        try:
            self._announce(*self._ask())
        except (Unavailable, NotFound) as error:
            self._announce(*self._fall_back(str(error)))
        self._requests.submit(self._post)
        return self

    def __exit__(self, *_: object) -> None:
        self._requests.submit(self._post)
        self._requests.shutdown()
        if saved := len(self.outbox.files()):
            self._say(f"Results waiting for the archive: {saved}, in {self.outbox.folder}. The next `live` posts them.")
        if self.outbox.unsaved:
            bodies = ", ".join(result.model_dump_json() for result in self.outbox.unsaved)
            raise PersonasError(
                f"the archive is away and {self.outbox.folder} cannot be written (PERSONAS_STATE moves it), so these "
                f"results are stored nowhere: {bodies}"
            )

    def choose(self, ready_timeout: float) -> Persona:
        try:
            persona, why = self._requests.submit(self._ask).result(
                min(_REQUEST_SECONDS, _SHARE_OF_READY_TIMEOUT * ready_timeout)
            )
        except (PersonasError, TimeoutError) as error:
            persona, why = self._fall_back(str(error) or "the archive is slow to answer")
        return self._announce(persona, why)

    def report(self, outcome: LiveOutcome) -> None:
        if not isinstance(outcome.persona.skill, Skill):
            return
        # By genome and not by id, which could mean another persona by the time that this is posted.
        persona = as_candidate(outcome.persona)
        self.outbox.add(
            LiveResult(
                id=secrets.token_hex(16),
                persona=persona,
                finder=this_platform(),
                opponent=(outcome.opponent or UNNAMED_OPPONENT).encode(errors="replace").decode()[:200],
                rounds=outcome.rounds,
                rounds_won=outcome.rounds_won,
                score=outcome.score,
                share=outcome.placing.share if outcome.placing else None,
                skipped_turns=outcome.skipped_turns,
            )
        )
        self._requests.submit(self._post)

    def _open(self) -> AbstractContextManager[ArchiveClient]:
        return ArchiveClient.open(self._location, timeout=_REQUEST_SECONDS)

    def _ask(self) -> tuple[Persona, str]:
        if self._fixed:
            return self._fixed, "you named it"
        with self._open() as archive:
            choice = _first_choice(archive.overview())
            if choice is None:
                persona, why = _best_starter(), "the archive has no pin and no elite yet"
            else:
                stored, why = choice
                persona = from_profile(archive.profile(stored.id)).persona
        with suppress(OSError):  # a cache that cannot be written is no reason not to fly
            self._cache.remember(persona if choice else None)
        return persona, why

    def _fall_back(self, cause: str) -> tuple[Persona, str]:
        if persona := self._fixed or self._cache.recall():
            return persona, "you named it" if self._fixed else f"this is the cached copy of the last choice ({cause})"
        return _best_starter(), f"there is no cached persona, so this is the best starter ({cause})"

    def _announce(self, chosen: Persona, why: str) -> Persona:
        """Returns the persona as it will fly."""
        persona = chosen.adjusted(skill=self._skill)
        at_skill = "" if persona.skill == chosen.skill else f" at skill {persona.skill}"
        line = f"Flying {persona.name}{at_skill}: {why}."
        if not isinstance(persona.skill, Skill):
            line += f" Its results are shown but not stored: an archive holds only the skills {', '.join(Skill)}."
        if line != self._announced:
            self._say(line)
        self._announced = line
        return persona

    def _post(self) -> None:
        if not self.outbox:
            return
        with suppress(ArchiveError), self._open() as archive:
            for result in list(self.outbox.unsaved):
                archive.post_live([result])
                self.outbox.unsaved.remove(result)
            for file in self.outbox.files():
                try:
                    archive.post_live([LiveResult.model_validate_json(file.read_bytes())])
                    file.unlink()
                except (Unavailable, WrongKey):
                    return
                except OSError:
                    continue  # another `live` has posted it, or it cannot be removed; posting it again changes nothing
                except (ArchiveError, ValidationError) as error:  # one bad result must not hold up the rest
                    self._say(f"warning: {file} cannot be posted: {str(error).splitlines()[0]}")

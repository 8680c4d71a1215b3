"""A battle in classic Robocode's own engine, between robots' jars and personas."""

import hashlib
import re
import shutil
import threading
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from personas.brain.brain import Brain
from personas.errors import PersonasError
from personas.game.battle import Points, brain_seed
from personas.game.setup import Setup
from personas.persona import Persona
from soak.opponents.classic.classes import SEATS, seat_class
from soak.opponents.classic.course import Course
from soak.opponents.classic.jvm import Jvm, JvmEnded
from soak.opponents.classic.recording import write_recording
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.conduct import Conduct
from soak.opponents.hosted_bot import BotFault
from soak.opponents.hosting import HostedResult

Entrant = Persona | ClassicRobot

PATIENCE_SECONDS = 20.0  # for 200 turns
_SCORE_FIGURES = 8
_BANNED = "has been banned"
_REFUSED = "SYSTEM: Preventing"
_RUN_ENDED = r": (?:Exception|Throwable): "  # the engine's words for an exception that ended a robot's round
_TRACE = re.compile(r"^\s+at \S+\(", re.MULTILINE)
_DEFAULT_SETUP = Setup()


class _Limits(NamedTuple):
    patience: float = PATIENCE_SECONDS
    most_seconds: float = 0


_NO_HURRY = _Limits()


class _Engine:
    """This process's JVM. It is started on first use, and again after any battle that did not end well."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.battle_numbers = count()
        self._jvm: Jvm | None = None

    @property
    def jvm(self) -> Jvm:
        self._jvm = self._jvm or Jvm()
        return self._jvm

    def stop(self) -> None:
        jvm, self._jvm = self._jvm, None
        if jvm:
            jvm.stop()


_ENGINE = _Engine()
stop_engine = _ENGINE.stop


def fight_classic(
    sides: Sequence[Entrant | tuple[Entrant, ...]],
    *,
    rounds: int = 35,
    seed: int = 0,
    setup: Setup = _DEFAULT_SETUP,
    record: Path | None = None,
    patience: float = PATIENCE_SECONDS,
    most_seconds: float = 0,
) -> HostedResult:
    """The seed fixes the starts and our dice, but not a robot's own. A robot that fails raises `BotFault`.

    A tuple is a team. Robocode makes its first member the leader, with 200 energy. A battle that looks like taking
    `most_seconds` of CPU, if that is given, ends early, and its result has fewer rounds.
    """
    teams = [side if isinstance(side, tuple) else (side,) for side in sides]
    entrants = [entrant for team in teams for entrant in team]
    side_of = [side for side, team in enumerate(teams) for _ in team]
    result, course = _fight_with_course(entrants, side_of, rounds, seed, setup, _Limits(patience, most_seconds))
    if record:
        write_recording(record, course, [entrant.name for entrant in entrants], result)
    return result


def _fight_with_course(
    entrants: Sequence[Entrant], side_of: list[int], rounds: int, seed: int, setup: Setup, limits: _Limits = _NO_HURRY
) -> tuple[HostedResult, Course]:
    _require_distinct(entrants)
    with _ENGINE.lock:
        try:
            return _fight(_ENGINE.jvm, entrants, side_of, rounds, seed, setup, limits)
        except JvmEnded as ended:
            _ENGINE.stop()
            robots = " and ".join(entrant.name for entrant in entrants if isinstance(entrant, ClassicRobot))
            raise BotFault(f"Robocode ended in its battle with {robots}", str(ended)) from None
        except BaseException:
            _ENGINE.stop()
            raise


def _require_distinct(entrants: Sequence[Entrant]) -> None:
    if len(entrants) > SEATS:
        raise PersonasError(f"a battle with a classic robot has at most {SEATS} bots, not {len(entrants)}")
    seen: dict[tuple[str, str], ClassicRobot] = {}
    for robot in (entrant for entrant in entrants if isinstance(entrant, ClassicRobot)):
        twin = seen.setdefault((robot.name, robot.version), robot)
        if twin.content_hash != robot.content_hash:
            raise PersonasError(
                f"{twin.path} and {robot.path} are both {robot.name} {robot.version}, which Robocode cannot tell "
                "apart in one battle; give one another version"
            )


def _enter(entrant: Entrant, seat: int, stem: str, folder: Path, setup: Setup) -> tuple[str, str]:
    """Its class, and the file that it is made from."""
    if isinstance(entrant, Persona):
        Brain(entrant, setup, seed=0).array.tofile(folder / f"{seat}.brain")
        return seat_class(seat), f"{seat}.brain"
    try:
        content = entrant.path.read_bytes()
    except OSError as error:
        raise PersonasError(f"cannot read {entrant.path}: {error.strerror}") from None
    if hashlib.sha256(content).hexdigest() != entrant.content_hash:
        raise PersonasError(f"{entrant.path} has changed, so its results would be of two versions")
    name = f"{stem}-{entrant.content_hash[:16]}.jar"  # Java remembers a jar by its name, so no name is used twice
    (folder / name).write_bytes(content)
    return entrant.name, name


def _fight(
    jvm: Jvm, entrants: Sequence[Entrant], side_of: list[int], rounds: int, seed: int, setup: Setup, limits: _Limits
) -> tuple[HostedResult, Course]:
    folder, stem, started = jvm.battle_folder, str(next(_ENGINE.battle_numbers)), jvm.cpu_seconds
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    entries = [(*_enter(each, seat, stem, folder, setup), side_of[seat]) for seat, each in enumerate(entrants)]
    patience, most_seconds = limits if jvm.is_warm else limits._replace(most_seconds=0)
    outcome, *figures = jvm.ask(rounds, *setup.fields, brain_seed(seed, 0), patience, most_seconds, *chain(*entries))
    engine_said = (folder / "engine.txt").read_text(encoding="utf-8")
    printed = [(folder / f"{seat}.txt").read_text(encoding="utf-8") for seat in range(len(entrants))]
    if outcome == "aborted":
        raise JvmEnded(engine_said)
    if outcome == "unloadable":
        raise BotFault(f"Robocode could not load {entrants[int(figures[0])].name}", engine_said)
    if outcome == "hung":
        seat = int(figures[0])
        raise BotFault(f"{entrants[seat].name} hung: it held its battle up for {patience:g} s", printed[seat])
    course, rounds = Course.read(folder, side_of, setup), int(figures.pop(0))
    conduct = tuple(
        _conduct(entrant, entries[seat][0], course.is_idle(seat), printed[seat], engine_said, rounds)
        for seat, entrant in enumerate(entrants)
    )
    scores = [list(map(int, figures[at : at + _SCORE_FIGURES])) for at in range(0, len(figures), _SCORE_FIGURES)]
    sides = tuple(
        course.side(side, score, firsts, Points(*map(float, points)))
        for side, (score, firsts, *points) in enumerate(scores)
    )
    total = sum(side.score for side in sides)
    result = HostedResult(
        share=sides[0].score / total if total else 1 / len(sides),
        survival=course.survival(0),
        rounds=rounds,
        turns=len(course.states),
        cpu_seconds=jvm.cpu_seconds - started,
        digest=course.digest,
        sides=sides,
        conduct=conduct,
    )
    return result, course


def _conduct(entrant: Entrant, name: str, idle: bool, printed: str, engine_said: str, rounds: int) -> Conduct | None:
    """A robot that fails in some rounds loses those, as it does in the rumble. One that never plays is a fault."""
    about_it = re.findall(rf"^\.*({re.escape(name)}[ :].*)", engine_said, re.MULTILINE)  # dots show its progress
    crashes = sum(bool(re.search(_RUN_ENDED, line)) for line in about_it)
    if banned := next((line for line in about_it if _BANNED in line), None):
        cause = "\n".join(line for line in printed.splitlines() if _REFUSED in line) or printed
        raise BotFault(f"Robocode stopped {entrant.name}: {banned.partition(' This ')[0].rstrip('.')}", cause)
    if crashes >= (1 if isinstance(entrant, Persona) else rounds):
        raise BotFault(f"{entrant.name} crashed: an exception ended its run method", _last_trace(printed))
    if idle and _TRACE.search(printed):
        raise BotFault(f"{entrant.name} printed an exception, and never moved or fired", _last_trace(printed))
    if isinstance(entrant, Persona):
        return None
    return Conduct(
        entrant.name, skipped_turns=0, slow_turns=0, idle=idle, errors=_last_trace(printed) if crashes else ""
    )


def _last_trace(printed: str) -> str:
    """Up to its last frame, without the engine's banners that follow."""
    frames = list(_TRACE.finditer(printed))
    return printed[: frames[-1].start()] if frames else printed

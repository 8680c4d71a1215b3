"""Reads the official recorder's files (observer messages, one a line) as the tracks of a shooter and a target."""

import codecs
import gzip
import math
import zlib
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from personas.errors import PersonasError
from personas.game.measures import Track, measures_of
from personas.game.rules import BOT_RADIUS
from personas.game.setup import LIMITS, Setup

MAX_LINE_BYTES = 4 * 2**20
MAX_LINE_VALUES = 200_000
MAX_ROUND_TURNS = 1_000_000
GZIP_MAGIC = b"\x1f\x8b"
SUFFIXES = (".battle.gz", ".battle")
_ROUNDING = 1e-6

BOT = np.dtype([(name, "f8") for name in ("x", "y", "direction", "speed", "energy", "gun_heat")])
TICK = np.dtype([("shooter", BOT), ("target", BOT)])
# `tick` indexes the tick from whose position the bullet left: the one before its BulletFiredEvent.
SHOT = np.dtype([("tick", "i8"), ("direction", "f8"), ("power", "f8"), ("hit", "?")])

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Angle = Annotated[float, Field(ge=-720, le=720)]
_Item = TypeVar("_Item")
_List = Annotated[list[_Item], Field(fail_fast=True)]  # else a report is built for every bad item


class _Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)


class _GameSetup(_Model):
    arena_width: int
    arena_height: int
    gun_cooling_rate: float = 0.1


class _Participant(_Model):
    id: int
    name: str


class _GameStarted(_Model):
    type: Literal["GameStartedEventForObserver"]
    game_setup: _GameSetup
    participants: _List[_Participant]


class _BotState(_Model):
    id: int
    name: str | None = None
    x: Coordinate
    y: Coordinate
    direction: Angle
    speed: Annotated[float, Field(ge=-100, le=100)]
    energy: Coordinate
    gun_heat: Annotated[float, Field(ge=-1, le=100)] = 0.0


class _Bullet(_Model):
    bullet_id: int
    owner_id: int
    power: Annotated[float, Field(ge=0, le=3)]
    direction: Angle


class _Event(_Model):
    type: str
    bullet: _Bullet | None = None
    hit_bullet: _Bullet | None = None


class _Tick(_Model):
    type: Literal["TickEventForObserver"]
    round_number: int
    turn_number: int
    bot_states: _List[_BotState]
    events: _List[_Event] = Field(default_factory=list)


class _Marker(_Model):
    type: Literal[
        "RoundStartedEventForObserver",
        "RoundStartedEvent",
        "RoundEndedEventForObserver",
        "GameEndedEventForObserver",
        "GameAbortedEvent",
    ]


_Message = _GameStarted | _Tick | _Marker
_MESSAGE: TypeAdapter[_Message] = TypeAdapter(Annotated[_Message, Field(discriminator="type")])


@dataclass(frozen=True)
class Round:
    ticks: np.ndarray  # of TICK
    shots: np.ndarray  # of SHOT: the shooter's, but for those that met another bullet
    target_shots: np.ndarray = field(default_factory=lambda: np.zeros(0, SHOT))  # all of them, with no `hit`


def target_measures(played: Round, setup: Setup) -> dict[str, float]:
    ticks, powers, turns = played.ticks, played.target_shots["power"], np.arange(len(played.ticks), dtype=float)
    own, enemy = (np.array([ticks[side]["x"], ticks[side]["y"]]) for side in ("target", "shooter"))
    return measures_of(Track(own, enemy, turns, powers.sum() / max(len(powers), 1), setup))


@dataclass
class _RoundInProgress:
    shooter: int
    target: int
    last: tuple[int, int] | None = None  # round and turn
    values: "array[float]" = field(default_factory=lambda: array("d"))
    ticks: int = 0
    both_alive: bool = True
    shots: dict[int, tuple[int, float, float, bool]] = field(default_factory=dict)
    target_shots: dict[int, tuple[int, float, float, bool]] = field(default_factory=dict)  # by tick

    def add(self, tick: _Tick) -> None:
        if self.last and (tick.round_number, tick.turn_number - 1) != self.last:
            raise ValueError(
                f"round {tick.round_number}, turn {tick.turn_number} follows round {self.last[0]}, turn {self.last[1]}"
            )
        if self.ticks == MAX_ROUND_TURNS:
            raise ValueError(f"a round is longer than the limit of {MAX_ROUND_TURNS:,} turns")
        self.last = tick.round_number, tick.turn_number
        bots = {bot.id: bot for bot in tick.bot_states}
        self.both_alive &= self.shooter in bots and self.target in bots
        if not self.both_alive:
            return
        for bot in bots[self.shooter], bots[self.target]:
            self.values.extend((bot.x, bot.y, bot.direction, bot.speed, bot.energy, bot.gun_heat))
        for event in tick.events:
            for bullet in event.bullet, event.hit_bullet:
                if bullet and bullet.owner_id == self.shooter:
                    self._follow(bullet, event.type)
                elif bullet and event.type == "BulletFiredEvent" and self.ticks:
                    self.target_shots[self.ticks] = self.ticks - 1, bullet.direction, bullet.power, False
        self.ticks += 1

    def _follow(self, bullet: _Bullet, event: str) -> None:
        if event == "BulletFiredEvent" and self.ticks and len(self.shots) < self.ticks:
            self.shots[bullet.bullet_id] = self.ticks - 1, bullet.direction, bullet.power, False
        elif event == "BulletHitBotEvent" and bullet.bullet_id in self.shots:
            self.shots[bullet.bullet_id] = *self.shots[bullet.bullet_id][:3], True
        elif event == "BulletHitBulletEvent":
            self.shots.pop(bullet.bullet_id, None)

    def finish(self) -> Round:
        shots = (np.array(list(each.values()), SHOT) for each in (self.shots, self.target_shots))
        return Round(np.frombuffer(self.values, TICK), *shots)


class Recording:
    """One battle. `rounds` streams it, a round at a time. `target` is as a user names it, or its side: 0 or 1."""

    def __init__(self, path: Path, target: str | int) -> None:
        self.path = path
        self.cut_off = True  # until its end has been read
        self.whole_rounds = 0
        self._line = 0
        self._messages = self._read()
        start = next(self._messages, None)
        self.setup_inferred = isinstance(start, _Tick | _Marker)
        if isinstance(start, _Tick | _Marker):  # the GUI starts its recorder after the battle
            start = self._infer_start()
            self._messages = self._read()
        if start is None:
            raise PersonasError(f"{path} is not a Tank Royale recording: it holds no whole message")
        if len(start.participants) != 2:
            kind = "a melee of" if len(start.participants) > 2 else "a battle of only"
            raise PersonasError(f"{path} is {kind} {len(start.participants)} bots; the ruler measures duels")
        self._target = start.participants[target] if isinstance(target, int) else self._find(target, start.participants)
        self._shooter = start.participants[start.participants[0] is self._target]
        game = start.game_setup
        try:
            self.setup = Setup(width=game.arena_width, height=game.arena_height, gun_cooling=game.gun_cooling_rate)
        except PersonasError as error:
            raise PersonasError(f"{path}: {error}") from None

    def _infer_start(self) -> _GameStarted:
        """The bots that the ticks show, in the classic arena, or in the least one that holds their tracks."""
        classic = Setup()
        width, height, cooling = classic.width, classic.height, classic.gun_cooling
        bots: dict[int, _BotState] = {}
        for tick in (message for message in self._read() if isinstance(message, _Tick)):
            for bot in tick.bot_states:
                width = max(width, math.ceil(bot.x + BOT_RADIUS - _ROUNDING))
                height = max(height, math.ceil(bot.y + BOT_RADIUS - _ROUNDING))
                if bot.id in bots and tick.turn_number > 1:
                    cooling = max(cooling, round(bots[bot.id].gun_heat - bot.gun_heat, 6))
                bots[bot.id] = bot
            if len(bots) > 2:
                break
        cooling = min(cooling, LIMITS["gun_cooling"][1])
        return _GameStarted.model_validate({
            "type": "GameStartedEventForObserver",
            "gameSetup": {"arenaWidth": width, "arenaHeight": height, "gunCoolingRate": cooling},
            "participants": [{"id": number, "name": bots[number].name or f"Bot {number}"} for number in sorted(bots)],
        })  # fmt: skip

    def _find(self, target: str, bots: list[_Participant]) -> _Participant:
        typed = _folded(target)
        found = (
            [bot for bot in bots if bot.name == target]
            or [bot for bot in bots if _folded(bot.name) == typed]
            or [bot for bot in bots if str(bot.id) == typed]
        )
        listing = " and ".join(f"{bot.name!r} (id {bot.id})" for bot in bots)
        if not found:
            raise PersonasError(f"{self.path} has no bot {target!r}: its bots are {listing}")
        if len(found) > 1:
            raise PersonasError(f"{self.path} has two bots of that name, {listing}: give --target the id")
        return found[0]

    def rounds(self) -> Iterator[Round]:
        current = _RoundInProgress(self._shooter.id, self._target.id)
        for message in self._messages:
            if isinstance(message, _GameStarted):
                raise PersonasError(f"{self.path}, line {self._line}: a second battle starts; keep one to a file")
            if isinstance(message, _Tick):
                try:
                    current.add(message)
                except ValueError as error:
                    raise PersonasError(f"{self.path}, line {self._line}: {error}") from None
            elif message.type == "RoundEndedEventForObserver" and current.ticks:
                self.whole_rounds += 1
                yield current.finish()
                current = _RoundInProgress(self._shooter.id, self._target.id)
            elif message.type == "GameEndedEventForObserver":
                self.cut_off = current.ticks > 0

    def _read(self) -> Iterator[_Message]:
        self._line = 0
        for line in self._lines():
            self._line += 1
            if len(line) > MAX_LINE_BYTES:
                limit = f"{MAX_LINE_BYTES // 2**20} MiB"
                raise PersonasError(f"{self.path}, line {self._line}: longer than the limit of {limit} for a line")
            # Parsed, a value takes many times the memory of its text.
            if len(line) > MAX_LINE_VALUES and line.count(b",") + line.count(b"[") > MAX_LINE_VALUES:
                raise PersonasError(f"{self.path}, line {self._line}: over the limit of {MAX_LINE_VALUES:,} values")
            if not (text := line.removeprefix(codecs.BOM_UTF8).strip()):
                continue
            try:
                yield _MESSAGE.validate_json(text)
            except ValidationError as error:
                if not line.endswith(b"\n") and error.errors()[0]["type"] == "json_invalid":
                    return  # the recorder was killed in mid-line
                raise self._refusal(error) from None

    def _refusal(self, error: ValidationError) -> PersonasError:
        problem = error.errors()[0]
        if problem["type"] == "union_tag_not_found" and "scenario" in problem["input"]:
            return PersonasError(
                f"{self.path} is a physics recording, for `personas verify`; the ruler reads .battle.gz"
            )
        if not problem["loc"]:
            return PersonasError(
                f"{self.path} is not a Tank Royale battle recording: line {self._line} is no observer message"
            )
        where = ".".join(str(step) for step in problem["loc"])
        return PersonasError(f"{self.path}, line {self._line}: {where}: {problem['msg']}")

    def _lines(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
            try:
                while line := stream.readline(MAX_LINE_BYTES + 1):
                    yield line
            except EOFError:
                return  # the recorder was killed before it closed the file
            except (gzip.BadGzipFile, zlib.error) as error:
                raise PersonasError(f"{self.path} is damaged after line {self._line}: {error}") from None


def _folded(name: str) -> str:
    """The sample bot in the folder RamFire calls itself Ram Fire."""
    return "".join(name.split()).casefold()


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the recordings under the folders named; each once, in a fixed order."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(file for file in path.rglob("*") if file.name.lower().endswith(SUFFIXES) and file.is_file())
            if not files:
                raise PersonasError(f"the folder {path} holds no {' or '.join(SUFFIXES)} file")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())

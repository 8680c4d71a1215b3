"""Replays recordings of the official server through the arena, and names the first difference."""

import gzip
import json
import math
import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from personas.errors import PersonasError
from personas.game.arena import Arena, messages
from personas.game.arena.messages import Message
from personas.game.setup import Setup

TOLERANCE = 1e-9
MAX_LINE_BYTES = 1 << 20
_NAMES = ("name", "version")
_ANGLES = ("direction", "gunDirection", "radarDirection")
_START = {
    "x": "x",
    "y": "y",
    "direction": "direction",
    "gunDirection": "gun_direction",
    "radarDirection": "radar_direction",
}


@dataclass
class Verification:
    path: str
    turns: int = 0
    max_error: float = 0.0
    difference: str | None = None

    @property
    def ok(self) -> bool:
        return self.difference is None


class _Differs(Exception):
    pass


def _lines(path: Path) -> Iterator[Message]:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        while line := file.readline(MAX_LINE_BYTES + 1):
            if len(line) > MAX_LINE_BYTES:
                raise PersonasError(f"{path} has a line of more than {MAX_LINE_BYTES:,} bytes")
            if line.strip():
                yield json.loads(line)


class _Replay:
    def __init__(self, header: Message, verdict: Verification) -> None:
        self._header, setup = header, header["setup"]
        self._setup = Setup(
            setup["arenaWidth"], setup["arenaHeight"], setup["gunCoolingRate"], setup["maxInactivityTurns"]
        )
        self._verdict = verdict
        self._arena = Arena(self._setup)
        self._scanned: list[Message] = []
        self.place = "the start"

    def _compare(self, field: str, recorded: Any, ours: Any) -> None:
        if isinstance(recorded, dict) and isinstance(ours, dict):
            for key in recorded | ours:
                self._compare(f"{field}.{key}", recorded.get(key), ours.get(key))
        elif isinstance(recorded, list) and isinstance(ours, list) and len(recorded) == len(ours):
            for index, pair in enumerate(zip(recorded, ours, strict=True)):
                self._compare(f"{field}[{index}]", *pair)
        elif isinstance(ours, float) and type(recorded) in (int, float):
            error = abs(recorded - ours)
            if field.endswith(_ANGLES):
                error = min(error, abs(360 - error))
            self._verdict.max_error = max(self._verdict.max_error, error)
            if not error <= TOLERANCE:
                raise _Differs(f"{field} is {recorded!r} in the recording and {ours!r} here")
        elif recorded != ours:
            raise _Differs(f"{field} is {_brief(recorded)} in the recording and {_brief(ours)} here")

    def _seat(self, bots: list[Message]) -> None:
        """The first tick shows the order in which the server handles the bots."""
        ids = [bot["id"] for bot in bots]
        team_of = {member: int(team) for team, members in self._header.get("teams", {}).items() for member in members}
        droids = [ids.index(droid) for droid in self._header.get("droids", ())]
        try:
            self._arena = Arena(self._setup, teams=[team_of.get(each) for each in ids], droids=droids, ids=ids)
        except PersonasError as error:
            raise PersonasError(f"{self._verdict.path}: {error}") from None

    def _start_round(self, bots: list[Message]) -> None:
        """The server's starts are unseeded, so the places and headings are taken from the recording."""
        for bot, recorded in zip(self._arena.bots, bots, strict=True):
            for wire, field in _START.items():
                bot[field] = recorded[wire]

    def _choose_for_fire_assist(self, shot: Message) -> None:
        """Which of several scans the server aims at is arbitrary, so that too is taken from the recording."""
        arena = self._arena
        shooter = arena.bots[arena.ids.index(shot["ownerId"])]

        def off_aim(scan: Message) -> float:
            bearing = math.degrees(math.atan2(scan["y"] - shooter.y, scan["x"] - shooter.x))
            return abs(math.remainder(bearing - shot["direction"], 360))

        if scans := [scan for scan in self._scanned if scan["scannedByBotId"] == shot["ownerId"]]:
            shooter.first_scanned = arena.ids.index(min(scans, key=off_aim)["scannedBotId"])

    def turn(self, line: Message) -> None:
        self.place = f"round {line['round']}, turn {line['turn']}"
        if not self._verdict.turns:
            self._seat(line["bots"])
        arena = self._arena
        for bot, bot_id in enumerate(arena.ids):
            if str(bot_id) in line["intents"]:
                arena.set_intent(bot, line["intents"][str(bot_id)])
        for event in line["events"]:
            if event["type"] == "BulletFiredEvent":
                self._choose_for_fire_assist(event["bullet"])
        arena.advance()
        self._compare("turn", [line["round"], line["turn"]], [int(arena.world["round"]), int(arena.world.turn)])
        if line["turn"] == 1:
            self._start_round(line["bots"])
        self._verdict.turns += 1
        in_play = {bot_id: bot for bot, bot_id in enumerate(arena.ids) if messages.is_in_play(arena, bot)}
        bots = [{"id": bot_id, **messages.bot_state(arena, bot)} for bot_id, bot in in_play.items()]
        self._compare("bots", line["bots"], bots)
        self._compare("bullets", line["bullets"], messages.bullet_states(arena))
        events = [
            (message | {"to": [each for each in to if each in in_play]}, observed)
            for message, to, observed in messages.events(arena)
        ]
        observed = [event for event, is_observed in events if is_observed]
        told = [event for event, is_observed in events if not is_observed]
        self._compare("events", _tidy(line["events"]), _tidy(observed))
        self._compare("botOnlyEvents", _deliveries(line["botOnlyEvents"]), _deliveries(told))
        self._scanned = [event for event in observed if event["type"] == "ScannedBotEvent"]

    def results(self, line: Message) -> None:
        arena = self._arena
        ended = line.get("roundEnded") or line["gameEnded"]
        self.place = f"round {ended}, turn {arena.world.turn}"
        self._compare("the round that has ended", ended, int(arena.world["round"]) if arena.world.round_over else None)
        self._compare("turns", line.get("turns", int(arena.world.turn)), int(arena.world.turn))
        recorded = [{key: value for key, value in row.items() if key not in _NAMES} for row in line["results"]]
        ours = messages.results(arena)
        self._compare("results", sorted(recorded, key=_by_id), sorted(ours, key=_by_id))
        told = {str(bot_id): messages.bot_results(arena, bot) for bot, bot_id in enumerate(arena.ids)}
        self._compare("botResults", line["botResults"], told)


def _by_id(row: Message) -> tuple[int, bool]:
    return int(row["id"]), row["isTeam"]


def _tidy(events: list[Message]) -> list[Message]:
    """Recipients have no order."""
    return [event | {"to": sorted(event["to"])} for event in events]


def _deliveries(events: list[Message]) -> list[Message]:
    """One for each recipient, since the events that only bots get have no order and no grouping."""
    return sorted((event | {"to": [bot]} for event in events for bot in event["to"]), key=_identity)


def _identity(event: Message) -> list[Any]:
    bullets = [event.get(key, {}).get("bulletId", 0) for key in ("bullet", "hitBullet")]
    return [event["type"], event["to"], bullets, event.get("senderId", 0), event.get("message", "")]


def _brief(value: Any) -> str:
    if isinstance(value, list):
        value = [item.get("type", item.get("bulletId")) if isinstance(item, dict) else item for item in value]
    return f"{json.dumps(value):.200}"


def _replay(path: Path, verdict: Verification) -> None:
    lines = _lines(path)
    header = next(lines, {})
    if "setup" not in header:
        raise PersonasError(
            f"{path} is not a physics recording: it must begin with the setup and hold the bots' intents"
        )
    replay = _Replay(header, verdict)
    line: Message = {}
    try:
        for line in lines:
            if "turn" in line:
                replay.turn(line)
            else:
                replay.results(line)
    except _Differs as difference:
        verdict.difference = f"{replay.place}: {difference}"
        return
    if "gameEnded" not in line:
        raise PersonasError(f"{path} is truncated: it stops at {replay.place}, before the game ends")


def verify(path: Path) -> Verification:
    verdict = Verification(str(path))
    try:
        _replay(path, verdict)
    except EOFError:
        raise PersonasError(f"{path} is truncated: its compressed data stops after {verdict.turns} turns") from None
    except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError) as error:
        raise PersonasError(f"{path} is truncated or no recording, after {verdict.turns} turns: {error}") from None
    except (LookupError, TypeError, AttributeError, OverflowError, struct.error) as error:
        raise PersonasError(f"{path} has a missing or wrong field after {verdict.turns} turns: {error}") from None
    return verdict


def recordings_in(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        found = sorted(path.glob("*.jsonl*")) if path.is_dir() else [path]
        if not found:
            raise PersonasError(f"{path} holds no .jsonl or .jsonl.gz recording")
        yield from found

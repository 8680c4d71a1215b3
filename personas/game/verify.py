"""Replays recordings of the official server through the arena, and names the first difference."""

import gzip
import json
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
_NAMES = ("name", "isTeam", "version")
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
    def __init__(self, setup: Message, verdict: Verification) -> None:
        self._setup = Setup(
            setup["arenaWidth"], setup["arenaHeight"], setup["gunCoolingRate"], setup["maxInactivityTurns"]
        )
        self._verdict = verdict
        self._arena = Arena(self._setup)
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

    def _start_round(self, bots: list[Message]) -> None:
        """The server's starts are unseeded, so the places and headings are the one thing taken from the recording."""
        if len(bots) != 2:
            raise PersonasError(f"{self._verdict.path} records a battle of {len(bots)} bots, and the arena is for two")
        arena = self._arena
        if arena.world["round"] == 1:
            arena.ids = (bots[0]["id"], bots[1]["id"])
        for bot, recorded in zip(arena.bots, bots, strict=True):
            for wire, field in _START.items():
                bot[field] = recorded[wire]

    def turn(self, line: Message) -> None:
        arena = self._arena
        self.place = f"round {line['round']}, turn {line['turn']}"
        for side, bot_id in enumerate(arena.ids):
            if str(bot_id) in line["intents"]:
                arena.set_intent(side, line["intents"][str(bot_id)])
        arena.advance()
        self._compare("turn", [line["round"], line["turn"]], [int(arena.world["round"]), int(arena.world.turn)])
        if line["turn"] == 1:
            self._start_round(line["bots"])
        self._verdict.turns += 1
        bots = [{"id": bot_id, **messages.bot_state(arena, side)} for side, bot_id in enumerate(arena.ids)]
        self._compare("bots", line["bots"], bots)
        self._compare("bullets", line["bullets"], messages.bullet_states(arena))
        events = messages.events(arena)
        for field, observed in (("events", True), ("botOnlyEvents", False)):
            ours = [event.message | {"to": list(event.to)} for event in events if event.observed == observed]
            self._compare(field, _tidy(line[field], observed), _tidy(ours, observed))

    def results(self, line: Message) -> None:
        arena = self._arena
        ended = line.get("roundEnded") or line["gameEnded"]
        self.place = f"round {ended}, turn {arena.world.turn}"
        self._compare("the round that has ended", ended, int(arena.world["round"]) if arena.world.round_over else None)
        self._compare("turns", line.get("turns", int(arena.world.turn)), int(arena.world.turn))
        recorded = [{key: value for key, value in row.items() if key not in _NAMES} for row in line["results"]]
        ours = messages.results(arena)
        self._compare("results", sorted(recorded, key=_by_id), sorted(ours, key=_by_id))
        told = {str(bot_id): messages.bot_results(arena, side) for side, bot_id in enumerate(arena.ids)}
        self._compare("botResults", line["botResults"], told)


def _by_id(row: Message) -> int:
    return int(row["id"])


def _tidy(events: list[Message], ordered: bool) -> list[Message]:
    """Recipients have no order, and neither have the events that only bots get."""
    tidy = [event | {"to": sorted(event["to"])} for event in events]
    if ordered:
        return tidy
    return sorted(tidy, key=lambda event: (event["type"], event["to"], event.get("bullet", {}).get("bulletId", 0)))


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
    replay = _Replay(header["setup"], verdict)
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

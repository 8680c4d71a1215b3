"""Writes a battle as the official recorder does: an observer's messages, one a line, gzipped."""

import gzip
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from personas.files import require_free
from personas.game import protocol
from personas.game.arena import messages
from personas.game.arena.messages import Message
from personas.game.battle import Battle
from personas.game.setup import Setup

SUFFIX = ".battle.gz"

_VERSION = "1.0"
_COLOURS = (
    {"bodyColor": "#2F6FDE", "turretColor": "#1D4791", "bulletColor": "#9CC2FF"},
    {"bodyColor": "#E0782F", "turretColor": "#934C1A", "bulletColor": "#FFC79C"},
)


def numbered(path: Path, number: int) -> Path:
    """fight.battle.gz becomes fight-2.battle.gz."""
    suffix = SUFFIX if path.name.endswith(SUFFIX) else path.suffix
    return path.with_name(f"{path.name.removesuffix(suffix)}-{number}{suffix}")


def is_our_recording(path: Path) -> bool:
    """Such a file may be recorded over. The official recorder's may not: no seed brings one back."""
    try:
        with gzip.open(path) as file:
            return b'"sessionId":"personas-1"' in file.readline(4096)
    except (OSError, EOFError, zlib.error):
        return False


class Recorder:
    """Call `write` after each `Battle.advance`. A battle that is left unfinished is recorded as aborted."""

    def __init__(self, path: Path | str, names: Sequence[str], setup: Setup, rounds: int) -> None:
        self.colours = list(_COLOURS)
        self._path = Path(path)
        self._rounds = rounds
        self._setup = setup
        self._finished = False
        first, second = names
        distinct = (first, second) if first != second else (first, f"{second} (2)")  # so that each can be a target
        self.identities: list[Message] = [
            {"id": number, "sessionId": f"personas-{number}", "name": name, "version": _VERSION}
            for number, name in enumerate(distinct, start=1)
        ]

    def __enter__(self) -> Self:
        require_free(self._path, is_our_recording)
        # No time stamp, so that a seed fixes the file too.
        self._file = gzip.GzipFile(self._path, "wb", compresslevel=3, mtime=0)
        about = {"authors": ["Personas"], "countryCodes": [], "gameTypes": [], "isDroid": False}
        self.put(
            "GameStartedEventForObserver",
            gameSetup=protocol.game_setup(self._setup, self._rounds),
            participants=[identity | about for identity in self.identities],
        )
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            if not self._finished:
                self.put("GameAbortedEvent")

    def write(self, battle: Battle) -> None:
        arena = battle.arena
        self.put(**protocol.observer_tick(arena, self.identities, self.colours))
        if battle.round_over:
            self.put(
                "RoundEndedEventForObserver", **protocol.clock(arena), results=self._named(messages.results(arena))
            )
        if battle.over:
            self.end_game(messages.results(arena))

    def end_game(self, results: list[Message]) -> None:
        self.put("GameEndedEventForObserver", numberOfRounds=self._rounds, results=self._named(results))
        self._finished = True

    def _named(self, results: list[Message]) -> list[Message]:
        return [
            {"name": self.identities[result["id"] - 1]["name"], "isTeam": False, "version": _VERSION, **result}
            for result in results
        ]

    def put(self, type: str, **fields: object) -> None:
        self._file.write(json.dumps(fields | {"type": type}, separators=(",", ":")).encode() + b"\n")

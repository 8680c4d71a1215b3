"""Writes a battle as the official recorder does: an observer's messages, one a line, gzipped."""

import colorsys
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from personas.files import require_free
from personas.game import protocol
from personas.game.arena import Arena, messages
from personas.game.arena.messages import Message
from personas.game.battle import Battle
from personas.game.setup import Setup

SUFFIX = ".battle.gz"

_VERSION = "1.0"
_FIRST_HUES = (218, 25)  # blue and orange, in degrees
_HUE_STEP = 137.5  # the golden angle, which keeps any number of hues apart


def side_colours(side: int) -> dict[str, str]:
    hue = _FIRST_HUES[min(side, 1)] + _HUE_STEP * max(0, side - 1)

    def shade(lightness: float, saturation: float) -> str:
        return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue / 360, lightness, saturation)).hex()

    return {"bodyColor": shade(0.53, 0.73), "turretColor": shade(0.34, 0.68), "bulletColor": shade(0.81, 1.0)}


def distinct(names: Sequence[str]) -> list[str]:
    """With a number after each name that came before, as the server does."""
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return found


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

    def __init__(
        self, path: Path | str, names: Sequence[str], setup: Setup, rounds: int, arena: Arena | None = None
    ) -> None:
        """`names` has one for each bot. A battle with teams or droids needs its `arena`, which says who they are."""
        self._path = Path(path)
        self._rounds = rounds
        self._setup = setup
        self._finished = False
        self._arena = seats = arena or Arena(setup, teams=[None] * len(names))
        self.colours = [side_colours(side) for side in seats.side_of]
        self.identities: list[Message] = [
            {"id": number, "sessionId": f"personas-{number}", "name": name, "version": _VERSION}
            for number, name in enumerate(distinct(names), start=1)
        ]
        self._team_names = {
            team: " and ".join(self.identities[bot]["name"] for bot in members)
            for members in seats.sides
            if (team := seats.teams[members[0]]) is not None
        }

    def __enter__(self) -> Self:
        require_free(self._path, is_our_recording)
        # No time stamp, so that a seed fixes the file too.
        self._file = gzip.GzipFile(self._path, "wb", compresslevel=3, mtime=0)
        self.put(
            "GameStartedEventForObserver",
            gameSetup=protocol.game_setup(self._setup, self._rounds, [len(side) for side in self._arena.sides]),
            participants=[self._participant(bot) for bot in range(len(self.identities))],
        )
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            if not self._finished:
                self.put("GameAbortedEvent")

    def _participant(self, bot: int) -> Message:
        about = {"authors": ["Personas"], "countryCodes": [], "gameTypes": [], "isDroid": bot in self._arena.droids}
        if (team := self._arena.teams[bot]) is not None:
            about |= {"teamId": team, "teamName": self._team_names[team], "teamVersion": _VERSION}
        return self.identities[bot] | about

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
        def name(row: Message) -> str:
            return self._team_names[row["id"]] if row.get("isTeam") else str(self.identities[row["id"] - 1]["name"])

        return [{"name": name(row), "isTeam": False, "version": _VERSION, **row} for row in results]

    def put(self, type: str, **fields: object) -> None:
        """With `end_game`, this serves a battle that is not the arena's."""
        self._file.write(json.dumps(fields | {"type": type}, separators=(",", ":")).encode() + b"\n")

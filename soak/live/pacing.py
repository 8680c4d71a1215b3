"""Plays a live run's battles in real time, one after another, and obeys whoever is watching."""

import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty
from typing import TYPE_CHECKING, Literal, NoReturn

from archive_server.models import Model
from soak.live.driver import DriverInput

if TYPE_CHECKING:
    from soak.live.run import LiveBattle, LiveRun

BEAT_SECONDS = 1 / 30
_BEATS_BETWEEN_METERS = 6
_TURNS_BETWEEN_ROUNDS = 45  # long enough to see the wreck


class LiveCommand(Model):
    speed: Literal[1, 2, 4, 16] | None = None
    skip: bool = False  # to the end of this battle
    next: bool = False  # from its verdict to the next one
    driver: DriverInput | None = None


class Pacer:
    """`listen(seconds)` gives the next command, or raises `Empty` when the time is up; `show` sends a message."""

    def __init__(self, listen: Callable[[float | None], LiveCommand], show: Callable[[object], None]) -> None:
        self._listen, self._show = listen, show
        self._speed = 1
        self._is_skipping = False

    def run(self, run: "LiveRun") -> NoReturn:
        while True:
            live = run.next_battle()
            self._show({"card": live.card()})
            self._fly(live)
            self._show({"meters": live.meters(), "verdict": run.conclude(live)})
            while not self._hear(None).next:
                pass

    def _fly(self, live: "LiveBattle") -> None:
        self._is_skipping = False
        beats, due = 0, time.monotonic()
        while not live.is_over:
            frames = []
            for _ in range(self._speed):
                live.advance()
                frames.append(live.camera.frame())
                if live.battle.round_over or live.is_over:
                    break
            self._show({"frames": frames, "meters": None if beats % _BEATS_BETWEEN_METERS else live.meters()})
            beats += 1
            if live.is_over:
                return
            pause = _TURNS_BETWEEN_ROUNDS / self._speed if live.battle.round_over else 1
            due = max(due + pause * BEAT_SECONDS, time.monotonic())  # lost time is not made up
            self._obey_until(due, live)
            if self._is_skipping:
                self._skip(live)

    def _obey_until(self, due: float, live: "LiveBattle") -> None:
        with suppress(Empty):
            while not self._is_skipping:
                command = self._hear(max(0, due - time.monotonic()))
                self._is_skipping = command.skip
                if command.driver:
                    live.take_over(command.driver)

    def _skip(self, live: "LiveBattle") -> None:
        while not live.is_over:
            live.advance()
        self._show({"frames": [live.camera.frame()]})

    def _hear(self, seconds: float | None) -> LiveCommand:
        command = self._listen(seconds)
        self._speed = command.speed or self._speed
        return command

"""Plays a programme's battles in real time, one after another, and obeys whoever is watching."""

import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty
from typing import TYPE_CHECKING, Literal, NoReturn

from archive_server.models import Model
from soak.watch.helm import Helm

if TYPE_CHECKING:
    from soak.watch.live import Flight, Programme

BEAT_SECONDS = 1 / 30
_BEATS_BETWEEN_METERS = 6
_TURNS_BETWEEN_ROUNDS = 45  # long enough to see the wreck


class LiveCommand(Model):
    speed: Literal[1, 2, 4, 16] | None = None
    skip: bool = False  # to the end of this battle
    next: bool = False  # from its verdict to the next one
    helm: Helm | None = None


class Pacer:
    """`listen(seconds)` gives the next command, or raises `Empty` when the time is up; `show` sends a message."""

    def __init__(self, listen: Callable[[float | None], LiveCommand], show: Callable[[object], None]) -> None:
        self._listen, self._show = listen, show
        self._speed = 1
        self._is_skipping = False

    def run(self, programme: "Programme") -> NoReturn:
        while True:
            flight = programme.next_flight()
            self._show({"card": flight.card()})
            self._fly(flight)
            self._show({"meters": flight.meters(), "verdict": programme.conclude(flight)})
            while not self._hear(None).next:
                pass

    def _fly(self, flight: "Flight") -> None:
        self._is_skipping = False
        beats, due = 0, time.monotonic()
        while not flight.is_over:
            frames = []
            for _ in range(self._speed):
                flight.advance()
                frames.append(flight.camera.frame())
                if flight.battle.round_over or flight.is_over:
                    break
            self._show({"frames": frames, "meters": None if beats % _BEATS_BETWEEN_METERS else flight.meters()})
            beats += 1
            if flight.is_over:
                return
            pause = _TURNS_BETWEEN_ROUNDS / self._speed if flight.battle.round_over else 1
            due = max(due + pause * BEAT_SECONDS, time.monotonic())  # lost time is not made up
            self._obey_until(due, flight)
            if self._is_skipping:
                self._skip(flight)

    def _obey_until(self, due: float, flight: "Flight") -> None:
        with suppress(Empty):
            while not self._is_skipping:
                command = self._hear(max(0, due - time.monotonic()))
                self._is_skipping = command.skip
                if command.helm:
                    flight.take_over(command.helm)

    def _skip(self, flight: "Flight") -> None:
        while not flight.is_over:
            flight.advance()
        self._show({"frames": [flight.camera.frame()]})

    def _hear(self, seconds: float | None) -> LiveCommand:
        command = self._listen(seconds)
        self._speed = command.speed or self._speed
        return command

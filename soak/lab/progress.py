"""How far a trial has come, and how long the rest will take."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

_SECONDS_BETWEEN_LINES = {True: 0.2, False: 15.0}  # on a terminal, and into a file or a pipe


@dataclass(frozen=True)
class Progress:
    done: int
    planned: int | None
    unit: str = "battles"
    seconds_left: float | None = None

    @property
    def part(self) -> float:
        return min(self.done / self.planned, 1) if self.planned else 0

    def __str__(self) -> str:
        line = f"{self.done:,} of {self.planned:,} {self.unit}" if self.planned else f"{self.done:,} {self.unit}"
        if self.seconds_left is None:
            return line
        minutes, seconds = divmod(max(round(self.seconds_left), 0), 60)
        hours, minutes = divmod(minutes, 60)
        return f"{line}, about {f'{hours}:{minutes:02}' if hours else minutes}:{seconds:02} left"


class Meter:
    """Adds the time left to what a plan says. Battles that were recalled took no time, and do not set the pace."""

    def __init__(self, progress: Callable[[], Progress], fought: int) -> None:
        self._progress, self._fought_before = progress, fought
        self._started, self._recalled = time.monotonic(), 0

    def read(self, fought: int) -> Progress:
        progress = self._progress()
        if fought == self._fought_before:
            self._recalled = progress.done
        if progress.seconds_left is not None or not progress.planned or progress.done <= self._recalled:
            return progress
        pace = (time.monotonic() - self._started) / (progress.done - self._recalled)
        return replace(progress, seconds_left=pace * (progress.planned - progress.done))


class ProgressLine:
    """On standard error. `note` prints a line that stays."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self._note, self._terminal, self._shown = note, sys.stderr.isatty(), time.monotonic()

    def show(self, progress: Progress) -> None:
        if time.monotonic() - self._shown >= _SECONDS_BETWEEN_LINES[self._terminal]:
            self._shown = time.monotonic()
            self._overwrite(str(progress)) if self._terminal else self._note(str(progress))

    def warn(self, line: str) -> None:
        self._overwrite("")
        self._note(line)

    def _overwrite(self, line: str) -> None:
        if self._terminal:
            print(f"\r{line:<78}\r{line}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._overwrite("")

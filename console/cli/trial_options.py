"""What `ab`, `ladder`, `gauntlet` and `tune` share: options, a line of progress, and a clean stop."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from console.cli.common import MAX_SEED, note
from console.cli.signals import on_stop_signals, stop_or_interrupt

if TYPE_CHECKING:
    from soak.lab.trial import Lab, Progress

_INTERRUPTED = 130
_SECONDS_BETWEEN_LINES = {True: 0.2, False: 15.0}  # on a terminal, and into a file or a pipe

RoundsOption = Annotated[
    int | None,
    typer.Option("--rounds", min=1, max=1000, metavar="N", help="Rounds in a battle (default: 10, and 35 with a jar)."),
]
TrialSeedOption = Annotated[
    int | None,
    typer.Option("--seed", min=0, max=MAX_SEED, metavar="S", help="Name a trial (default: go on, or fresh battles)."),
]


class ManyAgainst(TyperCommand):
    """Once WHO has been given, `--against` takes every word up to the next option, so that a shell's glob works."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            follows = spread[-2:-1] == ["--against"] and not word.startswith("-") and not args[0].startswith("-")
            spread += ["--against", word] if follows else [word]
        return super().parse_args(ctx, spread)


class _ProgressLine:
    def __init__(self) -> None:
        self._terminal, self._shown = sys.stderr.isatty(), time.monotonic()

    def show(self, progress: "Progress") -> None:
        if time.monotonic() - self._shown < _SECONDS_BETWEEN_LINES[self._terminal]:
            return
        self._shown, line = time.monotonic(), f"{progress.done:,} of {progress.planned:,} {progress.unit}"
        if progress.seconds_left is not None:
            minutes, seconds = divmod(round(progress.seconds_left), 60)
            line += f", about {minutes}:{seconds:02} left"
        self._overwrite(line) if self._terminal else note(line)

    def warn(self, line: str) -> None:
        self.clear()
        note(line)

    def clear(self) -> None:
        if self._terminal:
            self._overwrite("")

    def _overwrite(self, line: str) -> None:
        print(f"\r{line:<78}\r{line}", end="", file=sys.stderr, flush=True)


@contextmanager
def opened_lab(archive: str, jobs: int | None, scheduler: str | None = None) -> Iterator["Lab"]:
    from soak.lab.trial import Lab, Stopped

    line, stop = _ProgressLine(), threading.Event()
    try:
        with on_stop_signals(stop_or_interrupt(stop)):
            yield Lab(archive, jobs, scheduler, line.warn, line.show, stop)
    except Stopped as stopped:
        line.clear()
        end_stopped(stopped.trial)
    finally:
        line.clear()


def end_stopped(trial: str) -> NoReturn:
    note(f"Stopped. The same command goes on with trial {trial}.")
    raise typer.Exit(_INTERRUPTED)


def points(share: float) -> str:
    return f"{100 * share:+.2f}"

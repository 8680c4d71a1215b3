"""What `ab`, `ladder`, `gauntlet` and `tune` share: options, a line of progress, and a clean stop."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from console.cli.common import MAX_SEED, note
from console.cli.signals import on_stop_signals, stop_or_interrupt

if TYPE_CHECKING:
    from soak.lab.trial import Lab

_INTERRUPTED = 130

RoundsOption = Annotated[
    int | None,
    typer.Option("--rounds", min=1, max=1000, metavar="N", help="Rounds in a battle (default: 10, and 35 with a jar)."),
]
GameOption = Annotated[str, typer.Option("--game", metavar="GAME", help="duel, melee or twin-duel.")]
TrialSeedOption = Annotated[
    int | None,
    typer.Option("--seed", min=0, max=MAX_SEED, metavar="S", help="Name a trial (default: go on, or fresh battles)."),
]


class ManyPaths(TyperCommand):
    """`--ladder` takes every word up to the next option, so that a shell's glob works. After WHO, `--against` does."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        greedy = ["--ladder"] if not args or args[0].startswith("-") else ["--ladder", "--against"]
        spread: list[str] = []
        for word in args:
            follows = len(spread) > 1 and spread[-2] in greedy and not word.startswith("-")
            spread += [spread[-2], word] if follows else [word]
        return super().parse_args(ctx, spread)


@contextmanager
def opened_lab(archive: str, jobs: int | None, scheduler: str | None = None) -> Iterator["Lab"]:
    from soak.lab.progress import ProgressLine
    from soak.lab.trial import Lab, Stopped

    stop = threading.Event()
    try:
        with on_stop_signals(stop_or_interrupt(stop)), ProgressLine(note) as line:
            yield Lab(archive, jobs, scheduler, line.warn, line.show, stop)
    except Stopped as stopped:
        end_stopped(stopped.trial)


def end_stopped(trial: str) -> NoReturn:
    note(f"Stopped. The same command goes on with trial {trial}.")
    raise typer.Exit(_INTERRUPTED)


def points(share: float) -> str:
    return f"{100 * share:+.2f}"

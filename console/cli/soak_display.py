"""A running soak's progress: a live grid on a terminal, plain lines anywhere else."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from console.cli.common import note
from console.cli.grid_text import grid_table, summary
from soak.runner import Runner

_REDRAW_SECONDS = 1.0
_LINE_SECONDS = 15.0


@contextmanager
def watching(runner: Runner) -> Iterator[Callable[[], None]]:
    """Gives the function for the runner to call as it goes. All of this is on standard error."""
    if not sys.stderr.isatty():
        yield _at_most_every(_LINE_SECONDS, lambda: note(f"{_pace(runner)}; {summary(runner.learner.overview)}"))
        return
    with Live(_screen(runner), console=Console(stderr=True), auto_refresh=False, transient=True) as live:
        yield _at_most_every(_REDRAW_SECONDS, lambda: live.update(_screen(runner), refresh=True))


def _at_most_every(seconds: float, draw: Callable[[], None]) -> Callable[[], None]:
    due = time.monotonic() + min(seconds, 5)

    def tick() -> None:
        nonlocal due
        if time.monotonic() >= due:
            draw()
            due = time.monotonic() + seconds

    return tick


def _screen(runner: Runner) -> Group:
    overview = runner.learner.overview
    bar = [ProgressBar(total=1, completed=runner.progress, width=72)] if runner.progress else []
    return Group(grid_table(overview), Text(summary(overview)), Text(_pace(runner)), *bar)


def _pace(runner: Runner) -> str:
    elapsed, budget = max(runner.elapsed, 1e-3), runner.budget
    rate = runner.fought / elapsed
    left = min(budget.seconds - elapsed, (budget.battles - runner.fought) / rate if rate else math.inf)
    end = f"{timedelta(seconds=round(max(left, 0)))} left" if left < 10**9 else "until Ctrl-C"
    return f"{runner.fought:,} battles, {rate:.1f}/s, {runner.learner.turns / elapsed:,.0f} turns/s, {end}"

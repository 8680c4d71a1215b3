"""`personas soak`"""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_SEED,
    JobsOption,
    JsonOption,
    NewArchiveOption,
    SchedulerOption,
    note,
    print_json,
    say,
    suggest,
)
from console.cli.sides import require_local
from console.cli.signals import interrupt, on_stop_signals, stop_or_interrupt
from personas.errors import PersonasError

if TYPE_CHECKING:
    from archive_server.client import ArchiveClient
    from archive_server.epoch_spec import Epoch
    from archive_server.errors import Unavailable
    from archive_server.league_report import LeagueReport
    from soak.opponents.ladder import OutsideBot
    from soak.runner import Runner

_PATIENCE_SECONDS = 3600
_SHORT_PATIENCE_SECONDS = 30
_PARTING_PATIENCE_SECONDS = 10  # for the last post, once the soak should have ended
_SECONDS_BETWEEN_WARNINGS = 30


def register(app: typer.Typer) -> None:
    app.command()(soak)


def soak(
    hours: Annotated[float | None, typer.Option(metavar="H", help="Stop after this long.")] = None,
    minutes: Annotated[float | None, typer.Option(metavar="M", help="Stop after this long (added to --hours).")] = None,
    battles: Annotated[int | None, typer.Option(min=1, max=10**15, metavar="N", help="Stop after this many.")] = None,
    jobs: JobsOption = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=MAX_SEED, metavar="S", help="With --battles, makes the soak repeatable.")
    ] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="A new archive takes no starters.")] = False,
    fixed_panel: Annotated[bool, typer.Option("--fixed-panel", help="No league: stay in this epoch.")] = False,
    bots: Annotated[
        list[Path] | None,
        typer.Option(
            "--bot", metavar="PATH", help="Where the epoch's outside bots are, if they were chosen elsewhere."
        ),
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="P", help="The console's port.")] = None,
    scheduler: SchedulerOption = None,
    archive: NewArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Breed personas on all cores. Ctrl-C stops it cleanly, and running it again resumes."""
    from soak.workers import open_pool

    seconds = _duration(hours, minutes)
    folders = [_bots_at(each) for each in bots or []]
    cpu_before = _cpu_seconds()
    with ExitStack() as stack:
        stop = threading.Event()
        stack.enter_context(on_stop_signals(interrupt))
        pool = stack.enter_context(open_pool(jobs, scheduler, warn=note))
        client, owns_archive = stack.enter_context(_connected(archive, port))

        from console.cli.soak_display import watching  # these load while the workers warm up
        from soak.epochs import join_epoch
        from soak.runner import Budget, Runner
        from soak.search.learner import Learner

        if from_scratch and client.overview().epoch:
            note(f"{client.location} has been started, so this soak resumes it; --from-scratch is for a new archive")
        client.patience = _SHORT_PATIENCE_SECONDS
        epoch = join_epoch(client, pool, from_scratch=from_scratch, owns_archive=owns_archive, say=note)
        _admit(folders, epoch)
        require_local((each.name for each in epoch.spec.bots), scheduler)
        learner = Learner(client, seed=seed, fixed_panel=fixed_panel)
        if names := [each.name for each in learner.epoch.spec.bots]:
            outside = ", ".join(names) if len(names) < 4 else f"the {len(names)} outside bots"
            note(f"Samples against {outside} cannot be replayed: no seed fixes what an outside bot does")
        note(f"Learner {learner.id} is in epoch {learner.epoch.number}, which has {learner.epoch.samples:,} samples")
        budget = Budget(seconds, battles or math.inf)
        runner = Runner(learner, pool, budget, in_order=seed is not None and scheduler is None, warn=note)
        client.patience = _PATIENCE_SECONDS
        client.on_retry = _while_away(runner, stop, owns_archive)
        with on_stop_signals(stop_or_interrupt(stop)), watching(runner) as tick:
            runner.run(stop, tick)
            learner.refresh()
        elapsed, league = runner.elapsed, client.league()
        cpu_seconds = _cpu_seconds() - cpu_before
    if scheduler:  # a cluster's workers are not this process's children
        cpu_seconds += runner.battle_cpu_seconds
    _report(runner, league, elapsed, cpu_seconds, as_json)
    if not as_json:
        suggest("for the progress of every epoch", "league", archive=archive)


def _bots_at(path: Path) -> list["OutsideBot"]:
    """The epoch's game is not known yet, so this takes a twin duel's teams too."""
    from personas.game.setup import TWIN_DUEL
    from soak.opponents.ladder import open_ladder

    return open_ladder([path], note, TWIN_DUEL.team_size)


def _admit(paths: list[list["OutsideBot"]], epoch: "Epoch") -> None:
    from soak.opponents.named import remember

    wanted = {each.content_hash: each.name for each in (*epoch.spec.bots, *epoch.spec.unseen)}
    for bots in paths:
        if not (known := [bot for bot in bots if bot.content_hash in wanted]):
            listed = ", ".join(f"{name} {version!s:.8}" for version, name in list(wanted.items())[:5]) or "none"
            raise PersonasError(
                f"{bots[0].name} {bots[0].content_hash[:8]} is not on epoch {epoch.number}'s panel (its outside bots: "
                f"{listed}{', ...' * (len(wanted) > 5)}); `personas new-epoch --panel` or `--ladder` puts it there"
            )
        for bot in known:
            remember(bot)


def _duration(hours: float | None, minutes: float | None) -> float:
    if hours is None and minutes is None:
        return math.inf
    parts = (3600 * (hours or 0), 60 * (minutes or 0))
    if not (all(0 <= part < math.inf for part in parts) and max(parts) > 0):
        raise PersonasError("--hours and --minutes must give a time above zero")
    return sum(parts)


def _cpu_seconds() -> float:
    """Of this process and all below it. One that has ended counts with its parent."""
    import psutil

    seconds, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


@contextmanager
def _connected(archive: str, port: int | None) -> Iterator[tuple["ArchiveClient", bool]]:
    """A client, and whether the archive is a file that this process serves."""
    from archive_server.client import ArchiveClient
    from archive_server.locations import is_url, path_of

    if is_url(archive):
        if port is not None:
            raise PersonasError("--port is for an archive file; a shared server has its own console")
        with ArchiveClient.open(archive) as client:
            client.overview()
            note(f"Console: {client.location}/ (sign in at the address that its server printed)")
            yield client, False
        return
    from console.web.server import serving

    with serving(path_of(archive), port=port) as console, ArchiveClient.open(archive) as client:
        note(console.announcement(sys.stderr))
        yield client, True


def _while_away(runner: "Runner", stop: threading.Event, owns_archive: bool) -> Callable[["Unavailable"], None]:
    """Another machine's server may come back, and a lock is released; this machine's full disk will stay full."""
    from archive_server.errors import Locked

    warned = began = -math.inf
    posted = None

    def wait_on(error: "Unavailable") -> None:
        nonlocal warned, began, posted
        now = time.monotonic()
        if posted != runner.learner.samples:  # a new outage
            began, posted = now, runner.learner.samples
        ending = stop.is_set() or runner.elapsed > runner.budget.seconds
        hopeless = ending or (owns_archive and not isinstance(error, Locked))
        if hopeless and now - began > (_PARTING_PATIENCE_SECONDS if ending else _SHORT_PATIENCE_SECONDS):
            raise PersonasError(f"{error}; the last {runner.learner.unposted} battles were not recorded")
        if now - warned > _SECONDS_BETWEEN_WARNINGS:
            warned = now
            note(f"Waiting to try again: {error}")

    return wait_on


def _report(runner: "Runner", league: "LeagueReport", seconds: float, cpu_seconds: float, as_json: bool) -> None:
    from rich.console import Console

    from console.cli.grid_text import grid_table, qd_score, summary

    learner = runner.learner
    if as_json:
        print_json(
            {
                "samples": learner.samples,
                "turns": learner.turns,
                "cpu_seconds": cpu_seconds,
                "battle_cpu_seconds": runner.battle_cpu_seconds,
                "seconds": seconds,
                "failed_battles": runner.failures,
                "learner": learner.id,
                "epoch": learner.epoch.number,
                "filled": len(learner.overview.elites),
                "qd_score": qd_score(learner.overview),
                **league.model_dump(include={"verdict", "starter", "gain"}),
            }
        )
        return
    Console().print(grid_table(learner.overview))
    say(summary(learner.overview))
    in_battles = f"{runner.battle_cpu_seconds / cpu_seconds:.0%} of {cpu_seconds:,.0f} CPU seconds in battles"
    say(f"This soak: {learner.samples:,} battles and {learner.turns:,} turns in {seconds:,.0f} s, {in_battles}")
    say(league.verdict)

"""`personas league` and `counter`: progress across epochs, and one best response by hand."""

import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_BATTLES,
    ArchiveOption,
    JobsOption,
    JsonOption,
    SchedulerOption,
    SeedOption,
    SetOption,
    SkillOption,
    WhoArgument,
    note,
    print_json,
    print_table,
    say,
    suggest,
)
from console.cli.sides import adjusted, require_local
from personas.errors import PersonasError

if TYPE_CHECKING:
    from archive_server.client import ArchiveClient
    from archive_server.league_report import LeagueEpoch, LeagueReport
    from archive_server.models import Score
    from soak.search.counters import CounterSearch

_SECONDS_BETWEEN_NOTES = 10
_EPOCHS_LISTED = 30
_FRESH_BATTLES = 40
_FRESH_BOT_BATTLES = 6


def register(app: typer.Typer) -> None:
    for command in (league, counter):
        app.command()(command)


def league(
    battles: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=10_000,
            metavar="N",
            help="Fight until each pairing has this many (default: 10; on a large ladder, 1).",
        ),
    ] = None,
    jobs: JobsOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Say whether the champion beats the best starter, and show every epoch's champion on one scale."""
    from archive_server.client import ArchiveClient

    with ArchiveClient.open(archive) as client:
        if battles != 0:
            _fight_what_is_missing(client, battles, jobs)
        report = client.league()
    if as_json:
        pairs = [
            {"first": each.first, "second": each.second, **_figures("share", each.score)} for each in report.cross_table
        ]
        verdict = report.model_dump(include={"verdict", "starter", "gain"})
        print_json(verdict | {"epochs": [_epoch_report(each) for each in report.epochs], "cross_table": pairs})
    elif report.epochs:
        _print_league(report)
        best = "champion" if report.gain and report.gain.mean > 0 else "starter"
        suggest("to make a bot of the better one", "export", best, "bots", "--java", archive=archive)
    else:
        say("The archive is empty; run `personas soak`.")


def _fight_what_is_missing(client: "ArchiveClient", battles: int | None, jobs: int | None) -> None:
    import numpy as np

    from archive_server.errors import ArchiveError
    from soak import verdict
    from soak.lab.progress import Meter, Progress, ProgressLine
    from soak.workers import open_pool

    try:
        verdict.enter_starter(client)
        if pairings := verdict.missing_pairings(client, battles):
            duels, done = verdict.planned(client, pairings, np.random.default_rng()), 0
            note(f"Fighting the {len(duels):,} battles that the archive lacks; Ctrl-C keeps those that are done")
            with open_pool(jobs) as pool, ProgressLine(note) as line:
                meter = Meter(lambda: Progress(done, len(duels)), 0)
                for duel, outcome in zip(duels, pool.outcomes_of(each.bout for each in duels), strict=True):
                    duel.post(client, outcome.result.share) if outcome.result else line.warn(str(outcome.failure))
                    line.show(meter.read(done := done + 1))
    except ArchiveError as error:  # such as a read-only backup
        note(f"No more can be stored, so this is what the archive has: {error}")
    except PersonasError as error:  # such as a ladder that this machine lacks
        note(f"No more can be fought here, so this is what the archive has: {error}")


def _figures(name: str, score: "Score | None") -> dict[str, Any]:
    return {
        name: score and score.mean,
        "low": score and score.low,
        "high": score and score.high,
        "battles": score.samples if score else 0,
    }


def _epoch_report(epoch: "LeagueEpoch") -> dict[str, Any]:
    champion = {"champion": epoch.champion and epoch.champion.id, "name": epoch.champion and epoch.champion.name}
    unseen = {f"unseen_{key}": each for key, each in _figures("mean", epoch.unseen).items()}
    unseen["unseen"] = unseen.pop("unseen_mean")
    return epoch.model_dump(mode="json") | champion | _figures("benchmark", epoch.benchmark) | unseen


def _print_league(report: "LeagueReport") -> None:
    from console.cli.grid_text import score_text

    say(report.verdict)
    if report.starter:
        yardstick = "on the unseen bots" if report.epochs[-1].has_ladder else "against the benchmark"
        say(f"The best starter has {score_text(report.starter)} {yardstick}.")
    say()
    columns = {"on the unseen bots": "unseen"} if any(each.has_ladder for each in report.epochs) else {}
    columns["against the benchmark"] = "benchmark"
    rows = [
        (
            each.epoch,
            each.champion.name if each.champion else "none",
            f"{each.samples:,}",
            *(score_text(score) if (score := getattr(each, name)) else "-" for name in columns.values()),
        )
        for each in [*report.epochs[:-_EPOCHS_LISTED][:1], *report.epochs[-_EPOCHS_LISTED:]]
    ]
    print_table(["epoch", "champion", "samples", *columns], rows, left=2)
    if len(rows) < len(report.epochs):
        say(f"These are the first epoch and the latest {_EPOCHS_LISTED}; --json has all {len(report.epochs):,}.")
    if report.cross_table:
        shares = {}
        for each in report.cross_table:
            margin = f"±{50 * (each.score.high - each.score.low):.0f}"
            shares[each.first, each.second] = f"{each.score.mean:.0%} {margin}"
            shares[each.second, each.first] = f"{1 - each.score.mean:.0%} {margin}"
        ids = [each.id for each in report.champions]
        say()
        print_table(
            ["the row's share against", *(f"#{id}" for id in ids)],
            [(each.name, *(shares.get((each.id, id), "-") for id in ids)) for each in report.champions],
        )
    if joined := report.epochs[-1].joined:
        say()
        say(f"New on the panel of epoch {report.epochs[-1].epoch}:")
        for change in joined:
            say(f"  {change.text}")
    say()
    say("Shares are from battles that chose nothing, with 95% intervals. More --battles narrow them.")


def counter(
    who: WhoArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The persona file to write. It must not exist yet.")],
    minutes: Annotated[float | None, typer.Option(metavar="M", help="Search for this long (default: 1).")] = None,
    battles: Annotated[
        int | None, typer.Option(min=1, max=MAX_BATTLES, metavar="N", help="Or for this many, which a seed repeats.")
    ] = None,
    mover: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this mover. May be repeated.")] = None,
    rounds: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Rounds in each battle.")] = 10,
    settings: SetOption = None,
    skill: SkillOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Breed a persona to beat WHO or a bot's folder, and score it on fresh battles. Ctrl-C ends the search early."""
    from console.cli.signals import on_stop_signals, stop_or_interrupt
    from personas import persona_file
    from personas.files import drafting, require_free
    from personas.game.setup import Setup
    from personas.genome import GENES
    from personas.persona import Persona
    from soak.lab.best_response import MOVERS, CutShort, Exploiter
    from soak.lab.progress import Progress
    from soak.lab.styles import styles_of_each_mover
    from soak.who import resolve_opponent
    from soak.workers import open_pool

    if minutes is not None and not 0 < minutes < 10**6:
        raise PersonasError("--minutes must be a time above zero")
    movers = [str(GENES["mover"].parse(each)) for each in mover or MOVERS]
    target = adjusted(resolve_opponent(who, archive), settings, skill)
    require_local([] if isinstance(target, Persona) else [target.name], scheduler)
    require_free(out)

    def write(persona: Persona) -> None:
        with drafting(out) as draft:
            draft.write_text(persona_file.to_text(persona), encoding="utf-8")

    stop = threading.Event()
    with (
        open_pool(jobs, scheduler, warn=note) as pool,
        on_stop_signals(stop_or_interrupt(stop)),
    ):
        noted = started = time.monotonic()
        seconds = 60 * (minutes or (float("inf") if battles else 1))

        def goes_on(search: "CounterSearch") -> bool:
            nonlocal noted
            now = time.monotonic()
            if now > noted + _SECONDS_BETWEEN_NOTES:
                noted, best, spent = now, search.leaders()[0], now - started
                left = min(seconds - spent, spent * (battles / search.battles - 1) if battles else seconds)
                progress = Progress(search.battles, battles, seconds_left=left)
                note(f"{progress}; the best so far has about {best.floor:.0%}, on {best.genome['mover']}")
            return now < started + seconds and search.battles < (battles or float("inf")) and not stop.is_set()

        starts = [each.genome for each in styles_of_each_mover(archive)]
        fresh_battles = _FRESH_BATTLES if isinstance(target, Persona) else _FRESH_BOT_BATTLES
        try:
            found = Exploiter(pool, seed, rounds, Setup()).against(
                target, goes_on=goes_on, fresh_battles=fresh_battles, movers=movers, starts=starts
            )
        except CutShort as failure:
            write(failure.persona)
            raise PersonasError(f"{failure}; the best so far is in {out}") from None
    write(found.persona)
    genome, share = found.persona.genome, found.share
    if as_json:
        figures = {"share": share.mean, "low": share.low, "high": share.high, "battles": share.n}
        print_json(
            {
                "path": str(out),
                **figures,
                "search_battles": found.battles,
                "gun": genome["gun"],
                "mover": genome["mover"],
            }
        )
    else:
        say(f"Wrote {out}: {genome['gun']} gun on the {genome['mover']} mover, found in {found.battles:,} battles.")
        say(f"It takes {share.percent()} from {target.name}, over {share.n} fresh battles.")
        suggest("to see how it does that", "battle", out, who, archive=archive)

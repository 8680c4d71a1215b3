"""`personas gauntlet`: how a bot does against every style, and where it is weak."""

import sys
import threading
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    JobsOption,
    JsonOption,
    NewArchiveOption,
    SeedOption,
    SetOption,
    SkillOption,
    note,
    print_json,
    print_table,
    say,
)
from console.cli.sides import adjusted, note_conduct
from console.cli.signals import on_stop_signals, stop_or_interrupt
from personas.errors import PersonasError

if TYPE_CHECKING:
    from archive_server.gauntlets import Gauntlet
    from soak.lab.gauntlet.changes import Changes
    from soak.lab.gauntlet.run import GauntletRun
    from soak.workers import Pool

_SECONDS_BETWEEN_NOTES = 15  # into a file or a pipe


def register(app: typer.Typer) -> None:
    app.command()(gauntlet)


def gauntlet(
    who: Annotated[str, typer.Argument(metavar="WHO", help="A bot's folder, or a persona.", show_default=False)],
    rounds: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="Rounds in a battle (default: 5, and 10 for the even skill)."),
    ] = None,
    battles: Annotated[int, typer.Option(min=1, max=500, metavar="N", help="Battles against each opponent.")] = 2,
    styles: Annotated[int, typer.Option(min=0, max=64, metavar="N", help="Picked styles, beside the roster.")] = 8,
    even: Annotated[str, typer.Option(metavar="WHO", help="The persona whose even skill is sought.")] = "default",
    settings: SetOption = None,
    skill: SkillOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    archive: NewArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Fight the picked styles and the roster, and say where WHO is weak. Ctrl-C keeps what was fought."""
    from archive_server.client import ArchiveClient
    from soak.lab.gauntlet.changes import changes, last_version
    from soak.lab.gauntlet.run import GauntletRun, lineup
    from soak.who import resolve, resolve_opponent
    from soak.workers import open_pool

    subject, rival = adjusted(resolve_opponent(who, archive), settings, skill), resolve(even, archive).persona
    opponents = lineup(archive, styles)
    run = GauntletRun(subject, opponents, even=rival, rounds=rounds, battles=battles, seed=seed, archive=archive)
    stop = threading.Event()
    with on_stop_signals(stop_or_interrupt(stop)):
        try:
            with open_pool(jobs) as pool:
                failure = _fight(run, pool, stop)
        finally:
            run.drop_unfinished_recordings()
        if (report := run.report()) is None:
            raise failure or PersonasError("stopped before the first battle had ended")
        changed = None
        try:
            with ArchiveClient.open(archive, create=True) as client:
                earlier = last_version(report, client.gauntlets(report.name))
                changed = changes(earlier, report) if earlier else None
                client.post_gauntlet(report)
        except PersonasError as error:
            failure = PersonasError(f"{f'{failure}; and ' if failure else ''}the gauntlet was not stored: {error}")
    note_conduct(subject.name, run.results, 0)
    if as_json:
        print_json(_as_json(report, changed, run.folder))
    else:
        _print(report, changed, run.folder)
    if failure:
        raise failure


def _fight(run: "GauntletRun", pool: "Pool", stop: threading.Event) -> PersonasError | None:
    """Returns what ended it early, unless that was the user."""
    noted = started = time.monotonic()
    terminal = sys.stderr.isatty()
    try:
        for _ in run.fight(pool):
            if stop.is_set():
                break
            (done, planned), now = run.progress, time.monotonic()
            minutes, seconds = divmod(round((now - started) * (planned - done) / max(done, 1)), 60)
            line = f"{done} of {planned} rounds" + (f", about {minutes}:{seconds:02} left" if done else "")
            if terminal:
                print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
            elif now > noted + _SECONDS_BETWEEN_NOTES:
                noted = now
                note(line)
    except PersonasError as error:
        return None if stop.is_set() else error  # a signal to the whole process group fails the battles under way
    finally:
        if terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    return None


def _as_json(report: "Gauntlet", changed: "Changes | None", folder: Path) -> dict[str, Any]:
    rows = [row.model_dump() | {"recording": row.recording and str(folder / row.recording)} for row in report.rows]
    even_skill = report.even.skill if report.even else None
    return report.model_dump() | {"rows": rows, "even_skill": even_skill, "changes": changed and asdict(changed)}


def _print(report: "Gauntlet", changed: "Changes | None", folder: Path) -> None:
    from personas.game.measures import in_words

    def share(mean: float, low: float, high: float) -> str:
        return f"{mean:.1%}" + ("" if (low, high) == (0, 1) else f" ({100 * low:.1f} to {100 * high:.1f})")

    battles = sum(len(row.shares) for row in report.rows)
    say(f"{report.name}, version {report.content_hash[:8]}: {in_words(report.measures)}.")
    opening = "It" if report.finished else "Stopped early. So far it"
    say(
        f"{opening} took {share(report.share, report.low, report.high)} "
        f"of the score from {len(report.rows)} opponents, in {battles} battles of {report.rounds} rounds."
    )
    say()
    print_table(
        ["opponent, worst first", "how it played", "share (95% interval)", "predicted"],
        [
            (
                e.opponent,
                e.description,
                share(e.share, e.low, e.high),
                "-" if e.predicted is None else f"{e.predicted:.0%}",
            )
            for e in report.rows
        ],
        left=2,
    )
    if report.even:
        say()
        say(report.even.text)
    weak, sound = ([each.text for each in report.findings if each.weak == wanted] for wanted in (True, False))
    for heading, lines in ("Where it is weak:", weak or ["Nothing stands out."]), ("Other figures:", sound):
        say()
        say(heading)
        for line in lines:
            say(f"  {line}")
    say()
    for line in changed.lines if changed else ["This is its first gauntlet; the next will say what has changed."]:
        say(line)
    say(f"A recording of each row is in {folder}.")

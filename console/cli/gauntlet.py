"""`personas gauntlet`: how a bot does against every style, and where it is weak."""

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
    print_json,
    print_table,
    say,
)
from console.cli.sides import adjusted
from console.cli.trial_options import opened_lab

if TYPE_CHECKING:
    from archive_server.gauntlets import Gauntlet
    from soak.lab.gauntlet.changes import Changes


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
    """Fight the picked styles and the roster, and say where WHO is weak. After Ctrl-C, the same command resumes."""
    from soak.lab.gauntlet.run import run_gauntlet
    from soak.who import resolve, resolve_opponent

    subject, rival = adjusted(resolve_opponent(who, archive), settings, skill), resolve(even, archive).persona
    with opened_lab(archive, jobs) as lab:
        result = run_gauntlet(lab, subject, even=rival, styles=styles, rounds=rounds, battles=battles, seed=seed)
    show(result.report, result.changes, result.folder, as_json)
    if result.failure:
        raise result.failure


def show(report: "Gauntlet", changed: "Changes | None", folder: Path, as_json: bool) -> None:
    print_json(_as_json(report, changed, folder)) if as_json else _print(report, changed, folder)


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

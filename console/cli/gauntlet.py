"""`personas gauntlet`: how a bot does against every style, and where it is weak."""

from collections.abc import Mapping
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
    suggest,
)
from console.cli.sides import adjusted
from console.cli.trial_options import opened_lab
from personas.words import counted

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
    from personas.persona import Persona
    from soak.lab.gauntlet.run import run_gauntlet
    from soak.who import resolve, resolve_opponent

    subject, rival = adjusted(resolve_opponent(who, archive), settings, skill), resolve(even, archive).persona
    with opened_lab(archive, jobs) as lab:
        result = run_gauntlet(lab, subject, even=rival, styles=styles, rounds=rounds, battles=battles, seed=seed)
    show(result.report, result.changes, result.folder, as_json, result.commands)
    if result.failure:
        raise result.failure
    if not as_json and (isinstance(subject, Persona) or getattr(subject, "knobs", None)):
        suggest("to tune it", "tune", who, "--out", "tuned.json", archive=archive)
    elif not as_json:
        suggest("to watch those moments", "serve", archive=archive)


def show(
    report: "Gauntlet", changed: "Changes | None", folder: Path, as_json: bool, commands: Mapping[str, str] = {}
) -> None:
    """The `commands` hold paths, so a stored report has none."""
    print_json(_as_json(report, changed, folder, commands)) if as_json else _print(report, changed, folder, commands)


def _as_json(
    report: "Gauntlet", changed: "Changes | None", folder: Path, commands: Mapping[str, str]
) -> dict[str, Any]:
    findings: list[Any] = [
        each.model_dump(exclude={"worst"}) | {"command": commands.get(each.topic)} for each in report.findings
    ]
    for moment in filter(None, (each["moment"] for each in findings)):
        moment["recording"] = str(folder / moment["recording"])
    rows = [row.model_dump() | {"recording": row.recording and str(folder / row.recording)} for row in report.rows]
    even_skill = report.even.skill if report.even else None
    shown = {"rows": rows, "findings": findings, "even_skill": even_skill, "changes": changed and asdict(changed)}
    return report.model_dump() | shown


def _print(report: "Gauntlet", changed: "Changes | None", folder: Path, commands: Mapping[str, str]) -> None:
    from personas.game.measures import in_words

    def share(mean: float, low: float, high: float) -> str:
        return f"{mean:.1%}" + ("" if (low, high) == (0, 1) else f" ({100 * low:.1f} to {100 * high:.1f})")

    battles = sum(len(row.shares) for row in report.rows)
    say(f"{report.name}, version {report.content_hash[:8]}: {in_words(report.measures)}.")
    opening = "It" if report.finished else "Stopped early. So far it"
    say(
        f"{opening} took {share(report.share, report.low, report.high)} "
        f"of the score from {counted(len(report.rows), 'opponent')}, in {counted(battles, 'battle')} of "
        f"{counted(report.rounds, 'round')}."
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
    _print_diagnosis(report, folder, commands)
    say()
    for line in changed.lines if changed else ["This is its first gauntlet; the next will say what has changed."]:
        say(line)
    say(f"A recording of each row is in {folder}.")


def _print_diagnosis(report: "Gauntlet", folder: Path, commands: Mapping[str, str]) -> None:
    from soak.lab.gauntlet.cures import EDITED

    leads, lead_in = report.leads, " The most that it has to gain:" if report.leads else ""
    say()
    say("Where it is weak:" if any(each.weak for each in leads) else f"No weakness stands out.{lead_in}")
    for finding in leads:
        say(f"  {finding.text}")
        if finding.points is not None:
            cost = f"about {finding.points:.{int(finding.points < 10)}f}" if finding.points >= 0.5 else "less than 0.5"
            say(f"    Cost: {cost} points of its share")
        if moment := finding.moment:
            say(f"    See:  {folder / moment.recording}, round {moment.round}, turn {moment.turn}: {moment.text}")
        if finding.topic in commands:
            say(f"    Test: {commands[finding.topic]}")
    if any(EDITED in command for command in commands.values()):
        say(f"  The name that ends in {EDITED} is for a copy of the bot with your change in it.")
    if len(leads) > 1:
        say("  The costs are estimates, and overlap: they do not add up.")
    say()
    say("Other figures:")
    for finding in report.findings:
        if finding not in leads:
            say(f"  {finding.text}")

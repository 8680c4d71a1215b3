"""`personas tune`: better values for a bot's knobs, or a persona's genes."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    gene_text,
    note,
    print_json,
    print_table,
    say,
    suggest,
)
from console.cli.trial_options import GameOption, ManyPaths, RoundsOption, opened_lab, points
from personas.game.setup import game_named
from personas.words import counted

if TYPE_CHECKING:
    from soak.lab.tune.report import TuneResult

_KNOBS_SHOWN = 20
_VERDICTS = {
    "better": "The tuned values are better",
    "undecided": "No gain was found: the tuned values cannot be told from the starting ones",
    "worse": "No gain was found: the tuned values are worse, so keep the starting ones",
}


def register(app: typer.Typer) -> None:
    app.command(cls=ManyPaths)(tune)


def tune(
    who: Annotated[str, typer.Argument(metavar="WHO", help="A bot folder with a genes.json, or a persona.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the tuned values, as a WHO.")],
    genes: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Tune only these, as in 'KB_*'. May be repeated.")
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="WHO|PATH...", help="Opponents, or a ladder (default: six styles at an even skill)."),
    ] = None,
    game: GameOption = "duel",
    rounds: RoundsOption = None,
    minutes: Annotated[float | None, typer.Option(metavar="M", help="How long it takes in all (default: 10).")] = None,
    hours: Annotated[float | None, typer.Option(metavar="H", help="The same, in hours.")] = None,
    battles: Annotated[
        int | None, typer.Option(min=1, max=MAX_BATTLES, metavar="N", help="Battles in all, in place of a time.")
    ] = None,
    settings: SetOption = None,
    skill: SkillOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Tune a bot's knobs or a persona's genes, and test the result on fresh battles.

    Each battle is stored as it ends, so the same command resumes, and a longer one searches on.
    """
    from soak.lab.entrants import changed, opponents_named, side_named
    from soak.lab.tune.run import TuneBudget, run_tune

    budget = TuneBudget.of(battles, minutes, hours)
    played = game_named(game)
    entrant = changed(side_named(who, archive), settings, skill)
    opponents = opponents_named(against or [], archive, note, played)
    with opened_lab(archive, jobs, scheduler) as lab:
        result = run_tune(
            lab, entrant, opponents, budget, game=played, genes=genes or [], rounds=rounds, seed=seed, out=out
        )
    show(result, as_json, out)
    if not as_json:
        suggest("to try it on other opponents", "ab", out, who, archive=archive)


def show(result: "TuneResult", as_json: bool, path: Path | None = None) -> None:
    from soak.lab.tune.report import TuneResult

    if as_json:
        report = TuneResult(**{each.name: getattr(result, each.name) for each in fields(TuneResult)})
        return print_json({"path": path and str(path)} | asdict(report))
    opponents = ", ".join(result.opponents) if len(result.opponents) <= 8 else f"{len(result.opponents)} opponents"
    say(f"{result.name}: {result.battles:,} battles of {counted(result.rounds, 'round')} against {opponents}.")
    _print_knobs(result)
    say()
    if not result.finished:
        say("The search is unfinished, and nothing has been tested.")
    elif result.share is None:
        say("No gain was found: no other value looked better than the starting one.")
    else:
        interval = f"95% interval {points(result.low)} to {points(result.high)}"
        say(f"{_VERDICTS[result.verdict]}.")
        say(
            f"In a fresh test of {result.test_battles:,} battles they took {result.share:.1%}, and the starting values "
            f"{result.share - result.difference:.1%}: {points(result.difference)} points ({interval})."
        )
    if path:
        say(f"They are in {path}, which is a WHO. With a larger budget, the same command searches on.")


def _print_knobs(result: "TuneResult") -> None:
    telling = [knob for knob in result.knobs if knob.matters or knob.value != knob.start]
    telling = sorted(telling, key=lambda knob: not knob.matters)[:_KNOBS_SHOWN]
    rows = [
        [
            knob.name,
            gene_text(knob.start),
            gene_text(knob.value),
            points(knob.gain),
            "yes" if knob.matters else "unsure",
        ]
        for knob in telling
    ]
    if rows:
        say()
        print_table(["gene", "from", "to", "promised gain", "matters"], rows)
    if others := len(result.knobs) - len(rows):
        say(f"{others} {'more' if rows else 'genes'} showed little or no effect; --json lists them.")

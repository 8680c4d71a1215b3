"""`personas ladder`: the mean share over other people's bots."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    ArchiveOption,
    JobsOption,
    JsonOption,
    SeedOption,
    SetOption,
    SkillOption,
    note,
    print_json,
    print_table,
    say,
    suggest,
)
from console.cli.trial_options import GameOption, ManyPaths, RoundsOption, end_stopped, opened_lab, points
from personas.game.setup import game_named
from personas.words import counted

if TYPE_CHECKING:
    from soak.lab.ladder import LadderResult

_COSTLIEST = 15
_KINDS = {
    "bullet_damage": "bullet damage",
    "bullet_kill_bonus": "kills",
    "survival": "survival",
    "last_survivor_bonus": "survival",
    "ram_damage": "ramming",
    "ram_kill_bonus": "ramming",
}


def register(app: typer.Typer) -> None:
    app.command(cls=ManyPaths)(ladder)


def ladder(
    who: Annotated[list[str], typer.Argument(metavar="WHO...", help="Personas, bot folders or classic jars.")],
    against: Annotated[
        list[str], typer.Option(metavar="WHO|PATH...", help="Classic jars, bot folders, folders of those, or any WHO.")
    ],
    game: GameOption = "duel",
    rounds: RoundsOption = None,
    battles: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="Against each opponent (default: 1, more on a short ladder)."),
    ] = None,
    settings: SetOption = None,
    skill: SkillOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Score each WHO by its mean share over other people's bots, as the rumbles do.

    Each battle is stored as it ends, so the same command resumes, and a larger --battles adds to it.
    """
    from soak.lab.entrants import changed, opponents_named, side_named
    from soak.lab.ladder import run_ladder

    played = game_named(game)
    first, *others = (side_named(each, archive) for each in who)
    subjects, opponents = [changed(first, settings, skill), *others], opponents_named(against, archive, note, played)
    with opened_lab(archive, jobs) as lab:
        result = run_ladder(lab, subjects, opponents, game=played, rounds=rounds, battles=battles, seed=seed)
    for failure in result.failures:
        note(f"Against {failure.opponent}, {failure.reason}")
    show(result, as_json)
    if not result.finished:
        end_stopped(result.trial)
    if not as_json:
        suggest("to watch a fight against each of the costliest", "serve", archive=archive)


def show(result: "LadderResult", as_json: bool) -> None:
    if as_json:
        return print_json(asdict(result))
    lead = result.entries[0]
    opening = "Mean share" if result.finished else "Stopped early. Mean share so far"
    battles = f"{counted(result.battles, 'battle')} of {counted(result.rounds, 'round')}"
    say(f"{opening} over {len(lead.rows):,} opponents, from {battles} for each WHO (seed {result.seed}):")
    say()
    print_table(
        ["who", "share", "95% interval", *dict.fromkeys(_KINDS.values())],
        [
            [each.name, f"{each.share:.2%}", f"{100 * each.low:.2f} to {100 * each.high:.2f}", *_losses(each.lost_to)]
            for each in result.entries
        ],
    )
    say("The last four columns are the points lost to each of those.")
    if result.interval_over == "opponents":
        say("With one battle each, the intervals include how the opponents differ. --battles 2 narrows them to these.")
    if result.differences:
        say()
    for each in result.differences:
        verdict = "better" if each.low > 0 else "worse" if each.high < 0 else "no clear difference"
        interval = f"{points(each.low)} to {points(each.high)}"
        say(f"{each.first} - {each.second}: {points(each.difference)} points ({interval}), {verdict}.")
    _print_costliest(result)
    if result.failures:
        say()
        names = ", ".join(dict.fromkeys(each.opponent for each in result.failures))
        say(f"Left out, since {len(result.failures)} failed: battles against {names}. The same command tries again.")
    say()
    say(f"This is trial {result.trial}. --json has every opponent.")


def _print_costliest(result: "LadderResult") -> None:
    lead, *others = result.entries
    rows = lead.rows[:_COSTLIEST]
    shares = [{row.opponent: row.share for row in each.rows} for each in others]
    say()
    cost = sum(1 - row.share for row in rows) / len(lead.rows)
    say(f"These opponents cost {lead.name} most: {100 * cost:.2f} of the {100 * (1 - lead.share):.2f} points it lost.")
    print_table(
        ["opponent", "share", *dict.fromkeys(_KINDS.values()), *(each.name for each in others)],
        [
            [row.opponent, f"{row.share:.1%}", *_losses(row.lost_to), *(f"{each[row.opponent]:.1%}" for each in shares)]
            for row in rows
        ],
    )


def _losses(lost_to: dict[str, float]) -> list[str]:
    return [
        f"{100 * sum(lost_to[kind] for kind in _KINDS if _KINDS[kind] == heading):.1f}"
        for heading in dict.fromkeys(_KINDS.values())
    ]

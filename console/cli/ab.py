"""`personas ab`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_BATTLES,
    ArchiveOption,
    GunCoolingOption,
    HeightOption,
    InactivityOption,
    JobsOption,
    JsonOption,
    SchedulerOption,
    SetOption,
    SkillOption,
    WidthOption,
    changed_arena,
    note,
    print_json,
    print_table,
    say,
    suggest,
)
from console.cli.trial_options import GameOption, ManyPaths, RoundsOption, TrialSeedOption, opened_lab, points
from personas.errors import PersonasError
from personas.game.setup import game_named
from personas.words import counted

if TYPE_CHECKING:
    from soak.lab.ab_report import Comparison
    from soak.lab.ab_trial import AbResult

STOP_REASONS = {
    "decided": "the sequential test decided",
    "precise": "a difference of {resolution:g} points would very likely have shown by now",
    "cap": "the cap was reached (--cap raises it)",
    "fixed": "the number was fixed",
    "None": "it was cut short",
}


def register(app: typer.Typer) -> None:
    app.command(cls=ManyPaths)(ab)


def ab(
    first: Annotated[str, typer.Argument(metavar="WHO", help="The arm under test: a persona, a bot folder or a jar.")],
    second: Annotated[str | None, typer.Argument(metavar="[WHO]", help="The baseline (default: the same WHO).")] = None,
    settings: SetOption = None,
    skill: SkillOption = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="GENE=A,B,...", help="Test the first WHO at each of these values.")
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="WHO|PATH...", help="Opponents, or folders of them (default: the stock panel)."),
    ] = None,
    battles: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MAX_BATTLES,
            metavar="N",
            help="Battles for each arm, in whole blocks, instead of the sequential test.",
        ),
    ] = None,
    resolution: Annotated[
        float, typer.Option(metavar="POINTS", help="The smallest difference that the sequential test must find.")
    ] = 2.0,
    cap: Annotated[
        int, typer.Option(min=1, max=MAX_BATTLES, metavar="N", help="The sequential test's most battles an arm.")
    ] = 1000,
    game: GameOption = "duel",
    rounds: RoundsOption = None,
    seed: TrialSeedOption = None,
    width: WidthOption = None,
    height: HeightOption = None,
    gun_cooling: GunCoolingOption = None,
    inactivity: InactivityOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Compare two personas or bots in battles on paired seeds.

    The difference is the first's score share minus the second's. The arena is the epoch's, but for the options given.
    Each battle is stored as it ends, so the same command resumes.
    """
    from soak.lab.ab_trial import AbCutShort, arms_of, run_ab, usual_arena
    from soak.lab.entrants import opponents_named, side_named
    from soak.lab.sequential import Design
    from soak.opponents.stock import PANEL

    design = Design(battles=battles, resolution=resolution / 100, cap=cap)
    if second is None and not (settings or sweep or skill):
        raise PersonasError("nothing to compare: give a second WHO, --set, --skill or --sweep")
    subject = side_named(first, archive)
    baseline = subject if second in (None, first) else side_named(str(second), archive)
    arms = arms_of(subject, baseline, settings or [], skill, sweep, note)
    played = game_named(game)
    opponents = opponents_named(against or [], archive, note, played) or list(PANEL)
    setup = changed_arena(usual_arena(archive, played), width, height, gun_cooling, inactivity)
    try:
        with opened_lab(archive, jobs, scheduler) as lab:
            result = run_ab(
                lab,
                arms,
                baseline,
                opponents,
                design,
                game=played,
                rounds=rounds,
                seed=seed,
                setup=setup,
                is_sweep=bool(sweep),
            )
    except AbCutShort as failure:
        show(failure.result, as_json)
        raise
    show(result, as_json)
    if not as_json:
        suggest("to see it in the console", "serve", archive=archive)


def show(result: "AbResult", as_json: bool) -> None:
    if as_json:
        return print_json({key: value for key, value in asdict(result).items() if key != "sweep" or value})
    if result.sweep:
        _print_sweep(result.sweep)
    setup = result.setup
    arena = f"{setup.width} x {setup.height}, gun cooling {setup.gun_cooling:g}, inactivity {setup.inactivity_turns}"
    conditions = f"{counted(result.rounds, 'round')} a battle, {arena}, seed {result.seed}"
    _print_verdict(result, 100 * result.resolution, conditions)
    if result.looks > 1:
        say(f"You have read this test at {result.looks} sizes, and the interval is widened for that.")
    _print_opponents(result)
    say(f"This is trial {result.trial}. With --battles, the same command and a larger number adds to it.")


def _print_sweep(comparisons: list["Comparison"]) -> None:
    print_table(
        ["arm", "difference", "low", "high", "MDE", "battles", "verdict"],
        [
            [
                row.first,
                *map(points, (row.difference, row.low, row.high)),
                f"{100 * row.mde:.2f}" if row.mde < 1 else "-",
                row.battles,
                row.verdict if row.took_effect else "never took effect",
            ]
            for row in comparisons
        ],
    )
    say(f"In points. The intervals are corrected for {len(comparisons)} comparisons. The leading arm:")
    say()


def _print_verdict(comparison: "Comparison", resolution: float, conditions: str) -> None:
    say(f"A: {comparison.first}")
    say(f"B: {comparison.second}")
    if not comparison.took_effect:
        say(f"The change never took effect: both arms fought identically in all {comparison.battles} battles.")
    elif comparison.identical_battles:
        say(f"The arms fought identically in {comparison.identical_battles} of {comparison.battles} battles.")
    interval = f"95% interval {points(comparison.low)} to {points(comparison.high)}"
    say(f"A - B: {points(comparison.difference)} points of score share ({interval})")
    detectable = f"{100 * comparison.mde:.2f} points" if comparison.mde < 1 else "none, with so few battles"
    say(f"Minimum detectable effect: {detectable}")
    say("Verdict: " + ("undecided" if comparison.verdict == "undecided" else f"A is {comparison.verdict}"))
    reason = STOP_REASONS[str(comparison.stopped)].format(resolution=resolution)
    say(f"Stopped after {comparison.battles} battles for each arm ({conditions}): {reason}.")


def _print_opponents(comparison: "Comparison") -> None:
    from personas.game.rules import BAND_NAMES

    rows = []
    for row in comparison.opponents:
        difference = f"{100 * row.difference:+.1f} ({100 * row.low:+.1f} to {100 * row.high:+.1f})"
        for name, arm, played, last in ((row.opponent, "A", row.first, difference), ("", "B", row.second, "")):
            figures = [
                f"{played.share:.1%}",
                f"{played.wins:.0%}",
                round(played.damage_dealt),
                round(played.damage_taken),
            ]
            hit_rates = ["-" if rate is None else f"{rate:.0%}" for rate in played.hit_rate.values()]
            rows.append([name, arm, *figures, *hit_rates, last])
    say()
    print_table(["opponent", "arm", "share", "wins", "dealt", "taken", *BAND_NAMES, "A - B"], rows, left=2)
    say(
        "Wins are rounds; damage is per round; then hit rate by range. These rows describe: only the verdict is a test."
    )

"""`personas ab`."""

import secrets
import time
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_BATTLES,
    MAX_SEED,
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
)
from console.cli.sides import adjusted, note_conduct, require_local
from personas.errors import PersonasError
from personas.game.setup import Setup

if TYPE_CHECKING:
    from personas.persona import Persona
    from soak.lab.ab import Experiment
    from soak.lab.ab_report import Comparison
    from soak.opponents.bout import Opponent

PROGRESS_SECONDS = 10
STOP_REASONS = {
    "decided": "the sequential test decided",
    "precise": "a difference of {resolution:g} points would very likely have shown by now",
    "cap": "the cap was reached (--cap raises it)",
    "fixed": "the number was fixed",
    "None": "it was cut short",
}


def register(app: typer.Typer) -> None:
    app.command()(ab)


def ab(
    first: Annotated[str, typer.Argument(metavar="WHO", help="The arm under test: a persona or a bot folder.")],
    second: Annotated[str | None, typer.Argument(metavar="[WHO]", help="The baseline (default: the same WHO).")] = None,
    settings: SetOption = None,
    skill: SkillOption = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="GENE=A,B,...", help="Test the first WHO at each of these values.")
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="WHO", help="An opponent or a bot folder (default: the panel). May be repeated."),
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
    rounds: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Rounds in each battle.")] = 10,
    seed: Annotated[
        int | None, typer.Option(min=0, max=MAX_SEED, metavar="S", help="Repeat a test (default: fresh battles).")
    ] = None,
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
    """
    from soak.lab.ab import Arm, Experiment
    from soak.lab.sequential import Design
    from soak.opponents.folder import BotFolder
    from soak.opponents.stock import PANEL
    from soak.who import resolve_opponent
    from soak.workers import open_pool

    if not 0.01 <= resolution <= 100:
        raise PersonasError(f"--resolution must be from 0.01 to 100 points, not {resolution:g}")
    if second is None and not (settings or sweep or skill):
        raise PersonasError("nothing to compare: give a second WHO, --set, --skill or --sweep")
    subject = resolve_opponent(first, archive)
    baseline = subject if second in (None, first) else resolve_opponent(str(second), archive)
    opponents = [resolve_opponent(name, archive) for name in dict.fromkeys(against or [])] or list(PANEL)
    require_local((each.name for each in (subject, baseline, *opponents) if isinstance(each, BotFolder)), scheduler)
    if isinstance(baseline, BotFolder):  # two versions of a bot have one name
        baseline = replace(baseline, name=f"{baseline.name} in {second}")
    if isinstance(subject, BotFolder):
        arms = [
            Arm(adjusted(replace(subject, name=f"{subject.name} in {first}"), [sweep] if sweep else settings, skill))
        ]
    else:
        arms = [Arm(persona) for persona in _variants(subject, baseline, settings or [], skill, sweep)]
    setup = changed_arena(_epoch_arena(archive), width, height, gun_cooling, inactivity)
    experiment = Experiment(
        arms,
        Arm(baseline),
        opponents,
        Design(battles=battles, resolution=resolution / 100, cap=cap, comparisons=len(arms)),
        secrets.randbelow(10**9) if seed is None else seed,
        setup,
        rounds,
    )
    try:
        with open_pool(jobs, scheduler, warn=note) as pool:
            noted = time.monotonic()
            for _ in experiment.run(pool):
                if time.monotonic() - noted > PROGRESS_SECONDS:
                    noted = time.monotonic()
                    note(_progress(experiment))
    except PersonasError:
        if all(len(arm.blocks) > 1 for arm in arms):  # a bot that fails late does not waste the battles before it
            _report(experiment, resolution, sweep=bool(sweep), as_json=as_json)
        raise
    _report(experiment, resolution, sweep=bool(sweep), as_json=as_json)


def _report(experiment: "Experiment", resolution: float, *, sweep: bool, as_json: bool) -> None:
    from soak.lab.ab_report import compare

    arms, setup, rounds = experiment.arms, experiment.setup, experiment.rounds
    everyone = [*arms, experiment.baseline]
    for arm in everyone:
        note_conduct(arm.subject.name, (result for block in arm.blocks for result in block), 0)
    for index, opponent in enumerate(experiment.opponents):
        note_conduct(opponent.name, (block[index] for arm in everyone for block in arm.blocks), 1)
    comparisons = [compare(experiment, arm) for arm in arms]
    leader = max(comparisons, key=lambda comparison: (comparison.verdict == "better", comparison.difference))
    if as_json:
        swept = {"sweep": [asdict(comparison) for comparison in comparisons]} if sweep else {}
        print_json({**asdict(leader), "seed": experiment.seed, "rounds": rounds, "setup": asdict(setup), **swept})
        return
    if sweep:
        _print_sweep(comparisons)
    arena = f"{setup.width} x {setup.height}, gun cooling {setup.gun_cooling:g}, inactivity {setup.inactivity_turns}"
    _print_verdict(leader, resolution, f"{rounds} rounds a battle, {arena}, seed {experiment.seed}")
    _print_opponents(leader)


def _epoch_arena(location: str) -> Setup:
    from archive_server.client import ArchiveClient
    from archive_server.errors import NotFound

    try:
        with ArchiveClient.open(location) as archive:
            return archive.epoch().spec.setup
    except NotFound:
        return Setup()


def _variants(
    subject: "Persona", baseline: "Opponent", settings: list[str], skill: str | None, sweep: str | None
) -> list["Persona"]:
    from personas.persona import Persona

    def changed(changes: list[str]) -> "Persona":
        variant = subject.adjusted(changes, skill)
        name = subject.name if skill is None else f"{subject.name} at skill {variant.skill}"
        return replace(variant, name=f"{name} with {', '.join(changes)}" if changes else name)

    if sweep is None:
        return [changed(settings)]
    gene, _, listed = sweep.partition("=")
    values = [value.strip() for value in listed.split(",") if value.strip()]
    if not values:
        raise PersonasError(f"--sweep takes a gene and its values, as in power=1,2,3, not {sweep!r}")
    variants = [changed([*settings, f"{gene.strip()}={value}"]) for value in values]
    distinct = {variant.identity: variant for variant in variants}
    if isinstance(baseline, Persona) and (same := distinct.pop(baseline.identity, None)):
        if not distinct:
            raise PersonasError(f"nothing to compare: every value of {gene.strip()} fights as {baseline.name} does")
        note(f"{same.name} is the baseline itself, and is not fought again.")
    return list(distinct.values())


def _points(value: float) -> str:
    return f"{100 * value:+.2f}"


def _progress(experiment: "Experiment") -> str:
    # No running estimate: stopping by hand on a good-looking one would spoil a test of fixed size.
    opponents = len(experiment.opponents)
    most = experiment.design.most_blocks(opponents) * opponents
    return f"{len(experiment.baseline.blocks) * opponents} of at most {most} battles for each arm"


def _print_sweep(comparisons: list["Comparison"]) -> None:
    print_table(
        ["arm", "difference", "low", "high", "MDE", "battles", "verdict"],
        [
            [
                row.first,
                *map(_points, (row.difference, row.low, row.high)),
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
    interval = f"95% interval {_points(comparison.low)} to {_points(comparison.high)}"
    say(f"A - B: {_points(comparison.difference)} points of score share ({interval})")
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

"""An A/B test as a stored trial, from its arms to its report."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from archive_server.client import ArchiveClient
from archive_server.errors import NotFound
from personas.errors import PersonasError
from personas.game.setup import Game, Setup
from soak.lab.ab import Arm, Experiment
from soak.lab.ab_report import Comparison, compare
from soak.lab.entrants import changed, listed, rounds_for, told_apart
from soak.lab.progress import Progress
from soak.lab.sequential import Design, Verdict
from soak.lab.trial import Lab, Stopped, Trial
from soak.opponents.bout import Entrant, version_of
from soak.opponents.games import in_game, opposition_in, side_in


@dataclass(frozen=True)
class AbResult(Comparison):
    """Its own figures are those of the leading arm."""

    sweep: list[Comparison]  # every arm, of a sweep
    resolution: float
    looks: int  # the sizes at which this fixed test has been read, for which the intervals are corrected
    seed: int
    rounds: int
    setup: Setup
    trial: str


class AbCutShort(PersonasError):
    """A battle failed. `result` is of those before it."""

    def __init__(self, failure: PersonasError, result: AbResult) -> None:
        super().__init__(str(failure))
        self.result = result


def arms_of(
    subject: Entrant,
    baseline: Entrant,
    settings: Sequence[str],
    skill: str | float | None,
    sweep: str | None,
    warn: Callable[[str], None],
) -> list[Entrant]:
    if sweep is None:
        return [changed(subject, settings, skill)]
    gene, _, typed = sweep.partition("=")
    values = [value.strip() for value in typed.split(",") if value.strip()]
    if not values:
        raise PersonasError(f"--sweep takes a gene and its values, as in power=1,2,3, not {sweep!r}")
    variants = [changed(subject, [*settings, f"{gene.strip()}={value}"], skill) for value in values]
    distinct = {version_of(variant): variant for variant in variants}
    if same := distinct.pop(version_of(baseline), None):
        if not distinct:
            raise PersonasError(f"nothing to compare: every value of {gene.strip()} fights as {baseline.name} does")
        value = values[variants.index(same)]
        warn(f"{baseline.name} with {gene.strip()}={value} is the baseline itself, and is not fought again.")
    return list(distinct.values())


def usual_arena(location: str | Path, game: Game) -> Setup:
    """The epoch's, if it is of that game; else the game's own."""
    with suppress(NotFound), ArchiveClient.open(location) as archive:
        return spec.setup if (spec := archive.epoch().spec).game == game.name else game.setup
    return game.setup


def run_ab(
    lab: Lab,
    variants: Sequence[Entrant],
    original: Entrant,
    against: Sequence[Entrant],
    design: Design,
    *,
    game: Game,
    rounds: int | None,
    seed: int | None,
    setup: Setup,
    is_sweep: bool = False,
) -> AbResult:
    """If it is stopped it gives no estimate: to stop by hand on a good-looking one would spoil a test of fixed size."""
    *arms, baseline = (side_in(game, each) for each in told_apart([*variants, original]))
    opponents = opposition_in(game, told_apart(against))
    rounds = rounds_for([*arms, baseline], opponents, rounds)
    title = f"{listed(arms)} - {baseline.name}, against {listed(against)}{in_game(game)}"
    conditions = len(arms), rounds, setup, design.battles is None and design.resolution
    sides, size = [*arms, baseline, *opponents], design.battles or design.cap
    with lab.trial("ab", title, sides, conditions, seed=seed, size=size) as trial:
        looks = trial.looks if design.battles and seed is None else 1
        design = replace(design, comparisons=len(arms) * looks)
        experiment = Experiment([*map(Arm, arms)], Arm(baseline), opponents, design, trial.seed, setup, rounds)
        trial.follow(lambda: Progress(*experiment.progress, "battles" if design.battles else "battles at most"))
        try:
            experiment.run(trial)
        except Stopped:
            raise
        except PersonasError as failure:
            if all(len(arm.blocks) > 1 for arm in experiment.arms):
                raise AbCutShort(failure, _result(experiment, trial, looks, is_sweep)) from None
            raise
        finally:
            note_left_out(experiment, lab)
        result = _result(experiment, trial, looks, is_sweep)
        trial.reach_size()
        trial.report(f"{100 * result.difference:+.2f}, {result.verdict}", result, finished=True)
    return result


def note_left_out(experiment: Experiment, lab: Lab) -> None:
    for at, failure in experiment.left_out.items():
        lab.warn(f"{experiment.opponents[at].name} is left out of the test, since {failure}")


def _result(experiment: Experiment, trial: Trial, looks: int, is_sweep: bool) -> AbResult:
    comparisons = [compare(experiment, arm) for arm in experiment.arms]
    leader = max(comparisons, key=lambda each: (each.verdict is Verdict.BETTER, each.difference))
    return AbResult(
        **vars(leader),
        sweep=comparisons if is_sweep else [],
        resolution=experiment.design.resolution,
        looks=looks,
        seed=experiment.seed,
        rounds=experiment.rounds,
        setup=experiment.setup,
        trial=trial.id,
    )

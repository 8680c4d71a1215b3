"""What a finished A/B test has to say."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from personas.game.battle import BattleResult
from personas.game.rules import BAND_NAMES
from soak.lab.ab import Arm, Experiment
from soak.lab.sequential import Stop, Verdict
from soak.lab.stats import bounded, mean_interval


@dataclass(frozen=True)
class ArmFigures:
    """One arm's battles against one opponent. `wins` is the fraction of rounds, and damage is per round."""

    share: float
    wins: float
    damage_dealt: float
    damage_taken: float
    shots: dict[str, int]
    hit_rate: dict[str, float | None]


@dataclass(frozen=True)
class OpponentRow:
    """Descriptive: this interval is not corrected for stopping, nor for the number of opponents."""

    opponent: str
    difference: float
    low: float
    high: float
    first: ArmFigures
    second: ArmFigures


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    difference: float
    low: float
    high: float
    mde: float  # 1 where so few battles could reveal no difference at all
    verdict: Verdict
    battles: int
    identical_battles: int
    took_effect: bool
    stopped: Stop | None
    opponents: list[OpponentRow]


def compare(experiment: Experiment, arm: Arm) -> Comparison:
    estimate = experiment.estimate(arm)
    blocks = experiment.pairs(arm)
    same = [mine.digest == theirs.digest for block in blocks for mine, theirs in block]
    return Comparison(
        first=arm.subject.name,
        second=experiment.baseline.subject.name,
        difference=estimate.difference,
        low=estimate.low,
        high=estimate.high,
        mde=min(estimate.detectable(), 1.0),
        verdict=estimate.verdict,
        battles=len(same),
        identical_battles=sum(same),
        took_effect=not all(same),
        stopped=arm.stop,
        opponents=[
            _opponent_row(experiment.opponents[at].name, pairs)
            for at, pairs in zip(experiment.counted, zip(*blocks, strict=True), strict=True)
        ],
    )


def _opponent_row(name: str, pairs: Sequence[tuple[BattleResult, BattleResult]]) -> OpponentRow:
    interval = bounded(mean_interval(mine.share - theirs.share for mine, theirs in pairs), least=-1.0)
    first, second = (_figures(results) for results in zip(*pairs, strict=True))
    return OpponentRow(name, interval.mean, interval.low, interval.high, first, second)


def _figures(results: Sequence[BattleResult]) -> ArmFigures:
    rounds = sum(result.rounds for result in results)
    mine = [result.sides[0] for result in results]
    shots = {name: sum(side.shots_by_band[band] for side in mine) for band, name in enumerate(BAND_NAMES)}
    hits = {name: sum(side.hits_by_band[band] for side in mine) for band, name in enumerate(BAND_NAMES)}
    return ArmFigures(
        share=fmean(result.share for result in results),
        wins=sum(side.rounds_won for side in mine) / rounds,
        damage_dealt=sum(side.damage for side in mine) / rounds,
        damage_taken=sum(result.sides[1].damage for result in results) / rounds,
        shots=shots,
        hit_rate={name: hits[name] / shots[name] if shots[name] else None for name in BAND_NAMES},
    )

"""The race: how long a challenger keeps fighting. Learners follow it, by the rules that are stored with the epoch."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from statistics import NormalDist

from archive_server.epoch_spec import Rules
from archive_server.models import Standing
from archive_server.promotion import floor_of, is_settled
from personas.roles import Behaviour

_LEAST_LEVERAGE = 0.04
_SAMPLES_TO_SETTLE = 80
_FAR_FROM_ROLE = 0.4  # of the margins; part of a block says only roughly where a persona belongs


class Step(Enum):
    OUTCLASSED = auto()
    OUT_OF_ROLE = auto()
    SELECT = auto()
    HOLD_OUT = auto()

    @property
    def goes_on(self) -> bool:
        return self in (Step.SELECT, Step.HOLD_OUT)


def next_step(rules: Rules, standing: Standing, elite: Standing | None) -> Step:
    ahead = elite is None or (floor_of(rules, standing), standing.tiebreak) > (elite.mean, elite.tiebreak)
    # Of thousands of children, some begin with three lucky blocks: only a wide lead is believed so soon.
    narrow = elite is not None and standing.mean - elite.mean < rules.wide_lead * standing.error
    needed = max(rules.min_blocks, rules.proof_blocks * narrow)
    if ahead and standing.blocks >= needed and standing.settled and not standing.held_out_blocks:
        return Step.HOLD_OUT
    # Where both survive every round, only the tiebreak can tell them apart.
    tied_and_ahead = ahead and elite is not None and standing.mean == elite.mean
    if standing.blocks >= rules.max_blocks or not (has_chance(rules, standing, elite) or tied_and_ahead):
        return Step.OUTCLASSED
    return Step.SELECT if may_settle(rules, standing) else Step.OUT_OF_ROLE


def leverage(by_opponent: Sequence[float | None]) -> list[float]:
    """How far the score against each opponent follows a change in strength, as a share of how far an even match does.

    A foregone conclusion hardly moves, and hardly varies: a battle's variance is about proportional to this too.
    """
    return [1.0 if score is None else max(4 * score * (1 - score), _LEAST_LEVERAGE) for score in by_opponent]


def has_chance(rules: Rules, standing: Standing, rival: Standing | None) -> bool:
    """Whether it may well lead by a worthwhile amount. They are compared on the opponents that it has met."""
    met = [opponent for opponent, score in enumerate(standing.by_opponent) if score is not None]
    if rival is None or not met:
        return True
    weights = leverage(rival.by_opponent)
    seen = sum(weights[opponent] for opponent in met)
    lead = sum((standing.by_opponent[each] or 0) - (rival.by_opponent[each] or 0) for each in met) / seen
    rival_variance = (rival.error * len(weights)) ** 2 / sum(weights) / seen
    # Until it has a spread of its own, it is taken to be as erratic as its rival.
    own_variance = rival_variance * rival.blocks if standing.blocks < 2 else (standing.error * len(weights) / seen) ** 2
    noise = own_variance + rival_variance + 1e-9
    trust = rules.usual_spread**2 / (rules.usual_spread**2 + noise)
    believed = NormalDist(rules.usual_lead + trust * (lead - rules.usual_lead), math.sqrt(trust * noise))
    return 1 - believed.cdf(rules.worthwhile_lead) >= rules.fair_chance


def may_settle(rules: Rules, standing: Standing) -> bool:
    depth = standing.preference.depth_in(standing.role)
    if not standing.blocks:
        return (
            min(depth.minus(Behaviour(_FAR_FROM_ROLE * rules.distance_margin, _FAR_FROM_ROLE * rules.power_margin)))
            >= 0
        )
    if standing.blocks < rules.min_blocks:  # a few pixels short may yet be noise
        depth = Behaviour(depth.distance * rules.entry_margin, depth.power * rules.entry_margin)
    return is_settled(rules, depth, standing.in_role, max(standing.samples, _SAMPLES_TO_SETTLE))

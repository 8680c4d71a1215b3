"""How long a challenger keeps fighting: while it has a fair chance of being better by enough to be promoted."""

import math
from enum import Enum, auto
from statistics import NormalDist
from typing import NamedTuple

from archive_server.models import Rules, Standing
from archive_server.promotion import floor_of, is_settled
from archive_server.tally import ASSUMED_SPREAD

MAX_BLOCKS = 24
FAIR_CHANCE = 0.25
_WORTHWHILE_LEAD = 0.005  # about the least that the longest race can show
_SAMPLES_TO_SETTLE = 80
_FAR_FROM_ROLE = 0.4  # of the margins; part of a block says only roughly where a persona belongs


class Prior(NamedTuple):
    """What is expected of a child's lead over its rival, before any battle."""

    lead: float
    spread: float


UNKNOWN = Prior(-0.01, 0.025)


class Step(Enum):
    OUTCLASSED = auto()
    OUT_OF_ROLE = auto()
    SELECT = auto()
    HOLD_OUT = auto()


def chance(standing: Standing, rival: Standing | None, prior: Prior) -> float:
    """The probability that it leads by a worthwhile amount. They are compared on the opponents that it has met."""
    if rival is None:
        return 1.0
    leads = [
        own - theirs
        for own, theirs in zip(standing.by_opponent, rival.by_opponent, strict=True)
        if own is not None and theirs is not None
    ]
    if not leads:
        return 1.0
    noise = standing.error**2 + (rival.error**2 if standing.blocks else ASSUMED_SPREAD**2 / rival.blocks / len(leads))
    trust = prior.spread**2 / (prior.spread**2 + noise)
    lead = prior.lead + trust * (sum(leads) / len(leads) - prior.lead)
    return NormalDist(lead, math.sqrt(trust * noise) + 1e-9).cdf(2 * lead - _WORTHWHILE_LEAD)


def may_settle(rules: Rules, standing: Standing) -> bool:
    depth = standing.preference.depth_in(standing.role)
    if not standing.blocks:
        return depth.distance >= _FAR_FROM_ROLE * rules.distance_margin and (
            depth.power >= _FAR_FROM_ROLE * rules.power_margin
        )
    return is_settled(rules, depth, standing.in_role, max(standing.samples, _SAMPLES_TO_SETTLE))


def next_step(rules: Rules, standing: Standing, elite: Standing | None, prior: Prior) -> Step:
    ahead = elite is None or (floor_of(rules, standing), standing.tiebreak) > (elite.mean, elite.tiebreak)
    if ahead and standing.settled and standing.blocks >= rules.min_blocks and not standing.held_out_blocks:
        return Step.HOLD_OUT
    # Where both survive every round, only the tiebreak can tell them apart.
    tied_and_ahead = ahead and elite is not None and standing.mean == elite.mean
    if standing.blocks >= MAX_BLOCKS or (chance(standing, elite, prior) < FAIR_CHANCE and not tied_and_ahead):
        return Step.OUTCLASSED
    return Step.SELECT if may_settle(rules, standing) else Step.OUT_OF_ROLE


def telling(by_opponent: list[float | None]) -> list[float]:
    """How much a battle against each opponent can say: little if the result is a foregone conclusion."""
    return [0.25 if score is None else score * (1 - score) + 0.01 for score in by_opponent]


def first_block_stage(standing: Standing | None, order: list[int]) -> list[int]:
    """The next third of a first block, so that a hopeless child can be dropped within it."""
    waiting = [opponent for opponent in order if standing is None or standing.by_opponent[opponent] is None]
    third = math.ceil(len(order) / 3)
    return waiting[: max(third - 1, 2)] if len(waiting) > third + 1 else waiting

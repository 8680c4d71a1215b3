"""How long a challenger keeps fighting: while it has a fair chance of being better by enough to be promoted."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from statistics import NormalDist
from typing import NamedTuple

from archive_server.models import Rules, Standing
from archive_server.promotion import ENTRY_MARGIN, floor_of, is_settled
from personas.roles import Behaviour

MAX_BLOCKS = 24
FAIR_CHANCE = 0.25
_WORTHWHILE_LEAD = 0.008  # about the least that the longest race can show
_MATURE_NARROWING = 0.7
_LEAST_LEVERAGE = 0.04
_WIDE_LEAD = 4  # standard errors
_LONGEST_PROOF = 18  # blocks
_SAMPLES_TO_SETTLE = 80
_FAR_FROM_ROLE = 0.4  # of the margins; part of a block says only roughly where a persona belongs


class Prior(NamedTuple):
    """What is expected of a child's lead over its rival, before any battle, in an even match (see `leverage`)."""

    lead: float
    spread: float

    def matured(self, maturity: float) -> "Prior":
        """Beside a tuned elite a wide lead is nearly always luck, and racing it only swaps the elite for its equal."""
        return Prior(self.lead, self.spread * (1 - _MATURE_NARROWING * maturity))


UNKNOWN = Prior(-0.015, 0.04)


class Step(Enum):
    OUTCLASSED = auto()
    OUT_OF_ROLE = auto()
    SELECT = auto()
    HOLD_OUT = auto()


def leverage(by_opponent: Sequence[float | None]) -> list[float]:
    """How far the score against each opponent follows a change in strength, as a share of how far an even match does.

    A foregone conclusion hardly moves, and hardly varies: a battle's variance is about proportional to this too.
    """
    return [1.0 if score is None else max(4 * score * (1 - score), _LEAST_LEVERAGE) for score in by_opponent]


def chance(standing: Standing, rival: Standing | None, prior: Prior) -> float:
    """The probability that it leads by a worthwhile amount. They are compared on the opponents that it has met."""
    met = [opponent for opponent, score in enumerate(standing.by_opponent) if score is not None]
    if rival is None or not met:
        return 1.0
    weights = leverage(rival.by_opponent)
    seen = sum(weights[opponent] for opponent in met)
    lead = sum((standing.by_opponent[each] or 0) - (rival.by_opponent[each] or 0) for each in met) / seen
    rival_variance = (rival.error * len(weights)) ** 2 / sum(weights) / seen
    # Until it has a spread of its own, it is taken to be as erratic as its rival.
    own_variance = rival_variance * rival.blocks if standing.blocks < 2 else (standing.error * len(weights) / seen) ** 2
    noise = own_variance + rival_variance + 1e-9
    trust = prior.spread**2 / (prior.spread**2 + noise)
    return 1 - NormalDist(prior.lead + trust * (lead - prior.lead), math.sqrt(trust * noise)).cdf(_WORTHWHILE_LEAD)


def may_settle(rules: Rules, standing: Standing) -> bool:
    depth = standing.preference.depth_in(standing.role)
    if not standing.blocks:
        return depth.distance >= _FAR_FROM_ROLE * rules.distance_margin and (
            depth.power >= _FAR_FROM_ROLE * rules.power_margin
        )
    if standing.blocks < rules.min_blocks:  # a few pixels short may yet be noise
        depth = Behaviour(depth.distance * ENTRY_MARGIN, depth.power * ENTRY_MARGIN)
    return is_settled(rules, depth, standing.in_role, max(standing.samples, _SAMPLES_TO_SETTLE))


def next_step(rules: Rules, standing: Standing, elite: Standing | None, prior: Prior) -> Step:
    ahead = elite is None or (floor_of(rules, standing), standing.tiebreak) > (elite.mean, elite.tiebreak)
    # Of thousands of children, some begin with three lucky blocks: only a wide lead is believed so soon.
    needed = rules.min_blocks
    if elite and standing.mean - elite.mean < _WIDE_LEAD * standing.error:
        needed = max(2 * rules.min_blocks, min(elite.blocks // 2, _LONGEST_PROOF))
    if ahead and standing.blocks >= needed and standing.settled and not standing.held_out_blocks:
        return Step.HOLD_OUT
    # Where both survive every round, only the tiebreak can tell them apart.
    tied_and_ahead = ahead and elite is not None and standing.mean == elite.mean
    if standing.blocks >= MAX_BLOCKS or (chance(standing, elite, prior) < FAIR_CHANCE and not tied_and_ahead):
        return Step.OUTCLASSED
    return Step.SELECT if may_settle(rules, standing) else Step.OUT_OF_ROLE


def first_block_stage(standing: Standing | None, order: list[int]) -> list[int]:
    """The next third of a first block, so that a hopeless child can be dropped within it."""
    waiting = [opponent for opponent in order if standing is None or standing.by_opponent[opponent] is None]
    third = math.ceil(len(order) / 3)
    return waiting[: max(third - 1, 2)] if len(waiting) > third + 1 else waiting

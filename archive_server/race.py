"""The race for a cell: Wald's sequential probability ratio test, as fishtest has it.

It weighs "the challenger is equal to the elite" against "it leads by `lead`", after every block. The server promotes
when the evidence passes the upper bound, and learners stop fighting when it passes the lower.
"""

import math
from enum import Enum, auto

from archive_server.epoch_spec import EpochSpec
from archive_server.floor_rules import FloorRules
from archive_server.models import Standing
from archive_server.promotion import Rules
from archive_server.scorecard import Lead, Scores, paired_lead
from personas.roles import Cell

_SAMPLES_TO_SETTLE = 80


class RaceResult(Enum):
    BETTER = auto()
    NO_BETTER = auto()
    OPEN = auto()


class Step(Enum):
    """What a challenger fights next."""

    SELECT = auto()
    HOLD_OUT = auto()
    LADDER = auto()


def verdict(spec: EpochSpec, cell: Cell, own: Standing, elite: Standing) -> RaceResult:
    rules = spec.rules
    if isinstance(rules, FloorRules):
        return RaceResult.BETTER if rules.beats(own, elite) else RaceResult.NO_BETTER
    lead, error, wanted = own.mean - elite.mean, math.hypot(own.error, elite.error), lead_wanted(spec, cell)
    if spec.breeds_on_ladder(cell):
        if lead < -rules.far_weaker:  # the panel guards against holes that the ladder does not show
            return RaceResult.NO_BETTER
        if (on_ladder := lead_on_ladder(own, elite)) is None:
            return RaceResult.OPEN
        lead, error = on_ladder.lead, on_ladder.error
    elif lead == error == 0:  # both survive every round
        return RaceResult.BETTER if own.tiebreak > elite.tiebreak else RaceResult.NO_BETTER
    log_likelihood_ratio = wanted * (lead - wanted / 2) / (error**2 + 1e-12)
    if log_likelihood_ratio >= -math.log(rules.false_promotions):
        return RaceResult.BETTER
    return RaceResult.NO_BETTER if log_likelihood_ratio <= math.log(rules.missed_promotions) else RaceResult.OPEN


def next_step(spec: EpochSpec, cell: Cell, own: Standing, elite: Standing | None) -> Step | None:
    """None once its race is over."""
    outcome = verdict(spec, cell, own, elite) if elite else RaceResult.BETTER
    if outcome == RaceResult.NO_BETTER or has_missed_role(spec, cell, own):
        return None
    is_open_on_panel = outcome == RaceResult.OPEN and not spec.breeds_on_ladder(cell)
    if own.blocks < spec.rules.min_blocks or not own.settled or is_open_on_panel:
        return Step.SELECT
    if not own.held_out_blocks:
        return Step.HOLD_OUT
    return Step.LADDER if outcome == RaceResult.OPEN else None


def has_missed_role(spec: EpochSpec, cell: Cell, own: Standing) -> bool:
    """One block tells its depth well enough, but not how many of its battles are in the role."""
    rules, in_role = spec.rules, own.in_role if own.blocks >= spec.rules.min_blocks else 1
    may_settle = own.settled or rules.is_settled(own.preference.depth_in(cell.role), in_role, _SAMPLES_TO_SETTLE)
    return not may_settle or bool(rules.reason_to_demote(own, cell.role))


def lead_wanted(spec: EpochSpec, cell: Cell) -> float:
    assert isinstance(spec.rules, Rules), "an earlier release's rules ask for no lead"
    return spec.rules.ladder_lead if spec.breeds_on_ladder(cell) else spec.rules.lead


def lead_of(own: Standing, other: Standing) -> float:
    on_ladder = lead_on_ladder(own, other)
    return on_ladder.lead if on_ladder else own.mean - other.mean


def lead_on_ladder(*both: Standing) -> Lead | None:
    return paired_lead(*({at: Scores(*sums) for at, sums in each.ladder.items()} for each in both))

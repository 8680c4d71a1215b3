"""What it takes to win a cell and to keep it. An epoch stores its rules, so its samples always give its elites."""

import math
from enum import IntEnum

from pydantic import Field

from archive_server.models import Fraction, Model, Standing
from archive_server.wilson import wilson_bounds
from personas.roles import Behaviour, Role


class Tier(IntEnum):
    UNSCORED = 0
    SCORED = 1
    INSIDE = 2
    ELIGIBLE = 3


class RoleRules(Model):
    """Taking a cell asks more than keeping it, or a persona near a border would come and go with every re-check."""

    min_blocks: int = Field(default=3, ge=1, le=100)
    distance_margin: float = Field(default=60, ge=0, le=1000)
    power_margin: float = Field(default=0.35, ge=0, le=3)
    in_role: Fraction = 0.7
    entry_margin: float = Field(default=1.05, ge=1, le=2, description="Times the margins.")
    entry_confidence: float = Field(default=1.64, ge=0, le=5, description="Standard errors above `in_role`.")

    def is_settled(self, depth: Behaviour, in_role: float, samples: int) -> bool:
        """Well inside the role, and confidently so in most battles."""
        at_least = wilson_bounds(in_role, samples, self.entry_confidence)[0]
        return self._clears(depth, self.entry_margin) and at_least >= self.in_role

    def reason_to_demote(self, standing: Standing, role: Role) -> str | None:
        depth, (scale, in_role) = standing.preference.depth_in(role), self._allowances(standing)
        if not self._clears(depth, scale):
            return f"no longer well inside {role}: {depth.distance:.0f} px and {depth.power:.2f} power from its borders"
        if in_role < self.in_role:
            return f"only {standing.in_role:.0%} of its {standing.samples} battles were in its role"
        return None

    def tier_of(self, standing: Standing, held_before: Role | None) -> Tier:
        """A persona that `held_before` this epoch began, or that is a starter, has only to keep its cell."""
        if not standing.blocks:
            return Tier.UNSCORED
        keeps = standing.role == held_before and not self.reason_to_demote(standing, standing.role)
        # Only the existence of a held-out block counts here, never its score: it gives every elite a score to show.
        if standing.held_out_blocks and (keeps or (standing.settled and standing.blocks >= self.min_blocks)):
            return Tier.ELIGIBLE
        inside = self._clears(standing.preference.depth_in(standing.role), self.entry_margin)
        return Tier.INSIDE if inside and standing.in_role > self.in_role else Tier.SCORED

    def floor_of(self, standing: Standing) -> float:
        """Ranks a cell's candidates."""
        return standing.mean - standing.error

    def _allowances(self, standing: Standing) -> tuple[float, float]:
        """The part of the margins that an elite must clear, and the share of battles in role that it is credited with.

        It has the benefit of the doubt. A margin is about four of one battle's spreads.
        """
        at_most = wilson_bounds(standing.in_role, standing.samples, self.entry_confidence)[1]
        return 1 - 1 / math.sqrt(standing.samples), at_most

    def _clears(self, depth: Behaviour, scale: float) -> bool:
        return depth.distance >= scale * self.distance_margin and depth.power >= scale * self.power_margin


class Rules(RoleRules):
    """See `race`."""

    lead: float = Field(default=0.01, gt=0, le=1, description="That a race is to find.")
    ladder_lead: float = Field(default=0.004, gt=0, le=1, description="The same, for a race on a ladder.")
    false_promotions: float = Field(default=0.04, gt=0, lt=1, description="At most, of equal challengers.")
    missed_promotions: float = Field(default=0.12, gt=0, lt=1, description="At most, of those with that lead.")
    far_weaker: float = Field(default=0.05, gt=0, le=1, description="On the panel.")

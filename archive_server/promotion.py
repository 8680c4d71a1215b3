"""What it takes to win a cell and to keep it."""

from enum import IntEnum

from archive_server.epoch_spec import Rules
from archive_server.models import Standing
from archive_server.wilson import wilson_bounds
from personas.roles import Behaviour, Role


class Tier(IntEnum):
    UNSCORED = 0
    SCORED = 1
    INSIDE = 2
    ELIGIBLE = 3


def is_settled(rules: Rules, depth: Behaviour, in_role: float, samples: int) -> bool:
    """Well inside the role, and confidently so in most battles."""
    return (
        _clears(rules, depth, rules.entry_margin)
        and _at_least(in_role, samples, rules.entry_confidence) >= rules.in_role
    )


def looks_inside(rules: Rules, standing: Standing) -> bool:
    """Whether more battles like those so far would settle it."""
    return _clears(rules, standing.preference.depth_in(standing.role), rules.entry_margin) and (
        standing.in_role > rules.in_role
    )


def reason_to_demote(rules: Rules, standing: Standing, role: Role) -> str | None:
    depth = standing.preference.depth_in(role)
    if not _clears(rules, depth, 1):
        return f"no longer well inside {role}: {depth.distance:.0f} px and {depth.power:.2f} power from its borders"
    if _at_least(standing.in_role, standing.samples, rules.keeping_confidence) < rules.in_role:
        return f"only {standing.in_role:.0%} of its {standing.samples} battles were in its role"
    return None


def floor_of(rules: Rules, standing: Standing) -> float:
    """What a challenger can be trusted to score: this, not its mean, must top the elite's mean."""
    return standing.mean - rules.caution * standing.error


def tier_of(rules: Rules, standing: Standing) -> Tier:
    if not standing.blocks:
        return Tier.UNSCORED
    # Only the existence of a held-out block counts here, never its score: it gives every elite a score to show.
    if standing.settled and standing.blocks >= rules.min_blocks and standing.held_out_blocks:
        return Tier.ELIGIBLE
    return Tier.INSIDE if looks_inside(rules, standing) else Tier.SCORED


def _clears(rules: Rules, depth: Behaviour, scale: float) -> bool:
    return depth.distance >= scale * rules.distance_margin and depth.power >= scale * rules.power_margin


def _at_least(rate: float, samples: int, z: float) -> float:
    return wilson_bounds(rate, samples, z)[0]

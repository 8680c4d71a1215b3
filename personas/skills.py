"""Skill: handicaps on a dial from 0 to 1, which evolution cannot touch. The grid uses its three named points."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from math import inf

from personas.errors import PersonasError


class Skill(StrEnum):
    WEAK = "weak"
    MEDIAN = "median"
    STRONG = "strong"


LEVELS = {Skill.WEAK: 0.0, Skill.MEDIAN: 0.5, Skill.STRONG: 1.0}
_NAMED = {level: skill for skill, level in LEVELS.items()}


def parse_skill(value: object) -> Skill | float:
    """A name or a number, perhaps as text. A number that has a name becomes that name."""
    word = str(value).strip().casefold()
    with suppress(ValueError):
        return Skill(word)
    with suppress(ValueError):
        if 0 <= (level := float(word)) <= 1:
            return _NAMED.get(level, level)
    raise PersonasError(f"the skill must be {', '.join(Skill)} or a number from 0 to 1, not {value!r:.40}")


@dataclass(frozen=True)
class Handicap:
    warning: float  # the reaction delay: the mover learns of an enemy bullet only this many turns before it arrives
    aim_noise: float  # standard deviation of each shot's error, in degrees
    planning_interval: int  # turns between the mover's chances to change its plan


# Straight lines join these points. Most of a warning's worth is in its first turns, so it rises slowly, then fast.
_DIAL = {
    0.0: Handicap(warning=2.0, aim_noise=24.0, planning_interval=12),
    0.5: Handicap(warning=10.0, aim_noise=12.0, planning_interval=6),
    0.8: Handicap(warning=13.0, aim_noise=6.0, planning_interval=4),
    0.9: Handicap(warning=16.0, aim_noise=3.5, planning_interval=3),
    0.98: Handicap(warning=30.0, aim_noise=0.7, planning_interval=1),
    1.0: Handicap(warning=inf, aim_noise=0.0, planning_interval=1),
}


def handicap_at(skill: Skill | float) -> Handicap:
    level = LEVELS[skill] if isinstance(skill, Skill) else skill
    if level in _DIAL:
        return _DIAL[level]
    low, high = next(pair for pair in pairwise(_DIAL) if level < pair[1])
    below, above, part = _DIAL[low], _DIAL[high], (level - low) / (high - low)

    def between(start: float, end: float) -> float:
        return (1 - part) * start + part * end

    return Handicap(
        between(below.warning, above.warning),
        between(below.aim_noise, above.aim_noise),
        round(between(below.planning_interval, above.planning_interval)),
    )

"""Skill levels: fixed handicaps that a cell assigns and evolution cannot touch."""

from dataclasses import dataclass
from enum import StrEnum
from math import inf


class Skill(StrEnum):
    WEAK = "weak"
    MEDIAN = "median"
    STRONG = "strong"


@dataclass(frozen=True)
class Handicap:
    warning: float  # the reaction delay: the mover learns of an enemy bullet only this many turns before it arrives
    aim_noise: float  # standard deviation of each shot's error, in degrees
    planning_interval: int  # turns between the mover's chances to change its plan


HANDICAPS = {
    Skill.WEAK: Handicap(warning=2.0, aim_noise=24.0, planning_interval=12),
    Skill.MEDIAN: Handicap(warning=10.0, aim_noise=12.0, planning_interval=6),
    Skill.STRONG: Handicap(warning=inf, aim_noise=0.0, planning_interval=1),
}

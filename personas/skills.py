"""Skill levels: fixed handicaps that a cell assigns and evolution cannot touch."""

from dataclasses import dataclass
from enum import StrEnum


class Skill(StrEnum):
    WEAK = "weak"
    MEDIAN = "median"
    STRONG = "strong"


@dataclass(frozen=True)
class Handicap:
    reaction_delay: int  # turns before the mover learns of an enemy shot
    aim_noise: float  # standard deviation of each shot's error, in degrees
    planning_interval: int  # turns between the mover's chances to change its plan


HANDICAPS = {
    Skill.WEAK: Handicap(reaction_delay=20, aim_noise=14.0, planning_interval=8),
    Skill.MEDIAN: Handicap(reaction_delay=10, aim_noise=5.0, planning_interval=4),
    Skill.STRONG: Handicap(reaction_delay=0, aim_noise=0.0, planning_interval=1),
}

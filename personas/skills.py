"""Skill levels: fixed handicaps that a cell assigns and evolution cannot touch."""

from dataclasses import dataclass
from enum import StrEnum


class Skill(StrEnum):
    WEAK = "weak"
    MEDIAN = "median"
    STRONG = "strong"


@dataclass(frozen=True)
class Handicap:
    reaction_delay: float  # the part of an enemy bullet's flight that passes before the mover learns of it
    aim_noise: float  # standard deviation of each shot's error, in degrees
    planning_interval: int  # turns between the mover's chances to change its plan


HANDICAPS = {
    Skill.WEAK: Handicap(reaction_delay=0.95, aim_noise=24.0, planning_interval=12),
    Skill.MEDIAN: Handicap(reaction_delay=0.78, aim_noise=10.0, planning_interval=6),
    Skill.STRONG: Handicap(reaction_delay=0.0, aim_noise=0.0, planning_interval=1),
}

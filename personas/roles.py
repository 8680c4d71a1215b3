"""Roles are measured, never declared: what a persona took minus what the match offered.

          near      far
light     tank      utility
heavy     damage    support
"""

from enum import StrEnum
from typing import NamedTuple

from personas.skills import Skill


class Role(StrEnum):
    TANK = "tank"
    SUPPORT = "support"
    DAMAGE = "damage"
    UTILITY = "utility"

    @property
    def distance_sign(self) -> int:
        return 1 if self in (Role.SUPPORT, Role.UTILITY) else -1

    @property
    def power_sign(self) -> int:
        return 1 if self in (Role.SUPPORT, Role.DAMAGE) else -1

    @property
    def label(self) -> str:
        """What the role's name stands for, in a duellist's words."""
        return f"{'far' if self.distance_sign > 0 else 'near'}, {'heavy' if self.power_sign > 0 else 'light'} shots"


class Behaviour(NamedTuple):
    """Mean distance in pixels and mean bullet power, or the difference of two such pairs."""

    distance: float
    power: float

    def minus(self, offered: "Behaviour") -> "Behaviour":
        return Behaviour(self.distance - offered.distance, self.power - offered.power)

    def depth_in(self, role: Role) -> "Behaviour":
        """How far this preference lies inside each of the role's two borders; negative is outside."""
        return Behaviour(self.distance * role.distance_sign, self.power * role.power_sign)


def role_of(preference: Behaviour, target: Role) -> Role:
    """On a border the target wins if it is among the tied, else the first in `Role`'s order."""
    return next(role for role in (target, *Role) if min(preference.depth_in(role)) >= 0)


class Cell(NamedTuple):
    role: Role
    skill: Skill

    def __str__(self) -> str:
        return f"{self.role}-{self.skill}"

    @property
    def title(self) -> str:
        return str(self).title()


CELLS = tuple(Cell(role, skill) for role in Role for skill in Skill)

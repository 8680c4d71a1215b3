"""A person's hands on the first tank."""

from math import atan2, degrees, hypot, remainder
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from archive_server.models import Model

if TYPE_CHECKING:
    from personas.game.arena import Arena

Direction = Literal[-1, 0, 1]

_FLAT_OUT = 100.0  # the arena holds each rate to its limit
_LEAD_DEGREES = 20


class DriverInput(Model):
    """What is held down. Left is positive, as angles are."""

    drive: Direction = 0
    steer: Direction = 0
    lead: Direction = 0
    fire: bool = False
    power: float = Field(default=2, ge=0.1, le=3)
    aim: tuple[float, float] | None = None  # without one, the gun follows the nearest enemy

    def with_presses_of(self, earlier: Self) -> Self:
        keys = ("drive", "steer", "lead", "fire")
        return self.model_copy(update={key: getattr(self, key) or getattr(earlier, key) for key in keys})

    def apply(self, arena: "Arena") -> None:
        me, *others = arena.bots
        enemies = [bot for bot in others if bot.side != me.side]
        enemy = min(enemies, key=lambda bot: (bot.energy < 0, hypot(bot.x - me.x, bot.y - me.y)))
        x, y = self.aim or (enemy.x, enemy.y)
        bearing = degrees(atan2(y - me.y, x - me.x)) + self.lead * _LEAD_DEGREES
        intent = {
            "targetSpeed": self.drive * _FLAT_OUT,
            "turnRate": self.steer * _FLAT_OUT,
            "gunTurnRate": remainder(bearing - me.gun_direction, 360),
            "firepower": self.power if self.fire else 0.0,
            "adjustGunForBodyTurn": True,
            "fireAssist": False,
        }
        arena.set_intent(0, intent)

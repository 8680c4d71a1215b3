"""Powers in steps: 0.45, 0.95, 1.45 and so on.

A gun cools in whole turns, so each of these is nearly the most for its wait. Their speeds also lie halfway between two
tenths. Many surfers match a bullet that hits them to its wave by rounding both speeds to a tenth, and they work out the
wave's from our loss of energy. If the two round apart, the surfer learns nothing from the hit.
"""

from math import floor

from personas.game.rules import MAX_POWER, bullet_speed
from personas.jit import kernel

_STEP = 0.5  # one turn of cooling
_SHORT = 0.05
_LEAST = 0.3  # lighter shots only save energy, and stay as they are
_NUDGE = 4e-16  # about the last digit of a power
_NUDGES = 24
_TENTH_OF_SPEED = 1 / 30  # in power
_ENOUGH_TO_SHIFT = 10.0  # energy


@kernel
def nearest_step(power: float) -> float:
    return power if power < _LEAST else _STEP * floor(power / _STEP + 0.5) - _SHORT


@kernel
def halfway_above(power: float) -> float:
    """The next power whose speed lies halfway between two tenths."""
    return min(0.1 * floor(10.0 * power + 0.5) + _SHORT, MAX_POWER)


@kernel
def _tenths(power: float) -> float:
    return float(floor(10.0 * bullet_speed(power) + 0.5))


@kernel
def misleading(power: float, energy: float) -> float:
    """All but the same power, such that it and the loss of energy round apart, if they can."""
    for tenths in range(2 if energy > _ENOUGH_TO_SHIFT else 1):
        for nudge in range(_NUDGES, 0, -1):  # the largest also misleads those that round the power itself
            nudged = power + tenths * _TENTH_OF_SPEED + _NUDGE * (nudge if nudge & 1 else -nudge)
            if _tenths(nudged) != _tenths(energy - (energy - nudged)):
                return nudged
    return power

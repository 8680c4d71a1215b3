"""Random numbers from explicit state (SplitMix64), the same on every machine."""

import numpy as np

from personas.jit import Record, kernel, record

DICE = record(state="u8")

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)


@kernel
def roll(dice: Record) -> float:
    """Uniform from 0 up to, but not including, 1."""
    dice.state += _STRIDE
    bits = dice.state
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIX
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIX
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * (1 / 9007199254740992)


@kernel
def roll_between(dice: Record, low: float, high: float) -> float:
    return low + (high - low) * roll(dice)


@kernel
def roll_bell(dice: Record) -> float:
    """Close to a standard normal, and never beyond 3."""
    return 2.0 * (roll(dice) + roll(dice) + roll(dice)) - 3.0

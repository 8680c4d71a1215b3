"""The best step for every gene at once, when a role's borders limit what the steps may add up to.

The best persona of a role presses against its borders: a light one would score more by firing harder. So each border
puts a price on depth, just high enough to keep the persona inside, and every gene then trades score against depth.
"""

from dataclasses import dataclass

import numpy as np

from personas.roles import Behaviour
from soak.breeding.space import Vector

_DEAREST = Behaviour(distance=0.01, power=1.0)  # of an even match's score, for a pixel and for a unit of power
_SWEEPS = 3
_HALVINGS = 14


@dataclass(frozen=True)
class Moves:
    """For each gene, a step gains `slope * step - curvature * step ** 2`. With no curvature, it is all or nothing."""

    slope: Vector
    curvature: Vector
    depth_slopes: Vector  # a column for each border
    low: Vector
    high: Vector

    def gain(self, steps: Vector) -> float:
        return float(np.sum(self.slope * steps - self.curvature * steps**2))

    def steps_at(self, prices: Vector) -> Vector:
        # A switch is thrown for its score alone: a doubtful one must not be for a trace of depth.
        priced = (self.slope + self.depth_slopes @ prices) * ((self.curvature > 0) | (self.slope != 0))
        return np.clip(priced / (2 * self.curvature + 1e-12), self.low, self.high)


def best_steps(moves: Moves, room: Behaviour) -> Vector:
    """`room` is the depth that may be given up; below zero, it must be gained."""
    prices = np.zeros(len(room))
    for _ in range(_SWEEPS):
        for border, dearest in enumerate(_DEAREST):
            too_cheap, enough, prices[border] = 0.0, dearest, 0.0
            for _ in range(_HALVINGS):
                if moves.steps_at(prices) @ moves.depth_slopes[:, border] >= -room[border]:
                    enough = prices[border]
                else:
                    too_cheap = prices[border]
                prices[border] = (too_cheap + enough) / 2
            prices[border] = enough
    return moves.steps_at(prices)

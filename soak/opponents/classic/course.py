"""What happened in a classic battle, as `Course.java` logs it, and each side's figures from that.

Rounds and turns count from 1, and angles are in radians clockwise from north.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from personas.game.battle import Points, Side, entropy
from personas.game.counts import LONGEST_RUN
from personas.game.measures import Track, measures_of
from personas.game.rules import BANDS, band_of
from personas.game.setup import Setup

# Robocode's own numbers for a robot's state and a bullet's.
HIT_WALL, HIT_ROBOT, DEAD = 1, 2, 3
BULLET_HIT_ROBOT, BULLET_HIT_BULLET = 2, 3


def _doubles(names: str) -> np.dtype:
    return np.dtype([(name, "<f8") for name in names.split()])


_STATE = _doubles("round turn x y heading gun_heading radar_heading speed energy gun_heat state")
# A bullet leaves from where its owner stood on `turn`.
_BULLET = _doubles("round turn owner x y heading power end_turn fate victim")


@dataclass(frozen=True)
class Course:
    states: NDArray[np.void]  # by turn, and then by robot
    bullets: NDArray[np.void]
    setup: Setup

    @classmethod
    def read(cls, folder: Path, robots: int, setup: Setup) -> Self:
        states = np.fromfile(folder / "states", _STATE).reshape(-1, robots)
        return cls(states, np.fromfile(folder / "bullets", _BULLET), setup)

    @property
    def digest(self) -> str:
        return hashlib.blake2b(self.states["x"].tobytes(), digest_size=8).hexdigest()

    @property
    def last_rows(self) -> NDArray[np.intp]:
        """Of each round."""
        return np.flatnonzero(np.diff(self.states["round"][:, 0], append=0))

    def rows_of(self, bullets: NDArray[np.void]) -> NDArray[np.intp]:
        """The rows of `states` from which these left."""
        first_rows = np.flatnonzero(self.states["turn"][:, 0] == 1)
        return first_rows[bullets["round"].astype(int) - 1] + bullets["turn"].astype(int) - 1

    def is_idle(self, robot: int) -> bool:
        return not self.states["speed"][:, robot].any() and robot not in self.bullets["owner"]

    def survival(self, robot: int) -> float:
        """The part of the rounds that it lived through."""
        return float(np.mean(self.states["state"][self.last_rows, robot] != DEAD))

    def side(self, robot: int, score: int, rounds_won: int, points: Points) -> Side:
        own, enemy = self.states[:, robot], self._nearest_enemy(robot)
        distances = np.hypot(own["x"] - enemy["x"], own["y"] - enemy["y"])
        shots = self.bullets[self.bullets["owner"] == robot]
        bands = np.array([band_of(distance) for distance in distances[self.rows_of(shots)].tolist()], int)
        mean_power = float(shots["power"].sum() / max(1, len(shots)))
        living = own["state"] != DEAD
        tracks = (np.array([each["x"][living], each["y"][living]]) for each in (own, enemy))
        return Side(
            score=score,
            points=points,
            rounds_won=rounds_won,
            damage=points.bullet_damage,
            shots_by_band=tuple(np.bincount(bands, minlength=BANDS).tolist()),
            hits_by_band=tuple(np.bincount(bands[shots["fate"] == BULLET_HIT_ROBOT], minlength=BANDS).tolist()),
            mean_power=mean_power,
            mean_distance=float(distances[living].mean()),
            wall_hits=int(np.count_nonzero(own["state"] == HIT_WALL)),
            reversal_entropy=entropy(np.bincount(_runs(own)).tolist()),
            safe_tile_rate=None,
            measures=measures_of(Track(next(tracks), next(tracks), own["turn"][living], mean_power, self.setup)),
        )

    def _nearest_enemy(self, robot: int) -> NDArray[np.void]:
        own, others = self.states[:, robot, None], np.delete(self.states, robot, axis=1)
        squares = (others["x"] - own["x"]) ** 2 + (others["y"] - own["y"]) ** 2
        nearest = np.where(others["state"] == DEAD, np.inf, squares).argmin(axis=1)
        return others[np.arange(len(others)), nearest]


def _runs(states: NDArray[np.void]) -> NDArray[np.intp]:
    """The turns between one reversal and the next, within a round."""
    moving = states[states["speed"] != 0]
    starts = moving[(np.diff(np.sign(moving["speed"]), prepend=0) != 0) | (np.diff(moving["round"], prepend=0) != 0)]
    return np.minimum(np.diff(starts["turn"])[np.diff(starts["round"]) == 0], LONGEST_RUN - 1).astype(np.intp)

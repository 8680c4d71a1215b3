"""What happened in a classic battle, as `Course.java` logs it, and each side's figures from that.

Rounds and turns count from 1, and angles are in radians clockwise from north.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from personas.game.battle import Points, Side, entropy
from personas.game.counts import LONGEST_RUN
from personas.game.measures import Crowd, Track, mean_measures, measures_of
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
    side_of: tuple[int, ...]  # by robot

    @classmethod
    def read(cls, folder: Path, side_of: Sequence[int], setup: Setup) -> Self:
        states = np.fromfile(folder / "states", _STATE).reshape(-1, len(side_of))
        return cls(states, np.fromfile(folder / "bullets", _BULLET), setup, tuple(side_of))

    def robots_of(self, side: int) -> list[int]:
        return [robot for robot, each in enumerate(self.side_of) if each == side]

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

    def survival(self, side: int) -> float:
        """The part of the rounds that one of its robots lived through."""
        return float(np.mean((self.states["state"][self.last_rows][:, self.robots_of(side)] != DEAD).any(axis=1)))

    def side(self, side: int, score: int, rounds_won: int, points: Points) -> Side:
        robots, states = self.robots_of(side), self.states
        shots = self.bullets[np.isin(self.bullets["owner"], robots)]
        distances = np.sqrt(self._nearest[1])
        ranges = distances[self.rows_of(shots), shots["owner"].astype(int)]
        bands = np.array([band_of(distance) for distance in ranges.tolist()], int)
        hit = (shots["fate"] == BULLET_HIT_ROBOT) & ~np.isin(shots["victim"], robots)
        return Side(
            score=score,
            points=points,
            rounds_won=rounds_won,
            damage=points.bullet_damage,
            shots_by_band=tuple(np.bincount(bands, minlength=BANDS).tolist()),
            hits_by_band=tuple(np.bincount(bands[hit], minlength=BANDS).tolist()),
            mean_power=_mean_power(shots),
            mean_distance=float(distances[:, robots][states["state"][:, robots] != DEAD].mean()),
            wall_hits=int(np.count_nonzero(states["state"][:, robots] == HIT_WALL)),
            reversal_entropy=entropy(np.bincount(np.concatenate([_runs(states[:, each]) for each in robots])).tolist()),
            safe_tile_rate=None,
            measures=mean_measures(map(self._measures, robots)),
        )

    def _measures(self, robot: int) -> dict[str, float]:
        living = np.flatnonzero(self.states["state"][:, robot] != DEAD)
        states, nearest = self.states[living], self._nearest[0][living]
        shots, crowd = self.bullets[self.bullets["owner"] == robot], None
        if len(self.side_of) > 2:
            hits = shots[shots["fate"] == BULLET_HIT_ROBOT]
            rows = self.rows_of(hits) + (hits["end_turn"] - hits["turn"]).astype(int)
            left = self.states["energy"][rows, hits["victim"].astype(int)]
            attention = np.count_nonzero((nearest == robot) & (states["state"] != DEAD), axis=1)
            crowd = Crowd(attention, float(left.sum() / max(1, len(left))))
        own, enemy = states[:, robot], states[np.arange(len(states)), nearest[:, robot]]
        places = (np.array([each["x"], each["y"]]) for each in (own, enemy))
        return measures_of(Track(next(places), next(places), own["turn"], _mean_power(shots), self.setup, crowd))

    @cached_property
    def _nearest(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """By turn and robot: its nearest living enemy, or once none lives its first; and the square of the distance."""
        x, y, sides = self.states["x"], self.states["y"], np.array(self.side_of)
        nearest = np.empty(x.shape, np.intp)
        for robot, side in enumerate(sides):
            enemies = np.flatnonzero(sides != side)
            squares = (x[:, enemies] - x[:, robot, None]) ** 2 + (y[:, enemies] - y[:, robot, None]) ** 2
            nearest[:, robot] = enemies[np.where(self.states["state"][:, enemies] == DEAD, np.inf, squares).argmin(1)]
        dx, dy = (np.take_along_axis(each, nearest, axis=1) - each for each in (x, y))
        return nearest, dx * dx + dy * dy


def _mean_power(shots: NDArray[np.void]) -> float:
    return float(shots["power"].sum() / max(1, len(shots)))


def _runs(states: NDArray[np.void]) -> NDArray[np.intp]:
    """The turns between one reversal and the next, within a round."""
    moving = states[states["speed"] != 0]
    starts = moving[(np.diff(np.sign(moving["speed"]), prepend=0) != 0) | (np.diff(moving["round"], prepend=0) != 0)]
    return np.minimum(np.diff(starts["turn"])[np.diff(starts["round"]) == 0], LONGEST_RUN - 1).astype(np.intp)

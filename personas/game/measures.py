"""How a bot plays, from its track and shots alone, so that a measure also fits an outside bot or a recording.

To add one, write a function of a `Track` under `@measure`. Every sample then carries it, and it can be an axis.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import repeat
from math import log2
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from personas.game.setup import DUEL, Game, Setup

Series = NDArray[np.floating]
_STILL = 0.5  # px a turn
_LAG = 10  # turns
_COS, _SIN = 0.9238795325112867, 0.3826834323650898  # of half a compass sector


@dataclass(frozen=True)
class Crowd:
    """What more there is to know of a bot in a battle of more than two."""

    attention: NDArray[np.integer]  # at each of its positions, the number of enemies that had no nearer enemy
    prey_energy: float  # what the bots that it hit had left, on average


class Track:
    """One bot's moves. `turns` numbers the positions within their rounds; a jump in it is no move."""

    def __init__(
        self, own: Series, enemy: Series, turns: Series, mean_power: float, setup: Setup, crowd: Crowd | None = None
    ) -> None:
        """`own` and `enemy` have a row of x and a row of y. In a crowd, `enemy` is whichever was nearest."""
        self.mean_power, self.setup, self.crowd = mean_power, setup, crowd
        (self.x, self.y), (enemy_x, enemy_y) = own.astype(float), enemy
        dx, dy = enemy_x - self.x, enemy_y - self.y
        self.distance = np.sqrt(dx * dx + dy * dy) + 1e-9
        moves = turns[1:] == turns[:-1] + 1
        step_x, step_y = self.x[1:] - self.x[:-1], self.y[1:] - self.y[:-1]
        self.speed = np.sqrt(step_x * step_x + step_y * step_y)[moves]
        self.closing = ((step_x * dx[:-1] + step_y * dy[:-1]) / self.distance[:-1])[moves]
        self.sideways = ((step_x * dy[:-1] - step_y * dx[:-1]) / self.distance[:-1])[moves]


@dataclass(frozen=True)
class Measure:
    name: str
    help: str
    low: float  # most personas lie between this and `high`
    usual: float
    high: float
    words: tuple[str, str]  # for a bot that is low, and high, on it
    of: Callable[[Track], float]

    def position(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


MEASURES: dict[str, Measure] = {}
CROWD_MEASURES: dict[str, Measure] = {}  # only a battle of more than two has these


def measure(
    low: float, usual: float, high: float, *words: str, among: dict[str, Measure] = MEASURES
) -> Callable[[Callable[[Track], float]], Measure]:
    def register(of: Callable[[Track], float]) -> Measure:
        return among.setdefault(
            of.__name__, Measure(of.__name__, str(of.__doc__), low, usual, high, (words[0], words[1]), of)
        )

    return register


@measure(120, 390, 520, "closes in", "keeps far away")
def distance(track: Track) -> float:
    """Mean distance to the enemy, in px."""
    return track.distance.mean()


@measure(0.2, 1.6, 2.6, "light shots", "heavy shots")
def power(track: Track) -> float:
    """Mean bullet power."""
    return track.mean_power


@measure(2.5, 5.4, 7.5, "moves slowly", "drives flat out")
def speed(track: Track) -> float:
    """Mean speed, in px a turn."""
    return track.speed.mean()


@measure(0.5, 3.3, 6.5, "rarely reverses", "reverses often")
def reversals(track: Track) -> float:
    """Sideways reversals in 100 turns."""
    ways = track.sideways[np.abs(track.sideways) > _STILL] > 0
    return 100 * np.count_nonzero(ways[1:] != ways[:-1]) / len(track.sideways)


@measure(0.15, 0.35, 0.95, "circles the enemy", "drives straight in or out")
def radial(track: Track) -> float:
    """The part of its travel that is toward or away from the enemy."""
    return np.abs(track.closing).sum() / (track.speed.sum() + 1e-9)


@measure(40, 110, 200, "hugs the walls", "holds the middle")
def wall_distance(track: Track) -> float:
    """Mean distance from the nearest wall, in px."""
    x, y, setup = track.x, track.y, track.setup
    return np.minimum(np.minimum(x, setup.width - x), np.minimum(y, setup.height - y)).mean()


@measure(0, 0.08, 0.5, "never stops", "often stands still")
def stopped(track: Track) -> float:
    """The part of the time that it stands still."""
    return np.count_nonzero(track.speed < _STILL) / len(track.speed)


@measure(1, 2.1, 3, "keeps to a few directions", "moves every which way")
def direction_entropy(track: Track) -> float:
    """Entropy of its direction of travel as the enemy sees it, over eight sectors, in bits."""
    across, along = _COS * track.sideways + _SIN * track.closing, _COS * track.closing - _SIN * track.sideways
    sectors = 4 * (across > 0) + 2 * (along > 0) + (np.abs(across) > np.abs(along))
    counts = np.bincount(sectors[track.speed >= _STILL]).tolist()
    return sum(count / sum(counts) * log2(sum(counts) / count) for count in counts if count)


@measure(-0.2, 0.42, 0.9, "jinks", "makes long runs")
def autocorrelation(track: Track) -> float:
    """Correlation of its sideways speed with that of ten turns before."""
    sideways = track.sideways
    return (sideways[_LAG:] * sideways[:-_LAG]).sum() / ((sideways * sideways).sum() + 1e-9)


@measure(120, 300, 480, "sits in a corner", "roams the open", among=CROWD_MEASURES)
def corner_distance(track: Track) -> float:
    """Mean distance from the nearest corner, in px."""
    side, end = np.minimum(track.x, track.setup.width - track.x), np.minimum(track.y, track.setup.height - track.y)
    return np.sqrt(side * side + end * end).mean()


@measure(0.4, 1, 1.5, "keeps out of trouble", "draws fire", among=CROWD_MEASURES)
def attention(track: Track) -> float:
    """The mean number of enemies that have it as their nearest."""
    assert track.crowd
    return track.crowd.attention.mean()


@measure(20, 42, 60, "preys on the weak", "takes on the strong", among=CROWD_MEASURES)
def prey_energy(track: Track) -> float:
    """The mean energy that the bots it hits have left."""
    assert track.crowd
    return track.crowd.prey_energy


def measures_in(game: Game) -> dict[str, Measure]:
    return MEASURES if game is DUEL else MEASURES | CROWD_MEASURES


def measures_of(track: Track) -> dict[str, float]:
    """Rounded, so that the order of a machine's additions does not show. A track without a move has zeros."""
    measures = MEASURES | CROWD_MEASURES if track.crowd else MEASURES
    return {name: round(float(each.of(track)), 3) if len(track.speed) else 0.0 for name, each in measures.items()}


def mean_measures(many: Iterable[Mapping[str, float]], weights: Iterable[float] | None = None) -> dict[str, float]:
    """Over battles or rounds. Each measure is averaged over those that have it."""
    weighed = list(zip(many, repeat(1.0) if weights is None else weights, strict=False))
    names = dict.fromkeys(name for each, _ in weighed for name in each)
    columns = {name: zip(*((each[name], w) for each, w in weighed if name in each), strict=True) for name in names}
    return {name: round(fmean(*column), 3) for name, column in columns.items()}


def in_words(measures: Mapping[str, float], traits: int = 3) -> str:
    """Its most marked traits: "closes in, heavy shots, rarely reverses"."""
    known = {each: measures[name] for name, each in (MEASURES | CROWD_MEASURES).items() if name in measures}
    offsets = {each: min(each.position(value), 1.25) - each.position(each.usual) for each, value in known.items()}
    marked = sorted(offsets, key=lambda each: -abs(offsets[each]))[:traits]
    return ", ".join(each.words[offset > 0] for each, offset in offsets.items() if each in marked)

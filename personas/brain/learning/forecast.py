"""A forecast of the guess factor that the enemy will take, learnt from clues: profiles that may say something of it.

It is log-linear: the weighted clues are summed bin by bin, and a softmax makes chances of the sums. The weights follow
an online Newton step, which learns from a battle's few hundred shots although the clues overlap.
"""

from math import floor

import numpy as np

from personas.brain.learning.profile import (
    BINS,
    BINS_PER_FACTOR,
    PROFILE,
    add_scaled,
    bin_factor,
    clear,
    factor_bin,
    weight_below,
)
from personas.jit import Array, Record, inlined, kernel, record

_VECTOR = 8  # rows are padded to a multiple of this, for the vector units
_WHOLE = 2.0**20  # what a forecast's chances add up to
_SQUARINGS = 6  # (1 + x / 64) ** 64 is near enough to exp(x)
_LARGEST_SUM = 30.0


@kernel
def _padded(clues: int) -> int:
    return clues + -clues % _VECTOR


def forecaster_of(most_clues: int) -> np.dtype:
    row = ("f4", _padded(most_clues))
    return record(
        clues="i8",
        weights=row,
        doubt=("f4", (most_clues, row[1])),  # the weights' covariance
        gradient=row,
        step=row,
        below=("f8", BINS + 1),  # the latest forecast's odds, summed up to each bin
    )


def forecast_of(most_clues: int) -> np.dtype:
    return record(odds=PROFILE, clues=("f4", (most_clues, BINS)))


@kernel
def predict(forecaster: Record, forecast: Record) -> None:
    odds, limit = forecast.odds, np.float32(_LARGEST_SUM)
    clear(odds)
    for clue in range(forecaster.clues):
        add_scaled(odds, forecast.clues[clue], forecaster.weights[clue])
    for index in range(BINS):
        value = np.float32(1.0) + max(min(odds[index], limit), -limit) * np.float32(0.5**_SQUARINGS)
        for _ in range(_SQUARINGS):
            value *= value
        odds[index] = value
    total = 0.0
    for index in range(BINS):
        total += odds[index]
        forecaster.below[index + 1] = total
    scale = np.float32(_WHOLE / total)
    for index in range(BINS):
        odds[index] *= scale


@kernel
def chance_within(forecaster: Record, factor: float, half_width: float) -> float:
    """By the latest forecast."""
    below = forecaster.below
    return (weight_below(below, factor + half_width) - weight_below(below, factor - half_width)) / below[BINS]


@inlined
def _odds_below(below: Array, index: int, part: float) -> float:
    start = below[min(max(index, 0), BINS)]
    return start + part * (below[min(max(index + 1, 0), BINS)] - start)


@kernel
def likeliest_factor(forecaster: Record, half_width: float, low: float, high: float, outside: float) -> float:
    """The one with the most `chance_within`. Beyond `low` and `high`, a chance counts only for the part `outside`."""
    below, reach = forecaster.below, half_width * BINS_PER_FACTOR
    ahead, behind = floor(0.5 + reach), floor(0.5 - reach)
    best, most = 0, -1.0
    for index in range(factor_bin(-1.0), factor_bin(1.0) + 1):
        odds = _odds_below(below, index + ahead, 0.5 + reach - ahead)
        odds -= _odds_below(below, index + behind, 0.5 - reach - behind)
        odds *= 1.0 if low < bin_factor(index) < high else outside
        best, most = index if odds > most else best, max(most, odds)
    return bin_factor(best)


@kernel
def _dot(one: Array, other: Array) -> float:
    """In whole numbers, whose sum may be taken in any order: on vector units, and alike on every machine."""
    total = np.int32(0)
    for index in range(BINS):
        total = np.int32(total + np.int32(one[index] * other[index]))
    return float(total)


@kernel
def correct(forecaster: Record, forecast: Record, factor: float, most_doubt: float, drift: float) -> None:
    """Learns that the enemy took `factor`. Doubt then drifts back toward `most_doubt`, since the enemy learns too."""
    count, doubt, gradient, step = forecaster.clues, forecaster.doubt, forecaster.gradient, forecaster.step
    taken, padded = factor_bin(factor), _padded(count)
    for clue in range(padded):
        step[clue] = 0.0
    for clue in range(count):
        gradient[clue] = forecast.clues[clue, taken] - _dot(forecast.clues[clue], forecast.odds) * (1 / _WHOLE)
        slope = gradient[clue]
        for other in range(padded):
            step[other] += doubt[clue, other] * slope
    surprise = 1.0
    for clue in range(count):
        surprise += step[clue] * gradient[clue]
    for clue in range(count):
        change = np.float32(step[clue] / surprise)
        forecaster.weights[clue] += change
        for other in range(padded):
            doubt[clue, other] -= change * step[other]
        doubt[clue, clue] += drift * max(0.0, most_doubt - doubt[clue, clue])

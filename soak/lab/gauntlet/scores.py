"""Intervals for many opponents with a battle or two each, and the share that each one's strength predicts."""

import math
from collections.abc import Sequence
from statistics import fmean, variance

import numpy as np

from soak.lab.stats import CONFIDENCE, Interval, stratified_error, t_quantile

_MOST_BORROWED = 4  # degrees of freedom that a row takes from the others
_LEAST_FOR_A_CURVE = 6
_SLOPES = np.linspace(0, 6, 61)[:, np.newaxis]
_OFFSETS = np.linspace(-10, 10, 401)[:, np.newaxis, np.newaxis]
_LEAST_SCALE = 0.04
_EDGE = 0.02


def _interval(mean: float, error: float, freedom: float, n: int) -> Interval:
    margin = t_quantile((1 + CONFIDENCE) / 2, freedom) * error if freedom else 1
    return Interval(mean, max(mean - margin, 0), min(mean + margin, 1), n)


def row_intervals(rows: Sequence[Sequence[float]]) -> list[Interval]:
    """Moderated t: a row's variance is shrunk toward that of all rows, scaled to how even a match it is."""
    means = [fmean(shares) for shares in rows]
    squares = [(len(shares) - 1) * variance(shares) if shares[1:] else 0 for shares in rows]
    scales = [max(4 * mean * (1 - mean), _LEAST_SCALE) for mean in means]
    freedom = sum(len(shares) - 1 for shares in rows)
    usual = sum(square / scale for square, scale in zip(squares, scales, strict=True)) / max(freedom, 1)
    intervals = []
    for shares, mean, square, scale in zip(rows, means, squares, scales, strict=True):
        own = len(shares) - 1
        borrowed = min(_MOST_BORROWED, freedom - own)
        spread = (square + borrowed * usual * scale) / max(own + borrowed, 1)
        intervals.append(_interval(mean, math.sqrt(spread / len(shares)), own + borrowed, len(shares)))
    return intervals


def overall(rows: Sequence[Sequence[float]]) -> Interval:
    """Against these very opponents, so that their differences do not widen it."""
    mean, n = fmean(map(fmean, rows)), sum(map(len, rows))
    if any(len(shares) < 2 for shares in rows):
        return Interval(mean, 0, 1, n)
    return _interval(mean, *stratified_error(rows), n)


def predicted_shares(shares: Sequence[float], strengths: Sequence[float]) -> list[float] | None:
    """The logistic curve with the least absolute error, which neither a stray row nor many at 0% can bend."""
    if len(shares) < _LEAST_FOR_A_CURVE:
        return None
    log_odds = np.log((np.array(strengths) + _EDGE) / (1 - np.array(strengths) + _EDGE))
    curves = (1 / (1 + np.exp(_SLOPES * log_odds - _OFFSETS))).reshape(-1, len(shares))
    return curves[np.abs(curves - shares).sum(axis=1).argmin()].tolist()

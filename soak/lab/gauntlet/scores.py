"""Intervals for many opponents with a battle or two each, and the share that each one's strength predicts."""

import math
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean, median, variance

from archive_server.race import leverage
from soak.stats import CONFIDENCE, Interval, t_quantile

_MOST_BORROWED = 4  # degrees of freedom that a row takes from the others
_LEAST_FOR_A_LINE = 6
_EDGE = 0.02


def _interval(mean: float, error: float, freedom: float, n: int) -> Interval:
    margin = t_quantile((1 + CONFIDENCE) / 2, freedom) * error if freedom else 1
    return Interval(mean, max(mean - margin, 0), min(mean + margin, 1), n)


def row_intervals(rows: Sequence[Sequence[float]]) -> list[Interval]:
    """Moderated t: a row's variance is shrunk toward that of all rows, scaled to how even a match it is."""
    means = [fmean(shares) for shares in rows]
    squares = [(len(shares) - 1) * variance(shares) if shares[1:] else 0 for shares in rows]
    scales, freedom = leverage(means), sum(len(shares) - 1 for shares in rows)
    usual = sum(square / scale for square, scale in zip(squares, scales, strict=True)) / max(freedom, 1)
    intervals = []
    for shares, mean, square, scale in zip(rows, means, squares, scales, strict=True):
        own = len(shares) - 1
        borrowed = min(_MOST_BORROWED, freedom - own)
        spread = (square + borrowed * usual * scale) / max(own + borrowed, 1)
        intervals.append(_interval(mean, math.sqrt(spread / len(shares)), own + borrowed, len(shares)))
    return intervals


def overall(rows: Sequence[Sequence[float]]) -> Interval:
    """Against these very opponents, so that their differences do not widen it (Welch-Satterthwaite)."""
    mean, n = fmean(map(fmean, rows)), sum(map(len, rows))
    terms = [(variance(shares) / len(shares), len(shares) - 1) for shares in rows if shares[1:]]
    if len(terms) < len(rows):
        return Interval(mean, 0, 1, n)
    total, doubt = sum(term for term, _ in terms), sum(term**2 / freedom for term, freedom in terms)
    return _interval(mean, math.sqrt(total) / len(rows), total**2 / doubt if doubt else 1, n)


def predicted_shares(shares: Sequence[float], strengths: Sequence[float]) -> list[float] | None:
    """Theil and Sen's line through the log odds, which the few opponents that are off it cannot bend."""
    points = [(_log_odds(strength), _log_odds(share)) for strength, share in zip(strengths, shares, strict=True)]
    slopes = [(y2 - y1) / (x2 - x1) for (x1, y1), (x2, y2) in combinations(points, 2) if x1 != x2]
    if len(points) < _LEAST_FOR_A_LINE or not slopes:
        return None
    slope = min(median(slopes), 0)
    offset = median(y - slope * x for x, y in points)
    return [(1 + math.tanh((offset + slope * x) / 2)) / 2 for x, _ in points]


def _log_odds(share: float) -> float:
    return math.log((share + _EDGE) / (1 - share + _EDGE))

"""Intervals for means and rates. The battle is the unit: rounds and shots within one are not independent."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from archive_server.wilson import wilson_bounds

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float
    n: int

    def percent(self) -> str:
        bounds = f" ({100 * self.low:.1f} to {100 * self.high:.1f})" if self.n > 1 else ""
        return f"{self.mean:.1%}{bounds}"


def t_quantile(probability: float, degrees_of_freedom: float) -> float:
    from scipy.special import stdtrit  # slow to import, and most commands never need it

    return float(stdtrit(degrees_of_freedom, probability))


def mean_interval(values: Iterable[float], confidence: float = CONFIDENCE) -> Interval:
    """Student's t interval. One value says nothing about the spread, so its interval is unbounded."""
    sample = [float(value) for value in values]
    n, mean = len(sample), statistics.fmean(sample)
    if n == 1:
        return Interval(mean, -math.inf, math.inf, n)
    margin = t_quantile((1 + confidence) / 2, n - 1) * statistics.stdev(sample) / math.sqrt(n)
    return Interval(mean, mean - margin, mean + margin, n)


def bounded(interval: Interval, least: float = 0.0, confidence: float = CONFIDENCE) -> Interval:
    """For values from `least` to 1: shares, or from -1 their differences.

    Values that are all alike show no spread, but prove none. The interval then allows for as many others, at either
    end of the range, as so few draws could have missed (Clopper-Pearson).
    """
    mean, low, high = interval.mean, interval.low, interval.high
    if math.isclose(low, high, abs_tol=1e-12):
        missed = 1 - ((1 - confidence) / 2) ** (1 / interval.n)
        low, high = mean - missed * (mean - least), mean + missed * (1 - mean)
    return replace(interval, low=max(low, least), high=min(high, 1.0))


def share_interval(shares: Iterable[float]) -> Interval:
    return bounded(mean_interval(shares))


def stratified_error(rows: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The standard error of the mean of the rows' means, and its degrees of freedom (Welch-Satterthwaite).

    The rows are these very opponents, so how they differ is no part of it. A row of one borrows the others' variance.
    """
    variances = [(float(np.var(row, ddof=1)), len(row)) for row in rows if len(row) > 1]
    total = sum(variance / n for variance, n in variances)
    doubt = sum((variance / n) ** 2 / (n - 1) for variance, n in variances)
    borrowed = (len(rows) - len(variances)) * statistics.fmean(variance for variance, _ in variances)
    return math.sqrt(total + borrowed) / len(rows), total**2 / doubt if doubt else 1


def stratified_interval(rows: Sequence[Sequence[float]], confidence: float = CONFIDENCE) -> Interval:
    mean, (error, freedom) = statistics.fmean(map(statistics.fmean, rows)), stratified_error(rows)
    margin = t_quantile((1 + confidence) / 2, freedom) * error
    return Interval(mean, mean - margin, mean + margin, sum(map(len, rows)))


def wilson(successes: int, n: int, confidence: float = CONFIDENCE) -> Interval:
    z = statistics.NormalDist().inv_cdf((1 + confidence) / 2)
    return Interval(successes / n, *wilson_bounds(successes / n, n, z), n)

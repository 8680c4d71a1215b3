"""The statistics of an A/B test: paired differences in score share, with each opponent weighted equally."""

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from personas.errors import PersonasError
from soak.lab.stats import CONFIDENCE, stratified_error, t_quantile

MDE_POWER = 0.8
# A test gives up only once it would have found its resolution this often: above MDE_POWER, as the noise is estimated.
PLANNED_POWER = 0.9
# Below these the noise is too poorly known to stop on.
MIN_BLOCKS = 3
MIN_BATTLES = 30


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNDECIDED = "undecided"


def verdict_of(low: float, high: float) -> Verdict:
    return Verdict.BETTER if low > 0 else Verdict.WORSE if high < 0 else Verdict.UNDECIDED


class Stop(StrEnum):
    DECIDED = "decided"
    PRECISE = "precise"
    CAP = "cap"
    FIXED = "fixed"


@dataclass(frozen=True)
class Estimate:
    """The interval is `critical` standard errors to each side of the difference."""

    difference: float
    standard_error: float
    critical: float

    @property
    def low(self) -> float:
        return max(self.difference - self.critical * self.standard_error, -1.0)

    @property
    def high(self) -> float:
        return min(self.difference + self.critical * self.standard_error, 1.0)

    def detectable(self, power: float = MDE_POWER) -> float:
        """The smallest true difference that so many battles would reveal with this probability."""
        return (self.critical + NormalDist().inv_cdf(power)) * self.standard_error

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.low, self.high)


@dataclass(frozen=True, kw_only=True)
class Design:
    """When a test stops. Counts are battles for each arm, and are rounded up to whole blocks."""

    battles: int | None = None  # None: stop by the sequential test
    resolution: float = 0.02  # the smallest difference in share worth finding
    cap: int = 1000
    comparisons: int = 1  # the arms, times the sizes at which a fixed test has been read

    def __post_init__(self) -> None:
        if not 0.0001 <= self.resolution <= 1:
            raise PersonasError(f"--resolution must be from 0.01 to 100 points, not {100 * self.resolution:g}")

    @property
    def alpha(self) -> float:
        return (1 - CONFIDENCE) / self.comparisons  # Bonferroni: all the intervals of a sweep hold together

    def most_blocks(self, opponents: int) -> int:
        return max(2, math.ceil((self.battles or self.cap) / opponents))

    def estimate(self, differences: ArrayLike) -> Estimate:
        """From paired differences: a row for each of two or more blocks, a column for each opponent."""
        table = np.asarray(differences, dtype=float)
        standard_error, freedom = stratified_error(list(table.T))
        if standard_error == 0:
            return Estimate(float(table.mean()), 0.0, 0.0)
        tail = self.alpha / 2 if self.battles else self._anytime_tail(standard_error)
        return Estimate(float(table.mean()), standard_error, -t_quantile(tail, freedom))

    def _anytime_tail(self, standard_error: float) -> float:
        """One tail of Robbins' normal-mixture boundary, which covers the truth at every look at once."""
        information = (self.resolution / standard_error) ** 2
        z = math.sqrt((1 + 1 / information) * (math.log1p(information) - 2 * math.log(self.alpha)))
        return max(math.erfc(z / math.sqrt(2)) / 2, 1e-30)

    def stop(self, differences: ArrayLike) -> Stop | None:
        """Why the test is over after these blocks, or None if it needs another."""
        blocks, opponents = np.shape(differences)
        full = blocks >= self.most_blocks(opponents)
        if self.battles:
            return Stop.FIXED if full else None
        if blocks >= MIN_BLOCKS and blocks * opponents >= MIN_BATTLES:
            estimate = self.estimate(differences)
            if estimate.verdict is not Verdict.UNDECIDED:
                return Stop.DECIDED
            if estimate.detectable(PLANNED_POWER) <= self.resolution:
                return Stop.PRECISE
        return Stop.CAP if full else None

"""Finds the skill at which a persona leaves the other side a given share, usually half, from a few noisy battles.

The share is taken to fall along a logistic curve as the skill rises. Every crossing, steepness and noise on a grid is
weighed by the battles so far, and the next battles are fought at the median crossing.
"""

from statistics import fmean

import numpy as np

from archive_server.gauntlets import EvenMatch

_CROSSINGS = np.linspace(-0.5, 1.25, 351)
# Only the top of the dial can be steep. Elsewhere a cliff would be noise, taken for a sharp crossing.
_STEEPNESS = np.geomspace(1.5, 10, 8)[:, np.newaxis] * np.interp(_CROSSINGS, (0.75, 1), (1, 3))
_NOISE = np.array([0.03, 0.05, 0.08, 0.12, 0.18, 0.3])[:, np.newaxis, np.newaxis]
_MISFIT = 0.4  # of the share's distance from the one sought: the curve is trusted near its crossing only
_NEARLY_EVEN = 0.07
_BATTLES_AT_AN_END = 4


class EvenSearch:
    def __init__(self, persona: str, most_battles: int, rounds: int, sought: float = 0.5) -> None:
        self.persona, self.most_battles, self.rounds = persona, most_battles, rounds
        self._sought = sought
        self.fought: list[tuple[float, float]] = []  # the persona's skill, and the share of the other side
        self._log_weights = np.zeros((len(_NOISE), len(_STEEPNESS), len(_CROSSINGS)))

    def tell(self, skill: float, share: float) -> None:
        self.fought.append((skill, share))
        expected = self._expected(skill)
        variance = _NOISE**2 + (_MISFIT * (expected - self._sought)) ** 2
        self._log_weights -= ((share - expected) ** 2 / variance + np.log(variance)) / 2

    def _expected(self, skill: float) -> np.ndarray:
        return 1 / (1 + (1 / self._sought - 1) * np.exp(_STEEPNESS * (skill - _CROSSINGS)))

    def _weights(self) -> np.ndarray:
        return np.exp(self._log_weights - self._log_weights.max()).sum(axis=0)

    def doubt(self) -> float:
        """How far the share at `skill()` may be from the one sought, as a standard error."""
        return float(np.average((self._expected(self.skill()) - self._sought) ** 2, weights=self._weights()) ** 0.5)

    def skill(self, quantile: float = 0.5) -> float:
        weights = self._weights().sum(axis=0).cumsum()
        return round(float(_CROSSINGS[np.searchsorted(weights, quantile * weights[-1])].clip(0, 1)), 3)

    @property
    def is_done(self) -> bool:
        return len(self.fought) >= self.most_battles or (
            self.is_off_the_dial() and self.skill(0.01) == self.skill(0.99)
        )

    def _shares_here(self) -> list[float]:
        best = self.skill()
        return [share for skill, share in self.fought if skill == best]

    def is_off_the_dial(self) -> bool:
        shares = self._shares_here()
        enough = len(shares) >= _BATTLES_AT_AN_END
        return self.skill() in (0, 1) and enough and abs(fmean(shares) - self._sought) > _NEARLY_EVEN

    def result(self) -> EvenMatch:
        skill, low, high, battles = self.skill(), self.skill(0.025), self.skill(0.975), len(self.fought)
        evidence = f"({low:g} to {high:g}), from {battles} battles of {self.rounds} rounds"
        text = f"An even match: {self.persona} at --skill {skill:g} {evidence}."
        if off := self.is_off_the_dial():
            shares, other = self._shares_here(), "stronger" if skill else "weaker"
            text = (
                f"No skill of {self.persona} is an even match: at skill {skill:g} it takes {1 - fmean(shares):.0%}, "
                f"over {len(shares)} battles. Name a {other} persona with --even."
            )
        return EvenMatch(
            persona=self.persona, skill=None if off else skill, low=low, high=high, battles=battles, text=text
        )

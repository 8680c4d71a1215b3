"""Noisy problems with known answers. None is additive: the genes are mixed, and a share saturates."""

import numpy as np

from personas.genes import number
from soak.tuner import GeneSpace, Result, Tuner


class Problem:
    """Genes run from 0 to 1. Each opponent has its own ease, noise and cost, and cares for the genes in its own way."""

    def __init__(self, seed, genes, opponents, *, loss, mistuning, ease, noise):
        rng = np.random.default_rng(seed)
        self.rng, self.names = rng, [f"rival-{each}" for each in range(opponents)]
        self.start = rng.uniform(0.2, 0.8, genes)
        self.space = GeneSpace(number(f"g{at}", each, 0, 1, "", "") for at, each in enumerate(self.start))
        self._peak = np.clip(self.start + mistuning * rng.normal(size=genes), 0, 1)
        self._mixing = np.eye(genes) + 0.5 * np.roll(np.eye(genes), 1, axis=1) * rng.normal(size=genes)
        self._steepness = np.exp(1.2 * rng.normal(size=genes) + 0.5 * rng.normal(size=(opponents, genes)))
        self._ease, self._noise = rng.normal(*ease, opponents), noise * np.exp(0.3 * rng.normal(size=opponents))
        self._steepness *= loss / self._losses(self.start).mean()

    def _losses(self, vector):
        return self._steepness @ (np.abs(self._mixing @ (np.clip(vector, 0, 1) - self._peak)) ** 1.5)

    def truth(self, vector):
        odds = self._ease - self._losses(vector) + self._noise * np.array([[-1], [1]])
        return float(np.mean(1 / (1 + np.exp(-odds))))

    def fight(self, vector, opponent):
        odds = (self._ease - self._losses(vector) + self._noise * self.rng.normal())[opponent]
        return float(1 / (1 + np.exp(-odds)))

    def gain(self, vector):
        """As a share of all that could be gained."""
        return (self.truth(vector) - self.truth(self.start)) / (self.truth(self._peak) - self.truth(self.start))


def knobs(seed):
    return Problem(seed, 8, 4, loss=0.6, mistuning=0.25, ease=(0.5, 0.3), noise=0.35)


def brain(seed):
    return Problem(seed, 120, 20, loss=0.8, mistuning=0.15, ease=(2.5, 1.5), noise=0.36)


def ladder(seed):
    return Problem(seed, 100, 400, loss=0.6, mistuning=0.15, ease=(3.8, 1.3), noise=0.22)


def rumble(seed):
    """Two opponents in five are beaten whatever the genes."""
    problem = Problem(seed, 150, 557, loss=0.5, mistuning=0.12, ease=(2.9, 0.7), noise=0.25)
    problem._ease[::5] = problem._ease[1::5] = 8
    return problem


def by_tuner(problem, battles, reach=0.35):
    tuner = Tuner(problem.space, dict.fromkeys(problem.names, 1), reach=reach, seed=problem.rng)
    for batch in range(battles // 8):
        (name,) = tuner.draw_opponents()
        for values in tuner.ask():
            share = problem.fight(np.array(list(values.values())), problem.names.index(name))
            tuner.tell(values, Result(name, batch, share))
    return np.array(list(tuner.best()[0].values()))


def by_spsa(problem, battles, step, rate):
    """With Spall's exponents, as fishtest has. Both sides of a pair meet the same opponent."""
    vector, pairs = problem.start.copy(), battles // 2
    for turn in range(1, pairs + 1):
        nudge = step * (pairs / turn) ** 0.101 * problem.rng.choice([-1, 1], len(vector))
        opponent = problem.rng.integers(len(problem.names))
        lead = problem.fight(vector + nudge, opponent) - problem.fight(vector - nudge, opponent)
        vector = np.clip(vector + rate * (1.1 * pairs / (0.1 * pairs + turn)) ** 0.602 * lead * np.sign(nudge), 0, 1)
    return vector

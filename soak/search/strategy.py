"""An evolution strategy for a hundred genes, most of them tuned or idle, under noise far larger than their effects.

Probes come in mirrored pairs around the centre and move every gene, so each pair is evidence on all the slopes at once.
Evidence adds up for as long as the soak runs, and a gene moves only as far as its own stands out from its noise. A
strategy that moves every gene in each generation, as CMA-ES does, loses more on the tuned ones than it gains.

Evidence is kept for each opponent, because the cure for one rammer is plain against it and lost in the panel's mean.

A role's two borders are constraints. Each puts a price on depth, just high enough to hold back the steps that would
take the centre too far out for steering to bring it back. A switch cannot be thrown in part, so one that costs much
depth is left alone.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from personas.genes import Gene
from personas.genome import Genome
from soak.search.space import ALL_GENES, Vector, decode, encode, indexes

_DOUBT = 1.8  # standard errors that a slope over the whole panel must top
_DOUBT_OF_ONE = 3.0  # and one against a single opponent, of which there are many more
_FULL_STEP = 0.005  # the gain in score that is worth a step of one probe size
_LONGEST_STEP = 1.5
_MEMORY = 0.95  # of the evidence, from one generation to the next
_PRIOR_BATTLES = 2  # with no slope
_FLIP_CHANCES = (0.3, 0.04)  # for each switch of a pair; the second for one that stays, though its effect is plain
_PLAIN = 2.5  # standard errors
_PRICES = sorted(product([0, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16], repeat=2), key=sum)  # of a margin's depth, as score
_SLACK = 0.35  # margins
_TINY = 0.005
_SWITCHES = np.array([gene.is_switch for gene in ALL_GENES])


class Strategy:
    """Its centre is the cell's elite, but for the genes that have a `goal`: steps that no race has confirmed yet."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.goal = np.full(len(ALL_GENES), np.nan)
        self._evidence: dict[str, Vector] = {}  # by opponent: a count, a sum and a sum of squares, by figure, by gene
        self._flip_chances = np.full(len(ALL_GENES), _FLIP_CHANCES[0])
        self._rng = rng

    def centre(self, elite: Genome) -> Genome:
        self.goal[np.abs(self.goal - encode(elite)) < _TINY] = np.nan
        return decode(elite, self.goal, np.flatnonzero(~np.isnan(self.goal)))

    def ask(self, centre: Genome, genes: Sequence[Gene], size: float, pairs: int) -> list[tuple[Vector, list[Genome]]]:
        """For each pair: +1 or -1 where its first probe has more or less of a gene than its second, and the two."""
        vector, asked = encode(centre), []
        numbers, switches = indexes(g for g in genes if not g.choices), indexes(g for g in genes if g.is_switch)
        for _ in range(pairs):
            moved = np.concatenate([numbers, switches[self._rng.random(len(switches)) < self._flip_chances[switches]]])
            signs = np.zeros(len(vector))
            signs[moved] = self._rng.choice([-1.0, 1.0], len(moved))
            step = signs * np.where(_SWITCHES, 1, size)
            asked.append((signs, [decode(centre, vector + side * step, moved) for side in (1, -1)]))
        return asked

    def tell(self, opponent: str, signs: Vector, leads: Vector) -> None:
        """`leads` are a first probe's over its second in one battle: in score, and in depth behind each border.

        For another cell's pair, `signs` has a row for each of those figures, weighed by what it counts for.
        """
        slopes = leads[:, np.newaxis] / 2 * signs
        evidence = self._evidence.setdefault(opponent, np.zeros((3, *slopes.shape)))
        evidence[0] += np.abs(signs)
        evidence[1] += slopes
        evidence[2] += slopes**2

    def step(self, panel: Sequence[str], elite: Genome, size: float, room: Vector) -> float:
        """`room` is the depth that the centre may give up. Returns what the steps are believed to gain."""
        self._evidence = {name: self._evidence[name] for name in panel if name in self._evidence}
        counts, sums, squares = np.stack(list(self._evidence.values()), axis=2)
        weights = 1 / (counts[0] + _PRIOR_BATTLES) / len(panel)
        slopes, variances = sums[0] * weights, squares[0] * weights**2
        gains = _gains(slopes, variances)
        depths = np.sum(sums[1:] / np.maximum(counts[1:], 1), axis=1) / np.maximum(np.sum(counts[1:] > 0, axis=1), 1)
        centre, unit = np.where(np.isnan(self.goal), encode(elite), self.goal), np.where(_SWITCHES, 0.5, size)
        # A pair's two probes lie a size either way of the centre, but only one flip apart.
        depths *= 1 + _SWITCHES
        gains[_SWITCHES & (np.min(room[:, np.newaxis] + depths * np.sign(gains), axis=0) < -_SLACK / 2)] = 0
        for prices in _PRICES:
            # A price only holds steps back. One that also started them would drive all that deepen the role at once.
            net = np.clip(gains + prices @ depths, np.minimum(gains, 0), np.maximum(gains, 0))
            steps = np.clip(net / _FULL_STEP, -_LONGEST_STEP, _LONGEST_STEP)
            steps = np.where(_SWITCHES, np.round(steps), steps)
            moves = np.clip(centre + steps * unit, 0.25 * _SWITCHES, 1 - 0.25 * _SWITCHES) - centre
            if np.min(room + depths @ (moves / unit)) >= -_SLACK:
                break
        self.goal = np.where(np.abs(moves) > _TINY, centre + moves, self.goal)
        for evidence in self._evidence.values():
            evidence *= _MEMORY * (1 - np.minimum(np.abs(moves) / unit, 1))  # it was learnt where the gene stood
        plain = slopes.sum(axis=0) ** 2 > _PLAIN**2 * variances.sum(axis=0)
        self._flip_chances = np.where(plain | (np.abs(depths).max(axis=0) > _SLACK), *_FLIP_CHANCES[::-1])
        return float(gains @ (moves / unit))


def _gains(slopes: Vector, variances: Vector) -> Vector:
    """For each gene, what a step of one probe size is believed to gain, from its slopes against each opponent."""
    particular = np.sum(slopes * (slopes**2 > _DOUBT_OF_ONE**2 * variances), axis=0)
    rest, doubt = slopes.sum(axis=0) - particular, _DOUBT * np.sqrt(variances.sum(axis=0))
    # A slope that few opponents have is curved by only those few, so its peak is further off.
    return 2 * particular + rest - np.clip(rest, -doubt, doubt)

"""An evolution strategy for a hundred genes, most of them tuned or idle, under noise far larger than their effects.

Probes come in mirrored pairs around the centre and move every gene, so each pair is evidence on all the slopes at once.
Evidence adds up for as long as the soak runs, and a gene moves only as far as its own stands out from its noise. A
strategy that moves every gene in each generation, as CMA-ES does, loses more on the tuned ones than it gains.

Evidence is kept for each opponent, because the cure for one rammer is plain against it and lost in the panel's mean.
"""

from collections.abc import Sequence

import numpy as np

from personas.genes import Gene
from personas.genome import Genome
from soak.search.space import ALL_GENES, Vector, decode, encode, indexes

_DOUBT = 1.8  # standard errors that a slope over the whole panel must top
_DOUBT_OF_ONE = 3.0  # and one against a single opponent, of which there are many more
_FULL_STEP = 0.004  # the gain in score that is worth a step of one probe size
_LONGEST_STEP = 1.5
_MEMORY = 0.95  # of the evidence, from one generation to the next
_PRIOR_BATTLES = 2  # with no slope
_FLIP_CHANCE = 0.1  # for each switch of a pair
_SWITCHES = np.array([gene.is_switch for gene in ALL_GENES])


class Strategy:
    """Its centre is the cell's elite plus `offset`: the steps that no race has confirmed yet."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.offset = np.zeros(len(ALL_GENES))
        self._evidence: dict[str, Vector] = {}  # for each opponent and gene: a count, a sum and a sum of squares
        self._rng = rng

    def centre(self, elite: Genome) -> Genome:
        return decode(elite, encode(elite) + self.offset, np.flatnonzero(self.offset))

    def ask(self, centre: Genome, genes: Sequence[Gene], size: float, pairs: int) -> list[tuple[Vector, list[Genome]]]:
        """For each pair: +1 or -1 where its first probe has more or less of a gene than its second, and the two."""
        vector, asked = encode(centre), []
        numbers, switches = indexes(g for g in genes if not g.choices), indexes(g for g in genes if g.is_switch)
        for _ in range(pairs):
            moved = np.concatenate([numbers, switches[self._rng.random(len(switches)) < _FLIP_CHANCE]])
            signs = np.zeros(len(vector))
            signs[moved] = self._rng.choice([-1.0, 1.0], len(moved))
            step = signs * np.where(_SWITCHES, 1, size)
            asked.append((signs, [decode(centre, vector + side * step, moved) for side in (1, -1)]))
        return asked

    def tell(self, opponent: str, signs: Vector, lead: float) -> None:
        """`lead` is a first probe's over its second in one battle. Another cell's pair has its signs weighed down."""
        slopes = signs * lead / 2
        self._evidence[opponent] = self._evidence.get(opponent, 0) + np.array([np.abs(signs), slopes, slopes**2])

    def step(self, panel: Sequence[str], elite: Genome, size: float) -> None:
        self._evidence = {name: self._evidence.get(name, np.zeros((3, len(ALL_GENES)))) for name in panel}
        counts, sums, squares = np.stack(list(self._evidence.values()), axis=1)
        weights = 1 / (counts + _PRIOR_BATTLES) / len(counts)
        slopes, variances = sums * weights, squares * weights**2
        particular = np.sum(slopes * (slopes**2 > _DOUBT_OF_ONE**2 * variances), axis=0)
        rest, doubt = slopes.sum(axis=0) - particular, _DOUBT * np.sqrt(variances.sum(axis=0))
        steps = np.clip((particular + rest - np.clip(rest, -doubt, doubt)) / _FULL_STEP, -_LONGEST_STEP, _LONGEST_STEP)
        start = encode(elite)
        self.offset = np.clip(start + self.offset + np.where(_SWITCHES, np.round(steps), steps * size), 0, 1) - start
        self.offset[np.abs(self.offset) < 1e-9] = 0
        for evidence in self._evidence.values():
            evidence *= _MEMORY * (1 - np.minimum(np.abs(steps), 1))  # it was learnt where the gene stood

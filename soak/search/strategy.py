"""An evolution strategy for a hundred genes, most of them tuned or idle, under noise far larger than their effects.

Probes come in mirrored pairs around the centre and move every gene, so each pair is evidence on all the slopes at once.
Evidence adds up for as long as the soak runs, and a gene moves only as far as its own stands out from its noise. A
strategy that moves every gene in each generation, as CMA-ES does, loses more on the tuned ones than it gains.
"""

from collections.abc import Sequence

import numpy as np

from personas.genes import Gene
from personas.genome import Genome
from soak.search.space import ALL_GENES, Vector, decode, encode, indexes

_GENERATION = 50  # pairs
_DOUBT = 1.8  # standard errors that a slope must top
_LONGEST_STEP = 1.5  # probe sizes, at one for each further standard error
_MEMORY = 0.95  # of the evidence, from one generation to the next
_FLIP_CHANCE = 0.08  # for each switch of a pair
_SWITCHES = np.array([gene.is_switch for gene in ALL_GENES])


class Strategy:
    """Its centre is the cell's elite plus `offset`: the steps that no race has confirmed yet."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.offset = np.zeros(len(ALL_GENES))
        self._slopes, self._variances = np.zeros((2, len(ALL_GENES)))
        self._pairs = 0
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

    def learn(self, signs: Vector, lead: float) -> None:
        """`lead` is a first probe's over its second. It may be another cell's pair, with its signs weighed down."""
        self._slopes += signs * lead
        self._variances += (signs * lead) ** 2

    def tell(self, signs: Vector, lead: float, elite: Genome, size: float) -> None:
        self.learn(signs, lead)
        self._pairs += 1
        if self._pairs % _GENERATION:
            return
        clearness = np.abs(self._slopes) / np.sqrt(self._variances + 1e-12)
        steps = np.clip(clearness - _DOUBT, 0, _LONGEST_STEP)
        lengths = np.where(_SWITCHES, steps > 0.5, steps * size)
        start = encode(elite)
        self.offset = np.clip(start + self.offset + np.sign(self._slopes) * lengths, 0, 1) - start
        self.offset[np.abs(self.offset) < 1e-9] = 0
        # What was learnt of a gene was learnt where it stood.
        kept = _MEMORY * (1 - np.minimum(steps, 1))
        self._slopes *= kept
        self._variances *= kept**2 + (_MEMORY**2 - kept**2) / 4

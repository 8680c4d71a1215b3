"""The one mutator: it nudges a few genes, swaps a part, or crosses two personas."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from personas.brain.state import PARTS
from personas.genes import Gene, Value
from personas.genome import GENES, Genome
from soak.search.space import decode, encode, indexes

Item = TypeVar("Item")
_PART_GENES = ("gun", "mover")
_IDLE_PARTS = {switch: used for part in PARTS for switch, used in part.may_use.items() if used.idle}
_SWAP_CHANCE = _CROSS_CHANCE = 0.2
_MOVER_CHANCE = 0.8  # movers differ more than guns do


class Mutator:
    """It leaves alone the genes that the thinking budget sets."""

    def __init__(self, thinking: Mapping[str, Value], rng: np.random.Generator) -> None:
        self._thinking, self._rng = thinking, rng

    def within_budget(self, genome: Genome) -> Genome:
        return genome.replace(self._thinking)

    def with_idle_parts(self, genome: Genome) -> Genome:
        """It fights the same, but a part that was off is on and idle, so that it can be taken up a little at a time."""
        for switch, part in _IDLE_PARTS.items():
            if genome[switch] == "off":
                genome = genome.replace({switch: "on", **part.idle})
        return genome

    def tunable(self, genome: Genome) -> list[Gene]:
        return [
            gene for gene in genome.active_genes() if gene.name not in self._thinking and gene.name not in _PART_GENES
        ]

    def showy(self, genome: Genome) -> list[Gene]:
        """The genes that show most in how it plays."""
        parts = (genome["mover"], "range", "orbiting")
        return [g for g in self.tunable(genome) if (g.part in parts and "_by_" not in g.name) or g.name == "power"]

    def stylistic(self, genome: Genome) -> list[Gene]:
        """The genes that change how it plays, and not only how well. The showy ones are listed several times."""
        guns = GENES["gun"].choices
        genes = [gene for gene in self.tunable(genome) if gene.part not in guns and "_weight_" not in gene.name]
        return genes + 3 * self.showy(genome)

    def pick(self, items: Sequence[Item], weights: Sequence[float] | None = None) -> Item:
        chances = None if weights is None else np.divide(weights, sum(weights))
        return items[self._rng.choice(len(items), p=chances)]

    def mutate(self, genome: Genome, mate: Genome, genes: Sequence[Gene], size: float) -> tuple[Genome, str]:
        """A child, and the name of what made it."""
        luck = self._rng.random()
        if luck < _SWAP_CHANCE:
            return self.swap(genome), "swap"
        if luck < _SWAP_CHANCE + _CROSS_CHANCE:
            return self.cross(genome, mate), "crossover"
        return self.nudge(genome, genes, size, count=int(self._rng.integers(2, 4))), "nudge"

    def nudge(self, genome: Genome, genes: Sequence[Gene], size: float, *, count: int) -> Genome:
        chosen = [genes[index] for index in self._rng.permutation(len(genes))[:count]]
        vector, moved = encode(genome), indexes(gene for gene in chosen if not gene.choices)
        vector[moved] += self._rng.normal(0, size, len(moved))
        return decode(genome, vector, moved).replace({g.name: self._other(genome, g) for g in chosen if g.choices})

    def swap(self, genome: Genome) -> Genome:
        gene = GENES["mover" if self._rng.random() < _MOVER_CHANCE else "gun"]
        return genome.replace({gene.name: self._other(genome, gene)})

    def cross(self, genome: Genome, mate: Genome) -> Genome:
        """Whole parts, since a part's genes are tuned together."""
        differing = [gene for gene in self.tunable(mate) if mate[gene.name] != genome[gene.name]]
        taken = {part for part in sorted({gene.part for gene in differing}) if self._rng.random() < 0.5}
        return genome.replace({gene.name: mate[gene.name] for gene in differing if gene.part in taken})

    def _other(self, genome: Genome, gene: Gene) -> str:
        return self.pick([choice for choice in gene.choices if choice != genome[gene.name]])

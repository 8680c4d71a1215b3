"""Genomes as vectors, in which every gene runs from 0 to 1."""

import math

import numpy as np
from numpy.typing import NDArray

from personas.genes import Gene
from personas.genome import GENES, Genome

Vector = NDArray[np.float64]
Indexes = NDArray[np.intp]

ALL_GENES = list(GENES.values())
INDEX = {gene.name: index for index, gene in enumerate(ALL_GENES)}
PART_GENES = ("gun", "mover")
ROLE_GENES = ("distance", "power")
_SIGNIFICANT_DIGITS = 4
# Memories, half-lives and weights span decades, and a step that is small at their top is a leap at their bottom.
_LOGARITHMIC = {gene.name for gene in ALL_GENES if 0 < 20 * gene.low <= gene.high and gene.name not in ROLE_GENES}


def encode(genome: Genome) -> Vector:
    return np.array([coordinate(gene, genome[gene.name]) for gene in ALL_GENES])


def coordinate(gene: Gene, value: float | str) -> float:
    if gene.choices:
        return (gene.choices.index(str(value)) + 0.5) / len(gene.choices)
    if gene.name in _LOGARITHMIC:
        return math.log(float(value) / gene.low) / math.log(gene.high / gene.low)
    return (float(value) - gene.low) / (gene.high - gene.low)


def decode(vector: Vector, base: Genome, base_vector: Vector) -> Genome:
    """Genes that have not moved from `base` keep their exact values."""
    folded = fold(vector)
    moved = np.flatnonzero(vector != base_vector)
    return base.replace({ALL_GENES[index].name: _value(ALL_GENES[index], float(folded[index])) for index in moved})


def fold(vector: Vector) -> Vector:
    """Reflects at the bounds. Clipping would leave a plateau outside them, on which CMA-ES drifts away."""
    return 1 - np.abs(1 - np.mod(vector, 2))


def numeric_genes(genome: Genome) -> Indexes:
    return np.array([INDEX[gene.name] for gene in genome.active_genes() if not gene.choices], dtype=np.intp)


def switches(genome: Genome) -> Indexes:
    return np.array([INDEX[gene.name] for gene in genome.active_genes() if gene.is_switch], dtype=np.intp)


def _value(gene: Gene, position: float) -> float | int | str:
    if gene.choices:
        return gene.choices[min(int(position * len(gene.choices)), len(gene.choices) - 1)]
    if gene.name in _LOGARITHMIC:
        value = gene.low * (gene.high / gene.low) ** position
    else:
        value = gene.low + position * (gene.high - gene.low)
    return round(value) if gene.integer else float(f"{value:.{_SIGNIFICANT_DIGITS}g}")

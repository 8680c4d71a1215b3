"""Genomes as vectors, in which every gene runs from 0 to 1."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from personas.genes import Gene, Value
from personas.genome import GENES, Genome

Vector = NDArray[np.float64]
Indexes = NDArray[np.intp]

ALL_GENES = list(GENES.values())
ROLE_GENES = ("distance", "power")
SWITCHES = np.array([gene.is_switch for gene in ALL_GENES])
_INDEX = {gene.name: index for index, gene in enumerate(ALL_GENES)}
# Memories, half-lives and weights span decades, and a step that is small at their top is a leap at their bottom.
_LOGARITHMIC = np.array([0 < 20 * gene.low <= gene.high and gene.name not in ROLE_GENES for gene in ALL_GENES])
_WHOLE = np.array([gene.integer or bool(gene.choices) for gene in ALL_GENES])
_DECIMALS = 5


def _scaled(values: Iterable[float]) -> Vector:
    vector = np.fromiter(values, float)
    return np.log(vector, out=vector, where=_LOGARITHMIC)


# A choice is its index, with room around it so that all are equally wide.
_LOW = _scaled(-0.499 if gene.choices else gene.low for gene in ALL_GENES)
_SPAN = _scaled(len(gene.choices) - 0.501 if gene.choices else gene.high for gene in ALL_GENES) - _LOW


def indexes(genes: Iterable[Gene]) -> Indexes:
    return np.array([_INDEX[gene.name] for gene in genes], np.intp)


def movable(genes: Iterable[Gene]) -> Indexes:
    """Numbers and switches. A choice of three or more has no order to move along."""
    return indexes(gene for gene in genes if gene.is_switch or not gene.choices)


def encode(genome: Genome) -> Vector:
    values = (gene.choices.index(str(genome[gene.name])) if gene.choices else genome[gene.name] for gene in ALL_GENES)
    return (_scaled(map(float, values)) - _LOW) / _SPAN


def encode_rows(genomes: Sequence[Mapping[str, Value]], genes: Sequence[Gene], rest: Mapping[str, Value]) -> Vector:
    """A row for each of many stored genomes, and a column for each number or switch. `rest` fills their gaps."""
    names, columns = [gene.name for gene in genes], indexes(genes)
    usual, switches = [rest[name] for name in names], SWITCHES[columns]
    table = np.array([list(map(genome.get, names, usual)) for genome in genomes], object)
    table[:, switches] = table[:, switches] == "on"
    rows = table.astype(float)
    return (np.log(rows, out=rows, where=_LOGARITHMIC[columns]) - _LOW[columns]) / _SPAN[columns]


def values_of(gene: Gene, positions: Vector) -> Vector:
    """Not rounded; for a choice, its index."""
    index = _INDEX[gene.name]
    values = _LOW[index] + positions * _SPAN[index]
    return np.exp(values) if _LOGARITHMIC[index] else values


def decode(base: Genome, vector: Vector, moved: Indexes) -> Genome:
    """`base` with the `moved` genes taken from the vector. The others keep their exact values."""
    values = _LOW + np.clip(vector, 0, 1) * _SPAN
    np.exp(values, out=values, where=_LOGARITHMIC)
    values = np.where(_WHOLE, np.round(values), np.round(values, _DECIMALS))
    pairs = zip((ALL_GENES[index] for index in moved.tolist()), values[moved].tolist(), strict=True)
    return base.replace({gene.name: gene.choices[int(value)] if gene.choices else value for gene, value in pairs})


def fold(vector: Vector) -> Vector:
    """Reflects at the bounds. Clipping would leave a plateau outside them, on which CMA-ES drifts away."""
    return 1 - np.abs(1 - np.mod(vector, 2))

"""Which genes matter for a cell, from the probes that soaks have fought.

The two probes of a pair meet the same opponents and differ in every gene by independent draws, so comparing them is a
randomised experiment on each gene. It gives a slope, around where the elite stands: a gene at its peak shows none.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from archive_server.models import Overview, Probe
from personas.gene_history import VALUES_BEFORE
from personas.genes import Gene, Value
from personas.genome import Genome
from personas.roles import Cell, Role
from personas.skills import Skill
from soak.search.space import ALL_GENES, SWITCHES, Vector, decode, encode, encode_rows, indexes, movable, values_of
from soak.stats import CONFIDENCE

STEP = 0.12  # of a gene's range, to either side
LEAST_PAIRS = 6
_FALSE_DISCOVERIES = 0.05
_PAIR_GAP = 200  # ids; further apart, the strategy's centre may have moved between two probes
_BANDS = 8
_LEAST_IN_BAND = 8


@dataclass(frozen=True)
class Band:
    """The probes with about one value of a gene, and how far they led the others of their pairs."""

    value: float  # for a switch, 0 or 1
    lead: float
    low: float
    high: float
    probes: int


@dataclass(frozen=True)
class GeneEffect:
    """What the score gains when a gene goes from `start` to `end`."""

    name: str
    value: Value  # the elite's
    start: Value
    end: Value
    effect: float
    low: float
    high: float
    clear: bool  # even allowing for how many genes were looked at
    bands: list[Band]


@dataclass(frozen=True)
class Importance:
    genes: list[GeneEffect]  # from the surest to matter to the surest not to
    unprobed: list[str]
    probes: int
    battles: int
    epochs: list[int]


def leading_cell(overview: Overview) -> Cell:
    """The champion's."""
    held = [cell for cell, elite in overview.elites.items() if elite.persona.id == overview.champion]
    return next(iter([*held, *overview.elites]), Cell(Role.TANK, Skill.STRONG))


def importance(probes: Sequence[Probe], elite: Genome) -> Importance:
    """`probes` come newest first."""
    paired = _in_pairs(probes)
    genes = _effects(paired, elite) if paired else []
    return Importance(
        genes=sorted(genes, key=_rank),
        unprobed=[gene.name for gene in elite.active_genes() if all(gene.name != each.name for each in genes)],
        probes=len(paired),
        battles=sum(len(probe.scores) for probe in paired),
        epochs=sorted({probe.epoch for probe in paired}),
    )


def _rank(gene: GeneEffect) -> tuple[bool, float, float]:
    """By the least that it may be worth, and then by the most."""
    return not gene.clear, -max(gene.low, -gene.high, 0), -max(gene.high, -gene.low)


def _in_pairs(probes: Sequence[Probe]) -> list[Probe]:
    """Two by two: children of one parent that met the same opponents at one time."""
    waiting: dict[object, Probe] = {}
    paired = []
    for probe in probes:
        kind = (probe.epoch, probe.parent, *(opponent for opponent, _ in probe.scores))
        other = waiting.pop(kind, None)
        if other and other.id - probe.id <= _PAIR_GAP:
            paired += [other, probe]
        else:
            waiting[kind] = probe
    return paired


def _weighted_scores(probes: Sequence[Probe]) -> tuple[Vector, Vector]:
    """Each probe's score and weight. Opponents are drawn unequally, and must count equally within their epoch."""
    drawn = Counter((probe.epoch, opponent) for probe in probes for opponent, _ in probe.scores)
    battles, opponents = Counter(epoch for epoch, _ in drawn.elements()), Counter(epoch for epoch, _ in drawn)
    worth = {(epoch, each): battles[epoch] / opponents[epoch] / count for (epoch, each), count in drawn.items()}
    weights = np.array([sum(worth[probe.epoch, each] for each, _ in probe.scores) for probe in probes])
    totals = np.array([sum(worth[probe.epoch, each] * score for each, score in probe.scores) for probe in probes])
    return totals / weights, weights


def _effects(paired: list[Probe], elite: Genome) -> list[GeneEffect]:
    """Weighted least squares on the pairs' differences, for each gene by itself, with robust standard errors."""
    genes = [ALL_GENES[index] for index in movable(elite.active_genes())]
    positions = encode_rows([probe.genes for probe in paired], genes, {**elite, **VALUES_BEFORE})
    scores, weights = _weighted_scores(paired)
    moves, leads = positions[::2] - positions[1::2], scores[::2] - scores[1::2]
    squares, products = (moves.T**2 * weights[::2]).T, (moves.T * leads * weights[::2]).T
    lower, upper = _either_side(elite, genes)
    spans = (encode(upper) - encode(lower))[indexes(genes)]
    known = np.flatnonzero(((squares > 1e-12).sum(axis=0) >= LEAST_PAIRS) & (spans > 0))
    squares, products, spans = squares[:, known], products[:, known], spans[known]

    totals = squares.sum(axis=0)
    slopes = products.sum(axis=0) / totals
    # A heavy pair pulls the slope towards itself, so its miss is scaled up (HC3).
    misses = (products - slopes * squares) / (1 - squares / totals)
    errors = np.sqrt((misses**2).sum(axis=0)) / totals + 1e-12
    freedom = np.maximum(totals**2 / (squares**2).sum(axis=0) - 1, 1)
    margins = stdtrit(freedom, (1 + CONFIDENCE) / 2) * errors
    clear = _discoveries(2 * stdtr(freedom, -np.abs(slopes) / errors))
    found, own_leads = [], np.column_stack([leads, -leads]).ravel()
    for column, slope, margin, span, is_clear in zip(known, slopes, margins, spans, clear.tolist(), strict=True):
        name, bands = genes[column].name, _bands(genes[column], positions[:, column], own_leads, weights)
        effect, low, high = np.clip(span * (slope + np.array([0, -margin, margin])), -1, 1).tolist()
        found.append(GeneEffect(name, elite[name], lower[name], upper[name], effect, low, high, is_clear, bands))
    return found


def _either_side(elite: Genome, genes: Sequence[Gene]) -> tuple[Genome, Genome]:
    """With values short enough to type."""
    steps = np.where(SWITCHES, 1, STEP)
    lower, upper = (decode(elite, encode(elite) + side * steps, indexes(genes)) for side in (-1, 1))
    return _rounded(lower), _rounded(upper)


def _rounded(genome: Genome) -> Genome:
    return genome.replace({name: float(f"{value:.3g}") for name, value in genome.items() if isinstance(value, float)})


def _discoveries(chances: Vector) -> np.ndarray:
    """Benjamini and Hochberg's rule, on p-values."""
    ranked = np.sort(chances)
    passing = ranked[ranked <= _FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1) / max(len(ranked), 1)]
    return chances <= passing.max(initial=-1)


def _bands(gene: Gene, positions: Vector, leads: Vector, weights: Vector) -> list[Band]:
    band = ((positions - positions.min()) / (np.ptp(positions) + 1e-9) * _BANDS).astype(int)
    counts = np.bincount(band)
    totals = np.bincount(band, weights) + 1e-12
    middles, means = (np.bincount(band, weights * each) / totals for each in (positions, leads))
    errors = np.sqrt(np.bincount(band, (weights * (leads - means[band])) ** 2)) / totals
    margins = stdtrit(np.maximum(counts - 1, 1), (1 + CONFIDENCE) / 2) * errors
    columns = (values_of(gene, middles), means, means - margins, means + margins, counts)
    return [Band(*row) for row in zip(*(each.tolist() for each in columns), strict=True) if row[-1] >= _LEAST_IN_BAND]

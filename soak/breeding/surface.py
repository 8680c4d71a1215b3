"""A response surface: one regression over every CMA-ES probe, of score on each gene and its square.

A probe's few battles say almost nothing, but thousands of probes that each move every gene measure every gene's slope
at once, and cells that share a gun or mover share what is learnt about it.
"""

from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import ThreadpoolController

from archive_server.tally import ASSUMED_SPREAD
from personas.genome import Genome
from personas.roles import CELLS, Cell
from soak.breeding.space import ALL_GENES, INDEX, Indexes, Vector, encode
from soak.breeding.steering import genes_of_another_role

_GENES = len(ALL_GENES)
_ORIGIN = encode(Genome())
# Priors, in an even match's score over a gene's range: most genes matter little, and a tuned gene is near a peak.
_SLOPE_SPREAD = 0.07
_CURVATURE, _CURVATURE_SPREAD = -0.1, 0.2
_LEAST_CURVATURE = 0.1
_LONGEST_STEP = 0.25
_LEAST_NOISE = 0.2  # of the probes' variance
_OUTLIER = 3  # median deviations
_MEMORY = 8000  # battles for each cell; older evidence fades as the elites move on
_OTHER_ROLE, _OTHER_SKILL = 0.6, 0.4  # what another cell's evidence counts for


@dataclass
class _Evidence:
    """A regression's sufficient statistics, which take the same memory for ever."""

    information: Vector = field(default_factory=lambda: np.zeros((2 * _GENES, 2 * _GENES)))
    moments: Vector = field(default_factory=lambda: np.zeros(2 * _GENES))
    squares: float = 0
    probes: float = 0


class Surface:
    def __init__(self) -> None:
        self._evidence = {cell: _Evidence() for cell in CELLS}
        self._blas = ThreadpoolController()  # its idle threads spin, on cores that battles need
        self.battles = 0

    def learn(self, cell: Cell, vectors: Vector, scores: Vector, battles_each: int) -> None:
        """One generation. Only differences within it count: its opponents and its parent's other genes cancel."""
        offsets = vectors - _ORIGIN
        features = np.hstack([offsets, offsets**2])
        features -= features.mean(axis=0)
        # A probe that is simply broken should not speak for all the genes that it happened to move.
        results, noise = scores - np.median(scores), ASSUMED_SPREAD / np.sqrt(battles_each)
        limit = _OUTLIER * max(float(np.median(np.abs(results))), noise)
        results = np.clip(results, -limit, limit)
        precision = 1 / max(float(results.var(ddof=1)), noise**2 / 2)
        battles = len(scores) * battles_each
        evidence, kept = self._evidence[cell], np.exp(-battles / _MEMORY)
        with self._blas.limit(limits=1):
            evidence.information = kept * evidence.information + precision * features.T @ features
            evidence.moments = kept * evidence.moments + precision * features.T @ results
        evidence.squares = kept * evidence.squares + precision * float(results.var()) * len(results)
        evidence.probes = kept * evidence.probes + len(results) - 1
        self.battles += battles

    def improve(self, cell: Cell, vector: Vector, genes: Indexes) -> tuple[Vector, float]:
        """The best vector within reach, and its expected gain. A gene moves only if its slope beats its noise."""
        count = len(genes)
        with self._blas.limit(limits=1):
            fit, covariance = _regress(self._pooled(cell, np.concatenate([genes, genes + _GENES])))
        offset, linear, square = (vector - _ORIGIN)[genes], np.arange(count), np.arange(count, 2 * count)
        slope = fit[linear] + 2 * offset * fit[square]
        doubt = covariance[linear, linear] + 4 * offset * (
            covariance[linear, square] + offset * covariance[square, square]
        )
        slope *= np.maximum(1 - doubt / (slope**2 + 1e-12), 0)
        curvature = np.maximum(-fit[square], _LEAST_CURVATURE)
        improved = vector.copy()
        improved[genes] = np.clip(vector[genes] + np.clip(slope / (2 * curvature), -_LONGEST_STEP, _LONGEST_STEP), 0, 1)
        step = (improved - vector)[genes]
        return improved, float(np.sum(slope * step - curvature * step**2))

    def _pooled(self, cell: Cell, features: Indexes) -> _Evidence:
        pooled = _Evidence(np.zeros((len(features), len(features))), np.zeros(len(features)))
        for other, evidence in self._evidence.items():
            weight = (1 if other.role == cell.role else _OTHER_ROLE) * (
                1 if other.skill == cell.skill else _OTHER_SKILL
            )
            counted = ~np.isin(
                features % _GENES, [INDEX[name] for name in genes_of_another_role(cell.role, other.role)]
            )
            pooled.information += weight * evidence.information[np.ix_(features, features)] * np.outer(counted, counted)
            pooled.moments += weight * evidence.moments[features] * counted
            pooled.squares += weight * evidence.squares
            pooled.probes += weight * evidence.probes
        return pooled


def _regress(evidence: _Evidence) -> tuple[Vector, Vector]:
    """The posterior mean and covariance. The noise starts as the probes' whole spread, less what the fit explains."""
    count = len(evidence.moments) // 2
    prior_precision = np.repeat([_SLOPE_SPREAD**-2, _CURVATURE_SPREAD**-2], count)
    prior_mean = np.repeat([0, _CURVATURE], count)
    noise = 1.0
    for _ in range(3):
        covariance = np.linalg.inv(evidence.information / noise + np.diag(prior_precision))
        fit = covariance @ (evidence.moments / noise + prior_precision * prior_mean)
        residual = evidence.squares - 2 * fit @ evidence.moments + fit @ evidence.information @ fit
        fitted = np.sum(1 - prior_precision * np.diag(covariance))
        noise = float(np.clip(residual / max(evidence.probes - fitted, 1), _LEAST_NOISE, 1))
    return fit, covariance.astype(np.float64)

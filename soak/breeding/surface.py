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
from soak.breeding.space import ALL_GENES, INDEX, ROLE_GENES, Indexes, Vector, encode

_GENES = len(ALL_GENES)
_ORIGIN = encode(Genome())
# Priors, in score over a gene's whole range: most genes matter little, and a tuned gene sits near a peak.
_SLOPE_SPREAD = 0.05
_CURVATURE, _CURVATURE_SPREAD = -0.08, 0.12
_LEAST_CURVATURE = 0.06
_LONGEST_STEP = 0.25
_MEMORY = 8000  # battles for each cell; older evidence fades as the elites move on
_OTHER_ROLE, _OTHER_SKILL = 0.6, 0.4  # what another cell's evidence counts for


@dataclass
class _Evidence:
    """A regression's sufficient statistics, which take the same memory for ever."""

    information: Vector = field(default_factory=lambda: np.zeros((2 * _GENES, 2 * _GENES)))
    moments: Vector = field(default_factory=lambda: np.zeros(2 * _GENES))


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
        noise = ASSUMED_SPREAD / np.sqrt(battles_each)
        results = np.clip(scores - np.median(scores), -3 * noise, 3 * noise)
        precision = 1 / max(float(results.var(ddof=1)), noise**2 / 2)
        battles = len(scores) * battles_each
        evidence, kept = self._evidence[cell], np.exp(-battles / _MEMORY)
        with self._blas.limit(limits=1):
            evidence.information = kept * evidence.information + precision * features.T @ features
            evidence.moments = kept * evidence.moments + precision * features.T @ results
        self.battles += battles

    def improve(self, cell: Cell, vector: Vector, genes: Indexes) -> tuple[Vector, float]:
        """The best vector within reach, and its expected gain. A gene moves only if its slope beats its noise."""
        count = len(genes)
        information, moments = self._pooled(cell, np.concatenate([genes, genes + _GENES]))
        prior_precision = np.repeat([_SLOPE_SPREAD**-2, _CURVATURE_SPREAD**-2], count)
        prior_mean = np.repeat([0, _CURVATURE], count)
        with self._blas.limit(limits=1):
            covariance = np.linalg.inv(information + np.diag(prior_precision))
            fit = covariance @ (moments + prior_precision * prior_mean)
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

    def _pooled(self, cell: Cell, features: Indexes) -> tuple[Vector, Vector]:
        of_role_genes = np.isin(features % _GENES, [INDEX[name] for name in ROLE_GENES])
        information, moments = np.zeros((len(features), len(features))), np.zeros(len(features))
        for other, evidence in self._evidence.items():
            weight = (1 if other.role == cell.role else _OTHER_ROLE) * (
                1 if other.skill == cell.skill else _OTHER_SKILL
            )
            # What another role's probes say of distance and power does not hold here.
            counted = ~of_role_genes | (other.role == cell.role)
            information += weight * evidence.information[np.ix_(features, features)] * np.outer(counted, counted)
            moments += weight * evidence.moments[features] * counted
        return information, moments

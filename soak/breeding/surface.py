"""A response surface: one regression over every CMA-ES probe, of score and behaviour on each gene and its square.

A probe's few battles say almost nothing, but thousands of probes that each move every gene measure every gene's slope
at once, and cells that share a gun or mover share what is learnt about it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from archive_server.scorecard import ASSUMED_SPREAD
from personas.genome import Genome
from personas.roles import CELLS, Behaviour, Cell
from personas.skills import Skill
from soak.breeding.moves import Moves, best_steps
from soak.breeding.space import ALL_GENES, INDEX, Indexes, Vector, encode
from soak.breeding.steering import genes_of_another_role

_GENES = len(ALL_GENES)
_ORIGIN = encode(Genome())
_SWITCHES = np.array([gene.is_switch for gene in ALL_GENES])
# Priors, in an even match's score over a gene's range: most genes matter little, and a tuned gene is near a peak.
_SLOPE_SPREAD = 0.07
_CURVATURE, _CURVATURE_SPREAD = -0.1, 0.2
_LEAST_CURVATURE = 0.07
_SCEPTICISM = 2  # squared standard errors: among a hundred genes, many slopes top their noise by chance
_PLAINLY = 4  # standard errors
_LONGEST_STEP = 0.2
_LEAST_NOISE = 0.2  # of the probes' variance
_OUTLIER = 3  # median deviations
_MEMORY = 25_000  # battles for each cell; older evidence fades as the elites move on
_OTHER_ROLE, _OTHER_SKILL = 0.4, 0.4  # what another cell's evidence counts for, at first
_SELF_RELIANCE = 1000  # a cell's own probes, which halve that


@dataclass
class _Evidence:
    """A regression's sufficient statistics, which take the same memory for ever."""

    information: Vector = field(default_factory=lambda: np.zeros((2 * _GENES, 2 * _GENES)))
    score: Vector = field(default_factory=lambda: np.zeros(2 * _GENES))
    depth: Vector = field(default_factory=lambda: np.zeros((2 * _GENES, len(Behaviour._fields))))
    squares: float = 0
    probes: float = 0


class Advice(NamedTuple):
    vector: Vector
    gain: float  # expected
    harmful_switches: Indexes


class Surface:
    def __init__(self) -> None:
        self._evidence = {cell: _Evidence() for cell in CELLS}
        self._blas = ThreadpoolController()  # its idle threads spin, on cores that battles need
        self.battles = 0

    def learn(
        self, cell: Cell, vectors: Vector, scores: Vector, preferences: Sequence[Behaviour], battles_each: int
    ) -> None:
        """One generation. Only differences within it count: its opponents and its parent's other genes cancel."""
        varied = np.flatnonzero(np.ptp(vectors, axis=0))
        offsets = (vectors - _ORIGIN)[:, varied]
        features = np.hstack([offsets, offsets**2])
        features -= features.mean(axis=0)
        # A probe that is simply broken should not speak for all the genes that it happened to move.
        results, noise = scores - np.median(scores), ASSUMED_SPREAD / np.sqrt(battles_each)
        limit = _OUTLIER * max(float(np.median(np.abs(results))), noise)
        results = np.clip(results, -limit, limit)
        depths = np.array([each.depth_in(cell.role) for each in preferences])
        precision = 1 / max(float(results.var(ddof=1)), noise**2 / 2)
        battles = len(scores) * battles_each
        evidence, kept, rows = self._evidence[cell], np.exp(-battles / _MEMORY), _features_of(varied)
        for sums in (evidence.information, evidence.score, evidence.depth):
            sums *= kept
        with self._blas.limit(limits=1):
            evidence.information[np.ix_(rows, rows)] += precision * features.T @ features
            evidence.score[rows] += precision * features.T @ results
            evidence.depth[rows] += precision * features.T @ depths
        evidence.squares = kept * evidence.squares + precision * float(results.var()) * len(results)
        evidence.probes = kept * evidence.probes + len(results) - 1
        self.battles += battles

    def improve(self, cell: Cell, vector: Vector, genes: Indexes, room: Behaviour) -> Advice:
        """The best vector within reach that goes no more than `room` toward the role's borders.

        A gene's score counts only as far as its slope beats its noise.
        """
        features, count = _features_of(genes), len(genes)
        with self._blas.limit(limits=1):
            score, covariance = _fit_score(self._pooled(cell, features, _OTHER_ROLE))
            # The same gene can take a near persona nearer and a far one no farther.
            depth_slopes = _fit_depth(self._pooled(cell, genes, other_role=0))
        start, switches = vector[genes], _SWITCHES[genes]
        flips = 1 - 2 * start
        # A number's slope is taken where it stands, and a switch's across its one step.
        lever = 2 * (start - _ORIGIN[genes]) + switches * flips
        linear, square = np.arange(count), np.arange(count, 2 * count)
        slope = score[linear] + lever * score[square]
        doubt = covariance[linear, linear] + lever * (
            2 * covariance[linear, square] + lever * covariance[square, square]
        )
        harmful = genes[switches & (slope * np.sign(flips) < -_PLAINLY * np.sqrt(doubt))]
        moves = Moves(
            slope=slope * np.maximum(1 - _SCEPTICISM * doubt / (slope**2 + 1e-12), 0),
            curvature=np.where(switches, 0, np.maximum(-score[square], _LEAST_CURVATURE)),
            depth_slopes=depth_slopes,
            low=np.where(switches, np.minimum(flips, 0), -np.minimum(start, _LONGEST_STEP)),
            high=np.where(switches, np.maximum(flips, 0), np.minimum(1 - start, _LONGEST_STEP)),
        )
        steps, improved = best_steps(moves, room), vector.copy()
        improved[genes] += steps
        return Advice(improved, moves.gain(steps), harmful)

    def _pooled(self, cell: Cell, features: Indexes, other_role: float) -> _Evidence:
        count, square = len(features), np.ix_(features, features)
        pooled = _Evidence(np.zeros((count, count)), np.zeros(count), np.zeros((count, len(Behaviour._fields))))
        borrowed = 1 / (1 + self._evidence[cell].probes / _SELF_RELIANCE)
        for other, evidence in self._evidence.items():
            weight = 1 if other == cell else borrowed * _kinship(cell, other, other_role)
            if not weight * evidence.probes:
                continue
            foreign = [INDEX[name] for name in genes_of_another_role(cell.role, other.role)]
            # What a switch is worth differs too much between cells: ramming helps one and ruins another.
            counted = ~np.isin(features % _GENES, foreign) & (~_SWITCHES[features % _GENES] | (other == cell))
            pooled.information += weight * evidence.information[square] * np.outer(counted, counted)
            pooled.score += weight * evidence.score[features] * counted
            pooled.depth += weight * evidence.depth[features] * counted[:, np.newaxis]
            pooled.squares += weight * evidence.squares
            pooled.probes += weight * evidence.probes
        return pooled


def _kinship(cell: Cell, other: Cell, other_role: float) -> float:
    """A handicapped cell's lessons are mostly ways round its handicap, so only it may borrow across skills."""
    across_skills = 0 if cell.skill == Skill.STRONG else _OTHER_SKILL
    return (1 if other.role == cell.role else other_role) * (1 if other.skill == cell.skill else across_skills)


def _features_of(genes: Indexes) -> Indexes:
    return np.concatenate([genes, genes + _GENES])


def _fit_score(evidence: _Evidence) -> tuple[Vector, Vector]:
    """The posterior mean and covariance. The noise starts as the probes' whole spread, less what the fit explains."""
    count = len(evidence.score) // 2
    prior_precision = np.repeat([_SLOPE_SPREAD**-2, _CURVATURE_SPREAD**-2], count)
    prior_mean = np.repeat([0, _CURVATURE], count)
    noise = 1.0
    for _ in range(2):
        covariance = np.linalg.inv(evidence.information / noise + np.diag(prior_precision))
        fit = covariance @ (evidence.score / noise + prior_precision * prior_mean)
        residual = evidence.squares - 2 * fit @ evidence.score + fit @ evidence.information @ fit
        fitted = np.sum(1 - prior_precision * np.diag(covariance))
        noise = float(np.clip(residual / max(evidence.probes - fitted, 1), _LEAST_NOISE, 1))
    return fit, covariance.astype(np.float64)


def _fit_depth(evidence: _Evidence) -> Vector:
    """Slopes alone: a parabola through a distance that has levelled off would call a step back free."""
    ridge = _LEAST_NOISE / _SLOPE_SPREAD**2 * np.eye(len(evidence.depth))
    return np.linalg.solve(evidence.information + ridge, evidence.depth).astype(np.float64)

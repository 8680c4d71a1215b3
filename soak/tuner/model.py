"""A sparse additive model: each figure of a battle is a sum of one curve for each gene, plus noise.

A curve is a Gaussian process whose size has a mixture prior that is itself learnt from the probes, so the many genes
that do nothing stay flat (empirical Bayes by coordinate ascent: Kim, Wang, Carbonetto and Stephens, "A
flexible empirical Bayes approach to multiple linear regression", arXiv 2208.10910). One set of curves is common to
all opponents. One that has been met often has its own on top, which is how the cure for a single rammer is found.

Axes are named f for figure, n for battle, t for term, k for a term's coefficient, g for gene and o for option.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from soak.tuner.space import GeneSpace, Options, Vector

_COEFFICIENTS = 6
_SMOOTH_OVER = 1.5  # of a gene's range
_BEND = 4  # a gene that matters is expected to fall away from the start, by this times the square of its move
_SIZES = 4.0 ** np.arange(-3, 3)  # that a curve may have, in one battle's spreads
_UNMET_BATTLES = 16  # added to each opponent's, so that a newcomer's first few do not swamp the rest
_BATTLES_FOR_OWN_CURVES = 40
_SWEEPS = 4
_TINY = 1e-12


@dataclass(frozen=True)
class Battles:
    options: Options  # by n, g
    figures: Vector  # by n, f
    opponent: NDArray[np.intp]
    batch: NDArray[np.intp]  # numbered from 0; a battle is compared only with the others of its batch


@dataclass(frozen=True)
class Curves:
    """What is believed of each gene. A number is one term, and a choice has a term for each option but its default."""

    space: GeneSpace
    mean: Vector  # by f, t, k
    covariance: Vector  # by f, t, k, k

    def gains(self, start: Options) -> tuple[Vector, Vector]:
        """By f, g, o: what moving one gene from `start` is believed to gain, and the standard deviation of that."""
        genes, shapes = _terms(self.space)
        change = shapes - shapes[np.arange(len(genes)), start[genes], np.newaxis]
        to_genes = np.eye(len(start))[:, genes]
        variance = np.sum((change @ self.covariance) * change, axis=-1)
        return to_genes @ np.einsum("tok,ftk->fto", change, self.mean), np.sqrt(np.maximum(to_genes @ variance, 0))

    def of_figures(self, by_gene: NDArray[np.intp]) -> "Curves":
        """One figure, made of each gene's curve in the figure that is given for it."""
        figures = by_gene[_terms(self.space)[0]]
        chosen = np.s_[np.newaxis, figures, np.arange(len(figures))]
        return replace(self, mean=self.mean[chosen], covariance=self.covariance[chosen])


@dataclass(frozen=True)
class Model:
    curves: Curves  # of the weighted mean over the opponents
    spreads: Vector  # of one battle, by opponent, f
    battles: Vector  # by opponent, with the unmet ones
    noise: Vector  # by f: one battle's spread, apart from what the genes explain


def fit(space: GeneSpace, battles: Battles, weights: Vector, start: Options, hint: Curves | None) -> Model:
    """`weights` are by opponent, f. `hint` is taken as the first figure's curves as far as the battles bear it out."""
    genes, shapes = _terms(space)
    counts = np.bincount(battles.batch)[battles.batch]
    freedom, figures = 1 - 1 / counts, _centred(battles.figures, battles.batch)
    by_opponent = np.eye(len(weights), dtype=np.float32)[:, battles.opponent]
    met, usual = by_opponent @ freedom, (np.sum(figures**2, axis=0) + _TINY) / max(freedom.sum(), 1)
    spreads = np.sqrt((by_opponent @ figures**2 + usual) / (met + 1)[:, np.newaxis])
    units = weights * spreads
    unit, left = units.sum(axis=0) + _TINY, figures / spreads[battles.opponent]

    varied = np.flatnonzero(np.any(battles.options != battles.options[:1], axis=0)[genes])
    features = _centred(shapes[varied, battles.options[:, genes[varied]]], battles.batch)
    # However often an opponent was drawn, it counts for its weight.
    counted = (units / (met + _UNMET_BATTLES)[:, np.newaxis])[battles.opponent]
    counted *= counted.sum(axis=0) / (np.sum(counted**2, axis=0) + _TINY**2)
    common = _Regression(np.s_[:], features, counted, freedom, unit)
    common.expected[0] = _bends(space, start)[varied]
    layers = [common]
    for opponent in np.flatnonzero((met >= _BATTLES_FOR_OWN_CURVES) & (len(weights) > 1)):
        rows = np.flatnonzero(battles.opponent == opponent)
        layers.append(_Regression(rows, features[rows], np.ones((len(rows), 1)), freedom[rows], units[opponent]))

    mean = np.zeros((len(unit), len(genes), _COEFFICIENTS))
    covariance = np.zeros((*mean.shape, _COEFFICIENTS))
    if hint:
        hinted = common.predict(hint.mean[:, varied])[:, 0] / unit[0]
        trust = np.clip((counted[:, 0] * hinted @ left[:, 0] + 1) / (counted[:, 0] @ hinted**2 + 1), 0, 1)
        left[:, 0] -= trust * hinted
        mean[0], covariance[0] = trust * hint.mean[0], trust**2 * hint.covariance[0]
    for layer in layers * _SWEEPS if len(varied) else []:
        layer.step(left)
    for layer in layers if len(varied) else []:
        mean[:, varied] += layer.unit[:, np.newaxis, np.newaxis] * layer.mean
        covariance[:, varied] += layer.unit[:, np.newaxis, np.newaxis, np.newaxis] ** 2 * layer.covariance()
    return Model(Curves(space, mean, covariance), spreads, met + _UNMET_BATTLES, unit * np.sqrt(common.variance))


class _Regression:
    """One set of curves, on some of the battles. `unit` turns them into a part of the mean over the opponents."""

    def __init__(self, rows: slice | Options, features: Vector, weights: Vector, freedom: Vector, unit: Vector) -> None:
        self._rows, self._weights, self.unit = rows, weights, unit
        self._features = features.reshape(len(features), features.shape[1] * _COEFFICIENTS)
        self._battles = freedom @ weights + _TINY
        by_term = features.transpose(1, 2, 0)
        spread = [(by_term * each.astype(np.float32)) @ features.swapaxes(0, 1) for each in weights.T]
        sizes, self._axes = np.linalg.eigh(np.array(spread, float))
        self._evidence = np.maximum(sizes, 0)  # along each axis
        self.mean = np.zeros((len(unit), features.shape[1], _COEFFICIENTS))
        self.expected = np.zeros_like(self.mean)  # of a curve of size 1, before any battle
        self.variance, self._doubt = np.ones(len(unit)), np.zeros(len(unit))

    def predict(self, mean: Vector) -> Vector:
        return self._features @ mean.reshape(len(mean), -1).T.astype(np.float32)

    def step(self, left: Vector) -> None:
        """Refits every term at once to what is `left` unexplained, and takes what it then explains out of that."""
        weighted = self._weights * left[self._rows]
        self.variance = (np.sum(weighted * left[self._rows], axis=0) + self._doubt + 1) / (self._battles + 1)
        before, variance = self._along(self.mean), self.variance[:, np.newaxis, np.newaxis]
        slopes = self._along((weighted.T.astype(np.float32) @ self._features).reshape(self.mean.shape))
        slopes = (slopes + self._evidence * before) / variance

        # The posterior under each of the sizes, and then the chance of each size.
        sizes, expected = _SIZES.reshape(-1, 1, 1, 1), self._along(self.expected)
        widening, pull = 1 + sizes**2 * self._evidence / variance, slopes + expected / sizes
        self._variances = sizes**2 / widening
        self._means = self._variances * pull
        self._chances = _chances(np.sum(self._means * pull - np.log(widening), axis=-1, keepdims=True) / 2)
        after = np.sum(self._chances * self._means, axis=0)
        doubt = np.sum(self._chances * (self._variances + (self._means - after) ** 2), axis=0)
        self._doubt = np.sum(self._evidence * doubt, axis=(1, 2))

        # Terms that overlap would each explain the same thing, so the step shrinks by as much as they do.
        move = np.einsum("...jk,...k->...j", self._axes, after - before)
        effect, apart = self.predict(move), np.sum(self._evidence * (after - before) ** 2, axis=(1, 2))
        length = np.minimum((apart + _TINY) / (np.sum(self._weights * effect**2, axis=0) + _TINY), 1)
        self.mean += length[:, np.newaxis, np.newaxis] * move
        left[self._rows] -= length * effect

    def covariance(self) -> Vector:
        apart = np.sqrt(self._chances) * (self._means - np.sum(self._chances * self._means, axis=0))
        within = np.sum(self._chances * self._variances, axis=0)[..., np.newaxis] * np.eye(_COEFFICIENTS)
        return self._axes @ (within + np.einsum("sftj,sftk->ftjk", apart, apart)) @ self._axes.swapaxes(-1, -2)

    def _along(self, vectors: Vector) -> Vector:
        return np.einsum("...jk,...j->...k", self._axes, vectors)


def _chances(log_likelihood: Vector) -> Vector:
    """Of each size for each term, under the prior that best explains all the terms (expectation-maximisation)."""
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=0))
    prior = np.ones(1)
    for _ in range(_SWEEPS**2):
        chances = prior * likelihood
        chances /= chances.sum(axis=0)
        prior = chances.sum(axis=2, keepdims=True) + 1 / len(_SIZES)
    return chances


def _bends(space: GeneSpace, start: Options) -> Vector:
    """By t, k: the curves that are expected beforehand. Another choice counts as a move of half a range."""
    genes, shapes = _terms(space)
    moves = np.nan_to_num(space.positions - space.positions[np.arange(len(start)), start, np.newaxis])
    losses = -_BEND * np.where(space.is_choice[:, np.newaxis], (moves != 0) / 2, moves) ** 2
    losses -= losses[np.arange(len(start)), space.encode(space.defaults), np.newaxis]
    shapes = shapes - shapes[np.arange(len(genes)), space.encode(space.defaults)[genes], np.newaxis]
    shapes[np.isnan(space.positions[genes])] = 0
    return np.einsum("tko,to->tk", np.linalg.pinv(shapes), losses[genes])


def _centred(rows: Vector, batch: NDArray[np.intp]) -> Vector:
    """Each row less the mean of its batch, which cancels the opponent's own level."""
    from scipy.sparse import csr_array  # slow to import

    members = csr_array((np.ones(len(batch), rows.dtype), (batch, np.arange(len(batch)))), (len(batch),) * 2)
    flat, counts = rows.reshape(len(rows), np.prod(rows.shape[1:])), np.bincount(batch)
    means = members[: len(counts)] @ flat / counts[:, np.newaxis].astype(rows.dtype)
    return rows - means[batch].reshape(rows.shape)


@cache
def _terms(space: GeneSpace) -> tuple[NDArray[np.intp], Vector]:
    """Each term's gene; and by t, o, k, what each coefficient adds at each of that gene's options."""
    grid = np.linspace(0, 1, 100)
    apart = np.sqrt(3) * np.abs(np.subtract.outer(grid, grid)) / _SMOOTH_OVER
    kernel, centring = (1 + apart) * np.exp(-apart), np.eye(len(grid)) - 1 / len(grid)  # Matern 3/2
    sizes, axes = np.linalg.eigh(centring @ kernel @ centring)
    basis = axes[:, -_COEFFICIENTS:] * np.sqrt(sizes[-_COEFFICIENTS:])
    terms = []
    for place, (gene, positions) in enumerate(zip(space.genes, np.nan_to_num(space.positions), strict=True)):
        if not gene.choices:
            terms.append((place, np.transpose([np.interp(positions, grid, each) for each in basis.T])))
        for option, choice in enumerate(gene.choices):
            if choice != gene.default:
                terms.append((place, np.outer(np.arange(len(positions)) == option, np.eye(_COEFFICIENTS)[0])))
    return np.array([place for place, _ in terms], np.intp), np.array([shape for _, shape in terms], np.float32)

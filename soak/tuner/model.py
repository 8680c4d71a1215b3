"""A sparse additive model: each figure of a battle is a sum of one curve for each gene, plus noise.

A curve is a Gaussian process whose size has a mixture prior that is itself learnt from the probes, so the many genes
that do nothing stay flat (empirical Bayes by coordinate ascent: Kim, Wang, Carbonetto and Stephens, "A
flexible empirical Bayes approach to multiple linear regression", arXiv 2208.10910). One set of curves is common to
all opponents. One that has been met often has its own on top, which is how the cure for a single rammer is found.

Axes are named f for figure, n for battle, t for term, k for a term's coefficient, g for gene and o for option.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from soak.tuner.space import IDLE, GeneSpace, Options, Vector

Floats = NDArray[np.floating]

_COEFFICIENTS = 6
_SMOOTH_OVER = 1.5  # of a gene's range
# A gene that matters is expected to fall away from the start, by one of these times the square of its move. So the
# probes also show whether the start is rough, with its peaks far off, or already tuned.
_BENDS = (1.2, 4)
_SIZES = 4.0 ** np.arange(-3, 3)  # that a curve may have, in one battle's spreads
UNMET_BATTLES = 16  # added to each opponent's, so that a newcomer's first few do not swamp the rest
_BATTLES_FOR_OWN_CURVES = 40
_DISASTER = 14  # mean leads on the median, which is five standard deviations of plain noise
_SWEEPS = 3
_TINY = 1e-12


@dataclass(frozen=True)
class Battles:
    """In the order of their opponents."""

    options: NDArray[np.int16]  # by n, g
    figures: Vector  # by n, f
    opponent: NDArray[np.intp]
    batch: NDArray[np.intp]  # a battle is compared only with the others of its batch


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
        by_term = (
            (change @ self.mean[..., np.newaxis])[..., 0],
            np.einsum("ftok,tok->fto", change @ self.covariance, change),
        )
        gains, variances = np.zeros((2, len(self.mean), *self.space.positions.shape))
        for total, each in zip((gains, variances), by_term, strict=True):
            np.add.at(total.swapaxes(0, 1), genes, each.swapaxes(0, 1))
        return gains, np.sqrt(np.maximum(variances, 0))

    def where(self, genes: NDArray[np.bool_], other: "Curves", scale: float) -> "Curves":
        """These curves for these genes, and the other's, scaled, for the rest."""
        own = genes[_terms(self.space)[0], np.newaxis]
        covariance = np.where(own[..., np.newaxis], self.covariance, scale**2 * other.covariance)
        return Curves(self.space, np.where(own, self.mean, scale * other.mean), covariance)


@dataclass(frozen=True)
class Surrogate:
    curves: Curves  # of the weighted mean over the opponents
    measured: Curves  # each gene as the battles alone show it, which is noisier, but not drawn towards no effect
    spreads: Vector  # of one battle, by opponent, f
    met: Vector  # battles, by opponent
    noise: Vector  # by f: one battle's spread, apart from what the genes explain


def fit(space: GeneSpace, battles: Battles, weights: Vector, start: Options, hint: Curves | None) -> Surrogate:
    """`weights` are by opponent, f. `hint` is taken as the first figure's curves as far as the battles bear it out."""
    genes, shapes = _terms(space)
    varied = np.flatnonzero(np.any(battles.options != battles.options[:1], axis=0)[genes])
    ends = np.searchsorted(battles.opponent, np.arange(len(weights) + 1))
    rows_of = [slice(*each) for each in pairwise(ends)]
    features = np.empty((len(battles.batch), len(varied), _COEFFICIENTS), np.float32)
    figures, freedom = battles.figures.copy(), 1 - 1 / np.bincount(battles.batch)[battles.batch]
    figures[:, 0] = _without_disasters(figures[:, 0], battles.batch, rows_of)
    for rows in rows_of:
        options, batch = battles.options[rows][:, genes[varied]], battles.batch[rows]
        features[rows] = _centred(shapes[varied, options], batch, (options != IDLE)[..., np.newaxis])
        figures[rows] = _centred(figures[rows], batch, np.ones((len(batch), 1), bool))

    met, squares = (np.array([each[rows].sum(axis=0) for rows in rows_of]) for each in (freedom, figures**2))
    usual = (np.sum(squares * (weights > 0), axis=0) + _TINY) / np.maximum(met @ (weights > 0), 1)
    spreads = np.sqrt((squares + usual) / (met + 1)[:, np.newaxis])
    units = weights * spreads
    unit, left = units.sum(axis=0) + _TINY, figures / spreads[battles.opponent]
    # However often an opponent was drawn, it counts for its weight.
    counts = units / (met + UNMET_BATTLES)[:, np.newaxis]
    counts *= met @ counts / (met @ counts**2 + _TINY**2)
    layers, spread = [], np.zeros((len(unit), len(varied), _COEFFICIENTS, _COEFFICIENTS))
    for opponent, rows in enumerate(rows_of):
        own = features[rows].transpose(1, 2, 0) @ features[rows].swapaxes(0, 1)
        spread += np.multiply.outer(counts[opponent], own)
        if met[opponent] >= _BATTLES_FOR_OWN_CURVES and len(weights) > 1:
            once = np.ones((len(freedom[rows]), 1))
            layers.append(_Regression(rows, features, own[np.newaxis], once, freedom, units[opponent]))
    counted = counts[battles.opponent]
    layers.insert(0, common := _Regression(slice(None), features, spread, counted, freedom, unit))
    common.expected[0] = _bends(space, start)[varied]

    mean = np.zeros((len(unit), len(genes), _COEFFICIENTS))
    covariance = np.zeros((*mean.shape, _COEFFICIENTS))
    if hint:
        hinted = common.predict(hint.mean[:, varied])[:, 0] / unit[0]
        trust = np.clip((counted[:, 0] * hinted @ left[:, 0] + 1) / (counted[:, 0] @ hinted**2 + 1), 0, 1)
        left[:, 0] -= trust * hinted
        mean[0], covariance[0] = trust * hint.mean[0], trust**2 * hint.covariance[0]
    for layer in layers * _SWEEPS if len(varied) else []:
        layer.step(left)
    measured = Curves(space, mean.copy(), covariance.copy())
    for layer in layers if len(varied) else []:
        believed = layer.in_units(layer.mean, layer.covariance())
        mean[:, varied] += believed[0]
        covariance[:, varied] += believed[1]
    if len(varied):
        rest, measured.covariance[:, varied] = common.in_units(*common.unexplained(left))
        measured.mean[:, varied] = mean[:, varied] + rest
    noise = unit * np.sqrt(common.variance)
    return Surrogate(Curves(space, mean, covariance), measured, spreads, met, noise)


class _Regression:
    """One set of curves, on some of the battles. `unit` turns them into a part of the mean over the opponents."""

    def __init__(
        self, rows: slice, features: Floats, spread: Floats, weights: Vector, freedom: Vector, unit: Vector
    ) -> None:
        self._rows, self._weights, self._unit = rows, weights, unit
        self._features = features[rows].reshape(len(weights), features.shape[1] * _COEFFICIENTS)
        self._battles = freedom[rows] @ weights + _TINY
        sizes, self._axes = np.linalg.eigh(spread.astype(float))
        self._evidence = np.maximum(sizes, 0)  # along each axis
        self.mean = np.zeros((len(unit), features.shape[1], _COEFFICIENTS))
        self.expected = np.zeros_like(self.mean)  # of a curve of size and bend 1, before any battle
        self.variance, self._doubt = np.ones(len(unit)), np.zeros(len(unit))

    def predict(self, mean: Vector) -> Floats:
        return self._features @ mean.reshape(len(mean), -1).T.astype(np.float32)

    def step(self, left: Vector) -> None:
        """Refits every term at once to what is `left` unexplained, and takes what it then explains out of that."""
        self.variance = (np.sum((self._weights * left[self._rows]) ** 2, axis=0) + self._doubt + 1) / (
            self._battles + 1
        )
        before, variance = self._along(self.mean), self.variance[:, np.newaxis, np.newaxis]
        slopes = (self._along(self._slopes(left)) + self._evidence * before) / variance

        # The posterior under each size and bend, and then the chance of each.
        sizes, bends = (each.reshape(-1, 1, 1, 1) for each in np.meshgrid(_SIZES, _BENDS))
        expected = bends * self._along(self.expected)
        widening, pull = 1 + sizes**2 * self._evidence / variance, slopes + expected / sizes
        self._variances = sizes**2 / widening
        self._means = self._variances * pull
        fits = self._means * pull - np.log(widening) - expected**2
        self._chances = _chances(np.sum(fits, axis=-1, keepdims=True) / 2)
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

    def unexplained(self, left: Vector) -> tuple[Vector, Vector]:
        """The mean and covariance of each term's curve in what is `left`, under the widest prior alone."""
        variance = self.variance[:, np.newaxis, np.newaxis]
        spreads = 1 / (_SIZES[-1] ** -2 + self._evidence / variance)
        covariance = (self._axes * spreads[..., np.newaxis, :]) @ self._axes.swapaxes(-1, -2)
        return np.einsum("...jk,...k->...j", covariance, self._slopes(left) / variance), covariance

    def in_units(self, mean: Vector, covariance: Vector) -> tuple[Vector, Vector]:
        return self._unit.reshape(-1, 1, 1) * mean, self._unit.reshape(-1, 1, 1, 1) ** 2 * covariance

    def _slopes(self, left: Vector) -> Vector:
        return ((self._weights * left[self._rows]).T.astype(np.float32) @ self._features).reshape(self.mean.shape)

    def _along(self, vectors: Vector) -> Vector:
        return np.einsum("...jk,...j->...k", self._axes, vectors)


def _chances(log_likelihood: Vector) -> Vector:
    """Of each size and bend for each term, under the prior that best explains them all (expectation-maximisation)."""
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=0))
    prior = np.ones(1)
    for _ in range(_SWEEPS**2):
        chances = prior * likelihood
        chances /= chances.sum(axis=0)
        prior = chances.sum(axis=2, keepdims=True) + 1 / len(chances)
    return chances


def _bends(space: GeneSpace, start: Options) -> Vector:
    """By t, k: the curves that are expected beforehand."""
    losses = -(space.moves_from(start) ** 2)
    losses -= losses[np.arange(len(start)), space.encode(space.defaults), np.newaxis]
    return np.einsum("tko,to->tk", _fitting(space), losses[_terms(space)[0]])


@lru_cache(4)
def _fitting(space: GeneSpace) -> Vector:
    """By t, k, o: gives the coefficients that best fit a curve which is 0 at its gene's default."""
    genes, shapes = _terms(space)
    shapes = shapes - shapes[np.arange(len(genes)), space.encode(space.defaults)[genes], np.newaxis]
    shapes[np.isnan(space.positions[genes])] = 0
    return np.linalg.pinv(shapes).astype(float)


def _without_disasters(scores: Vector, batch: NDArray[np.intp], rows_of: list[slice]) -> Vector:
    """Each is held to a floor below the median of its batch (winsorised).

    A ruinous probe loses far more to one opponent than to another. No sum of curves explains that, and it would hide
    what the other probes show.
    """
    if not len(scores):
        return scores
    sizes, ordered = np.bincount(batch), scores[np.lexsort((scores, batch))]
    first = sizes.cumsum() - sizes
    medians = ((ordered[first + (sizes - 1) // 2] + ordered[first + sizes // 2]) / 2)[batch]
    # The better half shows the usual spread, whatever became of the worse.
    leads, spreads = np.maximum(scores - medians, 0), np.empty_like(scores)
    for rows in rows_of:
        spreads[rows] = (leads[rows].sum() + sizes.mean() * leads.mean()) / (len(leads[rows]) + sizes.mean())
    return np.maximum(scores, medians - _DISASTER * spreads) if leads.any() else scores


def _centred(rows: Floats, batch: NDArray[np.intp], counts: NDArray[np.bool_]) -> Floats:
    """Each row less the mean of its batch, which cancels the opponent's own level. What does not count becomes 0."""
    if not len(rows):
        return rows
    order, (_, member_of, sizes) = batch.argsort(), np.unique(batch, return_inverse=True, return_counts=True)
    totals, counted = (
        np.add.reduceat(e[order], sizes.cumsum() - sizes, dtype=rows.dtype) for e in (rows * counts, counts)
    )
    return (rows - (totals / np.maximum(counted, 1))[member_of]) * counts


@lru_cache(4)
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

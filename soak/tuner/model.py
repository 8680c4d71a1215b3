"""A sparse additive model: each figure of a battle is a sum of one curve for each gene, plus noise.

A curve is a Gaussian process whose size has a mixture prior that is itself learnt from the probes, so the many genes
that do nothing stay flat (empirical Bayes by coordinate ascent: Kim, Wang, Carbonetto and Stephens, "A
flexible empirical Bayes approach to multiple linear regression", arXiv 2208.10910). The curves are those of the
weighted mean over the opponents. One with over twice the usual weight adds score curves of its own, since a gene that
matters to it alone would be lost in the others' noise. That is how the cure for a single rammer is found.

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

    def add(self, terms: NDArray[np.intp], unit: Vector, mean: Vector, covariance: Vector) -> None:
        """To as many figures as `unit` has."""
        self.mean[: len(unit), terms] += unit.reshape(-1, 1, 1) * mean
        self.covariance[: len(unit), terms] += unit.reshape(-1, 1, 1, 1) ** 2 * covariance


@dataclass(frozen=True)
class Surrogate:
    curves: Curves
    measured: Curves  # each gene as the battles alone show it, which is noisier, but not drawn towards no effect
    spreads: Vector  # of one battle, by opponent, f
    met: Vector  # battles, by opponent
    noise: Vector  # by f: one battle's spread, apart from what the genes explain


def fit(space: GeneSpace, battles: Battles, weights: Vector, start: Options, hint: Curves | None) -> Surrogate:
    """`weights` are by opponent, f. `hint` is taken as the first figure's curves as far as the battles bear it out."""
    genes, shapes = _terms(space)
    varied = np.flatnonzero(np.any(battles.options != battles.options[:1], axis=0)[genes])
    rows_of = [slice(*each) for each in pairwise(np.searchsorted(battles.opponent, np.arange(len(weights) + 1)))]
    figures = _centred(np.column_stack([_without_disasters(battles), battles.figures[:, 1:]]), battles.batch, True)
    freedom = 1 - 1 / np.bincount(battles.batch)[battles.batch]
    met, squares = (np.array([each[rows].sum(axis=0) for rows in rows_of]) for each in (freedom, figures**2))
    usual = (np.sum(squares * (weights > 0), axis=0) + _TINY) / np.maximum(met @ (weights > 0), 1)
    spreads = np.sqrt((squares + usual) / (met + 1)[:, np.newaxis])
    unit = np.sum(weights * spreads, axis=0) + _TINY
    # However often an opponent was drawn, it counts for its weight.
    counts = weights * spreads / (met + UNMET_BATTLES)[:, np.newaxis]
    counts *= met @ counts / (met @ counts**2 + _TINY**2)

    features = np.empty((len(freedom), len(varied), _COEFFICIENTS), np.float32)
    moments = np.zeros((len(unit), len(varied), _COEFFICIENTS, _COEFFICIENTS))
    for count, rows in zip(counts, rows_of, strict=True):
        options = battles.options[rows][:, genes[varied]]
        features[rows] = own = _centred(shapes[varied, options], battles.batch[rows], (options != IDLE)[..., None])
        moments += np.multiply.outer(count, _moments(own))
    left = figures / spreads[battles.opponent]
    common = _Regression(features, moments, counts[battles.opponent], left, freedom)
    common.expected[0] = _bends(space, start)[varied]
    heavy = np.flatnonzero((weights[:, 0] > 2 * np.median(weights[weights[:, 0] > 0, 0])) & (met > 0))
    alone = [_Regression.of_score(rows_of[at], features, left, freedom) for at in heavy]

    mean = np.zeros((len(unit), len(genes), _COEFFICIENTS))
    covariance = np.zeros((*mean.shape, _COEFFICIENTS))
    if hint:
        trust = common.take_hint(hint.mean[:, varied] / unit[0])
        mean[0], covariance[0] = trust * hint.mean[0], trust**2 * hint.covariance[0]
    believed, measured = (Curves(space, mean.copy(), covariance.copy()) for _ in range(2))
    if len(varied):
        for regression in [common, *alone] * _SWEEPS:
            regression.sweep()
        for regression, scale in zip([common, *alone], [unit, *(weights * spreads)[heavy, :1]], strict=True):
            believed.add(varied, scale, *regression.posterior())
        measured.mean[:], measured.covariance[:, varied] = believed.mean, 0
        measured.add(varied, unit, *common.unexplained())
    return Surrogate(believed, measured, spreads, met, unit * np.sqrt(common.variance))


class _Regression:
    """In units of one battle's spread. It takes what it explains out of `left`, which others may share.

    `moments` are each term's weighted sums of squares, by f, t, k, k.
    """

    def __init__(self, features: Floats, moments: Vector, weights: Vector, left: Floats, freedom: Vector) -> None:
        self._features = features.reshape(len(weights), features.shape[1] * _COEFFICIENTS)
        self._weights, self._left, self._battles = weights, left, freedom @ weights
        sizes, self._axes = np.linalg.eigh(moments)
        self._evidence = np.maximum(sizes, 0)  # along each axis
        self.expected = np.zeros_like(sizes)  # of a curve of size and bend 1, before any battle
        self._mean, self._doubt, self.variance = np.zeros_like(sizes), 0, np.ones(len(moments))

    @classmethod
    def of_score(cls, rows: slice, features: Floats, left: Floats, freedom: Vector) -> "_Regression":
        own = features[rows]
        return cls(own, _moments(own)[np.newaxis], np.ones((len(own), 1)), left[rows, :1], freedom[rows])

    def take_hint(self, mean: Vector) -> float:
        """Returns the part of it that the first figure bears out, and takes that out of what is left."""
        hinted = self._predict(mean)[:, 0]
        weighted = self._weights[:, 0] * hinted
        trust = float(np.clip((weighted @ self._left[:, 0] + 1) / (weighted @ hinted + 1), 0, 1))
        self._left[:, 0] -= trust * hinted
        return trust

    def sweep(self) -> None:
        """Refits every term at once: its posterior under each size and bend, and then the chance of each."""
        sizes, bends = (each.reshape(-1, 1, 1, 1) for each in np.meshgrid(_SIZES, _BENDS))
        squares = np.sum((self._weights * self._left) ** 2, axis=0)
        self.variance = (squares + self._doubt + 1) / (self._battles + 1)
        variance, expected = self.variance[:, np.newaxis, np.newaxis], bends * self._along(self.expected)
        widening = 1 + sizes**2 * self._evidence / variance
        pull = (self._slopes() + self._evidence * self._mean) / variance + expected / sizes
        variances = sizes**2 / widening
        means = variances * pull
        chances = _chances(np.sum(means * pull - np.log(widening) - expected**2, axis=-1, keepdims=True) / 2)
        target = np.sum(chances * means, axis=0)
        self._within, self._apart = np.sum(chances * variances, axis=0), np.sqrt(chances) * (means - target)
        self._doubt = np.sum(self._evidence * (self._within + np.sum(self._apart**2, axis=0)), axis=(1, 2))
        self._mean += self._step(target - self._mean)

    def posterior(self) -> tuple[Vector, Vector]:
        """Each term's mean and covariance."""
        within = self._within[..., np.newaxis] * np.eye(_COEFFICIENTS)
        return self._back(self._mean, within + np.einsum("sftj,sftk->ftjk", self._apart, self._apart))

    def unexplained(self) -> tuple[Vector, Vector]:
        """The same for what is left, under the widest prior alone."""
        variance = self.variance[:, np.newaxis, np.newaxis]
        variances = 1 / (_SIZES[-1] ** -2 + self._evidence / variance)
        return self._back(variances * self._slopes() / variance, variances[..., np.newaxis] * np.eye(_COEFFICIENTS))

    def _step(self, move: Vector) -> Vector:
        """Terms that overlap would each explain the same thing, so the move shrinks by as much as they do."""
        effect = self._predict(np.einsum("...jk,...k->...j", self._axes, move))
        apart, together = np.sum(self._evidence * move**2, axis=(1, 2)), np.sum(self._weights * effect**2, axis=0)
        length = np.minimum((apart + _TINY) / (together + _TINY), 1)
        self._left -= length * effect
        return length[:, np.newaxis, np.newaxis] * move

    def _predict(self, mean: Vector) -> Floats:
        return self._features @ mean.reshape(len(mean), -1).T.astype(np.float32)

    def _slopes(self) -> Vector:
        slopes = (self._weights * self._left).T.astype(np.float32) @ self._features
        return self._along(slopes.reshape(self._evidence.shape))

    def _along(self, vectors: Floats) -> Vector:
        return np.einsum("...jk,...j->...k", self._axes, vectors)

    def _back(self, mean: Vector, covariance: Vector) -> tuple[Vector, Vector]:
        return np.einsum("...jk,...k->...j", self._axes, mean), self._axes @ covariance @ self._axes.swapaxes(-1, -2)


def _moments(features: Floats) -> Vector:
    return (features.transpose(1, 2, 0) @ features.swapaxes(0, 1)).astype(float)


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


def _without_disasters(battles: Battles) -> Vector:
    """The scores, each held to a floor below the median of its batch (winsorised).

    A ruinous probe loses far more to one opponent than to another. No sum of curves explains that, and it would hide
    what the other probes show.
    """
    scores, sizes = battles.figures[:, 0], np.bincount(battles.batch)
    ordered, first = scores[np.lexsort((scores, battles.batch))], sizes.cumsum() - sizes
    medians = ((ordered[first + (sizes - 1) // 2] + ordered[first + sizes // 2]) / 2)[battles.batch]
    # The better half shows the usual spread, whatever became of the worse. Each opponent is lent one usual batch.
    if not (leads := np.maximum(scores - medians, 0)).any():
        return scores
    totals, met = np.bincount(battles.opponent, leads), np.bincount(battles.opponent)
    spreads = (totals + sizes.mean() * leads.mean()) / (met + sizes.mean())
    return np.maximum(scores, medians - _DISASTER * spreads[battles.opponent])


def _centred(rows: Floats, batch: NDArray[np.intp], counts: NDArray[np.bool_] | bool) -> Floats:
    """Each row less the mean of its batch, which cancels the opponent's own level. What does not count becomes 0."""
    order, (_, member_of, sizes) = batch.argsort(), np.unique(batch, return_inverse=True, return_counts=True)
    counted = np.broadcast_to(counts, (*rows.shape[:-1], 1))
    totals, members = (
        np.add.reduceat(each[order], sizes.cumsum() - sizes, dtype=rows.dtype) for each in (rows * counted, counted)
    )
    return (rows - (totals / np.maximum(members, 1))[member_of]) * counted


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

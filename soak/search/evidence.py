"""What probes have shown: for each gene, a curve of how a figure, such as the score, changes with the gene's value.

A probe moves many genes at once, and the probes of a batch meet the same opponent. Only their differences are kept, so
neither that opponent's strength nor the time counts. Curves are over a gene's whole range, so evidence stays good when
the gene moves.

Most genes do nothing, a few do much against one kind of opponent, and some do a little against many. So a curve is
believed in two steps: what stands out against each opponent by itself, and then what is left over the whole panel.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from soak.search.space import ALL_GENES, Indexes, Vector

_SEGMENTS = 8  # straight pieces in a curve
_SMOOTHNESS = 0.7  # the correlation of two neighbouring pieces' slopes
_SHAPE = np.linalg.cholesky(_SMOOTHNESS ** np.abs(np.subtract.outer(np.arange(_SEGMENTS), np.arange(_SEGMENTS))))
# How steep a piece may be, in one battle's spreads, and the chance of each beforehand.
_AGAINST_ONE = {0.0: 0.989, 0.1: 0.01, 0.4: 0.001, 1.6: 0.00001}
_OVER_THE_PANEL = {0.0: 0.87, 0.01: 0.12, 0.04: 0.01, 0.15: 0.001, 0.6: 0.0001}
_UNMET_BATTLES = 20  # with no effect, so that a newcomer's first battles do not swamp the panel's
_TINY = 1e-9


def features(positions: Vector) -> Vector:
    """A curve's height at a position is the sum of its coefficients times these. They are on a new last axis."""
    return np.clip(positions[..., np.newaxis] * _SEGMENTS - np.arange(_SEGMENTS), 0, 1) @ _SHAPE


@dataclass
class _Sums:
    """Against one opponent."""

    battles: float
    squares: Vector  # of what the curves leave unexplained, by figure, by figure
    spread: Vector  # of the features: by gene, by piece, by piece
    slopes: Vector  # features times figures: by figure, by gene, by piece
    curves: Vector  # as last believed


class ProbeEvidence:
    def __init__(self, figures: int) -> None:
        self._figures = figures
        self._sums: dict[str, _Sums] = {}

    def tell(self, opponent: str, genes: Indexes, positions: Vector, figures: Vector) -> None:
        """A batch: a row of positions and a row of figures for each probe."""
        sums, shapes = self._against(opponent), features(positions).swapaxes(0, 1)
        shapes -= shapes.mean(axis=1, keepdims=True)
        curves, spread = sums.curves[:, genes], shapes.swapaxes(1, 2) @ shapes
        # What the other genes are known to do is taken out, since for each gene that is noise.
        unexplained = figures - figures.mean(axis=0) - np.tensordot(shapes, curves, ([0, 2], [1, 2]))
        sums.battles += len(figures) - 1
        sums.squares += unexplained.T @ unexplained
        sums.spread[genes] += spread
        sums.slopes[:, genes] += (unexplained.T @ shapes).swapaxes(0, 1) + _times(spread, curves)

    def battles(self, opponent: str) -> float:
        return self._against(opponent).battles + _UNMET_BATTLES

    def covariance(self, opponent: str) -> Vector:
        """Of one battle's figures, apart from what the genes are known to do."""
        sums = self._against(opponent)
        return sums.squares / max(sums.battles, 1) + _TINY * np.eye(self._figures)

    def fade(self, kept: float) -> None:
        """Genes interact, so what was learnt of one holds less as the others move."""
        for sums in self._sums.values():
            sums.battles *= kept
            for each in (sums.squares, sums.spread, sums.slopes):
                each *= kept

    def curves(self, genes: Indexes, weights: Mapping[str, Vector]) -> Vector:
        """By figure, by gene, by piece: the sum over these opponents, each of which has a weight for each figure."""
        panel, weight = [self._against(name) for name in weights], np.array(list(weights.values())).T
        noise = np.sqrt([np.diag(self.covariance(name)) for name in weights]).T
        battles = np.array([self.battles(name) for name in weights])
        spread = np.array([each.spread[genes] for each in panel])
        slopes = np.stack([each.slopes[:, genes] for each in panel], axis=1)
        unit = noise[..., np.newaxis, np.newaxis]
        particular = unit * _believed(spread, slopes / unit, _AGAINST_ONE)
        for place, each in enumerate(panel):
            each.curves[:, genes] = particular[:, place]

        # The rest of the panel is treated as one opponent, whose battles are the weighted sums of theirs.
        rest = np.einsum("fo,fogk->fgk", weight / battles, slopes - _times(spread, particular))
        shares = weight / (weight.sum(axis=1, keepdims=True) + _TINY)
        unit = np.sum(weight * noise, axis=1)[:, np.newaxis, np.newaxis] + _TINY
        precision = unit**2 / (np.sum((weight * noise) ** 2 / battles, axis=1)[:, np.newaxis, np.newaxis] + _TINY**2)
        spread = np.tensordot(shares / battles, spread, 1) * precision[..., np.newaxis]
        common = unit * _believed(spread, rest * precision / unit, _OVER_THE_PANEL)
        return np.einsum("fo,fogk->fgk", weight, particular) + common

    def _against(self, opponent: str) -> _Sums:
        if opponent not in self._sums:
            figures, shape = self._figures, (len(ALL_GENES), _SEGMENTS)
            arrays = (figures, figures), (*shape, _SEGMENTS), (figures, *shape), (figures, *shape)
            self._sums[opponent] = _Sums(0, *map(np.zeros, arrays))
        return self._sums[opponent]


def _believed(spread: Vector, slopes: Vector, prior: Mapping[float, float]) -> Vector:
    """The posterior mean of a regression with unit noise, under a mixture of normal priors."""
    sizes, axes = np.linalg.eigh(spread)
    along = _times(axes.swapaxes(-1, -2), slopes)
    variances = np.reshape(list(prior), (-1,) + (1,) * slopes.ndim) ** 2
    widening = 1 + variances * np.maximum(sizes, 0)
    means = variances / widening * along
    odds = np.sum(means * along - np.log(widening), axis=-1, keepdims=True) / 2
    odds += np.log(list(prior.values())).reshape(variances.shape)
    chances = np.exp(odds - odds.max(axis=0))
    return _times(axes, np.sum(chances * means, axis=0) / chances.sum(axis=0))


def _times(matrices: Vector, vectors: Vector) -> Vector:
    return np.einsum("...jk,...k->...j", matrices, vectors)

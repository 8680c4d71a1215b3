"""An evolution strategy for a hundred genes, most of them tuned or idle, under noise far larger than their effects.

It holds a curve for each gene, of the score and of the depth inside each limit of the role. Its centre is the best
that those curves promise near the elite, and its probes stray from the centre as far as the curves say is cheap. A
strategy that moves every gene in each generation, as CMA-ES does, loses more on the tuned ones than it gains.
"""

from collections.abc import Sequence

import numpy as np

from personas.genes import Gene
from personas.genome import Genome
from soak.search.evidence import features
from soak.search.space import ALL_GENES, ROLE_GENES, SWITCHES, Indexes, Vector, decode, encode, movable

LIMITS = 3  # of a role: its two borders, and the part of its battles that must be in it
# Steps are in mutation sizes. The evidence of a probe grows with the square of its step.
_PROBE_STEPS = np.array([-1.7, -0.7, 0, 0.7, 1.7])
_PROBE_CHANCES = np.array([0.3, 0.12, 0.16, 0.12, 0.3])
_FLIP_CHANCES = np.array([0.04, 0, 0.92, 0, 0.04])
_UNDO_CHANCE = 0.35  # for each of the centre's moves: one that was wrongly believed would never be tested again
_DEAR = 0.003  # a step that is believed to lose this much score is probed 1/e as often
_CENTRE_STEPS = np.linspace(-2.5, 2.5, 41)
# Of score, for any move and for its square: the elite's values are proven, and the curves are not.
_LEAST_COST, _MOVE_COST = 0.0001, 0.012
_STIFFNESS = (0.004, 0.03, 0.2)  # of score, for the square of the depth that is lacking
_BLAME, _RECOVERY = 0.8, 0.07  # of trust: lost by a move that promised everything, and regained in a generation
_SWITCH_SLACK = 0.15  # margins
_REACH = np.array([0.5 if gene.name in ROLE_GENES else 1 for gene in ALL_GENES])


class Strategy:
    def __init__(self, rng: np.random.Generator) -> None:
        self.curves = np.zeros((1 + LIMITS, *features(np.zeros(len(ALL_GENES))).shape))  # the score's first
        self._trust = np.ones(len(ALL_GENES))  # in the gain that each gene's curve promises
        self._rng = rng

    def probes(self, elite: Genome, centre: Genome, genes: Sequence[Gene], size: float, count: int) -> list[Genome]:
        vector, moved = encode(centre), movable(genes)
        options = _options(vector, moved, size * _PROBE_STEPS)
        drops = np.minimum(self._gains(vector, moved, options), 0)
        losses = drops[0] - _STIFFNESS[0] * np.sum(drops[1:] ** 2, axis=0)
        chances = np.where(SWITCHES[moved, np.newaxis], _FLIP_CHANCES, _PROBE_CHANCES) * np.exp(losses / _DEAR)
        bounds = np.cumsum(chances / chances.sum(axis=1, keepdims=True), axis=1)[:, :-1]
        choices = np.sum(self._rng.random((count, len(moved), 1)) > bounds, axis=2)
        positions, proven = options[np.arange(len(moved)), choices], encode(elite)[moved]
        undone = (proven != vector[moved]) & (self._rng.random(positions.shape) < _UNDO_CHANCE)
        return [_changed(centre, vector, moved, each) for each in np.where(undone, proven, positions)]

    def best(self, elite: Genome, genes: Sequence[Gene], size: float, room: Vector) -> tuple[Genome, float]:
        """The centre, and what it is believed to gain. `room` is the depth that it may give up inside each limit."""
        vector, moved = encode(elite), movable(genes)
        options, rows = _options(vector, moved, size * _CENTRE_STEPS), np.arange(len(moved))
        gains, moves = self._gains(vector, moved, options), options - vector[moved, np.newaxis]
        gains[0] = np.minimum(gains[0], gains[0] * self._trust[moved, np.newaxis])
        worth, depths = gains[0] - _LEAST_COST * (moves != 0) - _MOVE_COST * moves**2, gains[1:]
        # A switch cannot be thrown in part, and what other genes could give back for it is seldom so once it is.
        costly = np.any(depths < -_SWITCH_SLACK - np.maximum(room, 0)[:, np.newaxis, np.newaxis], axis=0)
        worth[costly & SWITCHES[moved, np.newaxis]] = -np.inf
        chosen = np.full(len(moved), len(_CENTRE_STEPS) // 2)
        # One gene at a time. Soft limits first, so that a gain may be taken before the move that pays for it.
        for stiffness in _STIFFNESS:
            while True:
                held = depths[:, rows, chosen]
                left = (room + held.sum(axis=1))[:, np.newaxis, np.newaxis] + depths - held[..., np.newaxis]
                total = worth - stiffness * np.sum(np.minimum(left, 0) ** 2, axis=0)
                rises = total - total[rows, chosen, np.newaxis]
                gene, option = np.unravel_index(rises.argmax(), rises.shape)
                if rises[gene, option] < 1e-6:
                    break
                chosen[gene] = option
        return _changed(elite, vector, moved, options[rows, chosen]), float(gains[0, rows, chosen].sum())

    def blame(self, elite: Genome, centre: Genome) -> None:
        """For a centre that lost. Its moves lose trust by their parts of its promise, so the rest get their turn."""
        every = np.arange(len(ALL_GENES))
        promised = self._trust * np.maximum(
            self._gains(encode(elite), every, encode(centre)[:, np.newaxis])[0, :, 0], 0
        )
        self._trust *= 1 - _BLAME * promised / (promised.sum() + 1e-12)

    def forgive(self) -> None:
        self._trust = np.minimum(self._trust * (1 + _RECOVERY), 1)

    def _gains(self, vector: Vector, moved: Indexes, options: Vector) -> Vector:
        """By figure, by gene, by option."""
        changes = features(options) - features(vector[moved, np.newaxis])
        return np.einsum("fgk,gok->fgo", self.curves[:, moved], changes)


def _options(vector: Vector, moved: Indexes, steps: Vector) -> Vector:
    """By gene, by step. Any step throws a switch."""
    start = vector[moved, np.newaxis]
    stepped = np.clip(start + _REACH[moved, np.newaxis] * steps, 0, 1)
    return np.where(SWITCHES[moved, np.newaxis], np.where(steps == 0, start, 1 - start), stepped)


def _changed(genome: Genome, vector: Vector, moved: Indexes, positions: Vector) -> Genome:
    changed = vector.copy()
    changed[moved] = positions
    return decode(genome, changed, np.flatnonzero(changed != vector))

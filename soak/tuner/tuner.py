"""Bayesian optimisation with a sparse additive surrogate, for few or hundreds of genes under heavy noise."""

from collections import deque
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from personas.genes import Value
from soak.tuner.model import UNMET_BATTLES, Battles, Curves, Surrogate, fit
from soak.tuner.space import GeneSpace, Options, Values, Vector

_SURE = 2.5  # standard deviations: a gain that is larger is beyond doubt
_TOLERANCE = 0.6  # what all the steps of a probe may be believed to lose, in one battle's spreads
_STAYING = 0.2  # the odds that a probe leaves a number where it is
_STIFFNESS = (0.01, 0.1, 1, 10)  # score for the square of a limit's breach, each in one battle's spreads
_LIMITS_WORTH = 0.03  # of learning about a limit, beside learning about the score
_REFIT_AFTER = 0.15  # of the battles, when so many are new


class Result(NamedTuple):
    """One battle of a probe. It is compared only with those that have the same opponent and batch."""

    opponent: str
    batch: Hashable
    score: float  # to be made as high as possible
    limited: Sequence[float] = ()  # the figures that `room` limits
    cost: float = 1  # in any unit


class Tuner:
    """Additive Bayesian optimisation (Kandasamy, Schneider and Poczos, arXiv 1503.01673), by ask and tell.

    Every probe moves most genes at once, and `model.fit` learns a curve for each gene from all of them. The centre has
    each gene where its curve is highest. Probes stray from the centre as far as the curve's upper confidence bound says
    may be cheap, as in CLOP (Coulom, 2011).

    `opponents` gives each one's weight in the mean: one number, or one for the score and each limited figure. `room`
    is how far the mean of each limited figure may fall below its value at `start`; where it is negative, the figure
    must rise. `reach` is a probe's longest step, as a share of a gene's range. Only the latest `memory` battles count.
    `hint` is what was learnt elsewhere. To change any of these, call `aim`: the battles stay.
    """

    def __init__(
        self,
        space: GeneSpace,
        opponents: Mapping[str, float | Sequence[float]],
        start: Values | None = None,
        *,
        room: Sequence[float] = (),
        reach: float = 0.35,
        memory: int = 24_000,
        seed: int | np.random.Generator | None = None,
    ) -> None:
        self.space, self.reach, self._rng = space, reach, np.random.default_rng(seed)
        self.hint: Curves | None = None  # used from the next fit
        self._told: deque[tuple[NDArray[np.int16], Result]] = deque(maxlen=memory)
        self._opponents: Mapping[str, float | Sequence[float]] = {}
        self.start: Values = {}
        self._model: Surrogate | None = None
        self._centre: dict[str, Value] | None = None
        self._limits: tuple[list[float], Values, bool] = [], {}, False
        self._new = 0
        self.aim(opponents, start or space.defaults, room)

    def aim(
        self,
        opponents: Mapping[str, float | Sequence[float]],
        start: Values,
        room: Sequence[float] = (),
        measured_at: Values | None = None,
        only_sure: bool = False,
    ) -> None:
        """If `room` was `measured_at` an earlier centre, the next makes up for what the curves got wrong there.

        With `only_sure`, the centre moves a gene only for a limit's sake or for a gain that is beyond doubt.
        """
        if (opponents, start) != (self._opponents, self.start):
            weights = np.array([np.broadcast_to(each, 1 + len(room)) for each in opponents.values()], float)
            self._weights, self._model = weights / weights.sum(axis=0), None
            self._opponents, self.start = opponents, start
        if (limits := (list(room), measured_at or start, only_sure)) != self._limits:
            self._limits, self._centre = limits, None

    def ask(self, count: int = 8) -> list[dict[str, Value]]:
        """A batch of probes. Fight them all against the same opponents."""
        space, model, centre = self.space, self.model, self.centre
        here, active = space.encode(centre), space.active(centre)
        gains, errors = model.curves.gains(here)
        hopes = np.minimum(gains + errors, 0)
        worth = hopes[0] - _STIFFNESS[0] * self._breach(hopes[1:])
        each_gene = 1 / np.sqrt(max(active.sum(), 1))
        chances = self._steps(here, each_gene) * np.exp(worth / (_TOLERANCE * each_gene * model.noise[0]))
        bounds = np.cumsum(chances, axis=1) / chances.sum(axis=1, keepdims=True)
        drawn = np.sum(self._spread(count, len(here))[..., np.newaxis] > bounds, axis=2)
        return [space.decode(np.where(active, each, here), centre, here) for each in drawn]

    def draw_opponents(self, count: int = 1) -> list[str]:
        """They tend to Neyman's allocation, which learns most for the cost: weight times spread over its root.

        Those not met yet get at most half of the draws, so that in a large field it goes back to the ones that teach.
        """
        model, costs = self.model, {result.opponent: result.cost for _, result in self._told}
        cost = np.array([costs.get(name, 0) for name in self._opponents]) + 0.0
        cost[cost == 0] = np.median(list(costs.values()) or [1]) or 1
        needs = (self._weights * model.spreads / np.sum(self._weights * model.spreads, axis=0)) ** 2
        due = np.sqrt((needs[:, 0] + _LIMITS_WORTH * needs[:, 1:].sum(axis=1)) / cost)
        chances = due * (due / due.sum() * model.met.sum() + UNMET_BATTLES) / (model.met + UNMET_BATTLES)
        new, known = ((self._weights[:, 0] > 0) & each for each in (model.met == 0, model.met > 0))
        if chances[new].sum() > chances[known].sum() > 0:
            half = chances[new | known].sum() / 2
            for each in (new, known):
                chances[each] *= half / chances[each].sum()
        return self._rng.choice(list(self._opponents), count, p=chances / chances.sum()).tolist()

    def tell(self, values: Values, *results: Result) -> None:
        self.tell_options(self.space.in_effect(values), *results)

    def tell_options(self, options: Options, *results: Result) -> None:
        """For values that have been through `GeneSpace.in_effect`, which is worth doing once for several tuners."""
        compact = options.astype(np.int16)
        self._told.extend((compact, each) for each in results)
        self._new += len(results)

    def best(self) -> tuple[dict[str, Value], float]:
        """The `centre` from every battle told, and its `promise`."""
        if self._new:
            self._model = None
        return self.centre, self.promise(self.centre)

    def promise(self, values: Values) -> float:
        """What they are believed to gain on `start`."""
        (gains, *_), _ = self.model.curves.gains(self.space.encode(self.start))
        return gains[np.arange(len(gains)), self.space.encode(values)].sum()

    @property
    def centre(self) -> dict[str, Value]:
        """The values that promise most within the limits."""
        model, (room, measured_at, only_sure) = self.model, self._limits
        if self._centre is None:
            start = self.space.encode(self.start)
            gains, errors = model.curves.gains(start)
            worth = gains[0] - only_sure * _SURE * errors[0]
            changes, _ = model.curves.gains(self.space.encode(measured_at))
            self._centre = self.space.decode(self._climb(start, worth, changes[1:], np.array(room)), self.start)
        return self._centre

    @property
    def model(self) -> Surrogate:
        """It may lag a little behind what was told, since a fit takes time."""
        if self._model is None or self._new > _REFIT_AFTER * len(self._told):
            self._model = fit(self.space, self._battles(), self._weights, self.space.encode(self.start), self.hint)
            self._new, self._centre = 0, None
        return self._model

    def probes_by_option(self) -> NDArray[np.intp]:
        """By gene, by option: how many of the probes that count have had it."""
        probes = list({id(options): options for options, _ in self._told}.values())
        return np.sum(
            np.reshape(probes, (-1, len(self.space.genes), 1)) == np.arange(self.space.positions.shape[1]), axis=0
        )

    def _battles(self) -> Battles:
        places = {name: place for place, name in enumerate(self._opponents)}
        told = sorted((each for each in self._told if each[1].opponent in places), key=lambda e: places[e[1].opponent])
        batches: dict[Hashable, int] = {}
        return Battles(
            np.array([options for options, _ in told], np.int16).reshape(len(told), len(self.space.genes)),
            np.array([(each.score, *each.limited) for _, each in told]).reshape(len(told), self._weights.shape[1]),
            np.array([places[each.opponent] for _, each in told], np.intp),
            np.array([batches.setdefault((each.opponent, each.batch), len(batches)) for _, each in told], np.intp),
        )

    def _spread(self, count: int, genes: int) -> Vector:
        """By probe, by gene: from 0 to 1. It is a Latin hypercube, so each gene is spread evenly within the batch.

        The probes come in opposite pairs, so that no gene's curvature is taken for another's slope.
        """
        pairs = (count + 1) // 2
        strata = self._rng.permuted(np.tile(np.arange(pairs), (genes, 1)), axis=1).T
        offsets = (strata + self._rng.random(strata.shape)) / (2 * pairs) * self._rng.choice([-1, 1], strata.shape)
        return 0.5 + np.concatenate([offsets, -offsets])[:count]

    def _steps(self, here: Options, other_choice: float) -> Vector:
        """By gene, by option: its chance before any evidence. A long step teaches more than a short one."""
        positions, genes = self.space.positions, np.arange(len(here))
        exists, steps = ~np.isnan(positions), np.abs(positions - positions[genes, here, np.newaxis])
        shortest = np.where(steps > 0, steps, 1).min(axis=1, keepdims=True)
        numbers = np.where(steps <= np.maximum(self.reach, shortest), steps, 0)
        chances = np.where(self.space.is_choice[:, np.newaxis], exists & (steps > 0), numbers)
        chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1e-12)
        chances[genes, here] = np.where(self.space.is_choice, 1 / other_choice, _STAYING)
        return chances

    def _breach(self, changes: Vector, held: Vector | float = 0) -> Vector:
        """In score, for changes of the limited figures by gene and option."""
        noise = self.model.noise[:, np.newaxis, np.newaxis]
        return noise[0] * np.sum((np.minimum(changes + held, 0) / noise[1:]) ** 2, axis=0)

    def _climb(self, start: Options, worth: Vector, changes: Vector, room: Vector) -> Options:
        """One gene at a time. The limits are soft at first, so a gain may be taken before the move that pays for it."""
        genes, worth = np.arange(len(start)), np.where(np.isnan(self.space.positions), -np.inf, worth)
        worth[genes, start] = 1e-12  # it wins a tie
        chosen = worth.argmax(axis=1)
        idle = ~self.space.active(self.space.decode(chosen, self.start))
        worth[idle], chosen[idle] = -np.inf, start[idle]
        worth[idle, start[idle]] = 0
        for stiffness in _STIFFNESS:
            while True:
                held = changes[:, genes, chosen]
                others = room[:, np.newaxis] + held.sum(axis=1, keepdims=True) - held
                total = worth - stiffness * self._breach(changes, others[..., np.newaxis])
                rises = total - total[genes, chosen, np.newaxis]
                gene, option = np.unravel_index(rises.argmax(), rises.shape)
                if rises[gene, option] <= 0:
                    break
                chosen[gene] = option
        return np.where(self.space.active(self.space.decode(chosen, self.start)), chosen, start)

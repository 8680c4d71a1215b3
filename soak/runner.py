"""Keeps a pool of workers full of a learner's battles until the budget is spent."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event

from personas.errors import PersonasError
from soak.search.learner import Learner
from soak.workers import Outcome, Pool

_LEAST_WINDOW = 64  # battles in flight; up to twenty workers, their number does not change what a seeded soak does
_SLOW_WINDOW = 8  # against outside bots, where each step of a race would wait minutes behind a longer queue
_POST_SECONDS = 2.0
_CLOSING_SHARE = 0.05  # of the budget, spent on the verdict and on the elites' held-out scores
_CLOSING_BATTLES = 3000
_ENDINGS_FOR_RACES = 4  # so long before the end, what the tuners have learnt is raced for first
_MOST_FAILURES_IN_A_ROW = 50


@dataclass(frozen=True)
class Budget:
    """The soak ends at whichever comes first."""

    seconds: float = math.inf
    battles: float = math.inf


class Runner:
    def __init__(
        self, learner: Learner, pool: Pool, budget: Budget, *, in_order: bool, warn: Callable[[str], None]
    ) -> None:
        """`in_order` takes results in the order that they were asked for, which makes a seeded soak repeatable."""
        self.learner, self.budget = learner, budget
        self.fought = self.failures = 0
        self.battle_cpu_seconds = 0.0
        self._pool, self._repeatable, self._warn = pool, in_order, warn
        self._started = self._posted = time.monotonic()
        self._submitted = self._taken = 0
        self._failures_in_a_row: Counter[str] = Counter()  # by outside bot, as the other battles would hide a dead one
        self._samples = 0  # asked for, and not failed; a league's other battles come on top of the budget
        self._said_stalled, self._has_bots = False, bool(learner.epoch.spec.bots)
        self._early: dict[int, Outcome] = {}

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def progress(self) -> float:
        """The share of the budget spent; 0 for a soak without an end."""
        return min(max(self.elapsed / self.budget.seconds, self._counted / self.budget.battles), 1)

    def run(self, stop: Event, on_tick: Callable[[], None] = lambda: None) -> None:
        """Returns with every finished battle posted."""
        self._fill()
        while self.progress < 1 and not stop.is_set():
            outcomes = self._pool.collect(timeout=0.25)
            self._early |= {outcome.tag[0]: outcome for outcome in outcomes}
            while self._early and (not self._in_order or self._taken in self._early):
                self._take(self._early.pop(min(self._early)))
                if self._taken % (self._window // 2) == 0 or self._taken == self._submitted:
                    self._post()
                self._fill()
            if not self._in_order and time.monotonic() - self._posted > _POST_SECONDS:
                self._post()
            self._fill()  # a cluster may have grown
            on_tick()
        for outcome in [*self._early.values(), *self._pool.collect(timeout=0)]:
            if outcome.result:  # a signal sent to the whole process group fails the battles that it cuts short
                self._take(outcome)
        self._post()

    @property
    def _counted(self) -> int:
        return self.learner.samples + self.learner.unposted

    @property
    def _in_order(self) -> bool:
        """No seed fixes what an outside bot does, and one slow battle would hold up all the others."""
        return self._repeatable and not self._has_bots

    @property
    def _window(self) -> int:
        return max(_SLOW_WINDOW if self._has_bots else _LEAST_WINDOW, self._pool.depth * self._pool.workers)

    def _fill(self) -> None:
        schedule, progress = self.learner.schedule, self.progress
        left = self.fought * (1 - progress) / progress if progress else math.inf
        endings = max((1 - progress) / _CLOSING_SHARE, left / _CLOSING_BATTLES)  # that would fit in what is left
        schedule.races_first = endings < _ENDINGS_FOR_RACES
        if endings < 1:
            schedule.close(int(left))
        while (
            self._submitted - self._taken < self._window and self._samples - self.learner.dropped < self.budget.battles
        ):
            assignment = self.learner.take()
            self._samples += assignment.is_sample
            self._pool.submit(assignment.bout, (self._submitted, assignment))
            self._submitted += 1

    def _take(self, outcome: Outcome) -> None:
        self._taken += 1
        against = f" against {outcome.bout.second.name}" if not outcome.bout.replays else ""
        if outcome.result:
            self.learner.finish(outcome.tag[1], outcome.result)
            self.fought += 1
            self.battle_cpu_seconds += outcome.result.cpu_seconds
            self._failures_in_a_row[against] = 0
            return
        self._warn(str(outcome.failure))
        self.learner.abandon(outcome.tag[1])
        self._samples -= outcome.tag[1].is_sample
        self.failures += 1
        self._failures_in_a_row[against] += 1
        if self._failures_in_a_row[against] >= _MOST_FAILURES_IN_A_ROW:
            self._post()
            raise PersonasError(f"{_MOST_FAILURES_IN_A_ROW} battles in a row{against} failed, so the soak has stopped")

    def _post(self) -> None:
        epoch = self.learner.epoch.number
        self.learner.flush()
        self._posted = time.monotonic()
        spec = self.learner.epoch.spec
        if self.learner.epoch.number != epoch:
            self._has_bots |= bool(spec.bots)  # results that were taken out of order cannot be put back in it
            self._warn(f"Epoch {self.learner.epoch.number} has begun, with a panel of {len(spec.block)}")
        if self.learner.schedule.earnings.nothing_pays and not self._said_stalled:
            self._said_stalled = True
            ladder = "a ladder of more bots" if spec.ladder else "other people's bots to breed against"
            self._warn(
                f"No part of the search has gained anything worth its CPU lately. What would: {ladder} "
                "(`personas new-epoch --ladder PATH...`), or a wider style map (`personas new-epoch --axis`)"
            )

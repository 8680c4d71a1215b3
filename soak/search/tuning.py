"""Runs a cell's evolution strategy: whom its probes meet, what they are worth, and when its centre races."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from archive_server.models import Job
from archive_server.promotion import looks_inside
from archive_server.scorecard import objective_first
from personas.roles import Behaviour, Cell
from soak.search.activity import Activity, Heat, child_of
from soak.search.grid import Grid
from soak.search.snapshot import Snapshot
from soak.search.space import ALL_GENES, Vector, encode
from soak.search.strategy import Strategy

if TYPE_CHECKING:
    from personas.game.battle import BattleResult

_PAIRS_AT_ONCE = 4
_GENERATION = 8  # batches of those
_PROBE_BATTLES = 3
_PROBE_SIZE = 0.8  # of the mutation size, since a probe moves every gene
_KINSHIP = 0.7  # what another role's evidence counts for, on the genes in which the two are alike
_WORTH_A_RACE = 1.4  # probe sizes that the centre has moved
_DEEP_ENOUGH = 1.12  # margins


class Tuner:
    """One cell's, for the whole soak."""

    def __init__(self, cell: Cell, snapshot: Snapshot) -> None:
        self.cell, self.strategy = cell, Strategy(snapshot.rng)
        self.position = np.zeros(len(ALL_GENES))
        self._snapshot = snapshot
        self._spent = np.zeros(len(Behaviour._fields))  # the depth that the steps in the offset should cost
        self._raced, self._racing = self.strategy.offset, False
        self._epoch = self._batches = 0

    def next_activity(self, grid: Grid, kin: Iterable["Tuner"]) -> Activity:
        size = _PROBE_SIZE * self._snapshot.overview.settings.mutation_size
        if not self._racing and np.linalg.norm(self.strategy.offset - self._raced) > _WORTH_A_RACE * size:
            return self._race_centre(grid)
        return self._probe(size, kin)

    def _probe(self, size: float, kin: Iterable["Tuner"]) -> Activity:
        snapshot, elite = self._snapshot, self._snapshot.elite(self.cell)
        base, standing = snapshot.mutator.within_budget(elite.genome), snapshot.elites[self.cell].standing
        centre, chances = self.strategy.centre(base), self._chances()
        self.position = encode(centre)
        battles = _PROBE_BATTLES * snapshot.overview.settings.blocks_per_child
        pairs = []
        for signs, genomes in self.strategy.ask(centre, snapshot.mutator.tunable(centre), size, _PAIRS_AT_ONCE):
            opponents = snapshot.rng.choice(snapshot.block, battles, p=chances).tolist()
            pairs.append(
                (signs, [Heat(child_of([elite], g, self.cell, "probe"), Job.PROBE, opponents) for g in genomes])
            )
        yield [heat for _, heats in pairs for heat in heats]
        for signs, (first, second) in pairs:
            self._learn(signs, first, second, kin, size)
        self._batches += 1
        if self._batches % _GENERATION == 0:
            room = self._margins(standing.preference) - _DEEP_ENOUGH
            # An elite that holds its cell need not get any deeper.
            left = self.strategy.step(
                [each.name for each in snapshot.spec.panel], base, size, np.maximum(room, 0) - self._spent
            )
            self._spent = np.maximum(room, 0) - left

    def _learn(self, signs: Vector, first: Heat, second: Heat, kin: Iterable["Tuner"], size: float) -> None:
        spec = self._snapshot.spec
        shared = [
            (other, _KINSHIP * signs * (np.abs(other.position - self.position) < size))
            for other in kin
            if other.cell.skill == self.cell.skill and other is not self
        ]
        for place, opponent in enumerate(first.opponents):
            one, other, member = first.results[place], second.results[place], spec.panel[opponent]
            self._squares[opponent] += (self._score(one) - self._score(other)) ** 2
            self._turns[opponent] += (one.turns + other.turns) / 2
            taken = _behaviour(one).minus(_behaviour(other))
            tells_role = member.tells_role * len(spec.panel) / len(spec.role_tellers)
            for tuner, weighed in [(self, signs), *shared]:
                leads = np.array([self._score(one) - self._score(other), *tells_role * tuner._margins(taken)])
                tuner.strategy.tell(member.name, weighed, leads)

    def _chances(self) -> Vector:
        """Neyman's allocation, which learns most for the turns spent: by an opponent's spread over its cost's root."""
        if self._epoch != self._snapshot.epoch.number:
            self._epoch, size = self._snapshot.epoch.number, len(self._snapshot.block)
            self._squares, self._turns = np.full(size, 0.01), np.full(size, 8000.0)
        chances = np.sqrt(self._squares / self._turns) * np.isin(self._snapshot.block, self._snapshot.quick)
        return chances / chances.sum()

    def _score(self, result: "BattleResult") -> float:
        return objective_first(self._snapshot.spec, result.share, result.survival)[0]

    def _margins(self, behaviour: Behaviour) -> Vector:
        rules = self._snapshot.spec.rules
        return np.divide(
            behaviour.depth_in(self.cell.role), np.maximum((rules.distance_margin, rules.power_margin), 0.01)
        )

    def _race_centre(self, grid: Grid) -> Activity:
        snapshot, elite, offset = self._snapshot, self._snapshot.elite(self.cell), self.strategy.offset
        centre = child_of(
            [elite], self.strategy.centre(snapshot.mutator.within_budget(elite.genome)), self.cell, "centre"
        )
        self._raced, self._racing, spent = offset, True, self._spent
        try:
            first = Heat(centre, Job.MUTATE, snapshot.block * 2)
            yield [first]
            last = yield from grid.race(centre, Job.RACE, first.receipt.standing)
        finally:
            self._racing = False
        standing, rival, rules = last.receipt.standing, snapshot.elites.get(self.cell), snapshot.spec.rules
        behind = rival and standing.mean + 2 * np.hypot(standing.error, rival.standing.error) < rival.standing.mean
        outside = standing.role != self.cell.role or not looks_inside(rules, standing)
        if last.receipt.outcome == "promoted" or behind or outside:  # its steps are now the elite's, or are undone
            self.strategy.offset, self._raced = self.strategy.offset - offset, np.zeros_like(offset)
            self._spent = self._spent - spent


def _behaviour(result: "BattleResult") -> Behaviour:
    return Behaviour(result.sides[0].mean_distance, result.sides[0].mean_power)

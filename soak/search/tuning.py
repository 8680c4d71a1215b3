"""Runs a cell's evolution strategy: whom its probes meet, what they are worth, and when its centre races."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from archive_server.models import Job
from archive_server.scorecard import objective_first
from personas.genome import Genome
from personas.roles import Behaviour, Cell
from soak.search.activity import Activity, Entrant, Heat, child_of
from soak.search.grid import Grid
from soak.search.snapshot import Snapshot
from soak.search.space import ALL_GENES, Vector, encode
from soak.search.strategy import Strategy

if TYPE_CHECKING:
    from personas.game.battle import BattleResult

_PAIRS_AT_ONCE = 4
_GENERATION = 10  # batches of those
_PROBE_BATTLES = 3
_PROBE_SIZE = 0.8  # of the mutation size, since a probe moves every gene
_KINSHIP = 0.7  # what another role's evidence counts for, on the genes in which the two are alike
_LEAST_SPREAD = 0.04  # a beaten opponent still tells what a gene does to the role
_WORTH_A_RACE = 0.04  # a believed gain is flattered, and a race costs as much as a generation
_FAR_OUT = 0.85  # margins
_DEEP_ENOUGH = 1.12  # margins


class Tuner:
    """One cell's, for the whole soak."""

    def __init__(self, cell: Cell, snapshot: Snapshot) -> None:
        self.cell, self.strategy = cell, Strategy(snapshot.rng)
        self.position = np.zeros(len(ALL_GENES))
        self._snapshot = snapshot
        self._promise = 0.0  # what the steps since the last race are believed to gain
        self._racing = False
        self._epoch = self._batches = 0

    def next_activity(self, grid: Grid, kin: Iterable["Tuner"]) -> Activity:
        size = _PROBE_SIZE * self._snapshot.overview.settings.mutation_size
        elite = self._snapshot.elite(self.cell)
        base = self._snapshot.mutator.within_budget(elite.genome)
        centre = self.strategy.centre(base)
        self.position = encode(centre)
        if not self._racing and self._promise > _WORTH_A_RACE:
            return self._race(grid, child_of([elite], centre, self.cell, "centre"))
        return self._probe(elite, centre, size, kin)

    def _probe(self, elite: Entrant, centre: Genome, size: float, kin: Iterable["Tuner"]) -> Activity:
        snapshot, chances = self._snapshot, self._chances()
        room = np.maximum(self._margins(snapshot.elites[self.cell].standing.preference) - _DEEP_ENOUGH, 0)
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
            self._promise += self.strategy.step([each.name for each in snapshot.spec.panel], elite.genome, size, room)

    def _learn(self, signs: Vector, first: Heat, second: Heat, kin: Iterable["Tuner"], size: float) -> None:
        spec = self._snapshot.spec
        shared = [
            (other, np.outer(self._kinship(other), signs * (np.abs(other.position - self.position) < size)))
            for other in kin
            if other.cell.skill == self.cell.skill and other is not self
        ]
        role_weight = len(spec.panel) / len(spec.role_tellers)
        for place, opponent in enumerate(first.opponents):
            one, other, member = first.results[place], second.results[place], spec.panel[opponent]
            lead = self._score(one) - self._score(other)
            self._squares[opponent] += lead**2 + _LEAST_SPREAD**2
            self._turns[opponent] += (one.turns + other.turns) / 2
            taken = _behaviour(one).minus(_behaviour(other))
            tells_role = member.tells_role * role_weight
            for tuner, weighed in [(self, signs), *shared]:
                leads = np.array([lead, *tells_role * tuner._margins(taken)])
                tuner.strategy.tell(member.name, weighed, leads)

    def _kinship(self, other: "Tuner") -> Vector:
        """For the score and each border. Standing still takes a near persona farther off, and a far one nearer."""
        own, theirs = self.cell.role, other.cell.role
        return _KINSHIP * np.array([1, own.distance_sign == theirs.distance_sign, own.power_sign == theirs.power_sign])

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

    def _race(self, grid: Grid, centre: Entrant) -> Activity:
        """The centre keeps what steering it needed. Its steps are undone if it plainly loses, or stays out of role."""
        goal, raced, self._promise, self._racing = self.strategy.goal.copy(), self.position, 0, True
        try:
            last = yield from grid.race(centre, Job.MUTATE, None)
        finally:
            self._racing = False
        standing, rival = last.receipt.standing, self._snapshot.elites.get(self.cell)
        behind = rival and standing.mean + 2 * np.hypot(standing.error, rival.standing.error) < rival.standing.mean
        steered = encode(last.entrant.genome)
        if behind or self._margins(standing.preference).min() < _FAR_OUT:
            self.strategy.goal[~np.isnan(goal)] = np.nan
        else:
            self.strategy.goal = np.where(steered != raced, steered, self.strategy.goal)


def _behaviour(result: "BattleResult") -> Behaviour:
    return Behaviour(result.sides[0].mean_distance, result.sides[0].mean_power)

"""Runs a cell's evolution strategy: whom its probes meet, what they are worth, and when its centre races."""

from collections import defaultdict
from math import log
from typing import TYPE_CHECKING

import numpy as np

from archive_server.epoch_spec import PanelMember
from archive_server.models import Job
from archive_server.scorecard import objective_first
from personas.brain.state import PARTS
from personas.genome import Genome
from personas.roles import Behaviour, Cell, role_of
from personas.skills import Skill
from soak.search.activity import Activity, Entrant, Heat, child_of
from soak.search.evidence import ProbeEvidence
from soak.search.grid import Grid
from soak.search.snapshot import Snapshot
from soak.search.space import Vector, encode, movable
from soak.search.steering import COMFORTABLY_IN_ROLE
from soak.search.strategy import LIMITS, Strategy

if TYPE_CHECKING:
    from personas.game.battle import BattleResult, Side

_PROBES_AT_ONCE = 8
_PROBE_BATTLES = 3
_GENERATION = 10  # batches
_LONGEST_MEMORY = 120  # generations
_LEAST_SPREAD = 0.02  # a beaten opponent still tells what a gene does to the role
_WORTH_A_RACE = 0.035  # the gain that the centre promises, times the generations since the last race
_LEAST_PROMISE, _MOST_PROMISE = 0.003, 0.02  # a larger one is no reason to hurry: it may rest on few battles
_IN_ROLE_MARGIN = 0.15  # of the battles
_DEEP_ENOUGH = np.array([1.15, 1.15, (COMFORTABLY_IN_ROLE + 0.03) / _IN_ROLE_MARGIN])  # margins
_SOUND, _HOLE_WEIGHT = 0.7, 20  # an opponent counts once more for each 5 points that a hole lies below this score
_AIMS_OR_DODGES = np.array([not part.tactical for part in PARTS for _ in part.genes])
_SCORE, _EDGE, _BEYOND_EDGE, _DEPTHS = range(4)
_FIGURES = _DEPTHS + LIMITS


class Tuner:
    """One cell's, for the whole soak. The cells of a skill share `edges`, the evidence on hitting and dodging.

    A battle's edge is the log of our hit rate over theirs. It rests on thousands of shots, where a score rests on ten
    rounds, so a gene that aims or dodges is judged by its edge, and by the score only where that plainly disagrees.
    """

    def __init__(self, cell: Cell, snapshot: Snapshot, edges: ProbeEvidence) -> None:
        self._cell, self._snapshot, self._strategy = cell, snapshot, Strategy(snapshot.rng)
        self._evidence, self._edges = ProbeEvidence(_FIGURES), edges
        self._turns: dict[str, float] = defaultdict(lambda: 8000.0)
        self._elite: Genome | None = None
        self._batches = self._waited = 0
        self._racing = False

    def next_activity(self, grid: Grid) -> Activity:
        elite = self._snapshot.elite(self._cell)
        if elite.genome != self._elite:
            self._find_centre()
        due = self._promise > _LEAST_PROMISE and min(self._promise, _MOST_PROMISE) * self._waited > _WORTH_A_RACE
        if due and not self._racing:
            return self._race(grid, child_of([elite], self._centre, self._cell, "centre"))
        return self._probe(elite)

    def _probe(self, elite: Entrant) -> Activity:
        snapshot, settings = self._snapshot, self._snapshot.overview.settings
        tunable = snapshot.mutator.tunable(self._centre)
        genomes = self._strategy.probes(self._base, self._centre, tunable, settings.mutation_size, _PROBES_AT_ONCE)
        opponents = snapshot.rng.choice(snapshot.quick, _PROBE_BATTLES * settings.blocks_per_child, p=self._chances())
        heats = [Heat(child_of([elite], each, self._cell, "probe"), Job.PROBE, opponents.tolist()) for each in genomes]
        yield heats
        genes = movable(tunable)
        positions = np.array([encode(each)[genes] for each in genomes])
        for place, opponent in enumerate(opponents):
            member, results = snapshot.spec.panel[opponent], [heat.results[place] for heat in heats]
            kind, figures = _kind(member), np.array([self._figures(each, member) for each in results])
            figures[:, _BEYOND_EDGE] -= self._worth_of_edge(kind) * figures[:, _EDGE]
            self._evidence.tell(kind, genes, positions, figures)
            self._edges.tell(kind, genes, positions, figures[:, [_EDGE]])
            self._turns[kind] += (sum(each.turns for each in results) / len(results) - self._turns[kind]) / 4
        self._batches += 1
        if self._batches % _GENERATION == 0 and self._cell in snapshot.elites:
            self._end_generation()

    def _figures(self, result: "BattleResult", member: PanelMember) -> list[float]:
        spec, (own, theirs) = self._snapshot.spec, result.sides
        score = objective_first(spec, result.share, result.survival)[0]
        taken = Behaviour(own.mean_distance, own.mean_power).minus(member.offered[self._cell.skill])
        in_role = role_of(taken, self._cell.role) == self._cell.role
        return [score, log(_hit_rate(own) / _hit_rate(theirs)), score, *self._depths(taken, in_role)]

    def _worth_of_edge(self, kind: str) -> float:
        """In score. Luck in hits moves the score as skill in them does, so the battles' own spread tells it."""
        covariance = self._evidence.covariance(kind)
        return float(np.clip(covariance[_SCORE, _EDGE] / covariance[_EDGE, _EDGE], 0, 1))

    def _weights(self) -> dict[str, float]:
        """What the score against each kind counts for. A counter on the elite's own mover shows no hole by tying it."""
        snapshot, weights = self._snapshot, defaultdict[str, float](float)
        scores = snapshot.elites[self._cell].standing.by_opponent
        for at in snapshot.quick:
            member, hole = snapshot.spec.panel[at], 0.0
            if member.kind == "counter" and self._cell.skill == Skill.STRONG and member.mover != self._base["mover"]:
                hole = max(_SOUND - (scores[at] or 0), 0)
            weights[_kind(member)] += (1 + _HOLE_WEIGHT * hole) / len(snapshot.block)
        return weights

    def _chances(self) -> Vector:
        """They tend to Neyman's allocation, which learns most for the turns: by spread over the root of cost."""
        kinds = [_kind(self._snapshot.spec.panel[each]) for each in self._snapshot.quick]
        weights, evidence = self._weights(), self._evidence
        variances = np.array([evidence.covariance(each)[_SCORE, _SCORE] for each in kinds]) + _LEAST_SPREAD**2
        chances = variances * [weights[k] ** 2 / kinds.count(k) / self._turns[k] / evidence.battles(k) for k in kinds]
        return chances / chances.sum()

    def _end_generation(self) -> None:
        snapshot = self._snapshot
        weights = {kind: np.array([weight] * _DEPTHS + [0] * LIMITS) for kind, weight in self._weights().items()}
        for member in (snapshot.spec.panel[each] for each in snapshot.quick):
            weights[_kind(member)][_DEPTHS:] += member.tells_role / len(snapshot.spec.role_tellers)
        genes = movable(snapshot.mutator.tunable(self._centre))
        own = self._evidence.curves(genes, weights)
        (edge,) = self._edges.curves(genes, {k: each[[_EDGE]] * self._worth_of_edge(k) for k, each in weights.items()})
        score = np.where(_AIMS_OR_DODGES[genes, np.newaxis], edge + own[_BEYOND_EDGE], own[_SCORE])
        self._strategy.curves[:, genes] = score, *own[_DEPTHS:]
        # Early evidence goes quickly, since the centre then moves most.
        memory = min(self._batches / _GENERATION + 4, _LONGEST_MEMORY)
        self._evidence.fade(1 - 1 / memory)
        self._edges.fade(1 - 0.25 / memory)  # as each of the four roles does
        self._waited += 1
        self._strategy.forgive()
        self._find_centre()

    def _find_centre(self) -> None:
        snapshot, standing = self._snapshot, self._snapshot.elites[self._cell].standing
        self._elite = snapshot.elite(self._cell).genome
        self._base = base = snapshot.mutator.with_idle_parts(snapshot.mutator.within_budget(self._elite))
        size = snapshot.overview.settings.mutation_size
        room = self._depths(standing.preference, standing.in_role) - _DEEP_ENOUGH
        self._centre, self._promise = self._strategy.best(base, snapshot.mutator.tunable(base), size, room)

    def _depths(self, preference: Behaviour, in_role: float) -> Vector:
        """In margins."""
        rules = self._snapshot.spec.rules
        margins = np.maximum((rules.distance_margin, rules.power_margin, _IN_ROLE_MARGIN), 0.01)
        return np.array([*preference.depth_in(self._cell.role), in_role]) / margins

    def _race(self, grid: Grid, centre: Entrant) -> Activity:
        """Its first blocks come at once: it has evidence behind it, and a few unlucky battles should not undo that."""
        snapshot, self._racing, before, base = self._snapshot, True, self._elite, self._base
        opening = Heat(centre, Job.MUTATE, snapshot.quick * (snapshot.spec.rules.proof_blocks - 1))
        try:
            yield [opening]
            last = yield from grid.race(centre, Job.RACE, opening.receipt.standing)
        finally:
            self._racing, self._waited = False, 0
        rival = snapshot.elites.get(self._cell)
        if rival and snapshot.elite(self._cell).genome == before:
            standing = last.receipt.standing
            if not standing.settled or standing.mean < rival.standing.mean - standing.error:
                self._strategy.blame(base, centre.genome)
                self._find_centre()


def _kind(member: PanelMember) -> str:
    """A league's newcomer inherits the evidence on the member that it most resembles."""
    return f"fixed {member.name}" if member.tells_role else f"{member.kind} {member.mover}"


def _hit_rate(side: "Side") -> float:
    return (side.hits + 3) / (side.shots + 30)

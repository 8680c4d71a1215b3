"""CMA-ES on one elite's continuous genes."""

import inspect
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from ribs.archives import CategoricalArchive
from ribs.emitters import EvolutionStrategyEmitter
from ribs.emitters.opt import SeparableCMAEvolutionStrategy

from archive_server.models import Bred, Rules, Standing
from personas.genome import Genome
from personas.roles import Cell
from soak.breeding.space import Indexes, Vector, decode, encode, fold, numeric_genes, switches
from soak.breeding.surface import Surface
from soak.breeding.view import Child, Member, Probe
from soak.racing import Prior, leverage

GENERATIONS = 6
_POPULATION = 18
_OPPONENTS_PER_PROBE = 3
_FLIP_CHANCE = 0.1  # for each switch of a probe: CMA-ES sees only noise, but the surface learns what it is worth
_OUT_OF_ROLE_PENALTY = 0.1  # of an even match's score, for a probe that sits on the role's border
_CENTRE = Prior(-0.01, 0.04)

# pyribs compiles this class's helpers in every process, for seconds; on so few genes NumPy is as fast.
_UncompiledStrategy = type(
    "_UncompiledStrategy",
    (SeparableCMAEvolutionStrategy,),
    {
        name: staticmethod(helper.py_func)
        for name, helper in inspect.getmembers(SeparableCMAEvolutionStrategy, lambda member: hasattr(member, "py_func"))
    },
)


class Search:
    """One short run from an elite. It learns from its latest `ask` alone, so one generation is out at a time.

    Every gene of a probe has moved, so a probe is almost always worse than the elite and never races. What races is
    the centre that the probes lead to.
    """

    def __init__(
        self,
        cell: Cell,
        elite: Member,
        shunned: Indexes,
        *,
        sigma: float,
        rules: Rules,
        surface: Surface,
        rng: np.random.Generator,
    ) -> None:
        """Its probes throw every switch but the `shunned`."""
        self.cell, self.elite = cell, elite
        self._rules, self._surface, self._rng = rules, surface, rng
        self._genes = numeric_genes(elite.genome)
        self._switches = np.setdiff1d(switches(elite.genome), shunned)
        start = elite.vector[self._genes]
        view = CategoricalArchive(solution_dim=len(start), categories=[[str(cell)]])
        view.add_single(start, elite.standing.mean, [str(cell)])
        self._emitter = EvolutionStrategyEmitter(
            view,
            x0=start,
            sigma0=sigma,
            ranker="obj",
            es=_UncompiledStrategy,
            selection_rule="mu",
            restart_rule="basic",
            batch_size=_POPULATION,
            seed=int(rng.integers(2**32)),
        )
        self._asked = np.empty((0, len(start)))
        self._probes = np.empty((0, len(elite.vector)))
        self._results: dict[int, Standing | None] = {}
        self._leverage = 1.0
        self._best_halves: list[Vector] = []

    @property
    def waiting(self) -> bool:
        return len(self._results) < len(self._asked)

    @property
    def finished(self) -> bool:
        return len(self._best_halves) >= GENERATIONS

    def next_generation(self, blocks_per_child: int) -> list[Child]:
        """Its probes all meet the same few opponents, chosen for how much they can tell."""
        weights = np.array(leverage(self.elite.standing.by_opponent))
        chosen = self._rng.choice(len(weights), min(_OPPONENTS_PER_PROBE, len(weights)), False, weights / weights.sum())
        opponents = chosen.tolist() * blocks_per_child
        self._asked, self._results = self._emitter.ask(), {}
        self._leverage = float(weights[chosen].mean())
        self._probes = np.array([self._whole(solution) for solution in self._asked])
        flipped = self._rng.random((_POPULATION, len(self._switches))) < _FLIP_CHANCE
        self._probes[:, self._switches] = np.abs(flipped - self.elite.vector[self._switches])
        return [
            self._child(vector, Probe(opponents, partial(self._report, number, len(opponents))))
            for number, vector in enumerate(self._probes)
        ]

    def centre(self) -> Child:
        """Averaged over the later generations: at this noise, any one of them has wandered."""
        return self._child(self._whole(np.mean(self._best_halves[len(self._best_halves) // 2 :], axis=0)), None)

    def _child(self, vector: Vector, probe: Probe | None) -> Child:
        genome = decode(vector, self.elite.genome, self.elite.vector)
        return Child(genome, self.cell, [self.elite], "cma", _CENTRE, probe=probe)

    def _whole(self, solution: Vector) -> Vector:
        vector = self.elite.vector.copy()
        vector[self._genes] = fold(solution)
        return vector

    def _report(self, number: int, battles: int, standing: Standing | None) -> None:
        self._results[number] = standing
        if self.waiting:
            return
        fought = {each: result for each, result in self._results.items() if result}
        if len(fought) > 2:
            scores = np.array([result.mean for result in fought.values()]) / self._leverage
            preferences = [result.preference for result in fought.values()]
            self._surface.learn(self.cell, self._probes[list(fought)], scores, preferences, battles)
        objective = np.array([self._merit(self._results[each]) for each in range(_POPULATION)])
        nothing = np.zeros(_POPULATION)
        measures = np.full((_POPULATION, 1), str(self.cell), dtype=object)
        self._emitter.tell(self._asked, objective, measures, {"status": nothing, "value": nothing})
        self._best_halves.append(self._asked[np.argsort(objective)[_POPULATION // 2 :]].mean(axis=0))

    def _merit(self, standing: Standing | None) -> float:
        """A probe whose battle crashed ranks last; pyribs would lose the generation to a NaN."""
        if standing is None:
            return -1.0
        depth, rules = standing.preference.depth_in(self.cell.role), self._rules
        margins = (rules.distance_margin, rules.power_margin)
        shortfall = sum(max(1 - own / margin, 0) for own, margin in zip(depth, margins, strict=True) if margin)
        return standing.mean / self._leverage - _OUT_OF_ROLE_PENALTY * shortfall


def recall_probes(children: list[Bred], surface: Surface) -> None:
    """Teaches a new surface the stored probes. A generation is known by its parent, its cell and its opponents."""
    generations: dict[tuple[Any, ...], list[Bred]] = defaultdict(list)
    for child in children:
        persona = child.persona
        met = tuple(opponent for opponent, score in enumerate(child.standing.by_opponent) if score is not None)
        generations[Cell(persona.target, persona.skill), met, *persona.parents].append(child)
    for (cell, met, *_), probes in generations.items():
        if met and len(probes) > _POPULATION // 2:
            scores = np.array([[probe.standing.by_opponent[opponent] for opponent in met] for probe in probes], float)
            vectors = np.array([encode(Genome.from_json(probe.genome)) for probe in probes])
            evened = scores.mean(axis=1) / np.mean(leverage(scores.mean(axis=0).tolist()))
            preferences = [probe.standing.preference for probe in probes]
            surface.learn(cell, vectors, evened, preferences, probes[0].standing.samples)

"""Fills the style map by MAP-Elites, with pyribs' archive, emitters and scheduler.

The server keeps the map. pyribs can neither remove nor rescore an elite, so its archive is refilled from the server's
for each batch. It holds the genes that show in how a persona plays. A child aims and dodges as the champion does.
"""

import inspect

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter, GaussianEmitter, IsoLineEmitter
from ribs.emitters.opt import SeparableCMAEvolutionStrategy
from ribs.schedulers import Scheduler

from archive_server.epoch_spec import StyleSpec
from archive_server.models import Job
from archive_server.style_map import StyleEntry
from personas.genome import Genome
from personas.roles import Cell, Role, role_of
from personas.skills import Skill
from soak.opponents.stock import believed_preference
from soak.search.activity import Activity, Earn, Sampling, child_of
from soak.search.snapshot import Snapshot
from soak.tuner.space import GeneSpace, Vector

_STEPS = {"nudge": 2.5, "swap": 4, "crossover": 1, "cma": 1}  # of each emitter, in mutation sizes
_BATCH = 6  # of each emitter
_RECHECKS = 3  # with each batch
_WORTH = 0.1  # of a point on the whole map, beside one of the strong row

# pyribs compiles this class's helpers in every process, for seconds; on so few genes NumPy is as fast.
_UncompiledStrategy = type(
    "_UncompiledStrategy",
    (SeparableCMAEvolutionStrategy,),
    {
        name: staticmethod(helper.py_func)
        for name, helper in inspect.getmembers(SeparableCMAEvolutionStrategy, lambda member: hasattr(member, "py_func"))
    },
)


class StyleSearch:
    """Lives for one epoch."""

    def __init__(self, snapshot: Snapshot, spec: StyleSpec, earn: Earn) -> None:
        self._snapshot, self._spec, self._earn = snapshot, spec, earn
        self._space = GeneSpace(filter(snapshot.breeding.shows, snapshot.breeding.space.genes))
        # A choice's options lie a whole range apart, so that a short step keeps the mover.
        self._scale = np.array([len(gene.choices) or 1 for gene in self._space.genes])
        self._archive = GridArchive(
            solution_dim=len(self._space.genes),
            dims=[axis.bins for axis in spec.axes],
            ranges=[(axis.low, axis.high) for axis in spec.axes],
            seed=snapshot.seed(),
        )
        self._scheduler: Scheduler | None = None
        self._jury, self._busy = snapshot.spec.jury, False

    def next_activity(self) -> Activity | None:
        """The scheduler is lock-step, so one batch is under way at a time."""
        champion = self._snapshot.champion
        return self._batch(champion) if champion and not self._busy else None

    def _batch(self, champion: Cell) -> Activity:
        snapshot, parent = self._snapshot, self._snapshot.elite(champion)
        holders, breeding = self._look(), snapshot.breeding
        base = breeding.within_budget(breeding.without_habits(parent.genome)).replace(snapshot.spec.role_genes)
        # If a battle crashes, the scheduler that waits for its result is dropped.
        scheduler, self._scheduler, self._busy = self._scheduler or self._new_scheduler(base), None, True
        samplings = []
        for emitter, solution in zip(np.repeat(list(_STEPS), _BATCH).tolist(), scheduler.ask(), strict=True):
            genome = Genome(self._space.decode(self._space.nearest_to(solution / self._scale), base))
            cell = Cell(role_of(believed_preference(genome), Role.TANK), Skill.STRONG)
            samplings.append(snapshot.sampling(child_of([parent], genome, cell, emitter), Job.STYLE, self._jury))
        # Those of an earlier map are checked first, and then the least measured.
        holders.sort(key=lambda e: (e.standing.current, e.standing.blocks + e.standing.held_out_blocks))
        waiting = sum(not each.standing.current for each in holders)
        rechecks = list(map(self._recheck, holders[: max(_RECHECKS, min(waiting, len(samplings)))]))
        try:
            yield [*samplings, *rechecks]
        finally:
            self._busy = False
        standings = [each.receipt.style for each in samplings if each.receipt.style]
        scheduler.tell([each.floor for each in standings], [self._spec.place(each.measures) for each in standings])
        self._scheduler = scheduler
        winners = filter(self._wins_niche, samplings + rechecks)
        yield [snapshot.sampling(each.contender, Job.STYLE, self._jury, held_out=True) for each in winners]

    def _new_scheduler(self, base: Genome) -> Scheduler:
        seed, size = self._snapshot.seed, self._snapshot.overview.settings.mutation_size
        nudge, swap, crossover, cma = (size * each for each in _STEPS.values())
        common = {"archive": self._archive, "batch_size": _BATCH, "x0": self._solution(base)}
        emitters = [
            GaussianEmitter(**common, sigma=nudge, seed=seed()),
            GaussianEmitter(**common, sigma=swap * self._scale, seed=seed()),
            IsoLineEmitter(**common, iso_sigma=crossover, seed=seed()),
            EvolutionStrategyEmitter(**common, sigma0=cma, es=_UncompiledStrategy, seed=seed()),
        ]
        return Scheduler(self._archive, emitters)

    def _solution(self, genome: Genome) -> Vector:
        return self._space.vector(genome) * self._scale

    def _wins_niche(self, sampling: Sampling) -> bool:
        """Such a persona needs only a held-out block to hold it."""
        own = sampling.receipt.style
        if own is None or own.held_out_blocks or own.floor <= self._floors.get(own.niche, -1):
            return False
        self._earn("map", _WORTH * (own.floor - self._floors.get(own.niche, 0)) / self._spec.niches)
        self._floors[own.niche] = own.floor
        return True

    def _recheck(self, entry: StyleEntry) -> Sampling:
        snapshot, own = self._snapshot, entry.standing
        held_out = own.current and own.held_out_blocks < own.blocks - 1
        return snapshot.sampling(snapshot.contender(entry.persona), Job.STYLE, self._jury, held_out=held_out)

    def _look(self) -> list[StyleEntry]:
        snapshot = self._snapshot
        holders = [each for each in snapshot.archive.styles().personas if snapshot.can_run(each.persona)]
        self._floors = {each.standing.niche: each.standing.floor for each in holders}  # rises as children win
        self._archive.clear()
        if holders:
            self._archive.add(
                [self._solution(snapshot.contender(each.persona).genome) for each in holders],
                [each.standing.floor for each in holders],
                [self._spec.place(each.standing.measures) for each in holders],
            )
        return holders

"""Fills the style map by MAP-Elites, with pyribs' archive, emitters and scheduler.

The server keeps the map. pyribs can neither remove nor rescore an elite, so its archive is refilled from the server's
every so often. It holds the genes that show in how a persona plays, and a child takes the rest from the champion.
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
from soak.tuner import GeneSpace

_EMITTERS = ("nudge", "crossover", "cma")
_BATCH = 8  # of each emitter
_BATCHES_BETWEEN_LOOKS = 4
_CHILD_BLOCKS = 3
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
        self._archive = GridArchive(
            solution_dim=len(self._space.genes),
            dims=[axis.bins for axis in spec.axes],
            ranges=[(axis.low, axis.high) for axis in spec.axes],
            seed=snapshot.seed(),
        )
        self._scheduler: Scheduler | None = None
        self._batches, self._busy = 0, False

    def next_activity(self) -> Activity | None:
        """The scheduler is lock-step, so one batch is under way at a time."""
        champion = self._snapshot.champion
        return self._batch(champion) if champion and not self._busy else None

    def _batch(self, champion: Cell) -> Activity:
        snapshot, parent = self._snapshot, self._snapshot.elite(champion)
        if self._batches % _BATCHES_BETWEEN_LOOKS == 0:
            self._look()
        base = snapshot.breeding.within_budget(parent.genome).replace(snapshot.spec.role_genes)
        self._batches += 1
        # If a battle crashes, the scheduler that waits for its result is dropped.
        scheduler, self._scheduler, self._busy = self._scheduler or self._new_scheduler(base), None, True
        solutions, samplings = scheduler.ask(), []
        for emitter, solution in zip(
            np.repeat(_EMITTERS, [len(solutions) - 2 * _BATCH, _BATCH, _BATCH]), solutions, strict=True
        ):
            genome = Genome(self._space.decode(self._space.nearest_to(solution), base))
            cell = Cell(role_of(believed_preference(genome), Role.TANK), Skill.STRONG)
            samplings.append(
                snapshot.sampling(child_of([parent], genome, cell, str(emitter)), Job.STYLE, snapshot.spec.jury)
            )
        rechecks = [self._recheck(self._unchecked.pop()) for _ in range(min(len(samplings) // 2, len(self._unchecked)))]
        try:
            yield [*samplings, *rechecks]
        finally:
            self._busy = False
        standings = [each.receipt.style for each in samplings if each.receipt.style]
        scheduler.tell([each.floor for each in standings], [self._spec.place(each.measures) for each in standings])
        self._scheduler, samplings = scheduler, samplings + rechecks
        while samplings := list(filter(None, map(self._following, samplings))):
            yield samplings

    def _new_scheduler(self, base: Genome) -> Scheduler:
        snapshot, start = self._snapshot, self._space.vector(base)
        size, common = snapshot.overview.settings.mutation_size, {"archive": self._archive, "batch_size": _BATCH}
        founders = list(map(self._space.vector, snapshot.breeding.first_styles(base)))
        emitters = [
            GaussianEmitter(**common, sigma=2 * size, initial_solutions=founders, seed=snapshot.seed()),
            IsoLineEmitter(**common, iso_sigma=size / 3, x0=start, seed=snapshot.seed()),
            EvolutionStrategyEmitter(**common, x0=start, sigma0=size, es=_UncompiledStrategy, seed=snapshot.seed()),
        ]
        return Scheduler(self._archive, emitters)

    def _following(self, last: Sampling) -> Sampling | None:
        """It fights on while it leads its niche's holder, and ends with a held-out block if it tops its floor."""
        own = last.receipt.style
        if own is None or own.held_out_blocks:
            return None
        bar = self._bars.get(own.niche)
        if wins := bar is None or own.floor > bar.floor:
            self._earn("map", _WORTH * (own.floor - (bar.floor if bar else 0)) / self._spec.niches)
            self._bars[own.niche] = own
        hopeful = bar is not None and own.mean > bar.mean and own.blocks < _CHILD_BLOCKS
        return (
            self._snapshot.sampling(last.contender, Job.STYLE, last.opponents, held_out=wins)
            if wins or hopeful
            else None
        )

    def _recheck(self, entry: StyleEntry) -> Sampling:
        snapshot, own = self._snapshot, entry.standing
        held_out = own.current and own.held_out_blocks < own.blocks - 1
        return snapshot.sampling(snapshot.contender(entry.persona), Job.STYLE, snapshot.spec.jury, held_out=held_out)

    def _look(self) -> None:
        snapshot = self._snapshot
        entries = [each for each in snapshot.archive.styles().personas if snapshot.can_run(each.persona)]
        self._bars = {each.standing.niche: each.standing for each in entries}  # rises as children win
        # The last is checked first: those of an earlier map, and then the least measured.
        self._unchecked = sorted(
            entries, key=lambda e: (not e.standing.current, -e.standing.blocks - e.standing.held_out_blocks)
        )
        self._archive.clear()
        if entries:
            self._archive.add(
                [self._space.vector(snapshot.contender(each.persona).genome) for each in entries],
                [each.standing.floor for each in entries],
                [self._spec.place(each.standing.measures) for each in entries],
            )

"""Fills the style map. The server keeps the map; here it is a pyribs archive, which emitters are asked and told by.

pyribs can neither remove nor rescore an elite, so the archive is rebuilt from the server's every so often.
"""

import inspect

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter
from ribs.emitters.opt import SeparableCMAEvolutionStrategy

from archive_server.epoch_spec import StyleSpec
from archive_server.models import Job
from archive_server.style_map import StyleEntry
from personas.genome import GENES, Genome
from personas.roles import Cell, Role, role_of
from personas.skills import Skill
from soak.opponents.stock import believed_preference
from soak.search.activity import Activity, Entrant, Heat, child_of
from soak.search.snapshot import Snapshot
from soak.search.space import ALL_GENES, Indexes, decode, encode, fold, indexes

_BATCH = 10
_BATCHES_BETWEEN_LOOKS = 8
_CHILD_BLOCKS = 3
_SHOWY_NUDGES = 3
_BOLDNESS = 2.0  # times the mutation size: a new niche is further off than a better score

# pyribs compiles this class's helpers in every process, for seconds; on so few genes NumPy is as fast.
_UncompiledStrategy = type(
    "_UncompiledStrategy",
    (SeparableCMAEvolutionStrategy,),
    {
        name: staticmethod(helper.py_func)
        for name, helper in inspect.getmembers(SeparableCMAEvolutionStrategy, lambda member: hasattr(member, "py_func"))
    },
)


def strong_child(parents: list[Entrant], genome: Genome, emitter: str) -> Entrant:
    return child_of(parents, genome, Cell(role_of(believed_preference(genome), Role.TANK), Skill.STRONG), emitter)


class StyleSearch:
    """Lives for one epoch."""

    def __init__(self, snapshot: Snapshot, spec: StyleSpec) -> None:
        self._snapshot, self._spec, self._jury = snapshot, spec, snapshot.spec.jury
        self._archive = GridArchive(
            solution_dim=len(ALL_GENES),
            dims=[axis.bins for axis in spec.axes],
            ranges=[(axis.low, axis.high) for axis in spec.axes],
            extra_fields={"persona": ((), np.int64)},
            seed=snapshot.seed(),
        )
        self._idle: list[tuple[EvolutionStrategyEmitter, Entrant, Indexes]] = []
        self._batches = 0
        self._welcomed: set[int] = set()
        self._look()

    def best_of_each_mover(self) -> list[Entrant]:
        best = {each.persona.mover: each for each in sorted(self._holders.values(), key=lambda e: e.standing.floor)}
        return [self._snapshot.entrant(each.persona) for each in best.values()]

    def next_activity(self) -> Activity:
        self._batches += 1
        if self._batches % _BATCHES_BETWEEN_LOOKS == 0:
            self._look()
        if self._archive.empty:
            return self.offer(self._founders())
        if self._unchecked and (self._batches % 6 == 0 or not self._unchecked[-1].standing.current):
            return self._recheck([self._unchecked.pop() for _ in range(min(_BATCH, len(self._unchecked)))])
        return self._cma() if self._batches % 6 == 1 else self.offer([self._mutant() for _ in range(_BATCH)])

    def newcomers(self) -> Activity | None:
        """Offers the strong personas that a user added. One that was bred here was offered then."""
        added = [
            stored
            for stored in (entry.persona for entry in self._snapshot.overview.carried)
            if stored.emitter in ("user", "import") and stored.skill == Skill.STRONG and stored.id not in self._welcomed
        ]
        self._welcomed |= {each.id for each in added}
        entrants = [self._snapshot.entrant(each) for each in added if self._snapshot.can_run(each)]
        return self._try_out(self._heats(entrants)) if entrants else None

    def _try_out(self, heats: list[Heat]) -> Activity:
        yield heats
        yield from self._follow(heats)

    def offer(self, entrants: list[Entrant]) -> Activity:
        heats = self._heats(entrants)
        yield heats
        self._add(heats)
        yield from self._follow(heats)

    def _founders(self) -> list[Entrant]:
        """A strong elite, or the default genome, on every mover."""
        snapshot = self._snapshot
        strong = [cell for cell in snapshot.elites if cell.skill == Skill.STRONG]
        parents = [snapshot.elite(snapshot.mutator.pick(strong))] if strong else []
        base = snapshot.mutator.within_budget(parents[0].genome if parents else Genome())
        return [strong_child(parents, base.replace({"mover": mover}), "swap") for mover in GENES["mover"].choices]

    def _mutant(self) -> Entrant:
        mutator, size = self._snapshot.mutator, _BOLDNESS * self._snapshot.overview.settings.mutation_size
        parent, mate = self._sample(), self._sample()
        base = mutator.within_budget(parent.genome)
        genome, emitter = mutator.mutate(base, mate.genome, mutator.stylistic(base), size)
        # Most genes hardly show, and a new mover's would all be at their defaults.
        genome = mutator.nudge(
            genome, mutator.showy(genome), size, count=_SHOWY_NUDGES * (2 if emitter == "swap" else 1)
        )
        return strong_child([parent, mate] if emitter == "crossover" else [parent], genome, emitter)

    def _cma(self) -> Activity:
        """CMA-ME: one emitter climbs from one persona for as long as its batches improve the map."""
        emitter, parent, genes = self._idle.pop() if self._idle else self._new_emitter()
        solutions, base = emitter.ask(), self._snapshot.mutator.within_budget(parent.genome)
        heats = self._heats([strong_child([parent], decode(base, fold(each), genes), "cma") for each in solutions])
        yield heats
        emitter.tell(solutions, *self._add(heats))
        if not emitter.restarts:
            self._idle.append((emitter, parent, genes))
        yield from self._follow(heats)

    def _new_emitter(self) -> tuple[EvolutionStrategyEmitter, Entrant, Indexes]:
        snapshot, parent = self._snapshot, self._sample()
        emitter = EvolutionStrategyEmitter(
            self._archive,
            x0=encode(parent.genome),
            sigma0=snapshot.overview.settings.mutation_size,
            es=_UncompiledStrategy,
            batch_size=_BATCH,
            seed=snapshot.seed(),
        )
        return emitter, parent, indexes(gene for gene in snapshot.mutator.stylistic(parent.genome) if not gene.choices)

    def _follow(self, heats: list[Heat]) -> Activity:
        """Fights on while a persona leads its niche's holder, and ends with a held-out block if it tops its floor."""
        while heats := [following for heat in heats if (following := self._next_heat(heat))]:
            yield heats

    def _next_heat(self, heat: Heat) -> Heat | None:
        own = heat.receipt.style
        if own is None or own.held_out_blocks:
            return None
        bar = self._bars.get(own.niche)
        wins = bar is None or own.floor > bar.floor
        hopeful = bar is not None and own.mean > bar.mean and own.blocks < _CHILD_BLOCKS
        if wins:
            self._bars[own.niche] = own
        return Heat(heat.entrant, Job.STYLE, self._jury, held_out=wins) if wins or hopeful else None

    def _recheck(self, entries: list[StyleEntry]) -> Activity:
        heats = self._heats([self._snapshot.entrant(each.persona) for each in entries])
        for heat, entry in zip(heats, entries, strict=True):
            heat.held_out = entry.standing.current and entry.standing.held_out_blocks < entry.standing.blocks - 1
        return self._try_out(heats)

    def _heats(self, entrants: list[Entrant]) -> list[Heat]:
        return [Heat(entrant, Job.STYLE, self._jury) for entrant in entrants]

    def _add(self, heats: list[Heat]) -> tuple[list[float], list[list[float]], dict[str, np.ndarray]]:
        """What an emitter is told: the scores, the measures, and what each did for the map."""
        standings = [heat.receipt.style for heat in heats if heat.receipt.style]
        scores, measures = [each.floor for each in standings], [self._spec.place(each.measures) for each in standings]
        self._entrants |= {heat.entrant.id: heat.entrant for heat in heats}
        vectors, ids = [encode(heat.entrant.genome) for heat in heats], [heat.entrant.id for heat in heats]
        return scores, measures, self._archive.add(vectors, scores, measures, persona=ids)

    def _sample(self) -> Entrant:
        id = int(self._archive.sample_elites(1)["persona"][0])
        return self._entrants.get(id) or self._snapshot.entrant(self._holders[id].persona)

    def _look(self) -> None:
        entries = [each for each in self._snapshot.archive.styles().personas if self._snapshot.can_run(each.persona)]
        self._holders = {each.persona.id: each for each in entries}
        self._bars = {each.standing.niche: each.standing for each in entries}  # rises as children win
        self._entrants: dict[int, Entrant] = {}
        # The last is checked first: those of an earlier map, and then the least measured.
        self._unchecked = sorted(
            entries, key=lambda e: (not e.standing.current, -e.standing.blocks - e.standing.held_out_blocks)
        )
        self._archive.clear()
        if entries:
            self._archive.add(
                np.zeros((len(entries), len(ALL_GENES))),  # parents are found by their id
                [each.standing.floor for each in entries],
                [self._spec.place(each.standing.measures) for each in entries],
                persona=list(self._holders),
            )

"""Fills the twelve cells and defends them: the race, and the re-checks of candidates and elites."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager

import numpy as np

from archive_server import race
from archive_server.models import Entry, Job, Standing
from archive_server.race import Step
from personas.genome import Genome
from personas.roles import CELLS, Cell
from personas.skills import Skill
from soak.search.activity import Activity, Entrant, Heat, Request, child_of
from soak.search.snapshot import Snapshot
from soak.search.steering import steer

# A cell's claim on battles. A handicapped cell is there to be beaten, so it gets few.
_WEIGHTS = {Skill.WEAK: 1, Skill.MEDIAN: 1, Skill.STRONG: 14}
_FOUNDING_TRIES = 10  # an empty cell comes first for this long, and no longer: it may be out of reach
_STEERING_TRIES = 3


class Grid:
    """Lives for one epoch."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._racing: list[Entrant] = []
        self._turns: Counter[tuple[str, Cell]] = Counter()
        self._tried: set[tuple[int, int]] = set()  # candidates, each with the samples that it then had
        self._founding: Counter[Cell] = Counter()

    def cell_in_turn(self, purpose: str) -> Cell:
        weights = {cell: _WEIGHTS[cell.skill] for cell in self._snapshot.elites or CELLS}
        cell = min(weights, key=lambda each: (self._turns[purpose, each] + self._snapshot.rng.random()) / weights[each])
        self._turns[purpose, cell] += 1
        return cell

    def urgent(self) -> Activity | None:
        """Carried personas are scored first, and then empty cells are filled."""
        snapshot = self._snapshot
        for entry in snapshot.overview.carried:
            if self._is_free(entry):
                return self._resume(entry)
        for cell in self._unclaimed():
            if self._founding[cell] < _FOUNDING_TRIES:
                self._founding[cell] += 1
                return self.second_chance(cell) or self.mutant(cell)
        return None

    def mutant(self, cell: Cell | None = None) -> Activity:
        """A child of the cell's elite, else of its best candidate, else of the default genome."""
        snapshot, mutator, rules = self._snapshot, self._snapshot.mutator, self._snapshot.spec.rules
        empty = self._unclaimed()
        cell = cell or (mutator.pick(empty) if snapshot.rng.random() < len(empty) / 4 else self.cell_in_turn("mutant"))
        state = snapshot.overview.cells[CELLS.index(cell)]
        entry = snapshot.elites.get(cell) or next(
            (each for each in state.candidates if each.standing.blocks and snapshot.can_run(each.persona)), None
        )
        if entry is None:
            founder = mutator.within_budget(steer(Genome(), None, cell.role, rules))
            return self.contest(child_of([], founder, cell, "founder"))
        parents = [snapshot.entrant(entry.persona, cell)]
        mate = snapshot.elite(mutator.pick(list(snapshot.elites))) if snapshot.elites else parents[0]
        base, size = mutator.within_budget(parents[0].genome), snapshot.overview.settings.mutation_size
        if cell not in snapshot.elites:
            base = steer(base, entry.standing, cell.role, rules)
            if base != parents[0].genome and self._founding[cell] % 2:
                return self.contest(child_of(parents, base, cell, "steer"))
        genome, emitter = mutator.mutate(base, mate.genome, mutator.tunable(base), size)
        return self.contest(child_of([*parents, mate] if emitter == "crossover" else parents, genome, cell, emitter))

    def second_chance(self, only: Cell | None = None) -> Activity | None:
        """For a candidate that has nearly the chance that a race asks. Its rival may have been lucky."""
        snapshot, rules = self._snapshot, self._snapshot.spec.rules
        lenient = rules.model_copy(update={"fair_chance": 0.7 * rules.fair_chance})
        for state in snapshot.overview.cells:
            rival = self._standing_to_beat(state.cell)
            for entry in state.candidates if only in (None, state.cell) else []:
                if (
                    entry.standing.blocks
                    and self._is_free(entry)
                    and race.next_step(lenient, entry.standing, rival).goes_on
                ):
                    return self._resume(entry)
        return None

    def recheck(self, *, held_out_only: bool = False) -> Activity:
        """Selecting blocks wear off an elite's luck; held-out ones sharpen the score shown."""
        snapshot, cell = self._snapshot, self.cell_in_turn("re-check")
        standing = snapshot.elites[cell].standing
        held_out = held_out_only or standing.held_out_blocks < standing.blocks
        yield [Heat(snapshot.elite(cell), Job.ELITE, snapshot.block, held_out)]

    def contest(self, entrant: Entrant, job: Job = Job.MUTATE, standing: Standing | None = None) -> Activity:
        """For a persona that may well be hopeless."""
        yield from self.race(entrant, job, standing, staged=True)

    def race(
        self, entrant: Entrant, job: Job, standing: Standing | None, staged: bool = False
    ) -> Generator[Request, None, Heat]:
        """Fights until the epoch's rule ends the race, and returns the last heat. A miss of the role is steered.

        Only a `staged` race may end before the rule's least blocks: any other entrant has evidence behind it.
        """
        cell, rules = entrant.cell, self._snapshot.spec.rules
        for _ in range(1 + _STEERING_TRIES):
            with self._entered(entrant):
                heat = yield from self._run(entrant, job, standing, staged)
            standing = heat.receipt.standing
            missed = standing.role != cell.role or not race.may_settle(rules, standing)
            if not missed or (staged and not race.has_chance(rules, standing, self._standing_to_beat(cell))):
                break
            genome = steer(entrant.genome, standing, cell.role, rules)
            if genome == entrant.genome:
                break
            entrant, job, standing, staged = child_of([entrant], genome, cell, "steer"), Job.RACE, None, False
        return heat

    def _run(
        self, entrant: Entrant, job: Job, standing: Standing | None, staged: bool
    ) -> Generator[Request, None, Heat]:
        snapshot = self._snapshot
        step = self._step(standing, entrant.cell) if standing else Step.SELECT
        while True:
            rival = snapshot.elites.get(entrant.cell)
            heats = [Heat(entrant, job, self._opponents(standing, rival, staged), held_out=step == Step.HOLD_OUT)]
            # A lucky elite would turn away better challengers, so it is measured as long as they are.
            if rival and standing and standing.blocks >= rival.standing.blocks:
                heats.append(Heat(snapshot.elite(entrant.cell), Job.RACE, snapshot.block))
            yield heats
            receipt, job = heats[0].receipt, Job.RACE
            standing, step = receipt.standing, self._step(receipt.standing, entrant.cell)
            rules = snapshot.spec.rules
            early = not staged and standing.blocks < rules.min_blocks and race.may_settle(rules, standing)
            if (
                receipt.outcome in ("promoted", "elite")
                or not (step.goes_on or early)
                or standing.role != entrant.cell.role
            ):
                return heats[0]

    def _opponents(self, standing: Standing | None, rival: Entry | None, staged: bool) -> list[int]:
        """A `staged` first block begins with its most telling quarter, so that a hopeless child is dropped within it.

        Outside bots come last, for the child that has kept its chance against all the personas.
        """
        block, quick = self._snapshot.block, self._snapshot.quick
        repeats = self._snapshot.overview.settings.blocks_per_child
        if standing and standing.blocks:
            return block
        if standing or not (rival and staged):
            unmet = [each for each in block if not standing or standing.by_opponent[each] is None]
            screen = [each for each in unmet if each in quick]
            return screen if rival and screen and screen != unmet else unmet + block * (repeats - 1)
        telling = np.array(race.leverage(rival.standing.by_opponent))[quick]
        return self._snapshot.rng.choice(quick, -(-len(quick) // 4), False, telling / telling.sum()).tolist()

    def _step(self, standing: Standing, cell: Cell) -> Step:
        return race.next_step(self._snapshot.spec.rules, standing, self._standing_to_beat(cell))

    def _standing_to_beat(self, cell: Cell) -> Standing | None:
        elite = self._snapshot.elites.get(cell)
        return elite.standing if elite else None

    def _resume(self, entry: Entry) -> Activity:
        self._tried.add((entry.persona.id, entry.standing.samples))
        return self.contest(self._snapshot.entrant(entry.persona, entry.cell), Job.CANDIDATE, entry.standing)

    def _unclaimed(self) -> list[Cell]:
        claimed = {*self._snapshot.elites, *(entrant.cell for entrant in self._racing)}
        return [cell for cell in CELLS if cell not in claimed]

    def _is_free(self, entry: Entry) -> bool:
        racing = any(entrant.reference == entry.persona.id for entrant in self._racing)
        return (
            not racing
            and (entry.persona.id, entry.standing.samples) not in self._tried
            and self._snapshot.can_run(entry.persona)
        )

    @contextmanager
    def _entered(self, entrant: Entrant) -> Iterator[None]:
        self._racing.append(entrant)
        try:
            yield
        finally:
            self._racing.remove(entrant)

"""Decides what to fight next within one epoch: new jobs by the archive's split, and what each race needs beyond it."""

from collections import Counter, deque
from dataclasses import dataclass, field, replace

import numpy as np

from archive_server.bodies import RunReceipt
from archive_server.client import ArchiveClient
from archive_server.models import Entry, Epoch, Job, NewPersona, Overview, Standing
from personas.persona import Persona
from personas.roles import CELLS, Cell
from personas.skills import Skill
from soak import racing
from soak.breeding.breeder import Breeder
from soak.breeding.view import Child, View
from soak.racing import UNKNOWN, Prior, Step

# A cell's claim on new children. The best strong cell leads: what is learnt there is passed on to the others.
_WEIGHTS = {Skill.WEAK: 1, Skill.MEDIAN: 1.5, Skill.STRONG: 2.5}
_CHAMPION_WEIGHT = 12
_EMPTY_WEIGHT = 4
_EMPTY_FIRST_BLOCKS = 30  # an empty cell comes first for this long, and no longer: it may be out of reach
_SECOND_CHANCE = 0.12
_STEERING_TRIES = 3
_STONE_BLOCKS = 3
_SAMPLES_BETWEEN_STONES = 250
_PERSONAS_RECALLED = 2500
_SEED = Prior(0, 0.08)


@dataclass(eq=False)
class Trial:
    """A persona for as long as it keeps fighting."""

    reference: int | NewPersona
    persona: Persona
    cell: Cell
    prior: Prior = UNKNOWN
    child: Child | None = None
    origin: str = ""  # the emitter whose idea this was, through any steering
    steerings: int = 0
    order: list[int] = field(default_factory=list)  # of opponents in its first block


@dataclass(eq=False)
class Heat:
    """Battles of one persona that must all be in before anything more is decided about it."""

    trial: Trial
    job: Job
    opponents: list[int]
    caption: str
    held_out: bool = False


class Planner:
    def __init__(self, client: ArchiveClient, epoch: Epoch, *, rng: np.random.Generator, generations: bool) -> None:
        self.closing = False  # the soak is about to end: sharpen the shown scores, start nothing long
        spec = epoch.spec
        self._client, self._rules, self._rng = client, spec.rules, rng
        self._block = list(range(len(spec.panel)))
        self._view = View(client, int(rng.integers(2**32)))
        self._breeder = Breeder(self._view, spec.rules, rng=rng, generations=generations)
        if generations:
            self._breeder.proposer.recall(client.children("cma", epoch.number, _PERSONAS_RECALLED))
        self._ready: deque[Heat] = deque()
        self._open: set[Heat] = set()
        self._spent: Counter[Job] = Counter()
        self._bred: Counter[Cell] = Counter()
        self._just_judged: set[int] = set()
        self._stones_read_at = 0
        self._overview: Overview

    def refresh(self, overview: Overview) -> None:
        if not self._view.stones or overview.samples - self._stones_read_at >= _SAMPLES_BETWEEN_STONES:
            self._view.stones, self._stones_read_at = self._client.stones(overview.epoch), overview.samples
        if overview.settings != self._view.settings:
            self._spent.clear()
        self._view.rebuild(overview)
        self._overview = overview
        self._bred = Counter(self._view.samples)
        self._just_judged.clear()

    def next_heat(self) -> Heat:
        while not self._ready:
            self._plan()
        return self._ready.popleft()

    def give_up(self, heat: Heat) -> None:
        self._open.discard(heat)
        if heat.trial.child and heat.trial.child.probe:
            heat.trial.child.probe.report(None)

    def conclude(self, heat: Heat, verdict: RunReceipt) -> None:
        """Takes a heat's result, and queues whatever its race needs next."""
        self._open.discard(heat)
        self._just_judged.add(verdict.persona)
        trial, standing = heat.trial, verdict.standing
        cell = Cell(standing.role, trial.cell.skill)
        elite = self._view.elites.get(cell)
        if trial.child and trial.child.probe:
            trial.child.probe.report(standing)
        elif elite and elite.persona.id == verdict.persona:
            self._view.elites[cell] = Entry(persona=elite.persona, standing=standing)
            if verdict.outcome == "promoted":
                self._breeder.reward(trial.origin)
        elif heat.job != Job.ELITE:
            self._race(trial, verdict, elite)

    # Races

    def _race(self, trial: Trial, verdict: RunReceipt, elite: Entry | None) -> None:
        standing = verdict.standing
        if trial.child and not standing.held_out_blocks:
            self._breeder.proposer.review(trial.child, standing)
        step = racing.next_step(self._rules, standing, elite.standing if elite else None, trial.prior)
        if self.closing and elite and step != Step.HOLD_OUT:
            return
        if step == Step.HOLD_OUT:
            self._queue(trial, Job.RACE, self._block, "held-out block before promotion", held_out=True)
        elif step == Step.SELECT or self._keeps_up_with_stone(trial, standing):
            self._queue_selecting(trial, Job.RACE, standing)
            # A lucky elite would turn away better challengers, so it is measured as long as they are.
            if elite and standing.blocks >= elite.standing.blocks and elite.persona.id not in self._fighting():
                self._queue(
                    replace(self._trial_of(elite), origin=trial.origin), Job.RACE, self._block, "elite re-check"
                )
        elif step == Step.OUT_OF_ROLE or standing.role != trial.cell.role:
            self._steer(trial, verdict)

    def _keeps_up_with_stone(self, trial: Trial, standing: Standing) -> bool:
        stone = trial.child.stone if trial.child else None
        if stone is None or standing.blocks >= _STONE_BLOCKS:
            return False
        return racing.chance(standing, stone, trial.prior) >= racing.FAIR_CHANCE

    def _steer(self, trial: Trial, verdict: RunReceipt) -> None:
        elite = self._view.elites.get(trial.cell)
        worth_it = elite is None or racing.chance(verdict.standing, elite.standing, trial.prior) >= racing.FAIR_CHANCE
        if worth_it and trial.steerings < _STEERING_TRIES:
            persona = self._client.profile(verdict.persona).persona
            stray = self._view.member(Entry(persona=persona, standing=verdict.standing))
            if child := self._breeder.steered(stray, trial.cell, trial.prior):
                self._queue_child(child, Job.RACE, origin=trial.origin, steerings=trial.steerings + 1)

    # New jobs

    def _plan(self) -> None:
        fighting = self._fighting() | self._just_judged
        if seed := next((each for each in self._overview.carried if each.persona.id not in fighting), None):
            return self._queue(self._trial_of(seed, _SEED), Job.CANDIDATE, self._block, "re-scoring for a new epoch")
        if empty := self._empty_cell():
            waiting = self._promising(fighting, empty)
            return self._recheck_candidate(waiting) if waiting else self._mutate(empty)
        if self.closing and self._view.elites:
            return self._recheck_elite(held_out=True)
        settings = self._view.settings
        split = {
            Job.MUTATE: settings.mutate_share,
            Job.CANDIDATE: settings.candidate_share,
            Job.ELITE: settings.elite_share,
        }
        job = min((job for job, share in split.items() if share), key=lambda job: self._spent[job] / split[job])
        if job == Job.ELITE and self._view.elites:
            self._recheck_elite()
        elif job == Job.CANDIDATE and (candidate := self._promising(fighting)):
            self._recheck_candidate(candidate)
        else:  # a job with nobody to re-check gives its turn to a new child
            self._mutate(min(CELLS, key=lambda cell: self._bred[cell] / self._weight(cell)), charged_to=job)

    def _fighting(self) -> set[int]:
        return {heat.trial.reference for heat in self._open if isinstance(heat.trial.reference, int)}

    def _empty_cell(self) -> Cell | None:
        contested = {heat.trial.cell for heat in self._open}
        empty = [cell for cell in CELLS if cell not in self._view.elites and cell not in contested]
        cell = min(empty, key=self._bred.__getitem__, default=None)
        return cell if cell and self._bred[cell] < _EMPTY_FIRST_BLOCKS * len(self._block) else None

    def _weight(self, cell: Cell) -> float:
        elites = self._view.elites
        if cell not in elites:
            return _EMPTY_WEIGHT
        champion = max(elites, key=lambda each: elites[each].standing.mean)
        return _CHAMPION_WEIGHT if cell == champion else _WEIGHTS[cell.skill]

    def _promising(self, fighting: set[int], only: Cell | None = None) -> Entry | None:
        chances = []
        for state in self._overview.cells:
            elite = self._view.elites.get(state.cell)
            for entry in state.candidates if only in (None, state.cell) else []:
                standing = entry.standing
                if entry.persona.id in fighting or not 1 <= standing.blocks < racing.MAX_BLOCKS:
                    continue
                if racing.may_settle(self._rules, standing):
                    chance = racing.chance(standing, elite.standing if elite else None, self._prior_of(entry))
                    chances.append((chance, entry))
        chance, best = max(chances, key=lambda each: each[0], default=(0, None))
        return best if chance >= _SECOND_CHANCE else None

    def _mutate(self, target: Cell, charged_to: Job = Job.MUTATE) -> None:
        before = self._spent[Job.MUTATE]
        for child in self._breeder.breed(target):
            self._queue_child(child, Job.MUTATE, origin=child.emitter)
        battles, self._spent[Job.MUTATE] = self._spent[Job.MUTATE] - before, before
        self._spent[charged_to] += battles

    def _recheck_candidate(self, entry: Entry) -> None:
        self._queue_selecting(self._trial_of(entry, self._prior_of(entry)), Job.CANDIDATE, entry.standing)

    def _prior_of(self, candidate: Entry) -> Prior:
        return self._breeder.expectation(UNKNOWN, candidate.persona.emitter, candidate.cell)

    def _recheck_elite(self, held_out: bool = False) -> None:
        """The block that is most lacking. Selecting blocks can demote; held-out ones sharpen the score shown."""
        under_way = Counter((heat.trial.cell, heat.held_out) for heat in self._open if heat.job == Job.ELITE)
        blocks = {
            (cell, kind): under_way[cell, kind] + (elite.standing.held_out_blocks if kind else elite.standing.blocks)
            for cell, elite in self._view.elites.items()
            for kind in ([True] if held_out else [False, True])
        }
        # Where most children are bred, most get lucky, and an elite's luck must wear off before a better one can win.
        cell, kind = min(blocks, key=lambda each: blocks[each] / (1 if each[1] else self._weight(each[0])))
        self._queue(self._trial_of(self._view.elites[cell]), Job.ELITE, self._block, "elite re-check", held_out=kind)

    # The queue

    def _trial_of(self, entry: Entry, prior: Prior = UNKNOWN) -> Trial:
        persona = entry.persona
        own = Persona(self._view.member(entry).genome, persona.skill, persona.name)
        return Trial(persona.id, own, entry.cell, prior, origin=persona.emitter, order=self._block)

    def _queue_child(self, child: Child, job: Job, *, origin: str, steerings: int = 0) -> None:
        cell, parents = child.cell, child.parents
        reference = NewPersona(
            genome=child.genome.to_json(),
            skill=cell.skill,
            target=cell.role,
            parents=[parent.id for parent in parents],
            emitter=child.emitter,
        )
        order = self._block
        if parents:
            telling = np.array(racing.leverage(parents[0].standing.by_opponent))
            order = self._rng.choice(len(order), len(order), False, telling / telling.sum()).tolist()
        persona = Persona(child.genome, cell.skill, f"{cell.title} child")
        trial = Trial(reference, persona, cell, child.prior, child, origin, steerings, order)
        if child.probe:
            opponents = child.probe.opponents
        elif child.whole_block:
            opponents = order * self._view.settings.blocks_per_child
        else:
            opponents = racing.first_block_stage(None, order)
        names = " and ".join(parent.entry.persona.name for parent in parents) or "the default genome"
        self._queue(trial, job, opponents, f"{'cross' if len(parents) > 1 else 'mutant'} of {names}")

    def _queue_selecting(self, trial: Trial, job: Job, standing: Standing) -> None:
        if not standing.blocks:
            self._queue(trial, job, racing.first_block_stage(standing, trial.order), "first block")
            return
        blocks = max(self._view.settings.blocks_per_child - standing.blocks, 1)
        caption = f"re-check {standing.blocks + 1}/{max(self._rules.min_blocks, standing.blocks + 1)}"
        self._queue(trial, job, self._block * blocks, caption)

    def _queue(self, trial: Trial, job: Job, opponents: list[int], caption: str, held_out: bool = False) -> None:
        heat = Heat(trial, job, opponents, caption, held_out)
        self._ready.append(heat)
        self._open.add(heat)
        self._spent[job] += len(opponents)
        self._bred[trial.cell] += len(opponents)
        if job != Job.ELITE:
            self._breeder.spend(trial.origin, len(opponents), first=job == Job.MUTATE)

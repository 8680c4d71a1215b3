"""A learner: hands out battles one at a time, and posts their results. Soaks and live runs each have one."""

import secrets
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from archive_server.bodies import Post, Run, RunReceipt
from archive_server.client import ArchiveClient
from archive_server.errors import Conflict
from archive_server.models import SEED_LIMIT, Epoch, Finder, GeneChange, Job, Overview, Sample
from archive_server.registry import changes
from personas.game.setup import Setup
from personas.genome import GENOME_SCHEMA
from personas.persona import Persona
from personas.roles import Behaviour, Cell
from personas.version import BEHAVIOUR_VERSION, GOLDEN_DIGEST
from soak.epochs import persona_of, require_alike
from soak.planner import Heat, Planner
from soak.workers import Bout

if TYPE_CHECKING:
    from personas.game.battle import BattleResult

_SAMPLES_BETWEEN_REFRESHES = 100
_LEARNERS_COUNTED = 10_000
_SAMPLES_PER_POST = 200  # with a genome for each, still well inside the server's limit


@dataclass(eq=False)
class _Progress:
    heat: Heat
    epoch: int
    unposted: int  # of its battles, fought or not
    given_up: bool = False


@dataclass(frozen=True, eq=False)
class Assignment:
    """One battle to fight. Whether it is held out was settled before it was handed out."""

    persona: Persona
    opponent: Persona
    seed: int
    rounds: int
    setup: Setup
    cell: Cell
    offered: Behaviour
    elite_score: float | None  # the cell's elite against this opponent
    opponent_index: int
    progress: _Progress = field(repr=False)

    @property
    def bout(self) -> Bout:
        return Bout(self.persona, self.opponent, self.rounds, self.seed, self.setup)

    @property
    def job(self) -> Job:
        return self.progress.heat.job

    @property
    def caption(self) -> str:
        return self.progress.heat.caption

    @property
    def changes(self) -> list[GeneChange]:
        child = self.progress.heat.trial.child
        return changes(child.parents[0].genome.to_json(), child.genome.to_json()) if child and child.parents else []


class JobSource:
    """`take` a battle, fight it, `finish` it, and now and then `flush`. For one thread at a time.

    The same seed and the same calls, on the same archive, give the same battles.
    """

    epoch: Epoch
    overview: Overview
    _planner: Planner

    def __init__(self, archive: ArchiveClient, *, finder: Finder = "soak", seed: int | None = None) -> None:
        self.learner = secrets.token_hex(6)
        self.samples = self.turns = 0  # that the archive has acknowledged
        self.dropped = 0  # battles fought for an epoch that had ended, or that another learner had fought
        self._archive, self._finder, self._seed = archive, finder, seed
        self._waiting: deque[tuple[_Progress, int]] = deque()
        self._unposted: list[tuple[_Progress, Sample]] = []
        self._join()

    @property
    def unposted(self) -> int:
        return len(self._unposted)

    def wind_down(self) -> None:
        self._planner.closing = True

    def take(self) -> Assignment:
        if not self._waiting:
            heat = self._planner.next_heat()
            progress = _Progress(heat, self.epoch.number, len(heat.opponents))
            self._waiting.extend((progress, opponent) for opponent in heat.opponents)
        progress, opponent = self._waiting.popleft()
        trial, spec = progress.heat.trial, self.epoch.spec
        elite = self._elites.get(trial.cell)
        return Assignment(
            persona=trial.persona,
            opponent=self._panel[opponent],
            seed=int(self._rng.integers(SEED_LIMIT)),
            rounds=spec.rounds,
            setup=spec.setup,
            cell=trial.cell,
            offered=spec.panel[opponent].offered[trial.cell.skill],
            elite_score=elite.standing.by_opponent[opponent] if elite else None,
            opponent_index=opponent,
            progress=progress,
        )

    def finish(self, assignment: Assignment, result: "BattleResult") -> None:
        if assignment.progress.epoch != self.epoch.number:
            self.dropped += 1
            return
        sample = Sample(
            opponent=assignment.opponent_index,
            seed=assignment.seed,
            held_out=assignment.progress.heat.held_out,
            share=result.share,
            survival=result.survival,
            distance=result.sides[0].mean_distance,
            power=result.sides[0].mean_power,
            turns=result.turns,
        )
        self._unposted.append((assignment.progress, sample))

    def abandon(self, assignment: Assignment) -> None:
        """For a battle that crashed or that a person touched: it never scores, and its heat is called off."""
        progress = assignment.progress
        if progress.epoch == self.epoch.number and not progress.given_up:
            progress.given_up = True
            self._waiting = deque(each for each in self._waiting if each[0] is not progress)
            self._planner.give_up(progress.heat)

    def flush(self) -> list[RunReceipt]:
        """Posts what is finished, and returns a verdict for each persona in it. If it raises, nothing is lost."""
        verdicts: list[RunReceipt] = []
        while self._unposted:
            try:
                verdicts += self._post(self._unposted[:_SAMPLES_PER_POST])
            except Conflict:
                if self._archive.overview().epoch == self.epoch.number:
                    raise
                self._join()
        return verdicts

    def refresh(self) -> None:
        overview = self._archive.overview()
        if overview.epoch == self.epoch.number:  # else the next post is refused, and the new epoch joined
            self._planner.refresh(overview)
            self.overview, self._elites = overview, overview.elites

    def _post(self, batch: list[tuple[_Progress, Sample]]) -> list[RunReceipt]:
        by_heat: dict[_Progress, list[Sample]] = {}
        for progress, sample in batch:
            by_heat.setdefault(progress, []).append(sample)
        receipt = self._archive.post(
            Post(
                epoch=self.epoch.number,
                behaviour_version=BEHAVIOUR_VERSION,
                genome_schema=GENOME_SCHEMA,
                golden_digest=GOLDEN_DIGEST,
                learner=self.learner,
                finder=self._finder,
                runs=[
                    Run(persona=progress.heat.trial.reference, job=progress.heat.job, samples=samples)
                    for progress, samples in by_heat.items()
                ],
            )
        )
        stale = receipt.samples - self.overview.samples >= _SAMPLES_BETWEEN_REFRESHES
        if stale or receipt.latest_event != self.overview.latest_event:
            self.refresh()  # if this fails the batch stays, and posting it again is harmless
        del self._unposted[: len(batch)]
        self.samples += len(batch) - receipt.repeats
        self.turns += sum(sample.turns for _, sample in batch)
        if receipt.repeats:  # another learner has the same seed
            self.dropped += receipt.repeats
            self._rng.bit_generator.state = np.random.default_rng().bit_generator.state
        for (progress, samples), verdict in zip(by_heat.items(), receipt.verdicts, strict=True):
            progress.heat.trial.reference = verdict.persona
            progress.unposted -= len(samples)
            if not progress.unposted and not progress.given_up:
                self._planner.conclude(progress.heat, verdict)
        return receipt.verdicts

    def _join(self) -> None:
        epoch = self._archive.epoch()
        require_alike(epoch)
        overview = self._archive.overview(epoch.number)
        # The count keeps a resumed soak from fighting its first run's battles again, even if those are set aside.
        stored = sum(learner.samples for learner in self._archive.learners(_LEARNERS_COUNTED))
        rng = np.random.default_rng(None if self._seed is None else [self._seed, epoch.number, stored])
        planner = Planner(self._archive, epoch, rng=rng, generations=self._finder == "soak")
        planner.refresh(overview)
        self.epoch, self.overview, self._elites = epoch, overview, overview.elites
        self._rng, self._planner = rng, planner
        self._panel = [persona_of(opponent) for opponent in epoch.spec.panel]
        self.dropped += len(self._unposted)
        self._unposted.clear()
        self._waiting.clear()

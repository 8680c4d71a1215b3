"""A learner: hands out battles one at a time, and posts their results. Soaks and live runs each have one."""

import secrets
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from archive_server.bodies import Post, Run, RunReceipt
from archive_server.client import ArchiveClient
from archive_server.epoch_spec import Epoch
from archive_server.errors import Conflict
from archive_server.models import Finder, Job, Overview, Sample
from archive_server.race import lead_of
from personas.genome import GENOME_SCHEMA
from personas.roles import Role
from personas.skills import Skill
from personas.version import BEHAVIOUR_VERSION, GOLDEN_DIGEST
from soak.epochs import require_alike
from soak.opponents.bout import Bout
from soak.search.activity import Activity, Sampling, Series
from soak.search.schedule import Schedule
from soak.search.snapshot import Snapshot

if TYPE_CHECKING:
    from personas.game.battle import BattleResult

_SAMPLES_BETWEEN_REFRESHES = 150
_SAMPLES_PER_POST = 120  # with a genome for each, still inside the server's limit


@dataclass(eq=False)
class _Wait:
    """An activity, while the battles that it asked for are fought and posted."""

    activity: Activity
    epoch: int
    battles: int = 0
    called_off: bool = False


@dataclass(frozen=True, eq=False)
class Assignment:
    """One battle to fight. Whether it is held out was settled before it was handed out."""

    bout: Bout
    part_of: Series
    place: int
    wait: _Wait = field(repr=False)

    @property
    def is_sample(self) -> bool:
        return isinstance(self.part_of, Sampling)


class Learner:
    """`take` a battle, fight it, `finish` it, and now and then `flush`. For one thread at a time.

    The same seed and the same calls, on the same archive, give the same battles.
    """

    def __init__(
        self, archive: ArchiveClient, *, finder: Finder = "soak", seed: int | None = None, fixed_panel: bool = False
    ) -> None:
        self.id = secrets.token_hex(6)
        self.samples = self.turns = 0  # that the archive has acknowledged
        self.dropped = 0  # samples that were cut short, or fought for an epoch that had ended or by another learner
        self._archive, self._finder = archive, finder
        self._waiting: deque[Assignment] = deque()
        self._unposted: list[tuple[Assignment, Sample]] = []
        # The count keeps a resumed soak from fighting its first run's battles again, even if those are set aside.
        known = sum(each.samples for each in archive.learners(10_000))
        self.snapshot = Snapshot(archive, np.random.default_rng(None if seed is None else [seed, known]))
        self.schedule = Schedule(self.snapshot, self.id, watched=finder != "soak", fixed_panel=fixed_panel)
        self._join()

    @property
    def epoch(self) -> Epoch:
        return self.snapshot.epoch

    @property
    def overview(self) -> Overview:
        return self.snapshot.overview

    @property
    def unposted(self) -> int:
        return len(self._unposted)

    def take(self) -> Assignment:
        while not self._waiting:
            if self.snapshot.stale:
                self.refresh()
            self._advance(_Wait(self.schedule.next_activity(), self.epoch.number))
        return self._waiting.popleft()

    def finish(self, assignment: Assignment, result: "BattleResult") -> None:
        series, bout = assignment.part_of, assignment.bout
        series.results[assignment.place] = result
        if assignment.wait.epoch != self.epoch.number:
            self.dropped += assignment.is_sample
            return
        if not isinstance(series, Sampling):
            return self._count(assignment.wait)
        opponent, own = series.opponents[assignment.place], result.sides[0]
        self.snapshot.failures[opponent] = 0
        if opponent in self.epoch.spec.ladder:
            self.snapshot.costs[opponent] = result.cpu_seconds * bout.rounds / result.rounds
            if result.rounds < bout.rounds or opponent not in self.snapshot.ladder:
                self._call_off(assignment.wait)
        if result.rounds < bout.rounds:
            self.dropped += 1
            return
        cost = {} if bout.replays else {"cpu_seconds": result.cpu_seconds}
        sample = Sample(
            opponent=opponent,
            seed=bout.seed,
            held_out=series.held_out,
            share=result.share,
            survival=result.survival,
            distance=own.mean_distance,
            power=own.mean_power,
            turns=result.turns,
            measures=cost if series.job == Job.PROBE else own.measures,
        )
        self._unposted.append((assignment, sample))

    def abandon(self, assignment: Assignment) -> None:
        """For a battle that crashed or that a person touched: it never scores, and its activity is called off."""
        wait, series = assignment.wait, assignment.part_of
        if isinstance(series, Sampling) and wait.epoch == self.epoch.number:
            self.snapshot.failures[series.opponents[assignment.place]] += 1
        self._call_off(wait)

    def flush(self) -> list[RunReceipt]:
        """Posts what is finished, and returns a receipt for each sampling in it. If it raises, nothing is lost."""
        receipts: list[RunReceipt] = []
        while self._unposted:
            try:
                receipts += self._post(self._unposted[:_SAMPLES_PER_POST])
            except Conflict:
                if self._archive.overview().epoch == self.epoch.number:
                    raise
                self._join()
        return receipts

    def refresh(self) -> None:
        """If a new epoch has begun, the next post is refused, and that epoch joined."""
        before = self.snapshot.elites
        self.snapshot.refresh()
        for cell, elite in self.snapshot.elites.items():
            if cell.skill == Skill.STRONG and cell in before and elite.persona.id != before[cell].persona.id:
                self.schedule.earnings.earn("grid", lead_of(elite.standing, before[cell].standing) / len(Role))

    def _call_off(self, wait: _Wait) -> None:
        wait.called_off = True
        wait.activity.close()
        self._waiting = deque(each for each in self._waiting if each.wait is not wait)

    def _advance(self, wait: _Wait) -> None:
        for series in next(wait.activity, ()):
            self._waiting.extend(Assignment(bout, series, place, wait) for place, bout in enumerate(series.bouts))
            wait.battles += len(series.bouts)

    def _count(self, wait: _Wait) -> None:
        wait.battles -= 1
        if not wait.battles and not wait.called_off:
            self._advance(wait)

    def _post(self, batch: list[tuple[Assignment, Sample]]) -> list[RunReceipt]:
        samplings: dict[Sampling, list[Sample]] = {}
        for assignment, sample in batch:
            assert isinstance(assignment.part_of, Sampling)
            samplings.setdefault(assignment.part_of, []).append(sample)
        receipt = self._archive.post(
            Post(
                epoch=self.epoch.number,
                behaviour_version=BEHAVIOUR_VERSION,
                genome_schema=GENOME_SCHEMA,
                golden_digest=GOLDEN_DIGEST,
                learner=self.id,
                finder=self._finder,
                runs=[
                    Run(persona=sampling.contender.reference, job=sampling.job, samples=own)
                    for sampling, own in samplings.items()
                ],
            )
        )
        stale = receipt.samples - self.overview.samples >= _SAMPLES_BETWEEN_REFRESHES
        if stale or receipt.latest_event != self.overview.latest_event:
            self.refresh()  # if this fails the batch stays, and posting it again is harmless
        del self._unposted[: len(batch)]
        self.samples += len(batch) - receipt.repeats
        if receipt.repeats:  # another learner has the same seed
            self.dropped += receipt.repeats
            self.snapshot.rng.bit_generator.state = np.random.default_rng().bit_generator.state
        self.turns += sum(sample.turns for _, sample in batch)
        for sampling, verdict in zip(samplings, receipt.verdicts, strict=True):
            sampling.contender.reference, sampling.receipt = verdict.persona, verdict
        for assignment, _ in batch:
            self._count(assignment.wait)
        return receipt.verdicts

    def _join(self) -> None:
        epoch = self._archive.epoch()
        require_alike(epoch)
        self.dropped += len(self._unposted)
        self._unposted.clear()
        self._waiting.clear()
        self.snapshot.enter(epoch)
        self.schedule.enter_epoch()

"""The console's live run: who flies next, how it is doing, and what comes of it."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from archive_server.bodies import RunReceipt
from archive_server.client import ArchiveClient
from archive_server.models import Epoch, GeneChange, this_platform
from personas.fighter import Fighter
from personas.genome import Genome
from personas.roles import Behaviour, Cell, Role, role_of
from personas.setup import Setup
from soak.battle import Battle
from soak.epochs import DEFAULT_ROUNDS, EpochChange, fighter_of, start_epoch
from soak.panel import PANEL
from soak.watch.frames import MAX_BATTLE_TURNS, MAX_ROUND_TURNS, Camera, Json
from soak.watch.helm import Helm
from soak.who import from_profile
from soak.workers import Bout

if TYPE_CHECKING:
    from soak.jobs import Assignment, JobSource

DUEL_ROUNDS = 3


@dataclass(frozen=True)
class Billing:
    """A battle, and what the overlay says of it. Only one with an assignment can score."""

    bout: Bout
    job: str
    cell: Cell | None = None
    offered: Behaviour | None = None
    elite_score: float | None = None
    objective: str = "share"
    changes: list[GeneChange] = field(default_factory=list)
    assignment: "Assignment | None" = None


class Flight:
    """One battle in progress."""

    def __init__(self, billing: Billing, helm: Helm | None = None) -> None:
        bout = billing.bout
        self.billing = billing
        self.battle = Battle(bout.first, bout.second, rounds=bout.rounds, seed=bout.seed, setup=bout.setup)
        self.camera = Camera(self.battle, side=0)
        self.is_too_long = False
        self._helm = helm
        self._turns = 0

    @property
    def is_touched(self) -> bool:
        return self._helm is not None

    @property
    def is_over(self) -> bool:
        return self.battle.over or self.is_too_long

    def take_over(self, helm: Helm) -> None:
        self._helm = helm

    def advance(self) -> None:
        if self._helm:
            self.battle.release(0)
            self._helm.apply(self.battle.arena)
        self.battle.advance()
        self._turns += 1
        self.is_too_long = self._turns >= MAX_BATTLE_TURNS or self.battle.arena.array[0]["turn"] >= MAX_ROUND_TURNS

    def card(self) -> Json:
        billing, bout = self.billing, self.billing.bout
        return {
            "names": [bout.first.name, bout.second.name],
            "arena": bout.setup,
            "rounds": bout.rounds,
            "role": billing.cell and billing.cell.role,
            "cell": billing.cell and billing.cell.title,
            "job": billing.job,
            "changes": billing.changes,
            "objective": billing.objective,
            "elite_score": billing.elite_score,
        }

    def meters(self) -> Json:
        result, billing = self.battle.result(), self.billing
        meters: Json = {"touched": self.is_touched, "score": result.survival}
        if billing.objective == "share":
            # A round is scored when it ends; until then, the damage dealt in it stands in.
            dealt = [0 if self.battle.round_over else float(bot.tally.bullet_damage) for bot in self.battle.arena.bots]
            mine, theirs = (side.score + damage for side, damage in zip(result.sides, dealt, strict=True))
            meters["score"] = mine / (mine + theirs) if mine + theirs else 0.5
        own = result.sides[0]
        if billing.offered and own.shots:
            preference = Behaviour(own.mean_distance, own.mean_power).minus(billing.offered)
            role = role_of(preference, billing.cell.role if billing.cell else Role.TANK)
            meters |= {"role": role, **preference._asdict()}
        return meters


class Programme:
    """The pinned persona; else a job, if learning is on; else the default. Or a person, against `rival`."""

    def __init__(self, archive: ArchiveClient, rival: Fighter | None, say: Callable[[str], None]) -> None:
        self._archive, self._rival, self._say = archive, rival, say
        self._jobs: JobSource | None = None

    def next_flight(self) -> Flight:
        if self._rival:
            person = Fighter(Genome(), name="You")
            bout = Bout(person, self._rival, DUEL_ROUNDS, secrets.randbits(32), Setup())
            return Flight(Billing(bout, f"against {self._rival.name}"), Helm())
        overview = self._archive.overview()
        if overview.settings.learning and not overview.pin:
            return Flight(self._job(overview.epoch))
        epoch = self._archive.epoch(overview.epoch) if overview.epoch else None
        if not overview.pin:
            return Flight(_exhibition(Fighter(Genome()), "learning is off", epoch, None, []))
        profile = self._archive.profile(overview.pin.id)
        who = from_profile(profile)
        cell = Cell(who.role or overview.pin.target, overview.pin.skill)
        elite = overview.elites.get(cell)
        return Flight(_exhibition(who.fighter, "pinned", epoch, cell, elite.standing.by_opponent if elite else []))

    def _job(self, epoch: int) -> Billing:
        from soak.jobs import JobSource  # brings ribs, whose two seconds nothing else here needs

        if not epoch:
            self._say("Starting epoch 1: measuring the neutral genome, from which roles are judged.")
            epoch = start_epoch(self._archive, EpochChange()).number
        if self._jobs is None or self._jobs.epoch.number != epoch:
            self._jobs = JobSource(self._archive, finder=this_platform())
        self._jobs.refresh()
        job = self._jobs.take()
        objective = self._jobs.epoch.spec.objective
        return Billing(job.bout, job.caption, job.cell, job.offered, job.elite_score, objective, job.changes, job)

    def conclude(self, flight: Flight) -> Json:
        """Posts the flight's sample if it may score, and says what came of it."""
        billing, result = flight.billing, flight.battle.result()
        scored = f"{getattr(result, billing.objective):.1%} {billing.objective} against {billing.bout.second.name}"
        objection = self._objection(flight)
        if self._jobs and billing.assignment:
            if objection:
                self._jobs.abandon(billing.assignment)
            else:
                self._jobs.finish(billing.assignment, result)
                if verdicts := self._jobs.flush():
                    return _judged(verdicts[-1], scored, billing.elite_score, self._jobs.epoch.spec.rules.min_blocks)
                objection = "its epoch ended during the battle"
        return {
            "outcome": "unscored",
            "headline": f"Not scored: {objection}",
            "detail": f"{scored}. Nothing was posted.",
        }

    def _objection(self, flight: Flight) -> str | None:
        if flight.is_touched:
            return "a person had the controls"
        if flight.is_too_long:
            return "the battle ran too long"
        if not flight.billing.assignment:
            return flight.billing.job
        return None if self._archive.overview().settings.learning else "learning was turned off"


def _exhibition(
    fighter: Fighter, why: str, epoch: Epoch | None, cell: Cell | None, elite_scores: list[float | None]
) -> Billing:
    """Against one of the panel, under the epoch's conditions if there is one."""
    seed = secrets.randbits(32)
    if epoch is None:
        return Billing(Bout(fighter, secrets.choice(PANEL), DEFAULT_ROUNDS, seed, Setup()), why, cell)
    spec, index = epoch.spec, secrets.randbelow(len(epoch.spec.panel))
    bout = Bout(fighter, fighter_of(spec.panel[index]), spec.rounds, seed, spec.setup)
    offered = spec.panel[index].offered[fighter.skill]
    return Billing(bout, why, cell, offered, elite_scores[index] if elite_scores else None, spec.objective)


def _judged(verdict: RunReceipt, scored: str, elite_score: float | None, blocks_needed: int) -> Json:
    standing = verdict.standing
    headline = {
        "promoted": f"Promoted: {verdict.name} takes its cell",
        "demoted": f"Demoted: {verdict.name} loses its cell",
        "elite": f"Sample posted: {verdict.name} keeps its cell",
        "candidate": f"Sample posted: {verdict.name} is a candidate",
    }[verdict.outcome]
    beside = "" if elite_score is None else f", where the elite averages {elite_score:.1%}"
    evidence = f"Samples so far: {standing.samples:,}"
    if standing.blocks < blocks_needed:
        evidence += f", with {standing.blocks} of the {blocks_needed} blocks that a cell needs"
    detail = f"{scored}{beside}. {evidence}."
    return {"outcome": verdict.outcome, "headline": headline, "detail": detail, "persona": verdict.persona}

"""The console's live run: who flies next, how it is doing, and what comes of it."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from archive_server.bodies import RunReceipt
from archive_server.client import ArchiveClient
from archive_server.epoch_spec import Epoch
from archive_server.models import GeneChange, this_platform
from archive_server.registry import changes
from personas.game.setup import DUEL, GAMES, Game, Setup
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import Behaviour, Cell, Role, role_of
from soak.epochs import EpochChange, opponents_of, start_epoch
from soak.formats import FORMATS
from soak.live.driver import DriverInput
from soak.live.frames import MAX_BATTLE_TURNS, MAX_ROUND_TURNS, Camera, Json, battle_of, cast_of
from soak.opponents.bout import Bout, Team
from soak.opponents.games import in_game, opposition_in, side_in
from soak.opponents.stock import PANEL
from soak.search.activity import Sampling
from soak.who import from_profile

if TYPE_CHECKING:
    from soak.search.learner import Assignment, Learner

DUEL_ROUNDS = 3


@dataclass(frozen=True)
class Matchup:
    """A battle, and what the overlay says of it. Only one with an assignment can score."""

    bout: Bout
    job: str
    cell: Cell | None = None
    offered: Behaviour | None = None
    elite_score: float | None = None
    objective: str = "share"
    changes: list[GeneChange] = field(default_factory=list)
    assignment: "Assignment | None" = None


class LiveBattle:
    """One battle in progress."""

    def __init__(self, matchup: Matchup, driver: DriverInput | None = None) -> None:
        self.matchup = matchup
        self.battle = battle_of(matchup.bout)
        self.camera = Camera(self.battle, bot=0)
        self.is_too_long = False
        self._driver = driver
        self._unapplied: DriverInput | None = None
        self._turns = 0

    @property
    def is_touched(self) -> bool:
        return self._driver is not None

    @property
    def is_over(self) -> bool:
        return self.battle.over or self.is_too_long

    def take_over(self, driver: DriverInput) -> None:
        # A key that goes down and up between two turns still counts for one.
        self._unapplied = driver.with_presses_of(self._unapplied or driver)
        self._driver = driver

    def advance(self) -> None:
        if self._driver:
            self.battle.release(0)
            (self._unapplied or self._driver).apply(self.battle.arena)
            self._unapplied = None
        self.battle.advance()
        self._turns += 1
        self.is_too_long = self._turns >= MAX_BATTLE_TURNS or self.battle.arena.array[0]["turn"] >= MAX_ROUND_TURNS

    def card(self) -> Json:
        matchup, bout = self.matchup, self.matchup.bout
        return {
            **cast_of(self.battle),
            "arena": bout.setup,
            "rounds": bout.rounds,
            "role": matchup.cell and matchup.cell.role,
            "cell": matchup.cell and matchup.cell.title,
            "job": matchup.job,
            "is_job": matchup.assignment is not None,
            "changes": matchup.changes,
            "objective": matchup.objective,
            "elite_score": matchup.elite_score,
        }

    def meters(self) -> Json:
        result, matchup = self.battle.result(), self.matchup
        meters: Json = {"touched": self.is_touched, "score": result.survival}
        meters["rounds_won"] = [side.rounds_won for side in result.sides]
        if matchup.objective == "share":
            # A round is scored when it ends; until then, the damage dealt in it stands in.
            bots = len(self.battle.brains)
            dealt = self.battle.arena.array[0]["tallies"]["bullet_damage"][: bots * bots].reshape(bots, bots)
            dealt = dealt * (not self.battle.round_over)
            mine = result.sides[0].score + float(dealt[self.battle.arena.sides[0]].sum())
            total = sum(side.score for side in result.sides) + float(dealt.sum())
            meters["score"] = mine / total if total else 1 / len(result.sides)
        own = result.sides[0]
        if matchup.offered and own.shots:
            preference = Behaviour(own.mean_distance, own.mean_power).minus(matchup.offered)
            role = role_of(preference, matchup.cell.role if matchup.cell else Role.TANK)
            meters |= {"role": role, **preference._asdict()}
        return meters


class LiveRun:
    """The pinned persona; else a job, if learning is on; else the default. Or a person, against `rival`.

    In a `game` of more than two, copies of the rival take all the other places.
    """

    def __init__(
        self, archive: ArchiveClient, rival: Persona | None, say: Callable[[str], None], game: Game = DUEL
    ) -> None:
        self._archive, self._rival, self._say, self._game = archive, rival, say, game
        self._learner: Learner | None = None

    def next_battle(self) -> LiveBattle:
        if self._rival:
            return LiveBattle(_challenge(self._rival, self._game), DriverInput())
        overview = self._archive.overview()
        epoch = self._archive.epoch(overview.epoch) if overview.epoch else None
        if overview.settings.learning and not overview.pin and not (epoch and epoch.spec.bots):
            return LiveBattle(self._job(overview.epoch))
        if not overview.pin:
            why = "only a soak can fight this panel's outside bot" if overview.settings.learning else "learning is off"
            return LiveBattle(_exhibition(Persona(Genome()), why, epoch, None, []))
        profile = self._archive.profile(overview.pin.id)
        who = from_profile(profile)
        cell = Cell(who.persona.role or overview.pin.target, overview.pin.skill)
        elite = overview.elites.get(cell)
        scores = elite.standing.by_opponent if elite and elite.epoch == overview.epoch else []
        return LiveBattle(_exhibition(who.persona, "pinned", epoch, cell, scores))

    def _job(self, epoch: int) -> Matchup:
        from soak.search.learner import Learner

        if not epoch:
            self._say("Starting epoch 1: measuring the neutral genome, from which roles are judged.")
            epoch = start_epoch(self._archive, EpochChange()).number
        if self._learner is None or self._learner.epoch.number != epoch:
            self._learner = Learner(self._archive, finder=this_platform())
        self._learner.refresh()
        job = self._learner.take()
        sampling, snapshot = job.part_of, self._learner.snapshot
        assert isinstance(sampling, Sampling), "a watched learner fights only samples"
        entrant, opponent = sampling.contender, sampling.opponents[job.place]
        elite = snapshot.elites.get(entrant.cell)
        return Matchup(
            job.bout,
            entrant.caption,
            entrant.cell,
            snapshot.spec.panel[opponent].offered[entrant.cell.skill],
            elite.standing.by_opponent[opponent] if elite else None,
            snapshot.spec.objective,
            changes(entrant.parent.to_json(), entrant.genome.to_json()) if entrant.parent else [],
            job,
        )

    def conclude(self, live: LiveBattle) -> Json:
        """Posts the battle's sample if it may score, and says what came of it."""
        matchup, result = live.matchup, live.battle.result()
        scored = f"{getattr(result, matchup.objective):.1%} {matchup.objective} against {matchup.bout.second.name}"
        objection = self._objection(live)
        if self._learner and matchup.assignment:
            if objection:
                self._learner.abandon(matchup.assignment)
            else:
                self._learner.finish(matchup.assignment, result)
                if verdicts := self._learner.flush():
                    return _judged(verdicts[-1], scored, matchup.elite_score, self._learner.epoch.spec.rules.min_blocks)
                objection = "its epoch ended during the battle"
        return {
            "outcome": "unscored",
            "headline": f"Not scored: {objection}",
            "detail": f"{scored}. Nothing was posted.",
        }

    def _objection(self, live: LiveBattle) -> str | None:
        if live.is_touched:
            return "a person had the controls"
        if live.is_too_long:
            return "the battle ran too long"
        if not live.matchup.assignment:
            return live.matchup.job
        overview = self._archive.overview()
        if overview.pin:
            return f"{overview.pin.name} was pinned"
        return None if overview.settings.learning else "learning was turned off"


def _challenge(rival: Persona, game: Game) -> Matchup:
    person = Persona(Genome(), name="You")
    side = Team((person, *[rival] * (game.team_size - 1)), person.name) if game.team_size > 1 else person
    bout = Bout(side, opposition_in(game, [rival])[0], DUEL_ROUNDS, secrets.randbits(32), game.setup)
    return Matchup(bout, f"against {rival.name}, at skill {rival.skill}{in_game(game)}")


def _exhibition(
    persona: Persona, why: str, epoch: Epoch | None, cell: Cell | None, elite_scores: list[float | None]
) -> Matchup:
    """Against one of the panel, under the epoch's conditions if there is one."""
    seed = secrets.randbits(32)
    if epoch is None:
        return Matchup(Bout(persona, secrets.choice(PANEL), FORMATS[DUEL].rounds, seed, Setup()), why, cell)
    spec, index = epoch.spec, secrets.choice([at for at, each in enumerate(epoch.spec.panel) if not each.is_bot])
    game, (opponent,) = GAMES[spec.game], opponents_of(spec, [spec.panel[index]])
    bout = Bout(side_in(game, persona), opponent, spec.rounds, seed, spec.setup)
    offered = spec.panel[index].offered[persona.grid_skill]
    return Matchup(bout, why, cell, offered, elite_scores[index] if elite_scores else None, spec.objective)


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

"""Re-fights every elite on fresh seeds, to see whether what the archive shows is true. It changes nothing."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from archive_server.client import ArchiveClient
from archive_server.epoch_spec import EpochSpec
from archive_server.models import SEED_LIMIT, Entry
from archive_server.scorecard import objective_first
from personas.errors import PersonasError
from personas.game.setup import GAMES
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import CELLS, Behaviour, Cell, Role, role_of
from personas.skills import Skill
from soak.epochs import benchmark_of, opponents_of, require_alike, sample_bout
from soak.lab.best_response import MOVERS, BestResponse, Exploiter
from soak.lab.progress import Meter, Progress
from soak.lab.stats import Interval, mean_interval, share_interval
from soak.opponents.bout import Bout
from soak.opponents.games import side_in
from soak.who import from_profile
from soak.workers import Pool

# A surfer that beats an elite is only a stronger elite; anything else that does has found a hole.
_NO_SURFING = [mover for mover in MOVERS if mover != "surf"]

if TYPE_CHECKING:
    from personas.game.battle import BattleResult


@dataclass(frozen=True)
class Measured:
    """A persona on the panel. Intervals are over blocks, so that the opponents' differences do not widen them."""

    score: Interval
    role: Role
    in_role: float
    taken: Behaviour
    preference: Behaviour


@dataclass(frozen=True)
class AuditedElite:
    cell: Cell
    entry: Entry
    fresh: Measured
    unseen: Interval
    counter: BestResponse | None  # for a strong one


@dataclass(frozen=True)
class LeadOverDefault:
    """The best strong elite's lead over the default genome, from battles fought for this alone."""

    name: str
    panel: Interval
    unseen: Interval


@dataclass(frozen=True)
class Audit:
    epoch: int
    battles: int  # for each elite on the panel
    elites: list[AuditedElite]
    comparison: LeadOverDefault | None

    @property
    def corrected_qd_score(self) -> float:
        return corrected_qd_score((each.cell.skill, each.fresh) for each in self.elites)

    @property
    def empty(self) -> list[Cell]:
        return [cell for cell in CELLS if all(each.cell != cell for each in self.elites)]


def corrected_qd_score(elites: Iterable[tuple[Skill, Measured]]) -> float:
    """Each counts, at its fresh score, in the cell that its fresh behaviour shows; only a cell's best counts."""
    best: dict[Cell, float] = {}
    for skill, measured in elites:
        cell = Cell(measured.role, skill)
        best[cell] = max(best.get(cell, 0), measured.score.mean)
    return math.fsum(best.values())


@dataclass(frozen=True)
class Field:
    """The opponents of a block. `bout` takes a persona, an opponent's place and a seed."""

    weights: Sequence[int]
    bout: Callable[[Persona, int, int], Bout]


class Examiner:
    """Fights whole blocks under an epoch's conditions, on seeds that no soak draws."""

    def __init__(self, spec: EpochSpec, pool: Pool, seed: int) -> None:
        self._spec, self._pool = spec, pool
        self._rng = np.random.default_rng(seed)
        game = GAMES[spec.game]
        panel, benchmark = opponents_of(spec, (spec.panel[at] for at in spec.block)), [*benchmark_of(game).values()]
        self.panel = Field(spec.weights, lambda own, at, seed: sample_bout(spec, own, spec.panel[at], panel[at], seed))
        self.benchmark = Field(
            [1] * len(benchmark),
            lambda own, at, seed: Bout(side_in(game, own), benchmark[at], spec.rounds, seed, spec.setup),
        )

    def measure(self, persona: Persona, role: Role, battles: int) -> Measured:
        blocks = self._blocks(persona, self.panel, battles)
        sides = [
            result.sides[0]
            for block in blocks
            for result, member in zip(block, self._spec.panel, strict=False)
            if member.tells_role
        ]
        taken = [Behaviour(side.mean_distance, side.mean_power) for side in sides]
        offered = [member.offered[persona.grid_skill] for member in self._spec.role_tellers] * len(blocks)
        preferences = [own.minus(neutral) for own, neutral in zip(taken, offered, strict=True)]
        preference = _mean_behaviour(preferences)
        return Measured(
            score=share_interval(self._score(each, self.panel) for each in blocks),
            role=role_of(preference, role),
            in_role=fmean(role_of(each, role) == role for each in preferences),
            taken=_mean_behaviour(taken),
            preference=preference,
        )

    def block_scores(self, persona: Persona, field: Field, battles: int) -> list[float]:
        return [self._score(block, field) for block in self._blocks(persona, field, battles)]

    def lead(self, persona: Persona, other: Persona, field: Field, battles: int) -> Interval:
        own, theirs = (self.block_scores(each, field, battles) for each in (persona, other))
        return mean_interval(np.subtract(own, theirs))

    def _blocks(self, persona: Persona, field: Field, battles: int) -> list[list["BattleResult"]]:
        size = len(field.weights)
        seeds = self._rng.integers(SEED_LIMIT, 2 * SEED_LIMIT, (math.ceil(battles / size), size)).tolist()
        bouts = (field.bout(persona, at, seed) for block in seeds for at, seed in enumerate(block))
        results = list(self._pool.fight_all(bouts))
        return [results[start : start + size] for start in range(0, len(results), size)]

    def _score(self, block: list["BattleResult"], field: Field) -> float:
        return fmean([objective_first(self._spec, each.share, each.survival)[0] for each in block], field.weights)


def audit(
    archive: ArchiveClient,
    pool: Pool,
    *,
    battles: int,
    compare_battles: int,
    counter_battles: int,
    seed: int,
    progress: Callable[[str], None] = lambda line: None,
) -> Audit:
    """Numbers of battles are rounded up to whole blocks."""
    epoch = archive.epoch()
    require_alike(epoch)
    elites = {cell: each for cell, each in archive.overview(epoch.number).elites.items() if each.epoch == epoch.number}
    if not elites:
        raise PersonasError(f"epoch {epoch.number} has no elite to audit yet; run `personas soak`")
    personas = {cell: from_profile(archive.profile(elite.persona.id)).persona for cell, elite in elites.items()}
    examiner, audited = Examiner(epoch.spec, pool, seed), []
    is_duel = epoch.spec.game == "duel"
    default = Persona(Genome({} if is_duel else {"melee": "on"}))
    exploiter = Exploiter(pool, seed, epoch.spec.rounds, epoch.spec.setup)
    strong_row = [cell for cell in personas if cell.skill == Skill.STRONG]
    countered = strong_row if counter_battles and is_duel else []
    done, planned = 0, 2 * battles * len(personas) + (counter_battles + battles) * len(countered)
    meter = Meter(lambda: Progress(done, planned + 4 * compare_battles * bool(strong_row)), 0)

    def begin(step: str, its_battles: int) -> None:
        nonlocal done
        progress(f"{step} ({meter.read(done)})")
        done += its_battles

    for cell, persona in personas.items():
        begin(f"Re-fighting {persona.name}", 2 * battles)
        fresh = examiner.measure(persona, cell.role, battles)
        unseen = share_interval(examiner.block_scores(persona, examiner.benchmark, battles))
        counter = None
        if cell in countered:
            begin(f"Breeding a counter to {persona.name}", counter_battles + battles)
            counter = exploiter.against(
                persona,
                goes_on=lambda search: search.battles < counter_battles,
                fresh_battles=battles,
                movers=_NO_SURFING,
            )
        audited.append(AuditedElite(cell, elites[cell], fresh, unseen, counter))
    comparison = None
    strong = [each for each in audited if each.cell.skill == Skill.STRONG]
    if strong and compare_battles:
        champion = personas[max(strong, key=lambda each: each.fresh.score.mean).cell]
        begin(f"Comparing {champion.name} with the default genome", 4 * compare_battles)
        leads = (
            examiner.lead(champion, default, each, compare_battles) for each in (examiner.panel, examiner.benchmark)
        )
        comparison = LeadOverDefault(champion.name, *leads)
    return Audit(epoch.number, audited[0].fresh.score.n * len(epoch.spec.block), audited, comparison)


def _mean_behaviour(behaviours: list[Behaviour]) -> Behaviour:
    return Behaviour(fmean(each.distance for each in behaviours), fmean(each.power for each in behaviours))

"""What an archive holds and reports. Shares and rates are fractions; times are Unix seconds."""

import sys
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from personas.roles import Behaviour, Cell, Role
from personas.skills import Skill

MAX_PANEL = 64
MAX_LADDER = 2000  # its bots follow the panel's other members
MAX_ROUNDS = 1000
MAX_EXACT_INTEGER = 2**53 - 1  # a browser rounds anything larger
SEED_LIMIT = 2**47  # learners draw their seeds below it, and the audit above

Id = Annotated[int, Field(ge=1, le=MAX_EXACT_INTEGER)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Token = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]
Word = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Figure = Annotated[float, Field(ge=-1e6, le=1e6)]
GenomeJson = dict[str, Any]
GeneValue = float | int | str
Finder = Literal["soak", "linux", "macos", "windows"]
Objective = Literal["share", "survival"]


def this_platform() -> Finder:
    """The finder of anything but a soak: a kind of machine, never its name."""
    return "windows" if sys.platform == "win32" else "macos" if sys.platform == "darwin" else "linux"


class Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True, serialize_by_alias=True
    )


class Job(StrEnum):
    MUTATE = "mutate"
    CANDIDATE = "candidate"
    ELITE = "elite"
    RACE = "race"
    PROBE = "probe"  # fought only to learn from
    STYLE = "style"  # for the style map


class Settings(Model):
    """Read by every running soak."""

    learning: bool = Field(default=True, description="Whether the console's live run takes jobs and posts samples.")
    mutation_size: float = Field(
        default=0.15, ge=0.01, le=0.5, description="A nudge's spread, as a share of a gene's range."
    )
    mutate_share: float = Field(default=0.7, ge=0, le=1, description="Share of battles for new children.")
    candidate_share: float = Field(default=0.2, ge=0, le=1, description="Share of battles for re-checking candidates.")
    elite_share: float = Field(default=0.1, ge=0, le=1, description="Share of battles for re-checking elites.")
    blocks_per_child: int = Field(default=1, ge=1, le=20, description="Blocks for a child that is not hopeless.")

    @model_validator(mode="after")
    def _shares_add_up(self) -> Self:
        total = self.mutate_share + self.candidate_share + self.elite_share
        if abs(total - 1) > 1e-6:
            raise ValueError(f"mutate_share, candidate_share and elite_share must add up to 1, not {total:g}")
        return self


class NewPersona(Model):
    """Posting a genome and skill that the archive already has refers to that persona."""

    genome: GenomeJson
    skill: Skill
    target: Role = Role.TANK
    parents: list[Id] = Field(default=[], max_length=2)
    emitter: str = Field(default="user", pattern=r"^[a-z][a-z-]{0,23}$")


# Results


class Sample(Model):
    opponent: int = Field(ge=0, lt=MAX_PANEL + MAX_LADDER, description="Index into the epoch's panel.")
    seed: int = Field(ge=0, le=MAX_EXACT_INTEGER)
    held_out: bool = False
    share: Fraction
    survival: Fraction
    distance: float = Field(ge=0, le=10_000)
    power: float = Field(ge=0, le=3.001, description="0 if it never fired.")
    turns: Count
    measures: dict[Word, Figure] = Field(default={}, max_length=32)


class Duel(Model):
    """A champion's or the starter's battle. It chooses nothing."""

    persona: Id
    opponent: Id | Word = Field(description="Another champion, a benchmark opponent's name, or an unseen bot's key.")
    seed: int = Field(ge=0, le=MAX_EXACT_INTEGER)
    share: Fraction


class LiveResult(Model):
    """A battle outside the epoch's conditions. It is kept as a record and never promotes."""

    id: Token = Field(description="Random, made once: posting it again changes nothing.")
    persona: Id | NewPersona
    finder: Finder
    opponent: str = Field(max_length=200, description="Empty when the server hides it.")
    rounds: Count
    rounds_won: Count
    score: float = Field(default=0, ge=0, le=1e12)
    share: Fraction | None = Field(description="None when the server tells a bot only its own score.")
    skipped_turns: Count = 0


# Personas and their standing


class StoredPersona(Model):
    id: int
    name: str = Field(description="Follows the role that its samples show; the number never changes.")
    skill: Skill
    target: Role
    parents: list[int]
    generation: int
    emitter: str
    finder: str
    gun: str
    mover: str
    epoch: int = Field(description="When it was born; 0 if before the first.")
    created: float


class Score(Model):
    """An estimate of the objective with its 95% interval."""

    mean: float
    low: float
    high: float
    samples: int


class Standing(Model):
    """What an epoch's samples say of a persona."""

    role: Role
    samples: int
    blocks: int = Field(description="Whole selecting blocks.")
    held_out_blocks: int
    mean: float = Field(description="Over selecting samples: it chooses the elite, and so it flatters.")
    error: float = Field(description="The standard error of `mean`.")
    tiebreak: float
    shown: Score | None = Field(description="Over held-out samples. Every elite has one.")
    distance: float = Field(description="Taken minus offered.")
    power: float
    in_role: float
    settled: bool = Field(description="Well enough inside its role to take the cell.")
    by_opponent: list[float | None] = Field(description="Selecting means over a block, in the panel's order.")
    ladder: dict[int, tuple[int, float, float]] = Field(
        default={}, description="For each bot of a ladder that it has met: battles, total score and squared deviations."
    )

    @property
    def preference(self) -> Behaviour:
        return Behaviour(self.distance, self.power)


class Entry(Model):
    persona: StoredPersona
    standing: Standing
    epoch: int = Field(description="That the standing is from. In a league, an elite stays until it is re-scored.")

    @property
    def cell(self) -> Cell:
        return Cell(self.standing.role, self.persona.skill)


class CellState(Model):
    role: Role
    skill: Skill
    samples: int = Field(description="Spent on personas bred for this cell.")
    elite: Entry | None
    candidates: list[Entry] = Field(description="The best few, best first.")

    @property
    def cell(self) -> Cell:
        return Cell(self.role, self.skill)


class Overview(Model):
    epoch: int = Field(description="0 until the first soak.")
    samples: int
    objective: Objective
    cells: list[CellState]
    carried: list[Entry] = Field(
        validation_alias=AliasChoices("seeds", "carried"),
        serialization_alias="seeds",
        description="Earlier elites, starters and added personas that this epoch has yet to score.",
    )
    settings: Settings
    recruits: int = Field(description="The counters and champions on the panel, which make its scores lower.")
    champion: int | None = Field(description="The id of the strong elite with the best selecting score.")
    pin: StoredPersona | None
    latest_event: int

    @property
    def elites(self) -> dict[Cell, Entry]:
        return {state.cell: state.elite for state in self.cells if state.elite}


class Event(Model):
    id: int
    epoch: int
    time: float
    samples: int = Field(description="The epoch's count at that moment.")
    kind: Literal["promotion", "demotion", "epoch", "settings", "pin", "prune", "learner", "joined", "left", "added"]
    role: Role | None
    skill: Skill | None
    persona: int | None
    score: float | None
    reason: str


class GeneChange(Model):
    gene: str
    old: GeneValue
    new: GeneValue


class OpponentRecord(Model):
    opponent: str
    weight: int = Field(description="How many times it counts in the score.")
    samples: int
    share: float
    survival: float
    distance: float
    power: float


class LiveRecord(Model):
    opponent: str
    battles: int
    rounds: int
    rounds_won: int
    score: float
    share: float | None
    skipped_turns: int


class Profile(Model):
    """All that the archive knows of a persona; its results are those of the latest epoch that it fought in."""

    persona: StoredPersona
    genome: GenomeJson
    changes: list[GeneChange] = Field(description="From its first parent.")
    epoch: int | None
    standing: Standing | None
    elite: bool
    opponents: list[OpponentRecord]
    live: list[LiveRecord]
    measures: dict[str, float] = Field(description="How it plays; empty if no sample tells.")


class Ancestor(Model):
    persona: StoredPersona
    changes: list[GeneChange]


class Lineage(Model):
    ancestors: list[Ancestor] = Field(description="The persona itself, then its ancestors, youngest first.")
    complete: bool


class LearnerRecord(Model):
    id: str
    finder: str
    first_seen: float
    last_seen: float
    samples: int
    turns: int
    set_aside: bool

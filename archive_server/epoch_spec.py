"""An epoch's conditions: its panel, its format, its rules of promotion and its style map's axes."""

import hashlib
import json
import math
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from archive_server.models import (
    MAX_PANEL,
    MAX_ROUNDS,
    Count,
    Figure,
    Fraction,
    GeneValue,
    GenomeJson,
    Id,
    Model,
    Name,
    Objective,
    Token,
    Word,
)
from personas.game.setup import Setup
from personas.roles import Behaviour
from personas.skills import Skill


class Rules(Model):
    """What it takes to hold a cell. Stored with the epoch, so that its elites follow from its samples for good."""

    min_blocks: int = Field(default=3, ge=1, le=100)
    caution: float = Field(default=1.3, ge=0, le=5, description="Standard errors by which a challenger must lead.")
    distance_margin: float = Field(default=60, ge=0, le=1000)
    power_margin: float = Field(default=0.35, ge=0, le=3)
    in_role: Fraction = 0.7
    # Taking a cell asks more than keeping it, or a persona near a border would come and go with every re-check.
    entry_margin: float = Field(default=1.05, ge=1, le=2, description="Times the margins.")
    entry_confidence: float = Field(default=1.64, ge=0, le=5, description="Standard errors above `in_role`.")
    keeping_confidence: float = Field(default=0.84, ge=0, le=5)
    # The race. Leads are those of an even match: see `race.leverage`.
    usual_lead: float = Field(default=-0.005, ge=-1, le=1, description="Of a child, before any battle.")
    usual_spread: float = Field(default=0.03, gt=0, le=1)
    worthwhile_lead: Fraction = 0.008
    fair_chance: Fraction = 0.25
    proof_blocks: int = Field(default=6, ge=1, le=100, description="For which a lead must last, unless it is wide.")
    wide_lead: float = Field(default=4, ge=0, le=100, description="Standard errors.")
    max_blocks: int = Field(default=14, ge=1, le=1000)


class PanelMember(Model):
    name: Name
    genome: GenomeJson
    skill: Skill = Skill.STRONG
    offered: dict[Skill, Behaviour] = Field(min_length=len(Skill), description="The neutral genome's behaviour here.")
    kind: Literal["fixed", "bot", "counter", "champion"] = Field(
        default="fixed", description="A league changes the last two."
    )
    content_hash: Token | None = Field(default=None, description="Of an outside bot's files. It has no genome.")
    persona: Id | None = Field(default=None, description="For those two.")
    reason: str = Field(default="", max_length=200, description="Why it joined.")
    took: Fraction = Field(default=0, description="What a counter took from a strong elite when it joined.")

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if not self.is_bot == bool(self.content_hash) != bool(self.genome):
            raise ValueError("an outside bot has a content hash, and any other member a genome")
        return self

    @property
    def is_bot(self) -> bool:
        """No seed fixes what it does, so its samples cannot be replayed."""
        return self.kind == "bot"

    @property
    def mover(self) -> str | None:
        return None if self.is_bot else self.genome["genes"]["mover"]

    @property
    def tells_role(self) -> bool:
        """Roles are measured on the members that stay, so that a league does not move their borders."""
        return self.kind == "fixed"


class Axis(Model):
    measure: Word
    low: Figure
    high: Figure
    bins: int = Field(ge=2, le=100)

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.high - self.low < 1e-3:
            raise ValueError(f"the {self.measure} axis must end above where it begins")
        return self

    def bin_of(self, value: float) -> int:
        return min(max(int((value - self.low) / (self.high - self.low) * self.bins), 0), self.bins - 1)


class StyleSpec(Model):
    axes: list[Axis] = Field(min_length=1, max_length=4)
    jury: list[Name] = Field(min_length=1, max_length=8, description="The panel members that a style is scored on.")
    doubt: Fraction = Field(default=0.03, description="Taken off a mean of one block, and less off one of more.")

    @property
    def niches(self) -> int:
        return math.prod(axis.bins for axis in self.axes)

    def place(self, measures: Mapping[str, float]) -> list[float]:
        return [measures.get(axis.measure, axis.low) for axis in self.axes]

    def niche(self, measures: Mapping[str, float]) -> int:
        """Numbered as pyribs does, with the last axis changing fastest."""
        niche = 0
        for axis, value in zip(self.axes, self.place(measures), strict=True):
            niche = niche * axis.bins + axis.bin_of(value)
        return niche


class EpochSpec(Model):
    behaviour_version: Count
    genome_schema: Count
    golden_digest: str = Field(max_length=200)
    panel: list[PanelMember] = Field(min_length=1, max_length=MAX_PANEL)
    rounds: int = Field(default=10, ge=1, le=MAX_ROUNDS)
    setup: Setup = Setup()
    objective: Objective = "share"
    rules: Rules = Rules()
    thinking: dict[Word, GeneValue] = Field(default={}, description="The genes that buy strength with time.")
    styles: StyleSpec | None = None
    league: bool = Field(default=False, description="Whether a soak may end this epoch and change the panel.")
    league_age: Count = Field(default=0, description="How many epochs in a row the league has begun, with this one.")

    @model_validator(mode="after")
    def _tells_roles(self) -> Self:
        if not any(member.tells_role for member in self.panel):
            raise ValueError("a panel needs a fixed member, on which roles are measured")
        return self

    @property
    def role_tellers(self) -> list[PanelMember]:
        return [member for member in self.panel if member.tells_role]

    @property
    def bots(self) -> list[PanelMember]:
        return [member for member in self.panel if member.is_bot]

    @property
    def jury(self) -> list[int]:
        """The style map's, as indexes into the panel."""
        names = [member.name for member in self.panel]
        return [names.index(name) for name in (self.styles.jury if self.styles else []) if name in names]

    @property
    def style_conditions(self) -> str:
        """Scores on the style map are comparable for as long as this stays the same."""
        jury = [self.panel[each].name for each in self.jury]
        conditions = [self.golden_digest, self.rounds, self.setup.fields, self.objective, jury]
        conditions += [self.panel[each].offered[Skill.STRONG] for each in self.jury]  # tells namesakes apart
        return hashlib.sha256(json.dumps(conditions).encode()).hexdigest()[:8]


class Epoch(Model):
    number: int
    started: float
    samples: int
    pruned: bool
    spec: EpochSpec

"""An epoch's conditions: its panel, its format, its rules of promotion and its style map's axes."""

import hashlib
import json
import math
from bisect import bisect
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from archive_server.floor_rules import FloorRules
from archive_server.models import (
    MAX_LADDER,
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
from archive_server.promotion import Rules
from personas.game.setup import GameName, Setup
from personas.roles import Behaviour, Cell
from personas.skills import Skill


class PanelMember(Model):
    name: Name
    genome: GenomeJson
    skill: Skill = Skill.STRONG
    offered: dict[Skill, Behaviour] = Field(min_length=len(Skill), description="The neutral genome's behaviour here.")
    kind: Literal["fixed", "bot", "ladder", "counter", "champion"] = Field(
        default="fixed", description="A league changes the last two."
    )
    content_hash: Token | None = Field(default=None, description="Of an outside bot's files. It has no genome.")
    persona: Id | None = Field(default=None, description="For those two.")
    reason: str = Field(default="", max_length=200, description="Why it joined.")
    took: Fraction = Field(default=0, description="What a counter took from a strong elite when it joined.")
    weight: int = Field(default=1, ge=1, le=100, description="How many times it counts in a score.")

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if not self.is_bot == bool(self.content_hash) != bool(self.genome):
            raise ValueError("an outside bot has a content hash, and any other member a genome")
        return self

    @property
    def is_bot(self) -> bool:
        """No seed fixes what it does, so its samples cannot be replayed."""
        return self.kind in ("bot", "ladder")

    @property
    def mover(self) -> str | None:
        return None if self.is_bot else self.genome["genes"]["mover"]

    @property
    def likeness(self) -> str:
        """Members that have the same are alike enough for a league's newcomer to inherit the evidence on the others."""
        return self.content_hash or (f"fixed {self.name}" if self.tells_role else f"{self.kind} {self.mover}")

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
    competent: Fraction = Field(default=0.6, description="The least score of a style that is worth picking.")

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
    panel: list[PanelMember] = Field(min_length=1, max_length=MAX_PANEL + MAX_LADDER)
    game: GameName = Field(default="duel", description="In a melee, each member of the panel leads a line-up.")
    rounds: int = Field(default=10, ge=1, le=MAX_ROUNDS)
    setup: Setup = Setup()
    objective: Objective = "share"
    rules: Rules | FloorRules = Rules()
    thinking: dict[Word, GeneValue] = Field(default={}, description="The genes that buy strength with time.")
    role_genes: dict[Word, GeneValue] = Field(default={}, description="Set in battles against the fixed members.")
    styles: StyleSpec | None = None
    league: bool = Field(default=False, description="Whether a soak may end this epoch and change the panel.")
    league_age: Count = Field(default=0, description="How many epochs in a row the league has begun, with this one.")
    unseen: list[PanelMember] = Field(default=[], max_length=MAX_LADDER, description="The ladder's bots off the panel.")
    ladder_rounds: int = Field(default=35, ge=1, le=MAX_ROUNDS)

    @model_validator(mode="after")
    def _tells_roles(self) -> Self:
        if not any(member.tells_role for member in self.panel):
            raise ValueError("a panel needs a fixed member, on which roles are measured")
        on_ladder = [member.kind == "ladder" for member in self.panel]
        if on_ladder.count(False) > MAX_PANEL or on_ladder != sorted(on_ladder):
            raise ValueError(f"a panel has at most {MAX_PANEL} members, and then the bots of its ladder")
        return self

    @property
    def block(self) -> range:
        """The members that a block meets, as indexes into the panel."""
        if self.panel[-1].kind != "ladder":
            return range(len(self.panel))
        return range(bisect(self.panel, False, key=lambda each: each.kind == "ladder"))

    @property
    def weights(self) -> list[int]:
        """Of the members that a block meets."""
        return [self.panel[at].weight for at in self.block]

    @property
    def ladder(self) -> range:
        """The rest. They are too many and too slow for blocks, so two personas are compared on those that both met."""
        return range(len(self.block), len(self.panel))

    def breeds_on_ladder(self, cell: Cell) -> bool:
        """A handicapped persona is there to be beaten, so it is worth no slow battles."""
        return bool(self.ladder) and cell.skill == Skill.STRONG

    def rounds_against(self, member: PanelMember) -> int:
        return self.ladder_rounds if member.kind == "ladder" else self.rounds

    @property
    def unseen_by_key(self) -> dict[str, PanelMember]:
        """By the name that their duels are stored under."""
        return {f"unseen_{self.ladder_rounds}_{each.content_hash:.24}": each for each in self.unseen}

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

"""An activity is a generator. It yields the battles that it wants, and is resumed once their results are filled in."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from archive_server.bodies import RunReceipt
from archive_server.models import Job, NewPersona
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import Cell
from soak.opponents.bout import Bout
from soak.workers import Pool

if TYPE_CHECKING:
    from personas.game.battle import BattleResult


@dataclass(eq=False)
class Entrant:
    """A persona for as long as it keeps fighting. The archive knows it by its id after its first post."""

    reference: int | NewPersona
    persona: Persona
    cell: Cell
    caption: str = "re-check"
    parent: Genome | None = None

    @property
    def id(self) -> int:
        assert isinstance(self.reference, int), "it has not fought yet"
        return self.reference

    @property
    def genome(self) -> Genome:
        return self.persona.genome


def child_of(parents: Sequence[Entrant], genome: Genome, cell: Cell, emitter: str) -> Entrant:
    ids = [parent.id for parent in parents]
    reference = NewPersona(genome=genome.to_json(), skill=cell.skill, target=cell.role, parents=ids, emitter=emitter)
    names = " and ".join(parent.persona.name for parent in parents) or "the default genome"
    persona, caption = Persona(genome, cell.skill, f"{cell.title} child"), f"{emitter} child of {names}"
    return Entrant(reference, persona, cell, caption, parents[0].genome if parents else None)


@dataclass(eq=False)
class Heat:
    """Battles of one persona against the panel. They are posted as samples."""

    entrant: Entrant
    job: Job
    opponents: Sequence[int]
    held_out: bool = False
    results: dict[int, "BattleResult"] = field(default_factory=dict)  # by place in `opponents`
    receipt: RunReceipt = field(init=False)


@dataclass(eq=False)
class Match:
    """One battle that is no sample."""

    bout: Bout
    result: "BattleResult" = field(init=False)


Request = Sequence[Heat | Match]
Activity = Generator[Request, None, None]
Matches = Generator[Sequence[Match], None, None]


def play_out(activity: Matches, pool: Pool) -> None:
    """Runs an activity that posts no samples."""
    for matches in activity:
        for match, result in zip(matches, pool.fight_all(each.bout for each in matches), strict=True):
            match.result = result

"""An activity is a generator. It yields the battles that it wants, and is resumed once their results are filled in."""

from collections.abc import Callable, Generator, Sequence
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
class Contender:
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


def child_of(parents: Sequence[Contender], genome: Genome, cell: Cell, emitter: str) -> Contender:
    ids = [parent.id for parent in parents]
    reference = NewPersona(genome=genome.to_json(), skill=cell.skill, target=cell.role, parents=ids, emitter=emitter)
    names = " and ".join(parent.persona.name for parent in parents) or "the default genome"
    persona, caption = Persona(genome, cell.skill, f"{cell.title} child"), f"{emitter} child of {names}"
    return Contender(reference, persona, cell, caption, parents[0].genome if parents else None)


@dataclass(eq=False)
class Series:
    """Some battles. They are no samples."""

    bouts: Sequence[Bout]
    results: dict[int, "BattleResult"] = field(default_factory=dict, init=False)  # by place in `bouts`

    @property
    def shares(self) -> list[float]:
        return [self.results[place].share for place in range(len(self.bouts))]


@dataclass(eq=False)
class Sampling(Series):
    """Battles of one persona against members of the panel. They are posted as samples."""

    contender: Contender
    job: Job
    opponents: Sequence[int]
    held_out: bool
    receipt: RunReceipt = field(init=False)


Activity = Generator[Sequence[Series], None, None]
Earn = Callable[[str, float], None]  # tells the schedule what a part of the search has gained


def play_out(activity: Activity, pool: Pool) -> None:
    """For one that posts no samples."""
    for request in activity:
        places = [(series, place) for series in request for place in range(len(series.bouts))]
        for (series, place), result in zip(places, pool.fight_all(e.bouts[at] for e, at in places), strict=True):
            series.results[place] = result

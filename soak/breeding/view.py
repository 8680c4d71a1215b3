"""The server's grid as a pyribs archive. pyribs can neither remove nor rescore an elite, so it is rebuilt."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from ribs.archives import CategoricalArchive

from archive_server.client import ArchiveClient
from archive_server.models import Entry, Overview, Settings, Standing
from personas.genome import Genome
from personas.roles import Cell, Role
from personas.skills import Skill
from soak.breeding.space import ALL_GENES, Vector, encode
from soak.racing import Prior

_GENOMES_REMEMBERED = 512
_HALF_MATURE = 4000  # battles spent on a cell


@dataclass(frozen=True)
class Member:
    entry: Entry
    genome: Genome
    vector: Vector

    @property
    def id(self) -> int:
        return self.entry.persona.id

    @property
    def standing(self) -> Standing:
        return self.entry.standing


@dataclass(frozen=True)
class Probe:
    """A child that is fought only to learn from it."""

    opponents: list[int]
    report: Callable[[Standing | None], None]


@dataclass(frozen=True)
class Child:
    genome: Genome
    cell: Cell
    parents: list[Member]
    emitter: str
    prior: Prior
    whole_block: bool = False  # worth a standing even if it cannot win now
    stone: Standing | None = None  # a lower bar than the elite's that it may also race for
    probe: Probe | None = None


class View:
    """Each cell shows its elite, or else its best scored candidate."""

    def __init__(self, client: ArchiveClient, seed: int) -> None:
        self.archive = CategoricalArchive(solution_dim=len(ALL_GENES), categories=[list(Role), list(Skill)], seed=seed)
        self.members: dict[Cell, Member] = {}
        self.elites: dict[Cell, Entry] = {}
        self.stones: list[Entry] = []
        self.settings = Settings()
        self.samples: dict[Cell, int] = {}
        self._client = client
        self._genome_of = lru_cache(_GENOMES_REMEMBERED)(self._fetch)

    def rebuild(self, overview: Overview) -> None:
        before = {cell: member.id for cell, member in self.members.items()}
        members = {}
        for state in overview.cells:
            if entry := state.elite or next((each for each in state.candidates if each.standing.blocks), None):
                members[state.cell] = self.member(entry)
        self.members, self.elites, self.settings = members, overview.elites, overview.settings
        self.samples = {state.cell: state.samples for state in overview.cells}
        if before != {cell: member.id for cell, member in members.items()}:
            self.archive.clear()
            for cell, member in members.items():
                self.archive.add_single(member.vector, member.standing.mean, np.array(cell, dtype=object))

    def member(self, entry: Entry) -> Member:
        return Member(entry, *self._genome_of(entry.persona.id))

    def maturity(self, cell: Cell) -> float:
        """From 0 toward 1: how far the gains that one child can show have been used up."""
        samples = self.samples.get(cell, 0)
        return samples / (samples + _HALF_MATURE)

    def random_member(self) -> Member:
        return self.members[Cell(*self.archive.sample_elites(1)["measures"][0])]

    def parent_for(self, cell: Cell) -> Member | None:
        """The cell's own, else a neighbour's: the same role at another skill, or the next role at this one."""
        nearest = min(self.members, key=lambda other: _distance(cell, other), default=None)
        return self.members[nearest] if nearest else None

    def _fetch(self, persona: int) -> tuple[Genome, Vector]:
        genome = Genome.from_json(self._client.profile(persona).genome)
        return genome, encode(genome)


def _distance(one: Cell, other: Cell) -> float:
    borders = (one.role.distance_sign != other.role.distance_sign) + (one.role.power_sign != other.role.power_sign)
    return borders + 0.4 * abs(list(Skill).index(one.skill) - list(Skill).index(other.skill))

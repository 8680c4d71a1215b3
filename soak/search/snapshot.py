"""A learner's copy of the archive: the epoch, its grid, and the genomes that it has had to look up."""

from functools import lru_cache

import numpy as np

from archive_server.bodies import RunReceipt
from archive_server.client import ArchiveClient
from archive_server.epoch_spec import Epoch
from archive_server.models import SEED_LIMIT, Entry, Overview, StoredPersona
from personas.errors import PersonasError
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import Cell
from soak.epochs import opponent_of
from soak.search.activity import Entrant
from soak.search.mutator import Mutator

_GENOMES_REMEMBERED = 1024


class Snapshot:
    epoch: Epoch
    overview: Overview
    elites: dict[Cell, Entry]  # those that have earned their cell in this epoch

    def __init__(self, archive: ArchiveClient, rng: np.random.Generator) -> None:
        self.archive, self.rng = archive, rng
        self._genome_of = lru_cache(_GENOMES_REMEMBERED)(self._fetch)

    def enter(self, epoch: Epoch, overview: Overview) -> None:
        self.epoch, self.spec = epoch, epoch.spec
        self.panel = [opponent_of(member) for member in epoch.spec.panel]
        self.block = list(range(len(self.panel)))
        self.quick = [at for at in self.block if not epoch.spec.panel[at].is_bot]  # a bot is a hundred times slower
        self.mutator = Mutator(epoch.spec.thinking, self.rng)
        self.refresh(overview)

    def refresh(self, overview: Overview) -> None:
        self.overview = overview
        self.elites = {
            cell: elite
            for cell, elite in overview.elites.items()
            if elite.epoch == overview.epoch and self.can_run(elite.persona)
        }

    def note(self, receipt: RunReceipt, cell: Cell) -> None:
        """Keeps an elite's standing fresh between two looks at the grid."""
        if (elite := self.elites.get(cell)) and elite.persona.id == receipt.persona:
            self.elites[cell] = elite.model_copy(update={"standing": receipt.standing})

    def can_run(self, stored: StoredPersona) -> bool:
        """Another install may have bred it with a part of its own."""
        return self._genome_of(stored.id) is not None

    def entrant(self, stored: StoredPersona, cell: Cell | None = None) -> Entrant:
        genome = self._genome_of(stored.id)
        assert genome is not None, "only those that can run are entered"
        persona = Persona(genome, stored.skill, stored.name)
        return Entrant(stored.id, persona, cell or Cell(stored.target, stored.skill))

    def elite(self, cell: Cell) -> Entrant:
        return self.entrant(self.elites[cell].persona, cell)

    def seed(self) -> int:
        return int(self.rng.integers(SEED_LIMIT))

    def _fetch(self, persona: int) -> Genome | None:
        document = self.archive.profile(persona).genome
        try:
            return Genome.from_json(document)
        except PersonasError:
            return None

"""A learner's copy of the archive: the epoch, its grid, and the genomes that it has had to look up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import median

import numpy as np

from archive_server.client import ArchiveClient
from archive_server.epoch_spec import Epoch
from archive_server.models import SEED_LIMIT, Entry, Job, Overview, StoredPersona
from archive_server.promotion import Rules
from personas.errors import PersonasError
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import Cell
from personas.skills import Skill
from soak.epochs import opponents_of, sample_bout
from soak.opponents.bout import Bout, Opponent
from soak.search.activity import Contender, Sampling
from soak.search.breeding import Breeding, MeleeBreeding
from soak.who import runnable

_GENOMES_REMEMBERED = 1024
_MOST_FAILURES = 2  # in a row, before a ladder's bot is passed over
_TOO_SLOW = 20  # times the median cost of a ladder's battle, or of a second


class Snapshot:
    epoch: Epoch
    overview: Overview
    elites: dict[Cell, Entry]  # those that have earned their cell in this epoch
    challengers: list[Entry]

    def __init__(self, archive: ArchiveClient, rng: np.random.Generator) -> None:
        self.archive, self.rng = archive, rng
        self._genome_of = lru_cache(_GENOMES_REMEMBERED)(self._fetch)

    def enter(self, epoch: Epoch) -> None:
        assert isinstance(epoch.spec.rules, Rules), "no learner joins an epoch with an earlier release's rules"
        self.epoch, self.spec, self.rules = epoch, epoch.spec, epoch.spec.rules
        self.panel = opponents_of(epoch.spec, epoch.spec.panel)
        self.failures: Counter[int] = Counter()  # in a row, by opponent
        self.costs: dict[int, float] = {}  # CPU seconds of the latest battle, by bot of the ladder
        self.breeding = (Breeding if epoch.spec.game == "duel" else MeleeBreeding)(epoch.spec.thinking, self.rng)
        self.refresh()

    def refresh(self) -> None:
        self.overview, self.stale = self.archive.overview(self.epoch.number), False
        self.challengers = list(filter(self._counts, self.archive.challengers()))
        self.elites = {cell: elite for cell, elite in self.overview.elites.items() if self._counts(elite)}

    @property
    def champion(self) -> Cell | None:
        return next((cell for cell, each in self.elites.items() if each.persona.id == self.overview.champion), None)

    @property
    def strong_row(self) -> list[Cell]:
        return [cell for cell in self.elites if cell.skill == Skill.STRONG]

    @property
    def ladder(self) -> list[int]:
        """Without the few bots that would take most of the CPU."""
        most = self._most_seconds
        working = [at for at in self.spec.ladder if self.failures[at] < _MOST_FAILURES and self.costs.get(at, 0) < most]
        if self.spec.ladder and not working:
            raise PersonasError("every bot of the ladder keeps failing, so the soak has stopped")
        return working

    @property
    def _most_seconds(self) -> float:
        return _TOO_SLOW * max(median(self.costs.values() or [0]), 1)

    def can_run(self, stored: StoredPersona) -> bool:
        """Another install may have bred it with a part of its own."""
        return self._genome_of(stored.id) is not None

    def contender(self, stored: StoredPersona, cell: Cell | None = None) -> Contender:
        genome = self._genome_of(stored.id)
        assert genome is not None, "only those that can run are entered"
        persona = Persona(genome, stored.skill, stored.name)
        return Contender(stored.id, persona, cell or Cell(stored.target, stored.skill))

    def elite(self, cell: Cell) -> Contender:
        return self.contender(self.elites[cell].persona, cell)

    def youngest_child(self, parent: Entry) -> Entry | None:
        children = [each for each in self.challengers if each.persona.parents == [parent.persona.id]]
        return max(children, key=lambda each: each.persona.id, default=None)

    def seed(self) -> int:
        return int(self.rng.integers(SEED_LIMIT))

    def bout(self, persona: Persona, opponent: Opponent) -> Bout:
        """In the epoch's format, on a fresh seed."""
        return Bout(persona, opponent, self.spec.rounds, self.seed(), self.spec.setup)

    def sampling(
        self,
        contender: Contender,
        job: Job,
        opponents: Sequence[int],
        *,
        held_out: bool = False,
        seeds: Sequence[int] = (),
    ) -> Sampling:
        spec, seeds, most = self.spec, seeds or [self.seed() for _ in opponents], self._most_seconds
        bouts = [
            sample_bout(spec, contender.persona, spec.panel[at], self.panel[at], seed)
            for at, seed in zip(opponents, seeds, strict=True)
        ]
        bouts = [replace(each, most_seconds=most) for each in bouts] if spec.ladder else bouts
        return Sampling(bouts, contender, job, opponents, held_out)

    def _counts(self, entry: Entry) -> bool:
        return entry.epoch == self.epoch.number and self.can_run(entry.persona)

    def _fetch(self, persona: int) -> Genome | None:
        return runnable(self.archive.profile(persona).genome)

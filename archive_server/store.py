"""Everything that can be asked of an archive, each as one transaction. The modules named here do the work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from archive_server import (
    controls,
    epochs,
    gauntlets,
    league_report,
    probes,
    pruning,
    recording,
    registry,
    reports,
    search_state,
    set_aside,
    style_map,
    trials,
)
from archive_server.bodies import Added, DuelPost, LivePost, NewEpoch, Post, Receipt
from archive_server.database import Database
from archive_server.epoch_spec import Epoch
from archive_server.epochs import current_epoch, spec_of
from archive_server.gauntlets import Gauntlet
from archive_server.league_report import LeagueReport
from archive_server.ledger import Ledger, elites_of
from archive_server.models import (
    Entry,
    Event,
    LearnerRecord,
    Lineage,
    NewPersona,
    Overview,
    Profile,
    Settings,
    StoredPersona,
)
from archive_server.probes import Probes
from archive_server.search_state import Counters
from archive_server.sql import Connection, all_rows
from archive_server.style_map import StyleMap
from archive_server.trials import StoredTrial, TrialBattle, TrialPost
from personas.roles import Cell

Reading = Callable[[Database], AbstractContextManager[Connection]]


class Store:
    def __init__(self, database: Database, reading: Reading = Database.reading) -> None:
        self._database, self._reading = database, reading

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, create: bool = False, check: bool = False) -> Iterator[Self]:
        with closing(Database(path, create=create, check=check)) as database:
            yield cls(database)

    @property
    def path(self) -> Path:
        return self._database.path

    def reading(self) -> AbstractContextManager[Connection]:
        return self._reading(self._database)

    def read_by(self, reading: Reading) -> Self:
        return type(self)(self._database, reading)

    def copy_to(self, destination: Path) -> None:
        self._database.copy_to(destination)

    # Reading

    def overview(self, epoch: int | None = None) -> Overview:
        with self.reading() as db:
            return reports.overview(db, epoch or current_epoch(db))

    def epoch(self, number: int | None = None) -> Epoch:
        with self.reading() as db:
            return epochs.described(db, number or current_epoch(db))

    def profile(self, who: str | int) -> Profile:
        with self.reading() as db:
            persona = registry.find(db, str(who), current_epoch(db))
            return reports.profile(db, persona, reports.latest_epoch_of(db, persona.id))

    def lineage(self, who: str | int, limit: int = 200, skip: int = 0) -> Lineage:
        with self.reading() as db:
            persona = registry.find(db, str(who), current_epoch(db))
            return registry.lineage(db, persona.id, limit, skip)

    def styles(self) -> StyleMap:
        with self.reading() as db:
            epoch = current_epoch(db)
            return style_map.report(db, spec_of(db, epoch) if epoch else None)

    def league(self) -> LeagueReport:
        with self.reading() as db:
            return league_report.report(db)

    def gauntlets(self, name: str | None = None, id: str | None = None, limit: int = 50) -> list[Gauntlet]:
        """Newest first."""
        with self.reading() as db:
            return gauntlets.latest(db, name, id, limit)

    def trials(self, id: str | None = None, plan: str | None = None, limit: int = 50) -> list[StoredTrial]:
        with self.reading() as db:
            return trials.latest(db, id, plan, limit)

    def trial_battles(self, id: str | None, bout: str | None, skip: int, limit: int) -> list[TrialBattle]:
        with self.reading() as db:
            return trials.battles(db, id, bout, skip, limit)

    def probes(self, cell: str | None, limit: int, after: int = 0) -> Probes:
        with self.reading() as db:
            return probes.latest(db, None if cell is None else registry.require_cell(cell), limit, after)

    def challengers(self) -> list[Entry]:
        with self.reading() as db:
            return search_state.challengers(db)

    def counters(self) -> list[Counters]:
        with self.reading() as db:
            return search_state.counters(db)

    def events(self, limit: int = 50, cell: str | None = None) -> list[Event]:
        """Newest first."""
        named = registry.require_cell(cell) if cell else ()
        where = "WHERE role = ? AND skill = ?" if named else ""
        with self.reading() as db:
            rows = all_rows(db, f"SELECT * FROM events {where} ORDER BY id DESC LIMIT ?", [*named, limit])
        return [Event(**row) for row in map(dict, rows)]

    def learners(self, limit: int = 200) -> list[LearnerRecord]:
        """The most recently active first."""
        with self.reading() as db:
            rows = all_rows(
                db,
                """SELECT token AS id, finder, first_seen, last_seen, samples, turns, set_aside FROM learners
                   ORDER BY last_seen DESC LIMIT ?""",
                [limit],
            )
        return [LearnerRecord(**row) for row in map(dict, rows)]

    # Writing

    def record(self, post: Post) -> Receipt:
        with self._database.writing() as db:
            return recording.record(db, post)

    def record_live(self, post: LivePost) -> int:
        with self._database.writing() as db:
            return recording.record_live(db, post)

    def record_duels(self, post: DuelPost) -> int:
        with self._database.writing() as db:
            return recording.record_duels(db, post)

    def keep_counters(self, counters: Counters) -> int:
        with self._database.writing() as db:
            search_state.keep_counters(db, counters)
            return len(counters.leaders)

    def record_gauntlet(self, gauntlet: Gauntlet) -> int:
        """Returns 1 if it was new."""
        with self._database.writing() as db:
            return gauntlets.insert(db, gauntlet)

    def record_trial(self, post: TrialPost) -> int:
        with self._database.writing() as db:
            return trials.insert(db, post)

    def forget_trial(self, id: str) -> int:
        with self._database.writing() as db:
            return trials.forget(db, id)

    def start_epoch(self, new: NewEpoch) -> Epoch:
        with self._database.writing() as db:
            return epochs.described(db, epochs.start(db, new))

    def change_settings(self, changes: Mapping[str, Any]) -> Settings:
        with self._database.writing() as db:
            return controls.change_settings(db, changes)

    def add(self, personas: Sequence[NewPersona]) -> list[Added]:
        with self._database.writing() as db:
            return controls.add(db, personas)

    def pin(self, persona: int | NewPersona | None) -> StoredPersona | None:
        with self._database.writing() as db:
            return controls.pin(db, persona)

    def set_aside(self, learner: str, aside: bool) -> int:
        with self._database.writing() as db:
            return set_aside.change(db, learner, aside)

    def recomputed_elites(self) -> dict[Cell, int]:
        """The elites that the current epoch's samples give when counted afresh. Changes nothing."""
        with self._database.writing(commit=False) as db:
            epoch = current_epoch(db)
            ledger = Ledger(db, epoch, spec_of(db, epoch), elites_of(db, epoch))
            ledger.recompute("")
            return ledger.elites

    def prune(self) -> int:
        return pruning.prune(self._database)

"""Everything that can be asked of an archive, each as one transaction."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, Self

from pydantic_core import to_json

from archive_server import gauntlets, league, probes, registry, reports, style_map, trials
from archive_server.bodies import Added, DuelPost, LivePost, NewEpoch, Post, Receipt, RunReceipt
from archive_server.database import Connection, Database, all_rows, one_row, one_value
from archive_server.epoch_spec import Epoch, EpochSpec
from archive_server.errors import ArchiveError, Conflict, NotFound, SetAside
from archive_server.gauntlets import Gauntlet
from archive_server.league import LeagueReport
from archive_server.ledger import Ledger, elites_of, log_event, sample_count
from archive_server.models import (
    Event,
    Job,
    LearnerRecord,
    Lineage,
    NewPersona,
    Overview,
    Probes,
    Profile,
    Settings,
    StoredPersona,
    this_platform,
)
from archive_server.promotion import Tier
from archive_server.set_aside import CARRIED, is_among, recount
from archive_server.style_map import StyleMap
from archive_server.trials import StoredTrial, TrialBattle, TrialPost
from personas.errors import suggestion
from personas.roles import CELLS, Cell
from personas.version import BEHAVIOUR_VERSION

_PRUNED_AT_ONCE = 20_000  # samples in one transaction, so that running soaks get their turn
_SPECS_KEPT = 64
_PAUSE_SECONDS = 0.15  # longer than SQLite sleeps between tries at a lock
_sample_fields = attrgetter("opponent", "seed", "held_out", "share", "survival", "distance", "power", "turns")


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._specs: dict[int, EpochSpec] = {}  # an epoch's specification never changes

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, create: bool = False) -> Iterator[Self]:
        with closing(Database(path, create=create)) as database:
            yield cls(database)

    @property
    def path(self) -> Path:
        return self._database.path

    def reading(self) -> AbstractContextManager[Connection]:
        return self._database.reading()

    def copy_to(self, destination: Path) -> None:
        self._database.copy_to(destination)

    # Reading

    def overview(self, epoch: int | None = None) -> Overview:
        with self.reading() as db:
            number = epoch or current_epoch(db)
            return reports.overview(db, number, self.spec(db, number) if number else None)

    def epoch(self, number: int | None = None) -> Epoch:
        with self.reading() as db:
            return self._epoch(db, number or current_epoch(db))

    def profile(self, who: str | int) -> Profile:
        with self.reading() as db:
            persona = registry.find(db, str(who), current_epoch(db))
            epoch = reports.latest_epoch_of(db, persona.id)
            return reports.profile(db, persona, epoch, self.spec(db, epoch) if epoch else None)

    def lineage(self, who: str | int, limit: int = 200, skip: int = 0) -> Lineage:
        with self.reading() as db:
            persona = registry.find(db, str(who), current_epoch(db))
            return registry.lineage(db, persona.id, limit, skip)

    def styles(self) -> StyleMap:
        with self.reading() as db:
            epoch = current_epoch(db)
            return style_map.report(db, self.spec(db, epoch) if epoch else None)

    def league(self) -> LeagueReport:
        with self.reading() as db:
            return league.report(db, current_epoch(db))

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

    def probes(self, cell: str, limit: int) -> Probes:
        with self.reading() as db:
            return probes.latest(db, registry.require_cell(cell), limit, lambda epoch: self.spec(db, epoch))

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

    def spec(self, db: Connection, epoch: int) -> EpochSpec:
        if (spec := self._specs.get(epoch)) is None:
            text = one_value(db, "SELECT spec FROM epochs WHERE number = ?", [epoch])
            if text is None:
                raise NotFound(f"there is no epoch {epoch}" if epoch else "there is no epoch yet; run `personas soak`")
            latest = sorted(self._specs.items())[-_SPECS_KEPT:]
            self._specs = dict([*latest, (epoch, spec := EpochSpec.model_validate_json(text))])
        return spec

    def _epoch(self, db: Connection, number: int) -> Epoch:
        spec = self.spec(db, number)
        ((started, pruned),) = all_rows(db, "SELECT started, pruned FROM epochs WHERE number = ?", [number])
        return Epoch(number=number, started=started, samples=sample_count(db, number), pruned=pruned, spec=spec)

    # Results

    def record(self, post: Post) -> Receipt:
        """Stores the samples that are new, and judges the cells that they touch. All of it happens, or none."""
        with self._database.writing() as db:
            spec = self._spec_for(db, post)
            learner = _sign_in(db, post)
            ids = [
                run.persona
                if isinstance(run.persona, int)
                else registry.register(db, run.persona, post.finder, post.epoch)
                for run in post.runs
            ]
            before = elites_of(db, post.epoch)
            ledger = Ledger(db, post.epoch, spec, dict(before))
            ledger.load(ids)
            last, now = one_value(db, "SELECT coalesce(max(id), 0) FROM samples"), time.time()
            rows = [
                (post.epoch, persona, *_sample_fields(sample), run.job, learner, now, _packed(sample.measures))
                for persona, run in zip(ids, post.runs, strict=True)
                for sample in run.samples
            ]
            added = db.executemany(
                "INSERT OR IGNORE INTO samples VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
            )
            db.execute(
                """UPDATE learners SET last_seen = ?, samples = samples + ?,
                   turns = turns + (SELECT coalesce(sum(turns), 0) FROM samples WHERE id > ?) WHERE id = ?""",
                (now, added.rowcount, last, learner),
            )
            ledger.take_samples_after(last)
            style_map.take_samples_after(db, spec, last)
            styles = style_map.standings(
                db, spec, [id for id, run in zip(ids, post.runs, strict=True) if run.job == Job.STYLE]
            )
            ledger.load(ids)
            verdicts = [
                RunReceipt(
                    persona=persona,
                    name=ledger.name(persona),
                    outcome=_OUTCOMES[persona in before.values(), persona in ledger.elites.values()],
                    standing=ledger.standing(persona),
                    style=styles.get(persona),
                )
                for persona in ids
            ]
            return Receipt(
                accepted=added.rowcount,
                duplicates=len(rows) - added.rowcount,
                repeats=_stored_by_others(db, rows, learner) if added.rowcount < len(rows) else 0,
                samples=sample_count(db, post.epoch),
                verdicts=verdicts,
                latest_event=reports.latest_event(db),
            )

    def _spec_for(self, db: Connection, post: Post) -> EpochSpec:
        epoch = current_epoch(db)
        if post.epoch != epoch:
            raise Conflict(f"these samples are of epoch {post.epoch}, and the archive is in epoch {epoch}")
        spec = self.spec(db, epoch)
        for field in ("behaviour_version", "genome_schema", "golden_digest"):
            theirs, ours = getattr(post, field), getattr(spec, field)
            if theirs != ours:
                what = field.replace("_", " ")
                raise Conflict(f"these samples have {what} {theirs!r}, and epoch {epoch} has {ours!r}")
        if max(sample.opponent for run in post.runs for sample in run.samples) >= len(spec.panel):
            raise ArchiveError(f"epoch {epoch}'s opponents are numbered 0 to {len(spec.panel) - 1}")
        return spec

    def record_live(self, post: LivePost) -> int:
        """Returns how many of the results were new."""
        with self._database.writing() as db:
            epoch = current_epoch(db)
            figures = attrgetter("finder", "opponent", "rounds", "rounds_won", "score", "share", "skipped_turns")
            rows = [
                (each.id, registry.register(db, each.persona, each.finder, epoch), *figures(each), time.time())
                for each in post.results
            ]
            added = db.executemany("INSERT OR IGNORE INTO live_results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            return added.rowcount

    def record_duels(self, post: DuelPost) -> int:
        """Returns how many were new."""
        with self._database.writing() as db:
            sides = {side for duel in post.duels for side in (duel.persona, duel.opponent)}
            registry.personas_by_id(db, (side for side in sides if isinstance(side, int)))
            rows = [(post.golden_digest, e.persona, e.opponent, e.seed, e.share, post.learner) for e in post.duels]
            return max(db.executemany("INSERT OR IGNORE INTO duels VALUES (?, ?, ?, ?, ?, ?)", rows).rowcount, 0)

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

    # Steering

    def start_epoch(self, new: NewEpoch) -> Epoch:
        spec = new.spec
        if spec.behaviour_version > BEHAVIOUR_VERSION:
            raise Conflict(
                f"the server runs behaviour version {BEHAVIOUR_VERSION}, not {spec.behaviour_version}; upgrade it first"
            )
        for opponent in spec.panel:
            if not opponent.is_bot:
                registry.checked(opponent.genome)
        with self._database.writing() as db:
            previous = current_epoch(db)
            outgoing = self.spec(db, previous) if previous else None
            if previous == new.previous + 1 and outgoing == spec:  # the same request again, or its twin
                return self._epoch(db, previous)
            if previous != new.previous:
                raise Conflict(f"the archive is in epoch {previous}, not {new.previous}; another may have just begun")
            if outgoing and spec.behaviour_version < outgoing.behaviour_version:
                raise Conflict(
                    f"the archive is at behaviour version {outgoing.behaviour_version}, "
                    f"and this is {spec.behaviour_version}; upgrade Personas"
                )
            number = _begin_epoch(db, outgoing, spec, new.candidates)
        return self.epoch(number)

    def change_settings(self, changes: Mapping[str, Any]) -> Settings:
        with self._database.writing() as db:
            old = reports.settings(db).model_dump()
            for name in changes.keys() - old.keys():
                raise ArchiveError(f"there is no setting {name[:80]!r}{suggestion(name[:80], old)}")
            settings = Settings.model_validate({**old, **changes}, strict=True)
            if changed := [f"{name} {old[name]} -> {value}" for name, value in settings if value != old[name]]:
                db.execute("INSERT OR REPLACE INTO meta VALUES ('settings', ?)", [settings.model_dump_json()])
                log_event(db, current_epoch(db), "settings", ", ".join(changed))
            return settings

    def add(self, personas: Sequence[NewPersona]) -> list[Added]:
        with self._database.writing() as db:
            epoch = current_epoch(db)
            known = one_value(db, "SELECT count(*) FROM seeds WHERE epoch = ?", [epoch])
            ids = [_enter(db, each, this_platform(), epoch) for each in personas]
            if new := one_value(db, "SELECT count(*) FROM seeds WHERE epoch = ?", [epoch]) - known:
                log_event(db, epoch, "added", f"{new} candidate{'s' * (new > 1)} added")
            stored = registry.personas_by_id(db, ids)
            blocks = "SELECT blocks FROM standings WHERE epoch = ? AND persona = ?"
            return [Added(persona=stored[id], scored=bool(one_value(db, blocks, (epoch, id)))) for id in ids]

    def pin(self, persona: int | NewPersona | None) -> StoredPersona | None:
        with self._database.writing() as db:
            epoch, old = current_epoch(db), reports.pinned(db)
            number = _enter(db, persona, this_platform(), epoch) if isinstance(persona, NewPersona) else persona or 0
            db.execute("INSERT OR REPLACE INTO meta VALUES ('pin', ?)", [number])
            new = reports.pinned(db)
            if new != old:
                reason = f"pinned {new.name}" if new else "cleared the pin"
                log_event(db, epoch, "pin", reason, persona=number or None)
            return new

    def set_aside(self, learner: str, set_aside: bool) -> int:
        """Stops (or resumes) counting a learner's samples, in every epoch. Returns how many cells changed hands."""
        with self._database.writing() as db:
            row = one_row(db, "SELECT id, set_aside FROM learners WHERE token = ?", [learner])
            if row is None:
                known = [token for (token,) in all_rows(db, "SELECT token FROM learners")]
                raise NotFound(f"there is no learner {learner[:80]!r}{suggestion(learner[:80], known)}")
            if row["set_aside"] == set_aside:
                return 0
            db.execute("UPDATE learners SET set_aside = ? WHERE id = ?", (set_aside, row["id"]))
            epoch, reason = current_epoch(db), f"learner {learner} was {'set aside' if set_aside else 'restored'}"
            log_event(db, epoch, "learner", reason)
            first = one_value(db, "SELECT epoch FROM samples WHERE learner = ? ORDER BY id LIMIT 1", [row["id"]])
            whole = all_rows(db, "SELECT number FROM epochs WHERE number >= ? AND NOT pruned ORDER BY 1", [first])
            specs = {number: self.spec(db, number) for (number,) in whole}
            changed, discredited = recount(db, specs, reason)
            style_map.recount(db, specs, row["id"])
            spec = self.spec(db, epoch)
            panel = [member for member in spec.panel if not is_among(member, discredited)]
            if set_aside and 0 < len(panel) < len(spec.panel):  # an epoch's panel never changes
                _begin_epoch(db, spec, spec.model_copy(update={"panel": panel}), [])
            return changed

    def recomputed_elites(self) -> dict[Cell, int]:
        """The elites that the current epoch's samples give when counted afresh. Changes nothing."""
        with self._database.writing(commit=False) as db:
            epoch = current_epoch(db)
            ledger = Ledger(db, epoch, self.spec(db, epoch), elites_of(db, epoch))
            ledger.recompute("")
            return ledger.elites

    def prune(self) -> int:
        """Drops the samples older than the previous epoch, and returns their number."""
        dropped = 0
        while True:
            time.sleep(_PAUSE_SECONDS if dropped else 0)
            with self._database.writing() as db:
                epoch = current_epoch(db)
                db.execute("UPDATE epochs SET pruned = 1 WHERE number < ? AND NOT pruned", [epoch - 1])
                deleted = db.execute(
                    "DELETE FROM samples WHERE id IN (SELECT id FROM samples WHERE epoch < ? LIMIT ?)",
                    (epoch - 1, _PRUNED_AT_ONCE),
                )
                dropped += deleted.rowcount
                if deleted.rowcount == _PRUNED_AT_ONCE:
                    continue
                if dropped:
                    unscored = "FROM standings WHERE epoch < ? AND tier = ?"
                    for sql in (f"FROM tallies WHERE (epoch, persona) IN (SELECT epoch, persona {unscored})", unscored):
                        db.execute(f"DELETE {sql}", (epoch - 1, Tier.UNSCORED))
                    log_event(db, epoch, "prune", f"dropped {dropped:,} samples from before epoch {epoch - 1}")
                return dropped


_OUTCOMES: dict[tuple[bool, bool], Literal["promoted", "demoted", "elite", "candidate"]] = {
    (False, False): "candidate",
    (False, True): "promoted",
    (True, False): "demoted",
    (True, True): "elite",
}


def _packed(measures: dict[str, float]) -> str | None:
    return to_json(measures).decode() if measures else None


def current_epoch(db: Connection) -> int:
    return one_value(db, "SELECT coalesce(max(number), 0) FROM epochs")


def _sign_in(db: Connection, post: Post) -> int:
    row = one_row(db, "SELECT id, set_aside FROM learners WHERE token = ?", [post.learner])
    if row is None:
        db.execute(
            "INSERT INTO learners (token, finder, first_seen, last_seen) VALUES (:token, :finder, :now, :now)",
            {"token": post.learner, "finder": post.finder, "now": time.time()},
        )
        return one_value(db, "SELECT last_insert_rowid()")
    if row["set_aside"]:
        raise SetAside(f"learner {post.learner} has been set aside, so the archive takes no more of its samples")
    return row["id"]


def _enter(db: Connection, candidate: NewPersona, finder: str, epoch: int) -> int:
    """Stores it, to be scored before anything new is bred."""
    persona = registry.register(db, candidate, finder, epoch)
    db.execute("INSERT OR IGNORE INTO seeds VALUES (?, ?, ?)", (epoch, persona, candidate.target))
    return persona


def _begin_epoch(db: Connection, old: EpochSpec | None, spec: EpochSpec, candidates: list[NewPersona]) -> int:
    epoch = current_epoch(db) + 1
    db.execute("INSERT INTO epochs VALUES (?, ?, 0, ?)", (epoch, time.time(), spec.model_dump_json()))
    db.executemany("INSERT INTO cells (epoch, role, skill) VALUES (?, ?, ?)", [(epoch, *cell) for cell in CELLS])
    db.execute(f"INSERT OR IGNORE INTO seeds {CARRIED}", {"epoch": epoch})
    for candidate in candidates:
        _enter(db, candidate, "soak", epoch)
    summary = f"{len(spec.panel)} opponents, {spec.rounds} rounds, objective {spec.objective}"
    log_event(db, epoch, "epoch", f"epoch {epoch} began: {summary}")
    if old:
        league.log_panel_changes(db, epoch, old, spec)
        if spec.styles and spec.styles != old.styles:
            style_map.rebin(db, spec.styles)
    return epoch


def _stored_by_others(db: Connection, rows: list[tuple[Any, ...]], learner: int) -> int:
    sql = "SELECT learner != ? FROM samples WHERE (epoch, persona, opponent, seed) = (?, ?, ?, ?)"
    return sum(one_value(db, sql, (learner, *row[:4])) for row in rows)

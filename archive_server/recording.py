"""Takes results: samples, which decide the elites and the style map, and live results and duels, which do not."""

import time
from operator import attrgetter
from typing import Any, Literal

from archive_server import registry, reports, style_map
from archive_server.bodies import DuelPost, LivePost, Post, Receipt, RunReceipt
from archive_server.epoch_spec import EpochSpec
from archive_server.epochs import current_epoch, spec_of
from archive_server.errors import ArchiveError, Conflict, SetAside
from archive_server.ledger import Ledger, elites_of, sample_count
from archive_server.measures import MeasureCodec
from archive_server.models import Job
from archive_server.sql import Connection, one_row, one_value

_sample_fields = attrgetter("opponent", "seed", "held_out", "share", "survival", "distance", "power", "turns")
_OUTCOMES: dict[tuple[bool, bool], Literal["promoted", "demoted", "elite", "candidate"]] = {
    (False, False): "candidate",
    (False, True): "promoted",
    (True, False): "demoted",
    (True, True): "elite",
}


def record(db: Connection, post: Post) -> Receipt:
    """Stores the samples that are new, and judges the cells that they touch. All of it happens, or none."""
    spec = _spec_for(db, post)
    learner = _sign_in(db, post)
    ids = registry.register_all(db, [run.persona for run in post.runs], post.finder, post.epoch)
    before = elites_of(db, post.epoch)
    ledger = Ledger(db, post.epoch, spec, dict(before))
    ledger.load(ids)
    last, now = one_value(db, "SELECT coalesce(max(id), 0) FROM samples"), time.time()
    codec = MeasureCodec(db)
    rows = [
        (post.epoch, persona, *_sample_fields(sample), run.job, learner, now, codec.pack(sample.measures))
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
    styles = style_map.standings(db, spec, [id for id, run in zip(ids, post.runs, strict=True) if run.job == Job.STYLE])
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


def _spec_for(db: Connection, post: Post) -> EpochSpec:
    epoch = current_epoch(db)
    if post.epoch != epoch:
        raise Conflict(f"these samples are of epoch {post.epoch}, and the archive is in epoch {epoch}")
    spec = spec_of(db, epoch)
    for field in ("behaviour_version", "genome_schema", "golden_digest"):
        theirs, ours = getattr(post, field), getattr(spec, field)
        if theirs != ours:
            what = field.replace("_", " ")
            raise Conflict(f"these samples have {what} {theirs!r}, and epoch {epoch} has {ours!r}")
    if max(sample.opponent for run in post.runs for sample in run.samples) >= len(spec.panel):
        raise ArchiveError(f"epoch {epoch}'s opponents are numbered 0 to {len(spec.panel) - 1}")
    return spec


def record_live(db: Connection, post: LivePost) -> int:
    """Returns how many of the results were new."""
    epoch = current_epoch(db)
    figures = attrgetter("finder", "opponent", "rounds", "rounds_won", "score", "share", "skipped_turns")
    rows = [
        (each.id, registry.register(db, each.persona, each.finder, epoch), *figures(each), time.time())
        for each in post.results
    ]
    added = db.executemany("INSERT OR IGNORE INTO live_results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return added.rowcount


def record_duels(db: Connection, post: DuelPost) -> int:
    """Returns how many were new."""
    if post.starter:
        starter = registry.register(db, post.starter, "soak", current_epoch(db))
        db.execute("INSERT OR REPLACE INTO meta VALUES ('starter', ?)", [starter])
    sides = {side for duel in post.duels for side in (duel.persona, duel.opponent)}
    registry.personas_by_id(db, (side for side in sides if isinstance(side, int)))
    rows = [(post.golden_digest, e.persona, e.opponent, e.seed, e.share, post.learner) for e in post.duels]
    return max(db.executemany("INSERT OR IGNORE INTO duels VALUES (?, ?, ?, ?, ?, ?)", rows).rowcount, 0)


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


def _stored_by_others(db: Connection, rows: list[tuple[Any, ...]], learner: int) -> int:
    sql = "SELECT learner != ? FROM samples WHERE (epoch, persona, opponent, seed) = (?, ?, ?, ?)"
    return sum(one_value(db, sql, (learner, *row[:4])) for row in rows)

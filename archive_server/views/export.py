"""An epoch's tables as CSV, sent a page at a time so that an export of any size holds nothing up."""

import csv
import io
import json
import time
from collections.abc import Iterable, Iterator, Sequence

from starlette.responses import StreamingResponse

from archive_server import registry, reports
from archive_server.database import Connection, all_rows, one_value
from archive_server.errors import NotFound
from archive_server.routes import Query, whole_number
from archive_server.store import Store, current_epoch
from archive_server.views.history import closing_rows
from personas.errors import suggestion
from personas.game.measures import MEASURES, mean_measures
from personas.genome import GENES

MEDIA_TYPE = "text/csv"
_PAGE = 1000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
_TIME = f"strftime('{_TIME_FORMAT}', time, 'unixepoch') AS time"

# For each export: the table, the column to page by, and what to select from it joined with `personas`.
_TABLES = {
    "samples": (
        "samples",
        "id",
        f"""own.id AS sample, {_TIME}, persona, name, opponent, seed, held_out, job, share, survival, distance, power,
            turns, (SELECT token FROM learners WHERE id = learner) AS learner,
            (SELECT set_aside FROM learners WHERE id = learner) AS learner_set_aside""",
    ),
    "personas": (
        "standings",
        "persona",
        """persona, name, role, own.skill, gun, mover, generation, parent, other_parent, emitter, finder, samples,
           blocks + (SELECT iif(count(*) = :panel, min(samples), 0) FROM tallies
                     WHERE epoch = own.epoch AND persona = own.persona AND held_out) AS blocks,
           mean AS selecting_mean, distance AS distance_offset, power AS power_offset, blocks AS selecting_blocks""",
    ),
    "genes": (
        "standings",
        "persona",
        """persona, name, role, own.skill, generation, emitter, samples, blocks AS selecting_blocks,
           mean AS selecting_mean,
           (SELECT iif(count(*) = :panel, avg(score / samples), NULL) FROM tallies
            WHERE epoch = own.epoch AND persona = own.persona AND held_out) AS held_out_mean""",
    ),
    "scores": (
        "history",
        "id",
        f"own.id, {_TIME}, samples, role, own.skill, persona, name, score, low, high, qd_score, coverage",
    ),
    "events": ("events", "id", f"own.id, {_TIME}, samples, kind, role, own.skill, persona, name, score, reason"),
}


def export(store: Store, query: Query) -> StreamingResponse:
    name, pages = csv_file(store, query)
    disposition = f'attachment; filename="{name}"'
    return StreamingResponse(pages, media_type=MEDIA_TYPE, headers={"Content-Disposition": disposition})


def csv_file(store: Store, query: Query) -> tuple[str, Iterator[str]]:
    """Its name and its text."""
    name = query.get("table", "samples")
    if name not in _TABLES:
        raise NotFound(f"there is no table {name[:80]!r}{suggestion(name[:80], _TABLES)}")
    table, key, columns = _TABLES[name]
    in_epoch = "+own.epoch" if key == "id" else "own.epoch"  # the plus walks the ids, not the epoch's index
    page = f"""SELECT {columns} FROM {table} AS own LEFT JOIN personas ON personas.id = persona
                WHERE own.{key} > :after AND own.{key} <= :last AND {in_epoch} = :epoch
                ORDER BY own.{key} LIMIT {_PAGE}"""
    with store.reading() as db:
        epoch = whole_number(query, "epoch", current_epoch(db))
        spec = store.spec(db, epoch)
        if name == "samples" and one_value(db, "SELECT pruned FROM epochs WHERE number = ?", [epoch]):
            raise NotFound(f"the samples of epoch {epoch} were pruned; its other tables remain")
        ((first, last),) = all_rows(db, f"SELECT min({key}), max({key}) FROM {table} WHERE epoch = ?", [epoch])
        bounds = {"epoch": epoch, "last": last, "panel": len(spec.panel)}
        header = [column[0] for column in db.execute(page, bounds | {"after": last}).description]
        header += [*(f"measure_{each}" for each in MEASURES), *GENES] if name == "genes" else []
        closing = closing_rows(db, reports.overview(db, epoch, spec)) if name == "scores" else []
        for row in closing:
            row["time"] = time.strftime(_TIME_FORMAT, time.gmtime(row["time"]))

    def pages() -> Iterator[str]:
        yield "\N{BYTE ORDER MARK}" + _as_csv([header])  # without the mark, Excel misreads names
        after = (first or 0) - 1
        while True:
            with store.reading() as db:
                rows = [list(row) for row in all_rows(db, page, bounds | {"after": after})]
                if name == "genes":
                    rows = [row + _measures_and_genes(db, epoch, row[0]) for row in rows]
            if not rows:
                break
            after = rows[-1][0]
            if "opponent" in header:
                column = header.index("opponent")
                for row in rows:
                    row[column] = spec.panel[row[column]].name
            yield _as_csv(rows)
        yield _as_csv([list(map(each.get, header)) for each in closing])

    return f"epoch-{epoch}-{name}.csv", pages()


def _measures_and_genes(db: Connection, epoch: int, persona: int) -> list[object]:
    counted = """SELECT measures FROM samples WHERE epoch = ? AND persona = ? AND measures IS NOT NULL
                 AND (SELECT NOT set_aside FROM learners WHERE id = learner)"""
    measures = mean_measures([json.loads(text) for (text,) in all_rows(db, counted, (epoch, persona))])
    return [*map(measures.get, MEASURES), *map(registry.genome_of(db, persona)["genes"].get, GENES)]


def _as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet would run a name that begins like a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text

"""An epoch's tables as CSV, sent a page at a time so that an export of any size holds nothing up."""

import csv
import io
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from starlette.responses import StreamingResponse

from archive_server import registry, reports
from archive_server.elites import entries, holders
from archive_server.epoch_spec import Epoch
from archive_server.epochs import current_epoch, described
from archive_server.errors import NotFound
from archive_server.measures import MeasureCodec
from archive_server.models import Entry
from archive_server.routes import Query, whole_number
from archive_server.sql import Connection, all_rows, one_value
from archive_server.store import Store
from archive_server.tallies import COUNTED, sample_ids
from archive_server.views.history import closing_rows
from archive_server.views.rows import Json
from personas.errors import suggestion
from personas.game.measures import mean_measures, measures_in
from personas.game.setup import GAMES
from personas.gene_history import VALUES_BEFORE
from personas.roles import Cell

MEDIA_TYPE = "text/csv"
_PAGE = 2000
_PERSONAS_AT_ONCE = 200
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
_TIME = f"strftime('{_TIME_FORMAT}', time, 'unixepoch')"

Page = Sequence[Sequence[object]]

# The columns of the exports that are a table's own rows, joined with `personas`.
_LOGS = {
    "samples": "sample time persona name opponent seed held_out job share survival distance power turns learner "
    "learner_set_aside",
    "scores": "id time samples role skill persona name score low high qd_score coverage scored_in",
    "events": "id time samples kind role skill persona name score reason",
}
_TABLE_OF = {"samples": "samples", "scores": "history", "events": "events"}
_SELECTED_AS = {
    "sample": "own.id",
    "time": _TIME,
    "name": "name",
    "scored_in": "own.epoch",
    "learner": "(SELECT token FROM learners WHERE id = learner)",
    "learner_set_aside": "(SELECT set_aside FROM learners WHERE id = learner)",
}
_PERSONA_COLUMNS = {
    "personas": "persona name role skill gun mover generation parent other_parent emitter finder samples blocks "
    "selecting_mean distance_offset power_offset selecting_blocks elite_of",
    "genes": "persona name role skill generation emitter samples selecting_blocks selecting_mean held_out_mean",
}
_NEXT_PERSONAS = f"""
SELECT persona FROM standings WHERE epoch = :epoch AND persona > :after AND persona <= :last
UNION SELECT persona FROM samples WHERE epoch = :epoch AND persona > :after AND persona <= :last AND {COUNTED}
UNION SELECT value FROM json_each(:elites) WHERE value > :after
ORDER BY persona LIMIT :limit
"""


def export(store: Store, query: Query) -> StreamingResponse:
    name, pages = csv_file(store, query)
    disposition = f'attachment; filename="{name}"'
    return StreamingResponse(pages, media_type=MEDIA_TYPE, headers={"Content-Disposition": disposition})


def csv_file(store: Store, query: Query) -> tuple[str, Iterator[str]]:
    """Its name and its text."""
    name = query.get("table", "samples")
    if name not in _LOGS | _PERSONA_COLUMNS:
        raise NotFound(f"there is no table {name[:80]!r}{suggestion(name[:80], _LOGS | _PERSONA_COLUMNS)}")
    with store.reading() as db:
        epoch = described(db, whole_number(query, "epoch", current_epoch(db)))
    if name == "samples" and epoch.pruned:
        raise NotFound(f"the samples of epoch {epoch.number} were pruned; its other tables remain")

    def text() -> Iterator[str]:
        pages = map(_as_csv, (_log_pages if name in _LOGS else _persona_pages)(store, name, epoch))
        yield "\N{BYTE ORDER MARK}" + next(pages)  # without the mark, Excel misreads names
        yield from pages

    return f"epoch-{epoch.number}-{name}.csv", text()


def _log_pages(store: Store, name: str, epoch: Epoch) -> Iterator[Page]:
    header, table = _LOGS[name].split(), _TABLE_OF[name]
    # The plus walks the ids, not the epoch's index.
    page = f"""SELECT {", ".join(_SELECTED_AS.get(column, f"own.{column}") for column in header)}
               FROM {table} AS own LEFT JOIN personas ON personas.id = persona
               WHERE own.id >= ? AND own.id < ? AND +own.epoch = ? ORDER BY own.id"""
    with store.reading() as db:
        ids = sample_ids(db, epoch.number) if name == "samples" else _ids(db, table, epoch.number)
        closing = closing_rows(db, reports.overview(db, epoch.number)) if name == "scores" else []
    yield [header]
    for start in ids[::_PAGE]:
        with store.reading() as db:
            rows = [list(row) for row in all_rows(db, page, (start, min(start + _PAGE, ids.stop), epoch.number))]
        if "opponent" in header:
            column = header.index("opponent")
            for row in rows:
                row[column] = epoch.spec.panel[row[column]].name
        yield rows
    for each in closing:
        each["time"] = time.strftime(_TIME_FORMAT, time.gmtime(each["time"]))
        yield [list(map(each.get, header))]


def _ids(db: Connection, table: str, epoch: int) -> range:
    first, last = (one_value(db, f"SELECT {end}(id) FROM {table} WHERE epoch = ?", [epoch]) for end in ("min", "max"))
    return range(first, last + 1) if first else range(0)


def _persona_pages(store: Store, name: str, epoch: Epoch) -> Iterator[Page]:
    header = _PERSONA_COLUMNS[name].split()
    if name == "genes":
        from personas.genome import GENES  # loads numba, which the other exports do without

        header += [*(f"measure_{each}" for each in measures_in(GAMES[epoch.spec.game])), *GENES, "elite_of"]
    with store.reading() as db:
        last = one_value(db, "SELECT max(id) FROM personas")
        cells = {elite: cell for cell, (elite, _) in holders(db, epoch.number).items()}
    yield [header]
    bounds = {"epoch": epoch.number, "after": 0, "last": last, "elites": str(list(cells)), "limit": _PERSONAS_AT_ONCE}
    while True:
        with store.reading() as db:
            ids = [persona for (persona,) in all_rows(db, _NEXT_PERSONAS, bounds)]
            rows = [_figures(entry, cells.get(id)) for id, entry in entries(db, epoch.number, ids).items()]
            if name == "genes":
                _add_measures_and_genes(db, epoch.number, dict(zip(ids, rows, strict=True)))
        if not ids:
            return
        bounds["after"] = ids[-1]
        yield [list(map(row.get, header)) for row in rows]


def _figures(entry: Entry, cell: Cell | None) -> Json:
    """An elite that waits to be scored again may have none yet."""
    persona, standing = entry.persona, entry.standing
    parent, other_parent, *_ = *persona.parents, None, None
    measured = {
        "role": standing.role,
        "selecting_mean": standing.mean,
        "held_out_mean": standing.shown.mean if standing.shown else None,
        "distance_offset": standing.distance,
        "power_offset": standing.power,
    }
    return (
        dict(persona)
        | (measured if standing.samples or not cell else {"role": cell.role})
        | {"persona": persona.id, "parent": parent, "other_parent": other_parent, "elite_of": cell and str(cell)}
        | {"samples": standing.samples, "selecting_blocks": standing.blocks}
        | {"blocks": standing.blocks + standing.held_out_blocks}
    )


def _add_measures_and_genes(db: Connection, epoch: int, rows: dict[int, Json]) -> None:
    counted = f"""SELECT persona, measures FROM samples
                  WHERE epoch = ? AND persona IN (SELECT value FROM json_each(?)) AND {COUNTED}"""
    codec, measured = MeasureCodec(db), defaultdict(list)
    for persona, column in all_rows(db, counted, (epoch, json.dumps(list(rows)))):
        measured[persona].append(codec.unpack(column))
    for (persona, row), genome in zip(rows.items(), registry.genomes_of(db, rows), strict=True):
        row |= {f"measure_{name}": value for name, value in mean_measures(measured[persona]).items()}
        row |= VALUES_BEFORE | genome["genes"]


def _as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet would run a name that begins like a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text

"""Rows on their way to JSON."""

from typing import Any

from archive_server.sql import Connection, Parameters, all_rows

Json = dict[str, Any]


def records(db: Connection, sql: str, parameters: Parameters = ()) -> list[Json]:
    return [dict(row) for row in all_rows(db, sql, parameters)]

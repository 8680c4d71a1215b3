"""What every module that holds a query needs."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

Connection = sqlite3.Connection
Row = sqlite3.Row
Parameters = Sequence[Any] | Mapping[str, Any]


def all_rows(db: Connection, sql: str, parameters: Parameters = ()) -> list[Row]:
    return db.execute(sql, parameters).fetchall()


def one_row(db: Connection, sql: str, parameters: Parameters = ()) -> Row | None:
    return next(iter(all_rows(db, sql, parameters)), None)


def one_value(db: Connection, sql: str, parameters: Parameters = ()) -> Any:
    row = one_row(db, sql, parameters)
    return row[0] if row else None

"""The server's reads. Each has an aiosqlite connection of its own, so none waits for another, or makes a post wait.

A read is an ordinary function of a connection, the same that a command calls on a file. It runs in a worker thread and
sends its queries to the event loop, which can therefore end its snapshot while the thread is still busy.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import cast

import aiosqlite
from anyio import from_thread

from archive_server.database import BUSY_SECONDS, Database, translated
from archive_server.sql import Connection, Parameters, Row

SNAPSHOT_SECONDS = 0.25  # a commit waits for every snapshot to end


class _Rows(list[Row]):
    def fetchall(self) -> list[Row]:
        return self


class _Reader:
    """As much of a connection as a read uses."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Parameters = ()) -> _Rows:
        return _Rows(from_thread.run(self._connection.execute_fetchall, sql, parameters))


@contextmanager
def reading(database: Database) -> Iterator[Connection]:
    """For a request's worker thread. A slow read goes on without its snapshot, and sees what is committed meanwhile."""
    with translated(database.path):
        opened = AsyncExitStack()
        connection = from_thread.run(opened.enter_async_context, _snapshot(database.address()))
        try:
            db = cast(Connection, _Reader(connection))
            database.require_no_older(db)
            yield db
        finally:
            from_thread.run(opened.aclose)


@asynccontextmanager
async def _snapshot(address: str) -> AsyncIterator[aiosqlite.Connection]:
    async with aiosqlite.connect(address, uri=True, timeout=BUSY_SECONDS, isolation_level=None) as connection:
        connection.row_factory = Row
        await connection.executescript("PRAGMA query_only = ON; BEGIN")
        ending = asyncio.create_task(_end_soon(connection))
        try:
            yield connection
        finally:
            ending.cancel()


async def _end_soon(connection: aiosqlite.Connection) -> None:
    await asyncio.sleep(SNAPSHOT_SECONDS)
    await connection.rollback()

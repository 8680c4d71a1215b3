"""The SQLite file: opening, migrating, and the one place that commits, rolls back and translates errors."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

import aiosqlite

from archive_server.errors import ArchiveError, Locked, NotFound, Unavailable

APPLICATION_ID = 0x50525341  # "PRSA"
BUSY_SECONDS = 20
_READERS = 3
_WRITER_SETTINGS = f"PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = {64 * 2**20}"

Connection = aiosqlite.Connection
Row = sqlite3.Row
Parameters = Sequence[Any] | Mapping[str, Any]


def migrations() -> list[str]:
    """Script n takes an archive from schema n - 1 to schema n. A released script is never edited."""
    scripts = [entry for entry in (files("archive_server") / "migrations").iterdir() if entry.name.endswith(".sql")]
    return [script.read_text(encoding="utf-8") for script in sorted(scripts, key=lambda script: script.name)]


async def all_rows(db: Connection, sql: str, parameters: Parameters = ()) -> list[Row]:
    return list(await db.execute_fetchall(sql, parameters))


async def one_row(db: Connection, sql: str, parameters: Parameters = ()) -> Row | None:
    return next(iter(await db.execute_fetchall(sql, parameters)), None)


async def one_value(db: Connection, sql: str, parameters: Parameters = ()) -> Any:
    row = await one_row(db, sql, parameters)
    return row[0] if row else None


class Database:
    """One writer behind a lock, and a few readers that never wait for it."""

    def __init__(self, path: Path, writer: Connection, readers: list[Connection]) -> None:
        self.path = path
        self._writer = writer
        self._writer_lock = asyncio.Lock()
        self._readers: asyncio.LifoQueue[Connection] = asyncio.LifoQueue()
        for reader in readers:
            self._readers.put_nowait(reader)

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path, *, create: bool) -> AsyncIterator[Self]:
        await asyncio.to_thread(prepare, path, create=create)
        async with AsyncExitStack() as stack:
            connections = []
            with _translated(path):
                for _ in range(1 + _READERS):
                    db = await stack.enter_async_context(
                        aiosqlite.connect(path.absolute(), timeout=BUSY_SECONDS, isolation_level=None)
                    )
                    db.row_factory = Row
                    connections.append(db)
                await connections[0].executescript(_WRITER_SETTINGS)
            yield cls(path, connections[0], connections[1:])

    @asynccontextmanager
    async def writing(self, *, commit: bool = True) -> AsyncIterator[Connection]:
        async with self._writer_lock, self._transaction(self._writer, "BEGIN IMMEDIATE") as db:
            yield db
            if commit:
                await db.commit()

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[Connection]:
        """One consistent snapshot. Do not nest: the readers are few."""
        reader = await self._readers.get()
        try:
            async with self._transaction(reader, "BEGIN") as db:
                yield db
        finally:
            self._readers.put_nowait(reader)

    @asynccontextmanager
    async def _transaction(self, db: Connection, begin: str) -> AsyncIterator[Connection]:
        with _translated(self.path):
            try:
                await db.execute_fetchall(begin)
                yield db
            finally:
                # Does nothing after a commit. It is queued even if this task is cancelled while it waits.
                await db.rollback()


def prepare(path: Path, *, create: bool) -> None:
    """Makes the file an archive of the current schema, or refuses it untouched."""
    if path.is_dir():
        raise ArchiveError(f"{path} is a folder, not a Personas archive")
    if not create and not path.exists():
        raise NotFound(f"there is no archive at {path}; `personas soak` starts one")
    if not path.parent.is_dir():
        raise ArchiveError(f"cannot create {path}: there is no folder {path.parent}")
    scripts = migrations()
    with _connected(path) as db:
        version = _schema_of(db, path, len(scripts))
        if version == 0 and not create:
            raise NotFound(f"{path} is empty, not an archive; `personas soak` starts one")
        _use_write_ahead_log(db)
        if version == len(scripts):
            return
        db.execute("BEGIN IMMEDIATE")
        for script in scripts[_schema_of(db, path, len(scripts)) :]:  # again: another process may have been first
            for statement in _statements(script):
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(scripts)}")
        db.commit()


def copy(path: Path, destination: Path) -> None:
    """A consistent, compact copy in one file, whoever is writing."""
    with _connected(path) as db, _translated(destination):
        db.execute("VACUUM INTO ?", [str(destination.absolute())])


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    with _translated(path):
        db = sqlite3.connect(path.absolute(), timeout=BUSY_SECONDS, isolation_level=None)
        try:
            yield db
        finally:
            db.close()


def _schema_of(db: sqlite3.Connection, path: Path, newest: int) -> int:
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    # SQLite takes a file of one byte for an empty database, and would write over it.
    if application != APPLICATION_ID and (application or version or tables or path.stat().st_size == 1):
        raise ArchiveError(f"{path} is not a Personas archive")
    if version > newest:
        raise ArchiveError(f"{path} has schema {version} and this release reads up to {newest}; upgrade Personas")
    return version


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    """SQLite ignores the busy timeout for this switch, which two processes may try at once."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first, and a migration must be one transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


@contextmanager
def _translated(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_NOTADB:
                raise ArchiveError(f"{path} is not a Personas archive") from error
            case sqlite3.SQLITE_CORRUPT:
                raise ArchiveError(f"{path} is damaged ({error}); restore it from a backup") from error
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                raise ArchiveError(f"cannot use {path}: {error}; check its permissions and its folder's") from error
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED | sqlite3.SQLITE_PROTOCOL:
                raise Locked(f"{path} is locked by another process") from error
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                raise Unavailable(f"cannot write {path}: {error}; is the disk full?") from error
        raise

"""The SQLite file: opening, migrating, and the one place that commits, rolls back and translates errors.

It has a rollback journal, so between transactions the one file is the whole archive, and can be moved or copied.
"""

import os
import shutil
import sqlite3
import tempfile
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.resources import files
from pathlib import Path, PurePath

from archive_server import soundness, upgrades
from archive_server.errors import ArchiveError, Gone, Locked, NotFound, Unavailable
from archive_server.locations import require_file
from archive_server.side_files import RawFile, require_own, side_files
from archive_server.sql import Connection, Row, all_rows, one_value

APPLICATION_ID = 0x50525341  # "PRSA"
BUSY_SECONDS = 20
# EXTRA also syncs the journal's removal, which is the commit. With no spill, only the commit keeps readers waiting.
# On macOS, only a full sync reaches the disk.
_SETTINGS = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA cache_spill = OFF"
_NEWEST_IDS = "SELECT (SELECT coalesce(max(id), 0) FROM personas), (SELECT coalesce(max(id), 0) FROM events)"

# One for the process, so that its threads queue here, in order, and not by trying SQLite's lock again and again.
_turn = threading.RLock()


def migrations() -> list[str]:
    """Script n takes an archive from schema n - 1 to schema n. A released script is never edited."""
    scripts = [entry for entry in (files("archive_server") / "migrations").iterdir() if entry.name.endswith(".sql")]
    return [script.read_text(encoding="utf-8") for script in sorted(scripts, key=lambda script: script.name)]


class Database:
    """One connection, on which threads take turns. An older file is read through a copy until something is written."""

    def __init__(self, path: Path, *, create: bool, check: bool = False) -> None:
        """`create` starts the file if need be. `check` reads all of it for damage, before long work."""
        if path.is_dir():
            raise ArchiveError(f"{path} is a folder, not a Personas archive")
        if not create:
            require_file(path)
        if not path.parent.is_dir():
            raise ArchiveError(f"cannot create {path}: there is no folder {path.parent}")
        if path.exists() and not path.is_file():
            raise ArchiveError(f"{path} is not a Personas archive")
        self.path, self._file = path, path.resolve()
        self._opened = ExitStack()
        self._copied_at: object = None  # the file's stamp, while a copy is read in its place
        self._newest_ids = (0, 0)
        with self._using():
            self._connect(upgrade=create and _may_write(self._file), create=create, check=check)
            self._identity = self._file.stat()

    def close(self) -> None:
        with _turn:
            self._opened.close()

    def address(self) -> str:
        """Where another connection of this process finds what this one reads."""
        if self._copied_at:
            with self._using():
                self._follow_file(write=False)
        self._require_in_place()
        return _address(self._read_from, "rw")

    def require_no_older(self, db: Connection) -> tuple[int, int]:
        """Returns the newest ids. Call it first in a transaction."""
        seen = self._newest_ids  # before the query, as another thread may commit right after it
        personas, events = all_rows(db, _NEWEST_IDS)[0]
        if personas < seen[0] or events < seen[1]:
            raise Gone(f"{self.path} was overwritten by an older copy while in use; start again to use that")
        return personas, events

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent snapshot. Writers wait for it, so keep it short."""
        with self._transaction(write=False) as db:
            yield db

    @contextmanager
    def writing(self, *, commit: bool = True) -> Iterator[Connection]:
        with self._transaction(write=True) as db:
            yield db
            if commit:
                newest = tuple(all_rows(db, _NEWEST_IDS)[0])
                db.commit()
                self._newest_ids = newest

    def copy_to(self, destination: Path) -> None:
        """A consistent, compact and sound copy."""
        with self._using():
            self._follow_file(write=False)
            self._db.execute("VACUUM INTO ?", [str(destination.absolute())])
            with _connected(destination, "rw") as copy:
                _check(copy, self.path, "integrity_check")

    @contextmanager
    def _using(self) -> Iterator[None]:
        if not _turn.acquire(timeout=BUSY_SECONDS):
            raise Locked(f"{self.path} is locked by a long request")
        try:
            with translated(self.path):
                yield
        finally:
            _turn.release()

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Connection]:
        with self._using():
            self._follow_file(write=write)
            try:
                self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                self._newest_ids = self.require_no_older(self._db)
                yield self._db
            finally:
                self._db.rollback()  # does nothing after a commit

    def _require_in_place(self) -> None:
        if not (self._file.exists() and os.path.samestat(self._file.stat(), self._identity)):
            raise _gone(self.path)

    def _follow_file(self, *, write: bool) -> None:
        self._require_in_place()
        if self._copied_at and (write or self._copied_at != _stamp(self._file)):
            self._connect(upgrade=write)

    def _connect(self, *, upgrade: bool, create: bool = False, check: bool = False) -> None:
        """To upgrade is to use the file itself, whatever its age, once it has been found sound."""
        with ExitStack() as opened:
            require_own(self._file)
            crashed = any(each.exists() for each in side_files(self._file))
            has_log, copied_at, read_from = _has_write_ahead_log(self._file), None, self._file
            if not has_log:
                db = opened.enter_context(_connected(self._file, "rwc" if create else "rw"))
            is_old = has_log or _schema_of(db, self.path) < len(migrations())
            if has_log or (is_old and not upgrade):
                read_from = Path(opened.enter_context(tempfile.TemporaryDirectory()), "copy")
                copied_at = _copy_with_log(self._file, read_from) if has_log else _copy(db, self._file, read_from)
                db = opened.enter_context(_connected(read_from, "rw"))
            if not _schema_of(db, self.path) and not create:
                raise NotFound(f"{self.path} is empty, not an archive; `personas soak` starts one")
            if check or is_old:
                _check(db, self.path, "integrity_check" if crashed else "quick_check")
            if upgrade and copied_at:
                opened.close()
                db, copied_at, read_from = opened.enter_context(_connected(self._file, "rw")), None, self._file
            _migrate(db, self.path, for_good=not copied_at)
            self._opened.close()
            self._db, self._copied_at, self._read_from, self._opened = db, copied_at, read_from, opened.pop_all()


@contextmanager
def held_still(file: Path) -> Iterator[None]:
    """No other process is in the middle of writing the file during this block. The file may be missing or damaged."""
    with _turn, ExitStack() as stack:
        try:
            with translated(file):
                require_own(file.resolve())
                if not _has_write_ahead_log(file):
                    stack.enter_context(_connected(file, "rw")).execute("BEGIN IMMEDIATE")
        except Locked:
            raise
        except (ArchiveError, sqlite3.DatabaseError):
            pass  # nothing can be writing a file that does not open
        yield


def _address(file: PurePath, mode: str) -> str:
    """SQLite takes no host, so that of a Windows share goes in the path."""
    uri = file.as_uri()
    return f"{uri if uri.startswith('file:///') else uri.replace('file:', 'file://', 1)}?mode={mode}"


@contextmanager
def _connected(file: Path, mode: str) -> Iterator[Connection]:
    address = _address(file.absolute(), mode)
    db = sqlite3.connect(address, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    with closing(db):
        raw = RawFile.of(file)
        db.row_factory = Row
        db.executescript(_SETTINGS)
        yield db
    del raw  # kept until now, for the locks' sake


def _may_write(file: Path) -> bool:
    return not file.exists() or (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK))


def _has_write_ahead_log(file: Path) -> bool:
    return file.exists() and RawFile.of(file).has_write_ahead_log


def _stamp(file: Path) -> object:
    found = [each.stat() for each in (file, Path(f"{file}-wal")) if each.exists()]
    return [(each.st_size, each.st_mtime_ns) for each in found]


def _copy(db: Connection, file: Path, copy: Path) -> object:
    """Returns the file's stamp."""
    stamp = _stamp(file)
    with closing(sqlite3.connect(copy)) as target:
        target.execute("PRAGMA synchronous = OFF")
        db.backup(target)
    return stamp


def _copy_with_log(file: Path, copy: Path) -> object:
    """The file and its log, at a moment when nothing wrote to them. Returns their stamp."""
    deadline = time.monotonic() + BUSY_SECONDS
    while time.monotonic() < deadline:
        before = _stamp(file)
        shutil.copyfile(file, copy)
        try:
            shutil.copyfile(f"{file}-wal", f"{copy}-wal")
        except FileNotFoundError:
            Path(f"{copy}-wal").unlink(missing_ok=True)
        if _stamp(file) == before:
            return before
    raise Locked(f"{file} is being written by an older release; stop that first")


def _check(db: Connection, path: Path, pragma: str) -> None:
    if (finding := one_value(db, f"PRAGMA {pragma}(1)")) != "ok":
        raise _damaged(path, finding.splitlines()[-1])


def _gone(path: Path) -> Gone:
    return Gone(f"{path} was moved, deleted or replaced while in use; a moved file keeps all that was stored in it")


def _damaged(path: Path, finding: str) -> ArchiveError:
    return ArchiveError(f"{path} is damaged ({finding}); put a backup in its place with `personas restore BACKUP`")


def _migrate(db: Connection, path: Path, *, for_good: bool) -> None:
    """Brings it to the newest schema, unless it is torn."""
    scripts = migrations()
    all_rows(db, "PRAGMA journal_mode = DELETE")
    is_old = _schema_of(db, path) < len(scripts)
    db.executescript("PRAGMA cache_spill = ON")  # the file may be larger than memory
    db.execute("BEGIN IMMEDIATE" if is_old else "BEGIN")
    due = scripts[_schema_of(db, path) :]  # again: another process may have been first
    upgrades.add_functions(db)
    for statement in _statements("".join(due)):
        db.execute(statement)
    if tables := soundness.disagreement(db):
        raise _damaged(path, f"its {tables} disagree, as when a file is copied or moved during a write")
    if due:
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(scripts)}")
    if due and for_good:
        upgrades.compact(db)
    db.commit()
    db.executescript(f"{'VACUUM;' if due and for_good else ''} {_SETTINGS}")


def _schema_of(db: Connection, path: Path) -> int:
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    # SQLite takes a file of one byte for an empty database, and would write over it.
    if application != APPLICATION_ID and (application or version or tables or path.stat().st_size == 1):
        raise ArchiveError(f"{path} is not a Personas archive")
    if version > (newest := len(migrations())):
        raise ArchiveError(f"{path} has schema {version} and this release reads up to {newest}; upgrade Personas")
    return version


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit first, and a migration must be one transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


@contextmanager
def translated(path: Path) -> Iterator[None]:
    try:
        yield
    except (zlib.error, UnicodeDecodeError) as error:
        raise _damaged(path, str(error)) from error
    except PermissionError as error:
        raise ArchiveError(f"cannot use {path}: {error.strerror}; check its permissions and its folder's") from error
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0)
        match code & 0xFF:
            case sqlite3.SQLITE_READONLY if code == sqlite3.SQLITE_READONLY_DBMOVED:
                raise _gone(path) from error
            case sqlite3.SQLITE_NOTADB:
                raise ArchiveError(f"{path} is not a Personas archive") from error
            case sqlite3.SQLITE_CORRUPT:
                raise _damaged(path, str(error)) from error
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                raise ArchiveError(f"cannot use {path}: {error}; check its permissions and its folder's") from error
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED | sqlite3.SQLITE_PROTOCOL:
                raise Locked(f"{path} is locked by another process") from error
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                raise Unavailable(f"cannot write {path}: {error}; is the disk full?") from error
        raise

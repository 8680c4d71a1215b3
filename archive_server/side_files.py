"""What a crash leaves beside an archive's file, and whose it is.

SQLite goes by the name alone: it applies `NAME-journal` to whatever file is called NAME, and deletes it if there is
none. So both are read here first, by https://sqlite.org/fileformat.html, before SQLite is let near them.
"""

import os
import struct
import weakref
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, ClassVar, Self

from archive_server.errors import ArchiveError

_JOURNAL_HEADER = struct.Struct(">8s5I")  # the magic, records, a random nonce, the file's pages, sector and page size
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")  # written last, before the first page of the file is touched
_HEADER_BYTES = 100
_VERSIONS_AT, _COMMITS_AT, _PAGES_AT = slice(18, 20), slice(24, 28), slice(28, 32)
_WAL_VERSIONS = b"\2\2"


def side_files(path: Path) -> list[Path]:
    return [Path(f"{path.resolve()}{suffix}") for suffix in ("-journal", "-wal", "-shm")]


class RawFile:
    """A file's bytes. Closing any descriptor of a file drops all of the process's locks on it, so those who use one
    file share this, and each keeps it for as long as it may hold a lock."""

    _shared: ClassVar[weakref.WeakValueDictionary[tuple[int, int], "RawFile"]] = weakref.WeakValueDictionary()

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=0)
        weakref.finalize(self, self._file.close)

    @classmethod
    def of(cls, path: Path) -> "RawFile":
        found = path.stat()
        key = found.st_dev, found.st_ino
        return cls._shared.get(key) or cls._shared.setdefault(key, cls(path))

    def read(self, start: int = 0, size: int = _HEADER_BYTES) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    @property
    def has_write_ahead_log(self) -> bool:
        """As 0.1.0's files have. SQLite cannot be asked: it would write beside the file, and then into it."""
        return self.read()[_VERSIONS_AT] == _WAL_VERSIONS


@dataclass(frozen=True)
class _Journal:
    """The pages that a commit was about to overwrite, as they were."""

    path: Path
    header: bytes

    @classmethod
    def at(cls, path: Path) -> Self | None:
        """None if there is none, or if its writer never came to touch the file."""
        with suppress(OSError), path.open("rb") as file:
            header = file.read(_JOURNAL_HEADER.size)
            if header.startswith(_JOURNAL_MAGIC) and len(header) == _JOURNAL_HEADER.size:
                return cls(path, header)
        return None

    def fits(self, file: RawFile) -> bool:
        """The first page counts the commits, so the journal's file is at the journal's count, or one further."""
        now, before = file.read(), next((page for start, page in self._pages() if start == 0), None)
        if before is None:
            return int.from_bytes(now[_PAGES_AT]) == _JOURNAL_HEADER.unpack(self.header)[3]
        return before[:_HEADER_BYTES] == now or (
            int.from_bytes(now[_COMMITS_AT]) == int.from_bytes(before[_COMMITS_AT]) + 1
        )

    def would_change(self, file: RawFile) -> bool:
        return any(file.read(start, len(page)) != page for start, page in self._pages())

    def is_stray(self) -> bool:
        """A living writer may finish while we look, and then its journal seems not to fit."""
        namesake = Path(str(self.path).removesuffix("-journal"))
        return not (namesake.is_file() and self.fits(RawFile.of(namesake))) and self == self.at(self.path)

    def _pages(self) -> Iterator[tuple[int, bytes]]:
        with suppress(OSError), self.path.open("rb") as file:
            yield from _pages_in(file)


def _pages_in(journal: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each with its place in the file. A long commit writes several runs of records, each with a header."""
    while len(header := journal.read(_JOURNAL_HEADER.size)) == _JOURNAL_HEADER.size:
        magic, records, _, _, sector, size = _JOURNAL_HEADER.unpack(header)
        if magic != _JOURNAL_MAGIC or not (32 <= sector <= 2**16 and 512 <= size <= 2**16):
            return
        journal.seek(sector - len(header), os.SEEK_CUR)
        for _ in range(records):
            if len(record := journal.read(4 + size + 4)) < size + 8:  # its number, the page and a checksum
                return
            yield max(int.from_bytes(record[:4]) - 1, 0) * size, record[4:-4]
        journal.seek(-journal.tell() % sector, os.SEEK_CUR)


def require_own(file: Path) -> None:
    """Refuses a name that has another file's side file, and a file whose journal lies under another name."""
    journal, log, _ = side_files(file)
    raw = RawFile.of(file) if file.exists() else None
    hot = _Journal.at(journal)
    if hot.is_stray() if hot else _holds_anything(journal) and not file.exists():
        raise _left_by_another(journal, "-journal")
    if _holds_anything(log) and not (raw and raw.has_write_ahead_log):
        raise _left_by_another(log, "-wal")
    for other in filter(None, map(_Journal.at, file.parent.glob("*-journal"))):
        if raw and not hot and other.is_stray() and other.fits(raw) and other.would_change(raw):
            raise ArchiveError(
                f"{file} is half written: its writer died, and it was then renamed or copied without its journal. "
                f"Rename {other.path} to {journal.name}, and the next command will mend it"
            )


def _holds_anything(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return path.stat().st_size > 0
    return False


def _left_by_another(path: Path, suffix: str) -> ArchiveError:
    return ArchiveError(
        f"{path} was left by a crash of another archive of that name, which needs it to be whole. "
        f"Put it beside that archive, under its name and {suffix}. If that archive is gone, delete it, "
        "or use `personas restore BACKUP`"
    )

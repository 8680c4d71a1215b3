"""The files that make one version of a bot: those in its folder, and those around it that they name."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from archive_server.database import APPLICATION_ID
from personas.errors import PersonasError
from soak.opponents.references import CODE, References, is_installed, is_prose

MAX_FILES = 20_000
MAX_BYTES = 2**30
_GUESS_SHARE = 10  # a folder that is only guessed at is left out if it would take over a tenth of those limits

# No part of any bot: history, caches, what file managers leave, and what our own commands write where they are run.
_NOT_THE_BOTS = re.compile(
    r"\.git|__pycache__|\.DS_Store|Thumbs\.db|nohup\.out|\.personas-.*|personas\.db([.-].*)?|.*\.battle\.gz"
)
_TUNED = re.compile(rb'\{\s*"bot":.*"comment": "Written by `personas tune`', re.DOTALL)
_SMALLEST_PAGE = 512


class File(NamedTuple):
    path: Path
    size: int
    modified: int
    digest: bytes  # empty if it is no part of the version

    def has_changed(self) -> bool:
        try:
            now = self.path.stat()
            return (now.st_size, now.st_mtime_ns) != (self.size, self.modified) and _digest(self.path) != self.digest
        except OSError:
            return True


@dataclass(frozen=True)
class BotFiles:
    """As they were when the bot was named. A file that comes later is not the bot's."""

    hash: str  # of names and bytes, wherever the folder lies
    own_hash: str  # the same without what is linked or lies outside, which is what archives of 0.2.0 hold
    files: tuple[File, ...] = field(compare=False, repr=False)
    folders: tuple[Path, ...] = field(compare=False, repr=False)  # with packages and links, whose files are not listed

    @classmethod
    def of(cls, folder: Path, also: Iterable[str] = ()) -> "BotFiles":
        """`also` are paths that its start command names."""
        try:
            search = _Search(folder, also)
            files = [_file(path, counts=search.counts(path)) for path in search.found if path.is_file()]
        except OSError as error:
            raise PersonasError(f"cannot read {error.filename}, of the bot in {folder}: {error.strerror}") from None
        own = [file for file in files if folder in file.path.parents and file.path.parent.resolve() == file.path.parent]
        folders = tuple(path for path in search.found if path.is_dir())
        return cls(_hash(folder, files), _hash(folder, own), tuple(files), folders)

    @property
    def paths(self) -> list[Path]:
        return [*self.folders, *(file.path for file in self.files)]

    def changed(self) -> Path | None:
        return next((file.path for file in self.files if file.digest and file.has_changed()), None)


class _Search:
    def __init__(self, folder: Path, also: Iterable[str]) -> None:
        self.found: dict[Path, bool] = {}  # and whether it is certainly used
        self._references = References(folder)
        self._size = 0
        self._add(folder, certain=True)
        for written in also:
            for path in self._references.follow(folder, written):
                self._add(path, certain=True)
        tried: set[Path] = set()
        while guesses := sorted(set(self._references.guesses()) - tried):
            tried.update(guesses)
            for path in guesses:
                self._add(path, certain=False)

    def counts(self, path: Path) -> bool:
        """Around the bot lie notes too, and in a folder that is guessed at, results. They make no new version."""
        if is_prose(path) and self._references.folder not in path.parents:
            return False
        return self.found[path] or bool(CODE.search(path.name)) or path.name in self._references.words

    def _add(self, root: Path, *, certain: bool) -> None:
        if root in self.found or _NOT_THE_BOTS.fullmatch(root.name) or _is_archive(root):
            return
        share = 1 if certain else _GUESS_SHARE
        most_files, most_bytes = MAX_FILES // share - len(self.found), MAX_BYTES // share - self._size
        paths = list(islice((path for path in walk(root) if path not in self.found), max(most_files, 0) + 1))
        files = [path for path in paths if path.is_file()]
        size = sum(file.stat().st_size for file in files)
        if len(paths) > most_files or size > most_bytes:
            if not certain:
                return
            which = "" if root == self._references.folder else f" with {root}, which its files name,"
            limit = f"{MAX_FILES:,} files or {MAX_BYTES >> 30} GiB"
            raise PersonasError(f"{self._references.folder}{which} is over a bot's limit of {limit}")
        self.found |= dict.fromkeys(paths, certain)
        self._size += size
        named = [path for file in files for path in self._references.read(file)]
        named += [package for path in paths for package in _linked_packages(path)]
        for path in dict.fromkeys(named):
            if path not in self._references.folder.parents:
                self._add(path, certain=certain)


def walk(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """It and all within it that may be a bot's, parents first and in one order on every system."""
    yield path
    if not path.is_dir() or is_installed(path) or (above and is_inner_link(path, above[0])) or path.resolve() in above:
        return
    children = sorted(path.iterdir(), key=lambda child: child.name)
    archives = tuple(f"{child.name}{joint}" for child in children if _is_archive(child) for joint in ".-")
    for child in children:
        ours = f"{child.name}.".startswith(archives) or _NOT_THE_BOTS.fullmatch(child.name) or _is_our_output(child)
        if not ours and (child.is_file() or child.is_dir()):
            yield from walk(child, (*above, path.resolve()))


def is_inner_link(path: Path, folder: Path) -> bool:
    """A link to another place in the folder, or to one above it. Any other link stands for what it leads to."""
    return path.is_symlink() and (path.resolve().is_relative_to(folder) or path.resolve() in folder.parents)


def _linked_packages(folder: Path) -> list[Path]:
    """npm links the packages of a workspace, which are the author's own code."""
    links = filter(Path.is_symlink, [*folder.glob("*"), *folder.glob("@*/*")] if folder.name == "node_modules" else [])
    return [link.resolve() for link in links if link.exists() and not link.resolve().is_relative_to(folder.resolve())]


def _is_archive(path: Path) -> bool:
    """SQLite is asked, since closing the file ourselves would drop this process's locks on it."""
    if path.is_file() and path.stat().st_size % _SMALLEST_PAGE == 0:
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
            return db.execute("PRAGMA application_id").fetchall() == [(APPLICATION_ID,)]
    return False


def _is_our_output(path: Path) -> bool:
    """As in `personas tune . --out tuned.json > report.txt`."""
    with suppress(OSError):
        if path.suffix == ".json" and path.stat().st_size < 2**20 and _TUNED.match(path.read_bytes()):
            return True
        return any(os.path.samestat(path.stat(), os.fstat(output)) for output in (1, 2))
    return False


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _file(path: Path, *, counts: bool) -> File:
    status = path.stat()
    return File(path, status.st_size, status.st_mtime_ns, _digest(path) if counts else b"")


def _hash(folder: Path, files: Iterable[File]) -> str:
    named = sorted((Path(os.path.relpath(file.path, folder)).parts, file.digest) for file in files if file.digest)
    listing = b"".join(os.fsencode("/".join(parts)) + b"\0" + digest for parts, digest in named)
    return hashlib.sha256(listing).hexdigest()[:16]

"""Puts a backup in an archive's place, and keeps what was there."""

import shutil
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path

from archive_server.database import APPLICATION_ID, Database, held_still
from archive_server.errors import ArchiveError
from archive_server.keys import key_path
from archive_server.side_files import RawFile, side_files

_SQLITE_START = b"SQLite format 3\0"
_APPLICATION_ID_AT = slice(68, 72)


def restore(backup: Path, archive: Path) -> list[Path]:
    """Returns the new names of the files that it replaced. A process that was using that file stops."""
    if not archive.parent.is_dir():
        raise ArchiveError(f"cannot create {archive}: there is no folder {archive.parent}")
    if archive.exists() and not _may_be_archive(archive):
        raise ArchiveError(f"{archive} is not a Personas archive, so a backup does not belong in its place")
    file = archive.resolve()
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".personas-") as folder:
        with closing(Database(backup, create=False)) as source:
            if file.exists() and file.samefile(backup):
                raise ArchiveError(f"{backup} is the archive itself; name the backup, and the archive with --archive")
            source.copy_to(draft := Path(folder, file.name))
        names = (file.with_name(f"{file.name}.replaced-{number}") for number in count(1))
        kept = next(name for name in names if not any(each.exists() for each in (name, *side_files(name))))
        if file.exists():
            shutil.copymode(file, draft)
        try:
            with held_still(file):
                return _swap(file, draft, kept)
        except PermissionError:  # Windows renames no open file, so there success shows that nobody was writing
            try:
                return _swap(file, draft, kept)
            except PermissionError as error:
                raise ArchiveError(f"cannot move {archive} aside ({error.strerror}); stop what is using it") from error


def _swap(file: Path, draft: Path, kept: Path) -> list[Path]:
    pairs = zip((file, *side_files(file)), (kept, *side_files(kept)), strict=True)
    moved = [old.rename(new) for old, new in pairs if old.exists()]
    draft.rename(file)
    return moved


def _may_be_archive(path: Path) -> bool:
    """Damage can take the header too, and then only the name and the key are left to go by."""
    if not path.is_file():
        return False
    header = RawFile.of(path).read()
    if header.startswith(_SQLITE_START) and len(header) == 100:
        return int.from_bytes(header[_APPLICATION_ID_AT]) == APPLICATION_ID
    return not header or path.suffix == ".db" or key_path(path).exists()

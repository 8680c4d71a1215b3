"""Writing to a path that a user typed, without destroying what is there."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from personas.errors import PersonasError


def require_free(path: Path, is_ours: Callable[[Path], bool] = lambda path: False) -> None:
    """Refuses a file with anything in it, unless `is_ours` knows it for the same command's output.

    Call it before long work too, so that a refusal wastes none.
    """
    if path.is_dir():
        raise PersonasError(f"cannot write {path}: it is a folder")
    if not path.resolve().parent.is_dir():
        raise PersonasError(f"cannot write {path}: there is no folder {path.resolve().parent}")
    if path.is_file() and path.stat().st_size and not is_ours(path):
        raise PersonasError(f"{path} already exists and would be lost; choose another name, or delete it first")


@contextmanager
def drafting(path: Path, is_ours: Callable[[Path], bool] = lambda path: False) -> Iterator[Path]:
    """Gives a path to write, which becomes `path`, whole and synced, if the block ends well."""
    require_free(path, is_ours)
    if path.exists() and not path.is_file():
        raise PersonasError(f"cannot write {path}: it is not a plain file")
    with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".personas-") as folder:
        draft = Path(folder, path.name)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        require_free(path, is_ours)
        draft.replace(path.resolve())

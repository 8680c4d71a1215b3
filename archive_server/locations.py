"""Where an archive is: a file, or a server's address."""

import os
from pathlib import Path

from archive_server.errors import NotFound


def is_url(location: str | Path) -> bool:
    """A sign-in address that has lost its scheme counts, so that no message shows its key as a file's name."""
    return isinstance(location, str) and ("://" in location or "#key=" in location)


def path_of(location: str | Path) -> Path:
    return Path(os.path.expanduser(location))


def require_file(path: Path) -> None:
    if not path.exists():
        raise NotFound(f"there is no archive at {path}; `personas soak` starts one")

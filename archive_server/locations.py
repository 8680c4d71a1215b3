"""Where an archive is: a file, or a server's address."""

import os
from pathlib import Path

from platformdirs import user_state_path

from archive_server.errors import NotFound


def is_url(location: str | Path) -> bool:
    """A sign-in address that has lost its scheme counts, so that no message shows its key as a file's name."""
    return isinstance(location, str) and ("://" in location or "#key=" in location)


def path_of(location: str | Path) -> Path:
    return Path(os.path.expanduser(location))


def state_folder() -> Path:
    """For what belongs to the user and to no archive."""
    return Path(os.environ.get("PERSONAS_STATE") or user_state_path("personas", appauthor=False))


def require_file(path: Path) -> None:
    if not path.exists():
        raise NotFound(f"there is no archive at {path}; `personas soak` starts one")

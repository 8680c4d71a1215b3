"""The archive's key: PERSONAS_KEY, or else a file beside the archive that only its owner can read."""

import os
import re
import secrets
from pathlib import Path

from archive_server.database import held_still
from archive_server.errors import ArchiveError
from personas.files import drafting

KEY_VARIABLE = "PERSONAS_KEY"


def key_path(archive: Path) -> Path:
    return archive.with_name(archive.name + ".key")


def key_from_environment() -> str | None:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    return _checked(key, KEY_VARIABLE) if key else None


def load_key(archive: Path) -> str:
    """Makes the key file if there is none. Call it once the archive has opened, so that a refusal leaves no file."""
    if key := key_from_environment():
        return key
    path = key_path(archive)
    if not path.exists():
        if not os.access(path.parent, os.W_OK):
            raise ArchiveError(f"cannot write {path} in a read-only folder; set {KEY_VARIABLE} to a key of your own")
        with held_still(archive):  # of two servers that start at once, both read the winner's key
            if not path.exists():
                with drafting(path) as draft:
                    draft.touch(mode=0o600)
                    draft.write_text(f"{secrets.token_urlsafe(24)}\n", encoding="ascii")
    return _checked(path.read_text(encoding="utf-8-sig", errors="replace").strip(), str(path))


def _checked(key: str, source: str) -> str:
    if not re.fullmatch(r"[!-~]{1,512}", key):
        raise ArchiveError(f"{source} must hold a key of up to 512 ASCII characters without spaces")
    return key

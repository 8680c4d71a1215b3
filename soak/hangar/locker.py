"""What a live bot keeps on disk for one archive: the persona that it last flew, and results yet to be posted."""

import json
import os
import secrets
import time
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

from archive_server.client import is_url, path_of
from archive_server.models import LiveResult
from personas.bot.pilot import Pilot
from personas.errors import PersonasError


def _state_folder() -> Path:
    """Not the cache folder: unposted results cannot be made again."""
    base = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".local" / "state"
    return Path(os.environ.get("PERSONAS_STATE") or Path(base, "personas"))


def _identity(location: str) -> str:
    """The same for every spelling of one archive, and free of the key that an address may carry."""
    if not is_url(location):
        return str(path_of(location).resolve())
    url = urlsplit(location.strip())
    return f"{url.scheme}://{url.netloc.rpartition('@')[2].lower()}{url.path.rstrip('/')}"


def _write_durably(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    unfinished = path.with_name(f"{secrets.token_hex(8)}.part")
    with unfinished.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


class Locker:
    def __init__(self, location: str) -> None:
        folder = _state_folder() / "live" / sha256(os.fsencode(_identity(location))).hexdigest()[:16]
        self.outbox = folder / "outbox"
        self._pilot = folder / "pilot.json"

    def remember(self, pilot: Pilot | None) -> None:
        if pilot is None:
            self._pilot.unlink(missing_ok=True)
        elif pilot != self.recall():
            _write_durably(self._pilot, json.dumps(pilot.to_json()))

    def recall(self) -> Pilot | None:
        try:
            return Pilot.from_json(json.loads(self._pilot.read_bytes()))
        except (OSError, ValueError, PersonasError):
            return None

    def queue(self, result: LiveResult) -> None:
        _write_durably(self.outbox / f"{time.time_ns()}-{result.id}.json", result.model_dump_json())

    def waiting(self) -> list[Path]:
        """Oldest first. A file is removed only once the archive has acknowledged it."""
        return sorted(self.outbox.glob("*.json"))

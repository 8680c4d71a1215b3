"""What a live bot keeps on disk for one archive: the persona that it last flew, and results yet to be posted."""

import os
import secrets
import time
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_state_path

from archive_server.client import is_url, path_of
from archive_server.models import LiveResult
from personas import persona_file
from personas.errors import PersonasError
from personas.persona import Persona


def _folders(location: str) -> list[Path]:
    """This release's folder, then 0.1.0's, which on macOS is another. Not the cache: results cannot be made again."""
    released = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".local" / "state"
    roots = user_state_path("personas", appauthor=False), Path(released, "personas")
    name = sha256(os.fsencode(_identity(location))).hexdigest()[:16]
    return [Path(os.environ.get("PERSONAS_STATE") or root, "live", name) for root in roots]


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


class PersonaCache:
    """The archive's last choice, to fly while the archive is away."""

    def __init__(self, location: str) -> None:
        self._file = _folders(location)[0] / "pilot.json"

    def remember(self, persona: Persona | None) -> None:
        if persona is None:
            self._file.unlink(missing_ok=True)
        elif persona != self.recall():
            _write_durably(self._file, persona_file.to_text(persona))

    def recall(self) -> Persona | None:
        try:
            return persona_file.load(self._file)
        except PersonasError:
            return None


class Outbox:
    """Results that the archive has yet to acknowledge: a file each, or in memory where no file can be written."""

    def __init__(self, location: str) -> None:
        self._folders = [folder / "outbox" for folder in _folders(location)]
        self.folder = self._folders[0]
        self.unsaved: list[LiveResult] = []

    def add(self, result: LiveResult) -> None:
        try:
            _write_durably(self.folder / f"{time.time_ns()}-{result.id}.json", result.model_dump_json())
        except OSError:
            self.unsaved.append(result)

    def files(self) -> list[Path]:
        """Oldest first."""
        found = {file.name: file for folder in self._folders for file in folder.glob("*.json")}
        return [found[name] for name in sorted(found)]

    def __len__(self) -> int:
        return len(self.files()) + len(self.unsaved)

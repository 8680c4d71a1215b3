"""The file that `tune` writes: a persona file, or for a bot its folder and the values of its knobs.

{"bot": "bots/Knob", "genes": {"KB_POWER": 2.4}, "comment": "..."}
"""

import json
import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from personas import persona_file
from personas.errors import PersonasError, suggestion
from personas.files import drafting, require_free
from personas.genes import Value
from personas.genome import without_repeats
from personas.persona import Persona
from soak.opponents.bout import Entrant, version_of
from soak.opponents.folder import BotFolder
from soak.opponents.knobs import as_text
from soak.opponents.variables import is_secret

_KEYS = ("bot", "genes", "comment")


def load(path: Path, *, teams: bool = False) -> Persona | BotFolder:
    """The bot's folder is relative to the file, and is run as it is now."""
    try:
        fields = _bot_fields(path)
        if fields is not None:
            return _bot_of(fields, path.resolve().parent, teams=teams)
    except PersonasError as error:
        raise PersonasError(f"{path}: {error}") from None
    return persona_file.load(path)


def _bot_fields(path: Path) -> dict[str, Any] | None:
    """None for any other file, of which the reader of personas can say more."""
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        document = json.loads(file.read(persona_file.MAX_FILE_BYTES), object_pairs_hook=without_repeats)
        if isinstance(document, dict):
            fields = without_repeats((key.strip().casefold(), value) for key, value in document.items())
            return fields if "bot" in fields else None
    return None


def _bot_of(fields: dict[str, Any], beside: Path, *, teams: bool) -> BotFolder:
    for key in fields.keys() - _KEYS:
        raise PersonasError(f"unknown key {key!r:.60}{suggestion(key[:60], _KEYS)}")
    folder, genes = fields["bot"], fields.get("genes", {})
    if not isinstance(folder, str) or "\0" in folder:
        raise PersonasError('"bot" must be the path of a bot folder')
    if not isinstance(genes, dict) or not all(isinstance(value, Value) for value in genes.values()):
        raise PersonasError('"genes" must give each knob a number or a text')
    bot = BotFolder.open(beside / os.path.expanduser(folder.strip()), teams=teams)
    return bot.adjusted([f"{name}={as_text(value)}" for name, value in genes.items()])


def require_free_for(path: Path, trial: str) -> None:
    require_free(path, partial(_is_untouched, trial))


def save(tuned: Persona | BotFolder, path: Path, trial: str) -> None:
    """It replaces only what the same trial wrote, and nobody has edited since."""
    if isinstance(tuned, Persona):
        document = persona_file.to_document(tuned)
    else:
        # The file gets passed around, so a secret that was set by hand stays out of it.
        kept = {
            name: each
            for name, each in tuned.settings.items()
            if name in tuned.knobs or not is_secret(name, as_text(each))
        }
        tuned = replace(tuned, settings=kept)
        document = {"bot": _way_to(tuned.path, path.resolve().parent), "genes": tuned.values}
    with drafting(path, partial(_is_untouched, trial)) as draft:
        draft.write_text(json.dumps(document | {"comment": _comment(tuned, trial)}, indent=2) + "\n", encoding="utf-8")


def _way_to(folder: Path, start: Path) -> str:
    with suppress(ValueError):  # on another drive
        return PurePath(os.path.relpath(folder, start)).as_posix()
    return folder.as_posix()


def _comment(tuned: Entrant, trial: str) -> str:
    return f"Written by `personas tune`: trial {trial}, version {version_of(tuned)}."


def _is_untouched(trial: str, path: Path) -> bool:
    with suppress(PersonasError):
        return _comment(load(path, teams=True), trial).encode() in path.read_bytes()
    return False

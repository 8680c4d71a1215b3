"""A persona as a bot folder that the official booter starts."""

import hashlib
import json
import re
import shlex
import sys
import sysconfig
from pathlib import Path
from typing import Any

from personas import persona_file
from personas.errors import PersonasError
from personas.persona import Persona
from personas.version import BEHAVIOUR_VERSION

GENOME_FILE = "genome.json"
MAX_NAME_LENGTH = 30

_PACKAGE_ROOT = Path(__file__).resolve().parents[2]
_RESERVED = re.compile(r"CON|PRN|AUX|NUL|(COM|LPT)\d|genome", re.IGNORECASE)  # on Windows, or in the folder itself


def bot_name(name: str) -> str:
    """The name as the server takes it."""
    return "".join(filter(str.isprintable, name)).strip()[:MAX_NAME_LENGTH].strip() or "Persona"


def folder_name(name: str) -> str:
    """Letters, digits and hyphens only: the booter hands the script's path to a shell without quoting it."""
    plain = "-".join(re.findall(r"[A-Za-z0-9_]+", name))[:MAX_NAME_LENGTH].rstrip("-")
    return f"Persona-{plain}".rstrip("-") if not plain or _RESERVED.fullmatch(plain) else plain


def booter_obstacle(folder: Path) -> str | None:
    """A character of the path at which the booter's shell would stumble."""
    found = re.search(r"""[\s"'`$&|;<>()\\]""", folder.as_posix())
    return found[0] if found else None


def target_folder(persona: Persona, parent: Path) -> Path:
    """Where `export` writes. It replaces only an unedited export of this persona, and goes beside any other."""
    plain = parent.resolve() / folder_name(persona.name)
    marked = plain.with_name(f"{plain.name}-{_digest([persona.name, *persona.identity])}")
    for folder in plain, marked:
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return folder
        try:
            entry = _entry_in(folder)
        except PersonasError:
            raise PersonasError(f"{folder} exists and is not an exported persona; choose another folder") from None
        if _is_unedited(folder, entry):
            there, _ = read(folder)
            if (there.name, there.identity) == (persona.name, persona.identity):
                return folder
    raise PersonasError(f"{marked} has been edited since it was exported; move it, or choose another folder")


def export(persona: Persona, parent: Path) -> Path:
    folder, genome = target_folder(persona, parent), persona.genome
    role = f", as {persona.role} ({persona.role.label})" if persona.role else ""
    entry = {
        "name": bot_name(persona.name),
        "version": f"{BEHAVIOUR_VERSION}.{_digest(persona.identity)}",
        "authors": ["Personas"],
        "description": f"The {genome['gun']} gun and the {genome['mover']} mover at skill {persona.skill}{role}.",
        "gameTypes": ["classic", "1v1", "melee"],
        "platform": "Python",
        "programmingLang": "Python 3",
    }
    folder.mkdir(parents=True, exist_ok=True)
    genome_file, shell, batch = _files_in(folder)
    genome_file.write_text(persona_file.to_text(persona), encoding="utf-8")
    shell.write_text(_shell_script(), encoding="utf-8", errors="surrogateescape", newline="\n")
    shell.chmod(0o755)
    batch.write_text(_batch_script(), encoding="utf-8", errors="surrogateescape", newline="\r\n")
    text = json.dumps(entry | {"persona": {"checksum": _checksum(folder, entry)}}, indent=2)
    (folder / f"{folder.name}.json").write_text(text + "\n", encoding="utf-8")
    return folder


def read(folder: Path) -> tuple[Persona, dict[str, Any]]:
    """An exported folder's persona, and its booter entry, in which 0.1.0 kept the name, skill and role."""
    entry = _entry_in(folder)
    return persona_file.load(folder / GENOME_FILE, defaults=entry["persona"]), entry


def _entry_in(folder: Path) -> dict[str, Any]:
    entries = [file for file in folder.glob("*.json") if file.with_suffix(".sh").exists()]
    path = entries[0] if len(entries) == 1 else folder / f"{folder.name}.json"
    try:
        entry = json.loads(path.read_bytes())
        return entry | {"persona": dict(entry["persona"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise PersonasError(f"{path} does not describe an exported persona ({error})") from None


def _files_in(folder: Path) -> list[Path]:
    return [folder / GENOME_FILE, folder / f"{folder.name}.sh", folder / f"{folder.name}.cmd"]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]


def _checksum(folder: Path, entry: dict[str, Any]) -> str:
    return _digest([entry, *(file.is_file() and file.read_bytes().hex() for file in _files_in(folder))])


def _is_unedited(folder: Path, entry: dict[str, Any]) -> bool:
    for_booter = {key: value for key, value in entry.items() if key != "persona"}
    return entry["persona"] == {"checksum": _checksum(folder, for_booter)}


def _runs_from_checkout() -> bool:
    return Path(sysconfig.get_path("purelib")).resolve() != _PACKAGE_ROOT


def _shell_script() -> str:
    path = f'export PYTHONPATH={shlex.quote(str(_PACKAGE_ROOT))}"${{PYTHONPATH:+:$PYTHONPATH}}"\n'
    return (
        "#!/bin/sh\n"
        "# On another machine, set PERSONAS_PYTHON to a Python that has Personas installed.\n"
        'cd -- "$(dirname -- "$0")" || exit 1\n'
        f"python={shlex.quote(sys.executable)}\n"
        '[ -x "$python" ] || python=python3\n'
        f"{path if _runs_from_checkout() else ''}"
        'exec "${PERSONAS_PYTHON:-$python}" -m personas.bot\n'
    )


def _batch_script() -> str:
    python, root = (str(path).replace("%", "%%") for path in (sys.executable, _PACKAGE_ROOT))
    path = f'set "PYTHONPATH={root};%PYTHONPATH%"\n'
    return (
        "@echo off\n"
        "rem On another machine, set PERSONAS_PYTHON to a Python that has Personas installed.\n"
        "setlocal\n"
        "chcp 65001 >nul\n"
        'cd /d "%~dp0"\n'
        f'if not defined PERSONAS_PYTHON if exist "{python}" set "PERSONAS_PYTHON={python}"\n'
        'if not defined PERSONAS_PYTHON set "PERSONAS_PYTHON=python"\n'
        f"{path if _runs_from_checkout() else ''}"
        '"%PERSONAS_PYTHON%" -m personas.bot\n'
    )

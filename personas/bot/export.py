"""A persona as a bot folder that the official booter starts."""

import json
import re
import shlex
import sys
import sysconfig
from pathlib import Path

from personas.bot.pilot import Pilot
from personas.errors import PersonasError
from personas.persona_file import load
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


def target_folder(pilot: Pilot, parent: Path) -> Path:
    """Where `export` writes. An earlier export may be replaced, and nothing else."""
    folder = parent.resolve() / folder_name(pilot.fighter.name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        try:
            read(folder)
        except PersonasError:
            raise PersonasError(f"{folder} exists and is not an exported persona; choose another folder") from None
    return folder


def export(pilot: Pilot, parent: Path) -> Path:
    folder = target_folder(pilot, parent)
    persona = pilot.to_json()
    genome = persona.pop("genome")
    entry = {
        "name": bot_name(pilot.fighter.name),
        "version": f"{BEHAVIOUR_VERSION}.{pilot.fighter.genome.hash[:8]}",
        "authors": ["Personas"],
        "description": f"A {pilot.fighter.skill} {pilot.role or 'persona'} with the {genome['genes']['gun']} gun "
        f"and the {genome['genes']['mover']} mover.",
        "gameTypes": ["classic", "1v1", "melee"],
        "platform": "Python",
        "programmingLang": "Python 3",
        "persona": persona,
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text, line_end in [
        (GENOME_FILE, json.dumps(genome, indent=2) + "\n", "\n"),
        (f"{folder.name}.json", json.dumps(entry, indent=2) + "\n", "\n"),
        (f"{folder.name}.sh", _shell_script(), "\n"),
        (f"{folder.name}.cmd", _batch_script(), "\r\n"),
    ]:
        (folder / name).write_text(text, encoding="utf-8", errors="surrogateescape", newline=line_end)
    (folder / f"{folder.name}.sh").chmod(0o755)
    return folder


def read(folder: Path) -> tuple[Pilot, dict]:
    """An exported folder's pilot, and its booter entry."""
    entries = [file for file in folder.glob("*.json") if file.with_suffix(".sh").exists()]
    path = entries[0] if len(entries) == 1 else folder / f"{folder.name}.json"
    try:
        entry = json.loads(path.read_text(encoding="utf-8-sig"))
        return Pilot.from_json(entry["persona"] | {"genome": load(folder / GENOME_FILE).genome.to_json()}), entry
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise PersonasError(f"{path} does not describe an exported persona ({error})") from None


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

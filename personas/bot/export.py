"""A persona as a bot folder that the official booter starts."""

import hashlib
import json
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from personas import part_files, persona_file
from personas.bot.credit import NO_CREDIT, Credit
from personas.brain.user_parts import USER_FILES
from personas.errors import PersonasError
from personas.game.setup import MELEE, TWIN_DUEL
from personas.persona import Persona
from personas.version import BEHAVIOUR_VERSION

GENOME_FILE = "genome.json"
MAX_NAME_LENGTH = 30
CLASSIC_SUFFIX = "-classic"
GAME_TYPES = ["classic", "1v1", MELEE.wire_name, TWIN_DUEL.wire_name]  # the GUI hides a bot in any other game

_PACKAGE_ROOT = Path(__file__).resolve().parents[2]
_RESERVED = re.compile(r"CON|PRN|AUX|NUL|(COM|LPT)\d|genome", re.IGNORECASE)  # on Windows, or in the folder itself


class Kind(StrEnum):
    """Each is the platform that its entry names."""

    PLAIN = "Python"
    JAVA = "JVM"
    CLASSIC = "Classic Robocode"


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


def target_folder(persona: Persona, parent: Path, kind: Kind, credit: Credit) -> Path:
    """Where an export goes. It replaces only an unedited export of its own kind, and goes beside any other.

    That export must be of this persona, unless the name was given: then this is the bot's next version.
    """
    plain, mark = folder_name(persona.name), f"-{_digest([persona.name, *persona.identity])}"
    marked = plain[: MAX_NAME_LENGTH - len(mark)] + mark
    suffix = CLASSIC_SUFFIX if kind is Kind.CLASSIC else ""
    for folder in (parent.resolve() / f"{name}{suffix}" for name in (plain, marked)):
        if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
            return folder
        try:
            entry = _entry_in(folder)
        except PersonasError:
            raise PersonasError(f"{folder} exists and is not an exported persona; choose another folder") from None
        # A Java bot is named after its folder, and a plain one only in its entry.
        is_named = credit.name_is_given and (kind is not Kind.PLAIN or entry.get("name") == bot_name(persona.name))
        if not _is_unedited(folder, entry):
            obstacle = "has been edited since it was exported"
        elif entry.get("platform") != kind:
            obstacle = f"holds an export of another kind, for {entry.get('platform')}"
        elif is_named or _holds(folder, persona):
            return folder
        else:
            obstacle = "holds another persona"
        if is_named:
            break
    raise PersonasError(f"{folder} {obstacle}; move it, or choose another folder")


def _holds(folder: Path, persona: Persona) -> bool:
    with suppress(PersonasError):  # it may need a part that is not loaded
        there, _ = read(folder)
        return (there.name, there.identity) == (persona.name, persona.identity)
    return False


def earlier_version(persona: Persona, folder: Path) -> Path | None:
    """Where `write` will keep the file of another persona that this `target_folder` holds."""
    if not (folder / GENOME_FILE).exists() or _holds(folder, persona):
        return None
    content, version = (folder / GENOME_FILE).read_bytes(), folder_name(str(_entry_in(folder).get("version")))
    return folder / "earlier" / f"{version}-{_digest(content.hex())}" / GENOME_FILE


def describe(persona: Persona, flown: Persona, credit: Credit) -> dict[str, Any]:
    """What every kind of export says of itself. `flown` is the persona with the melee genes that it was given."""
    given = {name: value for name, (value, _) in flown.genome.diff(persona.genome).items()}
    optional = {"license": credit.license, "meleeGenes": given}
    genome, role = persona.genome, f", as {persona.role} ({persona.role.label})" if persona.role else ""
    return {
        "name": bot_name(persona.name),
        "version": credit.version or f"{BEHAVIOUR_VERSION}.{_digest(flown.identity)}",
        "authors": list(credit.authors or ["Personas"]),
        "description": f"The {genome['gun']} gun and the {genome['mover']} mover at skill {persona.skill}{role}.",
    } | {key: value for key, value in optional.items() if value}


def write(persona: Persona, folder: Path, entry: dict[str, Any], files: Mapping[str, str | bytes]) -> None:
    """Into a `target_folder`, with the persona's own file and a checksum by which edits show."""
    if kept := earlier_version(persona, folder):
        for file in folder / GENOME_FILE, *folder.glob("parts/**/*.py"):
            (kept.parent / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, kept.parent / file.relative_to(folder))
    for earlier in _files_in(folder):
        earlier.unlink(missing_ok=True)
    for name, content in {GENOME_FILE: persona_file.to_text(persona), **files}.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(errors="surrogateescape"))
        if path.suffix == ".sh":
            path.chmod(0o755)
    text = json.dumps(entry | {"persona": {"checksum": _checksum(folder, entry)}}, indent=2)
    (folder / f"{folder.name}.json").write_text(text + "\n", encoding="utf-8", newline="\n")


def export(persona: Persona, parent: Path, credit: Credit = NO_CREDIT, flown: Persona | None = None) -> Path:
    """A launcher for this install, with a copy of the user's own parts that the persona runs."""
    folder = target_folder(persona, parent, Kind.PLAIN, credit)
    platform = {"gameTypes": GAME_TYPES, "platform": Kind.PLAIN, "programmingLang": "Python 3"}
    named, parts = part_files.bundle([USER_FILES[name] for name in persona.genome.parts], "parts")
    scripts = {"sh": _shell_script(named), "cmd": _batch_script(named).replace("\n", "\r\n")}
    files: dict[str, str | bytes] = {f"{folder.name}.{suffix}": text for suffix, text in scripts.items()}
    write(persona, folder, describe(persona, flown or persona, credit) | platform, files | parts)
    return folder


def read(folder: Path) -> tuple[Persona, dict[str, Any]]:
    """An exported folder's persona, and its booter entry, in which 0.1.0 kept the name, skill and role."""
    entry = _entry_in(folder)
    return persona_file.load(folder / GENOME_FILE, defaults=entry["persona"]), entry


def as_flown(persona: Persona, entry: dict[str, Any]) -> Persona:
    genes = entry.get("meleeGenes", {})
    if not isinstance(genes, dict):
        raise PersonasError('"meleeGenes" must look like {"melee": "on"}')
    return replace(persona, genome=persona.genome.replace(genes))


def _entry_in(folder: Path) -> dict[str, Any]:
    entries = [file for file in folder.glob("*.json") if file.with_suffix(".sh").exists()]
    path = entries[0] if len(entries) == 1 else folder / f"{folder.name}.json"
    try:
        entry = json.loads(path.read_bytes())
        return entry | {"persona": dict(entry["persona"])}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise PersonasError(f"{path} does not describe an exported persona ({error})") from None


def _files_in(folder: Path) -> list[Path]:
    """Those that an export of any kind may have written, but for the entry."""
    scripts = [folder / f"{folder.name}.sh", folder / f"{folder.name}.cmd"]
    patterns = "src/**/*.java", "src/**/*.properties", "src/**/*.team", "personas.*.jar"
    java = (path for pattern in patterns for path in folder.glob(pattern))
    return [folder / GENOME_FILE, *scripts, *sorted(java), *sorted(folder.glob("parts/**/*.py"))]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]


def _checksum(folder: Path, entry: dict[str, Any]) -> str:
    return _digest([entry, *(file.is_file() and file.read_bytes().hex() for file in _files_in(folder))])


def _is_unedited(folder: Path, entry: dict[str, Any]) -> bool:
    for_booter = {key: value for key, value in entry.items() if key != "persona"}
    return entry["persona"] == {"checksum": _checksum(folder, for_booter)}


def _runs_from_checkout() -> bool:
    return Path(sysconfig.get_path("purelib")).resolve() != _PACKAGE_ROOT


def _shell_script(parts: list[str]) -> str:
    path = f'export PYTHONPATH={shlex.quote(str(_PACKAGE_ROOT))}"${{PYTHONPATH:+:$PYTHONPATH}}"\n'
    return (
        "#!/bin/sh\n"
        "# On another machine, set PERSONAS_PYTHON to a Python that has Personas installed.\n"
        'cd -- "$(dirname -- "$0")" || exit 1\n'
        f"python={shlex.quote(sys.executable)}\n"
        '[ -x "$python" ] || python=python3\n'
        f"{path if _runs_from_checkout() else ''}"
        f"export {part_files.VARIABLE}={shlex.quote(':'.join(parts))}\n"
        'exec "${PERSONAS_PYTHON:-$python}" -m personas.bot\n'
    )


def _batch_script(parts: list[str]) -> str:
    python, root = (str(path).replace("%", "%%") for path in (sys.executable, _PACKAGE_ROOT))
    path = f'set "PYTHONPATH={root};%PYTHONPATH%"\n'
    return (
        "@echo off\n"
        "rem On another machine, set PERSONAS_PYTHON to a Python that has Personas installed.\n"
        "setlocal\n"
        "chcp 65001 >nul\n"
        'pushd "%~dp0"\n'  # unlike cd, this reaches a network share
        f'if not defined PERSONAS_PYTHON if exist "{python}" set "PERSONAS_PYTHON={python}"\n'
        'if not defined PERSONAS_PYTHON set "PERSONAS_PYTHON=python"\n'
        f"{path if _runs_from_checkout() else ''}"
        f'set "{part_files.VARIABLE}={";".join(parts).replace("%", "%%")}"\n'
        '"%PERSONAS_PYTHON%" -m personas.bot\n'
    )

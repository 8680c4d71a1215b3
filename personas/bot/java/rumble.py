"""A Tank Royale bot as Java source, within the official rumble's rules."""

import re
from pathlib import Path

from personas.bot.credit import NO_CREDIT, RUMBLE_LICENSES, Credit
from personas.bot.export import GAME_TYPES, Kind, describe, folder_name, target_folder, write
from personas.bot.java.adapters import adapter
from personas.bot.java.brain import brain_source
from personas.persona import Persona

# The rumble searches the source for these, comments included: it refuses the first, and has the second reviewed.
BANNED = re.compile(
    r"subprocess|os\.system|socket|ctypes|eval\(|processbuilder|runtime\.exec|child_process|dllimport", re.IGNORECASE
)
SUSPECT = re.compile(r"\b(importlib|eval|exec|compile|unsafe|nativelibrary|(open|fetch|function|require)\s*\()", re.I)

_NO_API = "needs robocode-tankroyale-bot-api.jar, from Tank Royale's releases, in lib, ../lib or CLASSPATH"
_SHELL_SCRIPT = """#!/bin/sh
cd -- "$(dirname -- "$0")" || exit 1
# The rumble keeps the API here. A folder that someone else made is not trusted.
rumble=${{RUMBLE_JAVA_CACHE:-${{TMPDIR:-/tmp}}/rumble-bots-java}}
[ -n "$RUMBLE_JAVA_CACHE" ] || [ -O "$rumble" ] || rumble=lib
for jar in lib/*bot-api*.jar ../lib/*bot-api*.jar "$rumble"/*bot-api*.jar; do
    [ -f "$jar" ] && exec java -cp "${{jar%/*}}/*" src/{name}.java
done
[ -n "$CLASSPATH" ] && exec java src/{name}.java
echo "{name} {no_api}" >&2
exit 1
"""
# It has no labels, which cmd.exe misreads in a file with the Unix line ends that the rumble demands.
_BATCH_SCRIPT = """@echo off
setlocal
pushd "%~dp0"
if not defined RUMBLE_JAVA_CACHE set "RUMBLE_JAVA_CACHE=%TEMP%\\rumble-bots-java"
java -cp "lib\\*;..\\lib\\*;%RUMBLE_JAVA_CACHE%\\*;%CLASSPATH%" src\\{name}.java
"""


def _without_suspect_comments(source: str) -> str:
    def is_suspect(line: str) -> bool:
        return line.lstrip().startswith(("/", "*")) and bool(BANNED.search(line) or SUSPECT.search(line))

    return "".join(line for line in source.splitlines(keepends=True) if not is_suspect(line))


def rumble_obstacles(persona: Persona, credit: Credit) -> list[str]:
    """Why the rumble would not take this export, which runs anywhere else."""
    obstacles = []
    if credit.license not in RUMBLE_LICENSES:
        obstacles.append(f"the rumble needs a licence: give --license with one of {', '.join(RUMBLE_LICENSES)}")
    if banned := BANNED.search(folder_name(persona.name)):
        obstacles.append(f"the rumble refuses source with the word {banned[0]!r}: give another --name")
    return obstacles


def export_java(persona: Persona, parent: Path, credit: Credit = NO_CREDIT, flown: Persona | None = None) -> Path:
    folder, flown = target_folder(persona, parent, Kind.JAVA, credit), flown or persona
    name = folder.name
    # One file, which any Java from 11 runs from source. Its first class is the one that starts.
    classes = [adapter(file, persona, name) for file in ("RumbleBot.java", "Rehearsal.java")] + [brain_source(flown)]
    files = {
        f"src/{name}.java": _without_suspect_comments("\n".join(classes)),
        f"{name}.sh": _SHELL_SCRIPT.format(name=name, no_api=_NO_API),
        f"{name}.cmd": _BATCH_SCRIPT.format(name=name),
    }
    platform = {"name": name, "gameTypes": GAME_TYPES, "platform": Kind.JAVA, "programmingLang": "Java 11"}
    write(persona, folder, describe(persona, flown, credit) | platform, files)
    return folder

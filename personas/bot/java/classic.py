"""A robot for classic Robocode: its source, and its jar where that can be built."""

import io
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from personas.bot.credit import NO_CREDIT, Credit
from personas.bot.export import CLASSIC_SUFFIX, Kind, describe, folder_name, target_folder, write
from personas.bot.java.adapters import adapter
from personas.bot.java.brain import brain_source
from personas.errors import PersonasError
from personas.persona import Persona

_ROBOT = "package personas;\n\npublic class {} extends personas.brain.ClassicRobot {{}}\n"
_LONGEST_CLASS_NAME = 32  # Robocode's limit


def robocode_jar() -> Path | None:
    """In ROBOCODE_HOME, or where Robocode's installer or Debian puts it."""
    homes = [*filter(None, [os.environ.get("ROBOCODE_HOME")]), os.path.expanduser("~/robocode"), "C:/robocode"]
    places = [*(Path(home, "libs", "robocode.jar") for home in homes), Path("/usr/share/java/robocode.jar")]
    return next((place.resolve() for place in places if place.is_file()), None)


def jar_in(folder: Path) -> Path | None:
    return next(folder.glob("personas.*.jar"), None)


def _class_name(name: str) -> str:
    joined = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", folder_name(name)))
    return (joined if joined[:1].isalpha() else f"Persona{joined}")[:_LONGEST_CLASS_NAME]


def _properties(kind: str, entry: dict[str, Any], own: dict[str, str]) -> str:
    """Of a robot or a team."""

    def escaped(text: str) -> str:
        units = memoryview(text.encode("utf-16")).cast("H")[1:]
        return "".join(chr(unit) if 32 <= unit < 127 and chr(unit) != "\\" else f"\\u{unit:04x}" for unit in units)

    values = own | {
        "version": entry["version"],
        "author.name": ", ".join(entry["authors"]),
        "description": entry["description"],
        "java.source.included": "true",
    }
    return "".join(f"{kind}.{key}={escaped(value)}\n" for key, value in values.items()) + "robocode.version=1.9.3.9\n"


def build(files: dict[str, str], library: Path, folder: Path) -> None:
    """Writes the files into the folder, and their classes beside them."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="ascii", newline="\n")
    sources = [name for name in files if name.endswith(".java")]
    command = ["javac", "-J-XX:TieredStopAtLevel=1", "--release", "8", "-nowarn", "-cp", str(library), *sources]
    built = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if built.returncode:
        cause = re.sub(r"(?m)^(NOTE: )?Picked up .*", "", built.stderr).strip().partition("\n")[0]
        raise PersonasError(f"javac could not build the robot: {cause}")


def jar_of(files: dict[str, str], library: Path) -> bytes:
    """The same files always give the same bytes."""
    with tempfile.TemporaryDirectory() as work:
        build(files, library, Path(work))
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as jar:
            for path in sorted(filter(Path.is_file, Path(work).rglob("*"))):
                jar.writestr(
                    zipfile.ZipInfo(path.relative_to(work).as_posix()), path.read_bytes(), zipfile.ZIP_DEFLATED
                )
    return content.getvalue()


def brain_package(persona: Persona, brain: str) -> dict[str, str]:
    """The brain has a package to itself, so that a robot may have any name."""
    sources = {name: adapter(f"{name}.java", persona, "") for name in ("ClassicRobot", "Rehearsal")} | {"Brain": brain}
    return {f"personas/brain/{name}.java": f"package personas.brain;\n\n{text}" for name, text in sources.items()}


def export_classic(
    persona: Persona, parent: Path, credit: Credit = NO_CREDIT, flown: Persona | None = None, team: bool = False
) -> Path:
    """With `team`, the jar holds a team of two as well, and is named after that."""
    folder, flown = target_folder(persona, parent, Kind.CLASSIC, credit), flown or persona
    robot = _class_name(folder.name.removesuffix(CLASSIC_SUFFIX))
    entry = describe(persona, flown, credit) | {"platform": Kind.CLASSIC}
    sources = {
        f"personas/{robot}.java": _ROBOT.format(robot),
        f"personas/{robot}.properties": _properties("robot", entry, {"classname": f"personas.{robot}"}),
    } | brain_package(persona, brain_source(flown, classic=True))
    if team:
        members = ",".join([f"personas.{robot} {entry['version']}"] * 2)
        sources[f"personas/{robot}Team.team"] = _properties("team", entry, {"members": members})
    files: dict[str, str | bytes] = {f"src/{name}": text for name, text in sources.items()}
    if shutil.which("javac") and (library := robocode_jar()):
        files[f"personas.{robot}{'Team' * team}_{entry['version']}.jar"] = jar_of(sources, library)
    write(persona, folder, entry, files)
    return folder

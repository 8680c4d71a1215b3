"""The command that starts a bot from its folder, chosen as the official booter chooses it."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

PYTHON = "python" if sys.platform == "win32" else "python3"
# cmd.exe takes & and brackets in an argument for its own syntax, but not in the quoted value of a variable.
SCRIPT_VARIABLE = "PERSONAS_SCRIPT"

_LIBRARIES = (".", "*", os.path.join("lib", "*"), os.path.join("..", "lib", "*"))

Files = Mapping[str, Path]  # by name, in lower case


def script_suffixes() -> tuple[str, ...]:
    return {"win32": (".bat", ".cmd"), "darwin": (".command", ".sh")}.get(sys.platform, (".sh",))


def start_script(stem: str, files: Files) -> Path | None:
    return _find(files, stem, *script_suffixes())


def start_command(stem: str, base: str | None, files: Files) -> list[str] | None:
    script = start_script(stem, files)
    if script is None:
        return _platform_command(base or stem, files)
    if sys.platform == "win32":
        return ["cmd.exe", "/d", "/c", f"%{SCRIPT_VARIABLE}%"]
    return [*(_shebang(script) or ["bash" if shutil.which("bash") else "sh"]), f"./{script.name}"]


def paths_around(files: Files) -> list[str]:
    """Where a bot finds libraries without naming them in a file that we can read."""
    return ["../lib"] if any(name.endswith((".java", ".class", ".jar")) for name in files) else []


def _find(files: Files, stem: str, *suffixes: str) -> Path | None:
    return next(filter(None, (files.get(f"{stem}{suffix}".casefold()) for suffix in suffixes)), None)


def _platform_command(base: str, files: Files) -> list[str] | None:
    if source := _find(files, base, ".py"):
        return [PYTHON, f"./{source.name}"]
    libraries = os.pathsep.join(_LIBRARIES)
    if source := _find(files, base, ".java"):
        return ["java", "-cp", libraries, f"./{source.name}"]
    if compiled := _find(files, base, ".class"):
        return ["java", "-cp", libraries, compiled.stem]
    if jar := _find(files, base, ".jar"):
        return ["java", "-jar", f"./{jar.name}"]
    if _find(files, base, ".csproj", ".fsproj", ".cs"):
        return ["dotnet", "run", "-c", "Release"]
    if assembly := _find(files, base, ".dll"):
        return ["dotnet", f"./{assembly.name}"]
    for file in files.values():
        if file.stem.casefold() == base.casefold():
            if sys.platform != "win32" and (interpreter := _shebang(file)):
                return [*interpreter, f"./{file.name}"]
            if file.suffix.casefold() in ("", ".exe"):
                return [f"./{file.name}"]
    return None


def _shebang(script: Path) -> list[str]:
    with script.open(encoding="utf-8-sig", errors="replace") as lines:
        first = lines.readline(512)
    return first[2:].strip().split(maxsplit=1) if first.startswith("#!") else []

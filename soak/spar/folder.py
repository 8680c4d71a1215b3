"""A bot's folder, read as the official booter reads it: what the bot is called, and how it starts."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from personas.errors import PersonasError

_SCRIPT_SUFFIXES = {"win32": (".bat", ".cmd"), "darwin": (".command", ".sh")}.get(sys.platform, (".sh",))
_HAS_BOT_API = "import importlib.util, sys; sys.exit(importlib.util.find_spec('robocode_tank_royale') is None)"


class _Entry(BaseModel):
    """Name.json. All but the last two fields reach the bot as environment variables."""

    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, str_strip_whitespace=True)

    name: str | None = None
    version: str = "0.0.1"
    authors: list[str] | str = "unknown"
    description: str | None = None
    homepage: str | None = None
    country_codes: list[str] | str | None = None
    game_types: list[str] | str | None = None
    platform: str | None = None
    programming_lang: str | None = None
    base: str | None = None
    team_members: list[str] | None = None


@dataclass(frozen=True)
class BotFolder:
    path: Path
    name: str
    command: tuple[str, ...]
    settings: dict[str, str]

    @classmethod
    def open(cls, path: Path | str) -> Self:
        folder = Path(path).expanduser().resolve()
        if not folder.is_dir():
            hint = f"; give its folder, {folder.parent}" if folder.exists() else ""
            raise PersonasError(f"{path} is not a bot folder{hint}")
        files = {file.name.casefold(): file for file in sorted(folder.iterdir()) if file.is_file()}
        stem = _stem(folder, files)
        entry = _read_entry(files.get(f"{stem.casefold()}.json"))
        if entry.team_members:
            raise PersonasError(f"{path} is a team; a spar is a duel, so give the folder of one member")
        command = _script_command(stem, files) or _platform_command(entry.base or stem, files)
        if command is None:
            inner = [child.name for child in sorted(folder.iterdir()) if (child / f"{child.name}.json").is_file()]
            hint = f"; it holds bot folders, such as {Path(path) / inner[0]}" if inner else ""
            raise PersonasError(
                f"{path} has no {stem}{_SCRIPT_SUFFIXES[-1]}, .py, .java, .jar or .csproj to start{hint}"
            )
        name = entry.name or stem
        return cls(folder, name, tuple(command), _settings(name, entry))

    def environment(self, server_url: str) -> dict[str, str]:
        """Ours, with the booter's settings, and without the secrets that are no business of the bot's."""
        inherited = {key: value for key, value in os.environ.items() if key not in ("PERSONAS_KEY", "SERVER_SECRET")}
        unproxied = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
        return inherited | self.settings | {
            "SERVER_URL": server_url,
            "PATH": _path_with_bot_api(os.environ.get("PATH", os.defpath)),
            "PYTHONUNBUFFERED": "1",  # a bot that hangs must not take its last words with it
            "no_proxy": unproxied,
        }  # fmt: skip


def _stem(folder: Path, files: dict[str, Path]) -> str:
    """What the bot's files are called: as the folder is, unless the folder was renamed around a single bot."""
    if any(file.stem.casefold() == folder.name.casefold() for file in files.values()):
        return folder.name
    described = {file.stem for file in files.values() if file.suffix.casefold() == ".json"}
    stems = described & {file.stem for file in files.values() if file.suffix.casefold() != ".json"}
    return stems.pop() if len(stems) == 1 else folder.name


def _read_entry(file: Path | None) -> _Entry:
    if file is None:
        return _Entry()
    try:
        return _Entry.model_validate_json(file.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        fault = error.errors()[0]
        field = f"{fault['loc'][0]}: " if fault["loc"] else ""
        raise PersonasError(f"{file} does not describe a bot: {field}{fault['msg']}") from None


def _settings(name: str, entry: _Entry) -> dict[str, str]:
    values = {
        "BOT_BOOTED": "true",
        "BOT_NAME": name,
        "BOT_VERSION": entry.version,
        "BOT_AUTHORS": entry.authors,
        "BOT_DESCRIPTION": entry.description,
        "BOT_HOMEPAGE": entry.homepage,
        "BOT_COUNTRY_CODES": entry.country_codes,
        "BOT_GAME_TYPES": entry.game_types,
        "BOT_PLATFORM": entry.platform,
        "BOT_PROG_LANG": entry.programming_lang,
    }
    texts = {key: ", ".join(value) if isinstance(value, list) else value for key, value in values.items()}
    return {key: text.replace("\0", "") for key, text in texts.items() if text}


def _find(files: dict[str, Path], stem: str, *suffixes: str) -> Path | None:
    return next(filter(None, (files.get(f"{stem}{suffix}".casefold()) for suffix in suffixes)), None)


def _script_command(stem: str, files: dict[str, Path]) -> list[str] | None:
    script = _find(files, stem, *_SCRIPT_SUFFIXES)
    if script is None:
        return None
    if sys.platform == "win32":
        return ["cmd.exe", "/c", script.name]
    # Naming the interpreter ourselves also starts a script that lost its executable bit in a zip file.
    interpreter = _shebang(script) or ["bash" if shutil.which("bash") else "sh"]
    text = script.read_text(encoding="utf-8-sig", errors="surrogateescape")
    if os.fsencode(text) != script.read_bytes():  # saved on Windows: shells choke on the mark and the line ends
        return [*interpreter, "-c", text, str(script)]
    return [*interpreter, str(script)]


def _platform_command(base: str, files: dict[str, Path]) -> list[str] | None:
    if source := _find(files, base, ".py"):
        return ["python" if sys.platform == "win32" else "python3", str(source)]
    libraries = os.pathsep.join([".", "*", os.path.join("..", "lib", "*")])
    if source := _find(files, base, ".java"):
        return ["java", "-cp", libraries, str(source)]
    if compiled := _find(files, base, ".class"):
        return ["java", "-cp", libraries, compiled.stem]
    if jar := _find(files, base, ".jar"):
        return ["java", "-jar", str(jar)]
    if _find(files, base, ".csproj", ".fsproj", ".cs"):
        return ["dotnet", "run", "-c", "Release"]
    if assembly := _find(files, base, ".dll"):
        return ["dotnet", str(assembly)]
    for file in files.values():
        if file.stem.casefold() == base.casefold():
            if interpreter := _shebang(file):
                return [*interpreter, str(file)]
            if file.suffix.casefold() in ("", ".exe"):
                return [str(file)]
    return None


def _shebang(script: Path) -> list[str]:
    with script.open(encoding="utf-8-sig", errors="replace") as lines:
        first = lines.readline(512)
    return first[2:].strip().split(maxsplit=1) if first.startswith("#!") else []


@cache
def _path_with_bot_api(path: str) -> str:
    """The user's own Python if it has the official API; otherwise ours, which always has, goes first."""
    python = shutil.which("python" if sys.platform == "win32" else "python3", path=path)
    if python and subprocess.run([python, "-c", _HAS_BOT_API], capture_output=True).returncode == 0:
        return path
    return os.pathsep.join([str(Path(sys.executable).parent), path])

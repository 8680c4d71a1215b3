"""A bot's folder, read as the official booter reads it: what the bot is called, and how it starts."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from personas.errors import PersonasError
from personas.genes import Gene, Value
from soak.opponents.knobs import FILE_NAME, as_text, parse_settings, read_knobs

PYTHON = "python" if sys.platform == "win32" else "python3"
MAX_FILES = 20_000
MAX_BYTES = 2**30

_SCRIPT_SUFFIXES = {"win32": (".bat", ".cmd"), "darwin": (".command", ".sh")}.get(sys.platform, (".sh",))
_SHARED_FOLDERS = (".git", "node_modules")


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
    files_hash: str  # of the names and bytes of its files, wherever the folder lies
    command: tuple[str, ...]  # to be run from the folder, or from a copy of it
    about: Mapping[str, str] = field(compare=False)  # the booter's BOT_* variables
    knobs: Mapping[str, Gene] = field(compare=False)
    settings: Mapping[str, Value] = field(default_factory=dict, hash=False)  # those that are not a knob's default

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
        knobs = read_knobs(files[FILE_NAME]) if FILE_NAME in files and stem.casefold() != "genes" else {}
        return cls(folder, name, _content_hash(folder), tuple(command), _about(name, entry), knobs)

    @property
    def content_hash(self) -> str:
        """Its version, which stored results go by: the files, and the settings if it has any."""
        if not self.settings:
            return self.files_hash
        return hashlib.sha256(json.dumps([self.files_hash, *self.typed_settings]).encode()).hexdigest()[:16]

    @property
    def values(self) -> dict[str, Value]:
        """All that it is given in its environment: every knob, and any other setting."""
        return {name: knob.default for name, knob in self.knobs.items()} | dict(self.settings)

    @property
    def typed_settings(self) -> list[str]:
        """What `adjusted` takes to make this version from the bare folder."""
        return [f"{name}={as_text(value)}" for name, value in sorted(self.settings.items())]

    def with_values(self, values: Mapping[str, Value]) -> Self:
        """A knob's value is brought into its range, as a genome's is."""
        knobs = self.knobs
        given = self.values | {name: knobs[name].clamp(v) if name in knobs else v for name, v in values.items()}
        return replace(self, settings={n: v for n, v in given.items() if n not in knobs or v != knobs[n].default})

    def adjusted(self, settings: Iterable[str] | None = None, skill: object = None) -> Self:
        """With typed `NAME=VALUE` settings applied, as a persona is."""
        if skill is not None:
            raise PersonasError(f"{self.path} is a bot folder, which has no skill to change")
        return self.with_values(parse_settings(settings or [], self.knobs))

    def require_unchanged(self) -> None:
        if self.open(self.path).files_hash != self.files_hash:
            raise PersonasError(f"the files of {self.name} have changed, so its results would be of two versions")


def contents(folder: Path) -> Iterator[tuple[Path, bool]]:
    """All that is in it, parents first, and whether each is shared: installed packages, history, a linked folder."""
    for path in sorted(folder.iterdir()):
        if path.is_file():
            yield path, False
        elif path.is_dir() and path.name != "__pycache__":
            shared = path.is_symlink() or path.name in _SHARED_FOLDERS or (path / "pyvenv.cfg").exists()
            yield path, shared
            if not shared:
                yield from contents(path)


def _content_hash(folder: Path) -> str:
    digest, size = hashlib.sha256(), 0
    for count, path in enumerate((path for path, _ in contents(folder) if path.is_file()), start=1):
        size += path.stat().st_size
        if count > MAX_FILES or size > MAX_BYTES:
            raise PersonasError(f"{folder} is over a bot's limit of {MAX_FILES:,} files or {MAX_BYTES >> 30} GiB")
        with path.open("rb") as file:
            digest.update(os.fsencode(path.relative_to(folder).as_posix()) + b"\0")
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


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


def _about(name: str, entry: _Entry) -> dict[str, str]:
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
        return [*interpreter, "-c", text, f"./{script.name}"]
    return [*interpreter, f"./{script.name}"]


def _platform_command(base: str, files: dict[str, Path]) -> list[str] | None:
    if source := _find(files, base, ".py"):
        return [PYTHON, f"./{source.name}"]
    libraries = os.pathsep.join([".", "*", os.path.join("..", "lib", "*")])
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
            if interpreter := _shebang(file):
                return [*interpreter, f"./{file.name}"]
            if file.suffix.casefold() in ("", ".exe"):
                return [f"./{file.name}"]
    return None


def _shebang(script: Path) -> list[str]:
    with script.open(encoding="utf-8-sig", errors="replace") as lines:
        first = lines.readline(512)
    return first[2:].strip().split(maxsplit=1) if first.startswith("#!") else []

"""A classic Robocode robot or team, as its jar."""

import hashlib
import re
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Self

from personas.errors import PersonasError

MAX_JAR_BYTES = 64 * 2**20
_MAX_PROPERTIES_BYTES = 2**16
_VERSION = re.compile(rb"^\s*(?:robot|team)\.version\s*[=:]\s*?(\S*?)\s*$", re.MULTILINE)
_MEMBERS = re.compile(rb"^\s*team\.members\s*[=:](.*)", re.MULTILINE)


@dataclass(frozen=True)
class ClassicRobot:
    path: Path
    name: str  # of its class, with the package
    version: str
    content_hash: str
    team: tuple[str, ...] = ()  # the classes of its members, if it is a team's jar

    @property
    def members(self) -> tuple["ClassicRobot", ...]:
        """The robots that it puts on the field."""
        return tuple(replace(self, name=name, team=()) for name in self.team) or (self,)

    @property
    def author(self) -> str:
        """The first part of its package, which is how the RoboRumble tells authors apart."""
        return self.name.partition(".")[0].casefold()

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_JAR_BYTES:
                raise PersonasError(f"{path} is larger than the limit of {MAX_JAR_BYTES // 2**20} MiB for a robot")
            with zipfile.ZipFile(path) as jar:
                entry = _properties_in(jar, path)
                with jar.open(entry) as properties:
                    text = properties.read(_MAX_PROPERTIES_BYTES)
            content_hash = hashlib.sha256(path.read_bytes()).hexdigest()
        except (OSError, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
            raise PersonasError(f"cannot read {path} as a robot's jar: {error}") from None
        version = found[1].decode("latin-1") if (found := _VERSION.search(text)) else ""
        team = _members_in(text, path) if entry.endswith(".team") else ()
        return cls(path.resolve(), _class_of(entry), version, content_hash, team)


def _members_in(text: bytes, path: Path) -> tuple[str, ...]:
    """Each is listed as its class, and then perhaps its version."""
    listed = found[1].decode("latin-1") if (found := _MEMBERS.search(text)) else ""
    members = tuple(re.findall(r"(?:^|,)\s*([\w.$]+)", listed))
    if len(members) < 2:
        raise PersonasError(f"{path} is a team's jar, but its team.members lists fewer than two robots")
    return members


def _class_of(entry: str) -> str:
    return ".".join(PurePosixPath(entry).with_suffix("").parts)


def _named_by(path: Path, entries: list[str]) -> list[str]:
    return [entry for entry in entries if f"{path.stem}_".casefold().startswith(f"{_class_of(entry)}_".casefold())]


def _properties_in(jar: zipfile.ZipFile, path: Path) -> str:
    """A packaged robot has `Name.properties` beside `Name.class`. Of several, the jar's own name chooses.

    A robot's jar may hold a stray `Name.team`, so that counts only if the jar is named after it and no robot.
    """
    entries = jar.namelist()
    classes = {entry.removesuffix(".class") for entry in entries if entry.endswith(".class")}
    robots = [entry for entry in entries if entry.endswith(".properties") and entry.rpartition(".")[0] in classes]
    if not robots:
        raise PersonasError(f"{path} holds no classic robot: make the jar with Robocode's Robot > Package robot")
    named = _named_by(path, robots) or _named_by(path, [entry for entry in entries if entry.endswith(".team")])
    if len(robots) > 1 and not named:
        names = ", ".join(map(_class_of, robots[:5]))
        raise PersonasError(f"{path} holds several robots ({names}): name the jar after one, as CLASS_VERSION.jar")
    return max(named or robots, key=len)

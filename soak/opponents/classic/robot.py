"""A classic Robocode robot, as its jar."""

import hashlib
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from personas.errors import PersonasError

MAX_JAR_BYTES = 64 * 2**20
_MAX_PROPERTIES_BYTES = 2**16
_VERSION = re.compile(rb"^\s*robot\.version\s*[=:]\s*?(\S*?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class ClassicRobot:
    path: Path
    name: str  # of its class, with the package
    version: str
    content_hash: str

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
                    version = _VERSION.search(properties.read(_MAX_PROPERTIES_BYTES))
            content_hash = hashlib.sha256(path.read_bytes()).hexdigest()
        except (OSError, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
            raise PersonasError(f"cannot read {path} as a robot's jar: {error}") from None
        return cls(path.resolve(), _class_of(entry), version[1].decode("latin-1") if version else "", content_hash)


def _class_of(entry: str) -> str:
    return ".".join(PurePosixPath(entry).with_suffix("").parts)


def _properties_in(jar: zipfile.ZipFile, path: Path) -> str:
    """A packaged robot has `Name.properties` beside `Name.class`. Of several, the jar's own name chooses."""
    entries = jar.namelist()
    classes = {entry.removesuffix(".class") for entry in entries if entry.endswith(".class")}
    robots = [entry for entry in entries if entry.endswith(".properties") and entry.rpartition(".")[0] in classes]
    if not robots:
        raise PersonasError(f"{path} holds no classic robot: make the jar with Robocode's Robot > Package robot")
    named = [entry for entry in robots if f"{path.stem}_".casefold().startswith(f"{_class_of(entry)}_".casefold())]
    if len(robots) > 1 and not named:
        names = ", ".join(map(_class_of, robots[:5]))
        raise PersonasError(f"{path} holds several robots ({names}): name the jar after one, as CLASS_VERSION.jar")
    return max(named or robots, key=len)

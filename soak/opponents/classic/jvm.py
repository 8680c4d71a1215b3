"""A JVM that runs classic Robocode for this process, and ends when this process does."""

import os
import re
import shutil
import subprocess
import tempfile
from collections import deque
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path

import psutil

from personas.bot.java.classic import robocode_jar
from personas.children import beyond_ctrl_c
from personas.errors import PersonasError
from soak.opponents.classic.classes import compiled_classes
from soak.opponents.classic.core import on_a_core_of_its_own

_JAVAS = range(17, 24)  # from 24 there is no security manager
_ANSWER = "personas: "
_TURN_NANOSECONDS = 3600 * 10**9  # so that no robot skips a turn, and a busy machine changes no score
_OPTIONS = (
    "-Xmx1G",
    "-Xmn96M",
    "-XX:+UseSerialGC",
    "-XX:+DisableExplicitGC",  # Robocode asks for five after each battle
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-Djava.awt.headless=true",
    "-Djava.security.manager=allow",
    "--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED",
    "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
)


def require_engine() -> tuple[str, Path]:
    """The `java` to run, and Robocode's library."""
    java, library = shutil.which("java"), robocode_jar()
    wanted = f"a classic robot needs a JDK from {_JAVAS[0]} to {_JAVAS[-1]}"
    if not java or not shutil.which("javac"):
        raise PersonasError(
            f"{wanted}, with `java` and `javac` on the PATH: `apt install default-jdk-headless`, or see adoptium.net"
        )
    if library is None:
        raise PersonasError(
            "a classic robot needs Robocode: `apt install robocode`, or install it from robocode.sourceforge.io "
            "and set ROBOCODE_HOME to its folder"
        )
    said = _version_of(java)
    version = re.search(r'version "(\d+)', said)
    if not version or int(version[1]) not in _JAVAS:
        raise PersonasError(f"{wanted}, for its security manager, and {java} says: {said.strip().splitlines()[:1]}")
    return java, library


@cache
def _version_of(java: str) -> str:
    """It starts a JVM, and a soak asks once for each robot of its ladder."""
    return subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace").stderr


class JvmEnded(Exception):
    """Its text is the last that the JVM printed."""


class Jvm:
    def __init__(self) -> None:
        java, library = require_engine()
        classes = compiled_classes(library)
        self._home = Path(tempfile.mkdtemp(prefix="personas-classic-"))
        self.battle_folder = self._home / "battle"
        self.is_warm = False  # its first battle also pays for compiling the engine and our brain
        shutil.copytree(classes / "robots", self._home / "robots")
        (self._home / "config").mkdir()
        (self._home / "config" / "robocode.properties").write_text(f"robocode.cpu.constant={_TURN_NANOSECONDS}\n")
        class_path = os.pathsep.join(map(str, (library, classes / "host.zip")))
        self._process = psutil.Popen(
            [java, *_OPTIONS, f"-DWORKINGDIRECTORY={self._home}", "-cp", class_path, "personas.brain.Host"],
            cwd=self._home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            **beyond_ctrl_c(),
        )

    @property
    def cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return float(times.user + times.system)

    def ask(self, *words: object) -> list[str]:
        with on_a_core_of_its_own(self._process) if self.is_warm else nullcontext():
            return self._answer_to(words)

    def _answer_to(self, words: tuple[object, ...]) -> list[str]:
        with suppress(OSError):  # what it printed as it ended says more
            print(*words, file=self._process.stdin, flush=True)
        said: deque[str] = deque(maxlen=30)
        for line in self._process.stdout:
            if line.startswith(_ANSWER):
                self.is_warm = True
                return list(line.removeprefix(_ANSWER).split())
            said.append(line)
        raise JvmEnded("".join(said))

    def stop(self) -> None:
        with suppress(psutil.Error, OSError), self._process:
            self._process.kill()
        shutil.rmtree(self._home, ignore_errors=True)

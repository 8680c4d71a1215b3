"""Duels in Debian's classic Robocode, under its default security manager."""

import shutil
import subprocess
import tempfile
from base64 import b64decode
from dataclasses import dataclass
from pathlib import Path

JAR = Path("/usr/share/java/robocode.jar")
SAMPLE_BOTS = Path("/usr/share/games/robocode/robots/sample")
DRIVER = Path(__file__).with_name("ClassicBattles.java")


@dataclass(frozen=True)
class ClassicSide:
    score: int
    rounds_won: int
    shots: int
    hits: int
    wall_hits: int
    printed: str

    @property
    def skipped_turns(self):
        return self.printed.count("skipped turn")


@dataclass(frozen=True)
class ClassicResult:
    turns: int
    ours: ClassicSide
    theirs: ClassicSide

    @property
    def share(self):
        return self.ours.score / (self.ours.score + self.theirs.score)


def robot_in(jar):
    """The rumble names a jar `package.Robot_version.jar`."""
    return " ".join(jar.stem.rsplit("_", 1))


def duels(robot, opponents, rounds, *, jars, turn_seconds=None, seed=None):
    """Yields each result as it comes. Without `turn_seconds`, Robocode sets the time for a turn by this machine."""
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(SAMPLE_BOTS, Path(home, "robots", "sample"))
        for jar in jars:
            shutil.copy(jar, Path(home, "robots"))
        Path(home, "config").mkdir()
        if turn_seconds:
            Path(home, "config", "robocode.properties").write_text(f"robocode.cpu.constant={turn_seconds * 1e9:.0f}\n")
        subprocess.run(["javac", "-cp", JAR, "-d", home, DRIVER], check=True)
        java = ["java", "-Xmx1G", "-XX:+UseSerialGC", "-Djava.awt.headless=true", "-Djava.security.manager=allow"]
        java += ["--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED", f"-DWORKINGDIRECTORY={home}"]
        java += [] if seed is None else [f"-DRANDOMSEED={seed}"]
        command = [*java, "-cp", f"{JAR}:{home}", DRIVER.stem, home, str(rounds), robot, *opponents]
        log = Path(home, "errors")
        with (
            log.open("w") as errors,
            subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, stderr=errors, text=True) as engine,
        ):
            for words in (line.split() for line in engine.stdout if line.startswith("duel ")):
                sides = (words[2:8], words[8:])
                yield ClassicResult(
                    int(words[1]),
                    *(ClassicSide(*map(int, side[:5]), b64decode(side[5]).decode(errors="replace")) for side in sides),
                )
        assert engine.returncode == 0, log.read_text()

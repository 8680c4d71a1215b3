"""The yardstick for speed: classic Robocode's Walls against SpinBot. Needs Debian's `robocode` and a JDK.

python -m tests.benchmarks.classic
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from personas.game.setup import DUEL

JAR = Path("/usr/share/java/robocode.jar")
SAMPLE_BOTS = Path("/usr/share/games/robocode/robots/sample")
DRIVER = Path(__file__).with_name("ClassicSamples.java")
TEN_SAMPLES = (
    "Walls",
    "SpinBot",
    "Corners",
    "Crazy",
    "Fire",
    "RamFire",
    "Tracker",
    "TrackFire",
    "MyFirstRobot",
    "VelociRobot",
)


def classic_turns_per_cpu_second(rounds=200, warm_up_rounds=200, samples=TEN_SAMPLES[:2], setup=DUEL.setup):
    """CPU time is the whole JVM's. Its start and a first battle, in which the JIT settles, are left out."""
    if not (JAR.exists() and shutil.which("javac")):
        raise SystemExit("this benchmark needs classic Robocode: apt-get install robocode default-jdk-headless")
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(SAMPLE_BOTS, Path(home, "robots", "sample"))
        subprocess.run(["javac", "-cp", JAR, "-d", home, DRIVER], check=True)
        java = ["java", "-Xmx512M", "-Djava.awt.headless=true", "-Djava.security.manager=allow"]
        java += ["--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED", f"-DWORKINGDIRECTORY={home}"]
        robots = ",".join(f"sample.{name}" for name in samples)
        ran = subprocess.run(
            [
                *java,
                "-cp",
                f"{JAR}:{home}",
                DRIVER.stem,
                home,
                *map(str, [warm_up_rounds, rounds, robots, *setup.fields[:2]]),
            ],
            capture_output=True,
            text=True,
            cwd=home,
        )
    timed = re.search(r"^timed (\d+) (\d+)$", ran.stdout, re.MULTILINE)
    if not timed:
        raise SystemExit(f"classic Robocode did not finish its battle:\n{ran.stdout}{ran.stderr}")
    return int(timed[1]) / (int(timed[2]) / 1e9)


if __name__ == "__main__":
    print(f"Classic Robocode, Walls against SpinBot: {classic_turns_per_cpu_second():,.0f} turns per CPU second")

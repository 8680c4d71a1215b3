"""The yardstick for speed: classic Robocode's Walls against SpinBot. Needs Debian's `robocode` and a JDK.

python -m tests.benchmarks.classic
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

JAR = Path("/usr/share/java/robocode.jar")
SAMPLE_BOTS = Path("/usr/share/games/robocode/robots/sample")
DRIVER = Path(__file__).with_name("ClassicDuel.java")


def classic_turns_per_cpu_second(rounds=200, warm_up_rounds=200):
    """CPU time is the whole JVM's. Its start and a first battle, in which the JIT settles, are left out."""
    if not (JAR.exists() and shutil.which("javac")):
        raise SystemExit("this benchmark needs classic Robocode: apt-get install robocode default-jdk-headless")
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(SAMPLE_BOTS, Path(home, "robots", "sample"))
        subprocess.run(["javac", "-cp", JAR, "-d", home, DRIVER], check=True)
        java = ["java", "-Xmx512M", "-Djava.awt.headless=true", "-Djava.security.manager=allow"]
        java += ["--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED", f"-DWORKINGDIRECTORY={home}"]
        ran = subprocess.run(
            [*java, "-cp", f"{JAR}:{home}", DRIVER.stem, home, str(warm_up_rounds), str(rounds)],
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

"""The share of a soak's CPU that goes to battles, and what a second worker adds. Needs two idle cores.

python -m tests.benchmarks.soak_efficiency [--battles 1500]

Both soaks have the same seed and start from copies of one archive, so they fight the very same battles.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def soak(archive, jobs, battles):
    options = ["--archive", archive, "--jobs", jobs, "--battles", battles, "--seed", 1, "--port", 0, "--json"]
    command = [sys.executable, "-m", "console", "soak", *map(str, options)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=1500)
    battles = parser.parse_args().battles
    rates = []
    with tempfile.TemporaryDirectory() as folder:
        start = Path(folder, "start.db")
        soak(start, jobs=2, battles=1)
        for jobs in 1, 2:
            report = soak(shutil.copy(start, Path(folder, f"{jobs}.db")), jobs, battles)
            rates.append(report["turns"] / report["seconds"])
            share = report["battle_cpu_seconds"] / report["cpu_seconds"]
            print(
                f"--jobs {jobs}: {report['turns']:,} turns in {report['seconds']:.1f} s; "
                f"{share:.1%} of {report['cpu_seconds']:.0f} CPU seconds in battles, start-up included",
                flush=True,
            )
    print(f"Two workers against one: {rates[1] / rates[0]:.2f} times")


if __name__ == "__main__":
    main()

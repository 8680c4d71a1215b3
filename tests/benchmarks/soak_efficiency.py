"""The share of a soak's CPU that goes to battles, and what a second worker adds, which needs two idle cores.

python -m tests.benchmarks.soak_efficiency [--only share|scaling]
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


def share(folder, battles=15_000):
    report = soak(folder / "share.db", 2, battles)
    in_battles, total = report["battle_cpu_seconds"], report["cpu_seconds"]
    print(f"{battles:,} battles in a new archive: {in_battles / total:.1%} of {total:.0f} CPU seconds inside battles")


def scaling(folder, battles=2000):
    """With one seed and copies of one archive, both soaks fight the very same battles."""
    soak(folder / "start.db", jobs=2, battles=1)
    one, two = (soak(shutil.copy(folder / "start.db", folder / f"{jobs}.db"), jobs, battles) for jobs in (1, 2))
    assert one["turns"] == two["turns"]
    print(f"{battles:,} battles: {one['seconds']:.1f} s with one worker, {two['seconds']:.1f} s with two")
    print(f"Two workers against one: {one['seconds'] / two['seconds']:.2f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["share", "scaling"])
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        for measure in share, scaling:
            if only in (None, measure.__name__):
                measure(Path(folder))


if __name__ == "__main__":
    main()

"""The share of a soak's CPU that goes to battles, what a second worker adds, and how many cores one soak can feed.

It needs two idle cores.

python -m tests.benchmarks.soak_efficiency [--only share|scaling|feeding]
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Event

from archive_server.client import ArchiveClient
from soak.epochs import EpochChange, start_epoch
from soak.runner import Budget, Runner
from soak.search.learner import Learner
from soak.workers import open_pool
from tests.processes import Cluster, wait_until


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


def feeding(folder, cores=64, seconds=30):
    """A league soak on a file, through a real Dask scheduler, with stand-in workers whose battles take 40 ms."""
    with Cluster() as cluster, open_pool(scheduler=cluster.address, warn=lambda line: None) as pool:
        cluster.add_worker("--preload", "tests.benchmarks.stand_in_worker", threads=cores)
        wait_until(lambda: not pool.collect(0.1) and pool.workers == cores, "the stand-in workers")
        with ArchiveClient.open(folder / "feeding.db", create=True) as archive:
            start_epoch(archive, EpochChange(), pool)
            runner = Runner(Learner(archive), pool, Budget(seconds=seconds), in_order=False, warn=lambda line: None)
            before = time.process_time()
            runner.run(Event())
            cost, busy = (time.process_time() - before) / runner.fought, runner.battle_cpu_seconds / runner.elapsed
    print(
        f"One soak process spends {1000 * cost:.2f} ms on a battle, and keeps {busy:.1f} of {cores} stand-in cores busy"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["share", "scaling", "feeding"])
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        for measure in share, scaling, feeding:
            if only in (None, measure.__name__):
                measure(Path(folder))


if __name__ == "__main__":
    main()

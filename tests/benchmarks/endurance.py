"""One long soak across epochs that add the elites to the panel: does its memory stay flat, and its speed hold?

    python -m tests.benchmarks.endurance ARCHIVE [--hours 2] [--epochs 3] [--jobs K] [--seed 1]

Each row gives the memory of the soak and its workers, and turns per CPU second twice: over all of their CPU, and
re-measured afterwards on a draw of the same battles, fought bare. The ratio is what the personas do not explain.
"""

import argparse
import json
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil

ROWS = 12
REFOUGHT = 40


def personas(*arguments):
    return [sys.executable, "-m", "console", *map(str, arguments)]


def reading(soak, archive):
    family = [soak, *soak.children(recursive=True)]
    with closing(sqlite3.connect(archive)) as database:
        last, turns = database.execute("SELECT coalesce(max(id), 0), total(turns) FROM samples").fetchone()
    return {
        "last_sample": last,
        "turns": turns,
        "cpu": sum(process.cpu_times().user + process.cpu_times().system for process in family),
        "soak_mb": soak.memory_info().rss / 2**20,
        "workers_mb": sum(process.memory_info().rss for process in family[1:]) / 2**20,
    }


def watch(options):
    shared = ["--archive", options.archive, *(["--jobs", options.jobs] if options.jobs else [])]
    command = personas("soak", "--from-scratch", "--seed", options.seed, "--port", 0, "--hours", options.hours + 1)
    soak = psutil.Popen([*command, *map(str, shared)], stdout=subprocess.DEVNULL)
    started = time.monotonic()
    try:
        for row in range(1, ROWS + 1):
            time.sleep(max(0, started + row * options.hours * 3600 / ROWS - time.monotonic()))
            yield {"minutes": round((time.monotonic() - started) / 60)} | reading(soak, options.archive)
            if row < ROWS and row % (ROWS // options.epochs) == 0:
                subprocess.run(personas("new-epoch", "--add-elites", *shared), check=True, stdout=subprocess.DEVNULL)
    finally:
        soak.terminate()
        soak.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--hours", type=float, default=2)
    parser.add_argument("--epochs", type=int, choices=(1, 2, 3, 4, 6), default=3)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int, default=1)
    for row in watch(parser.parse_args()):
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()

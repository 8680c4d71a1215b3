"""One long soak across a league's epochs: does its memory stay flat, and its speed hold?

    python -m tests.benchmarks.endurance ARCHIVE [--hours 2] [--jobs K] [--seed 1]

Each row gives the memory of the soak and its workers, and turns per CPU second twice: over all of their CPU, and
re-measured afterwards on a draw of the same battles, fought bare. The ratio is what the personas do not explain.
"""

import argparse
import itertools
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil

from archive_server.client import ArchiveClient
from personas.game.battle import fight
from soak.epochs import persona_of
from soak.who import from_profile

ROWS = 12
REFOUGHT = 150


def personas(*arguments):
    return [sys.executable, "-m", "console", *map(str, arguments)]


def reading(soak, archive):
    family = [soak, *personas.children(recursive=True)]
    with closing(sqlite3.connect(archive)) as database:
        last, turns = database.execute("SELECT coalesce(max(id), 0), total(turns) FROM samples").fetchone()
    return {
        "last_sample": last,
        "turns": turns,
        "cpu": sum(sum(process.cpu_times()[:4]) for process in family),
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
    finally:
        soak.terminate()
        soak.wait()


def bare_rate(path, after, last):
    """Turns per CPU second of a draw of the samples in that span, fought again in this process."""
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT epoch, persona, opponent, seed FROM samples WHERE id > ? AND id <= ?"
        samples = database.execute(query, (after, last)).fetchall()
    results = []
    with ArchiveClient.open(path) as archive:
        for epoch, persona, opponent, seed in random.Random(last).sample(samples, min(REFOUGHT, len(samples))):
            spec = archive.epoch(epoch).spec
            pair = from_profile(archive.profile(persona)).persona, persona_of(spec.panel[opponent])
            results.append(fight(*pair, rounds=spec.rounds, seed=seed, setup=spec.setup))
    return sum(result.turns for result in results) / sum(result.cpu_seconds for result in results)


def report(path, rows):
    print("minutes  samples  soak MB  workers MB  turns/CPU s     bare  ratio")
    for before, row in itertools.pairwise([{"last_sample": 0, "turns": 0, "cpu": 0}, *rows]):
        rate = (row["turns"] - before["turns"]) / (row["cpu"] - before["cpu"])
        bare = bare_rate(path, before["last_sample"], row["last_sample"])
        memory = f"{row['soak_mb']:9.0f}{row['workers_mb']:12.0f}"
        print(
            f"{row['minutes']:7}{row['last_sample']:9,}{memory}{rate:13,.0f}{bare:9,.0f}{rate / bare:7.2f}", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--hours", type=float, default=2)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    report(options.archive, list(watch(options)))


if __name__ == "__main__":
    main()

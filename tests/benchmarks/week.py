"""What a sample costs, and how fast an archive answers after a week of soaking. Needs 4 GB of disk.

    python -m tests.benchmarks.week ARCHIVE [--samples 20000000] [--fixed-panel] [--export] [--keep FILE]

ARCHIVE is a real soak's, of one epoch, and is left as it is. An existing FILE is used in place of growing it again.
Commands and pages are timed in CPU. With --export, the posts beside an export are timed in their place, by the clock.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import median

import httpx
import psutil

from archive_server.bodies import DuelPost, Post, Run
from archive_server.client import ArchiveClient
from archive_server.models import Duel, Sample
from archive_server.views import VIEWS
from personas.version import GOLDEN_DIGEST
from soak.opponents.stock import BENCHMARK
from soak.search.league import EPOCH_SAMPLES
from soak.verdict import BATTLES
from tests.benchmarks.growth import grow
from tests.faults.farm import KEY, Farm

COMMANDS = ["grid", "show tank-strong", "lineage tank-strong", "log", "learners", "styles", "league --battles 0"]
COMMANDS += ["show champion", "trials", "pin", "settings", "genes --importance"]
PAGES = [*(VIEWS.keys() - {"export"}), "styles", "importance", "bots", "trials", "compare"]
QUERY = {"who": "tank-strong", "first": "tank-strong", "second": "support-strong", "kind": "ladder"}
REPEATS = 3
EXPORTED = 1_000_000


def time_commands(path):
    for command in COMMANDS:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        arguments = [sys.executable, "-m", "console", *command.split(), "--archive", path]
        subprocess.run(arguments, stdout=subprocess.DEVNULL, check=True)
        print(f"personas {command:<22}{sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:6.2f} s")


def time_pages(http, server):
    for page in sorted(PAGES):
        clock = [sum(server.cpu_times()[:2])]
        for _ in range(1 + REPEATS):
            http.get(f"/console/{page}", params=QUERY).raise_for_status()
            clock.append(sum(server.cpu_times()[:2]))
        first, later = 1000 * (clock[1] - clock[0]), 1000 * (clock[-1] - clock[1]) / REPEATS
        print(f"page {page:<26}{later:6.0f} ms, and {first:.0f} the first time")


def export(http, epochs):
    rows = 0
    for epoch in range(1, epochs + 1):
        with http.stream("GET", "/console/export", params={"table": "samples", "epoch": epoch}) as response:
            for text in response.raise_for_status().iter_bytes():
                if (rows := rows + text.count(b"\n")) > EXPORTED:
                    return rows
    return rows


def time_posts_beside_an_export(http, server, path):
    """They go to the file from another process than the server's, as a second soak's do."""
    with ArchiveClient.open(path) as archive, ThreadPoolExecutor() as threads:
        epoch, seeds, waits, memory = archive.epoch(), count(time.time_ns() // 10**4), [], [server.memory_info().rss]
        build = epoch.spec.model_dump(include={"behaviour_version", "genome_schema", "golden_digest"})
        exporting = threads.submit(export, http, epoch.number)
        while not exporting.done():
            figures = {"share": 0.5, "survival": 0.5, "distance": 400, "power": 2, "turns": 9000}
            samples = [Sample(opponent=each, seed=next(seeds), **figures) for each in epoch.spec.block]
            run = Run(persona=1, samples=samples)
            start = time.perf_counter()
            archive.post(Post(epoch=epoch.number, learner="0123abcd", finder="soak", runs=[run], **build))
            waits.append(time.perf_counter() - start)
            memory.append(server.memory_info().rss)
            time.sleep(0.1)
    print(
        f"Beside an export of {exporting.result():,} samples, {len(waits)} posts took {median(waits):.3f} s, and "
        f"{max(waits):.3f} at worst. The server grew by {(max(memory) - memory[0]) / 1e6:.0f} MB."
    )


def grow_a_week(source, path, wanted, fixed_panel):
    """Its epochs are as long as a league's, and each champion has made-up results against the benchmark."""
    with ArchiveClient.open(source) as archive:
        archive.download(path)
        samples, champion = archive.overview().samples, archive.overview().champion
    print(f"{samples:,} samples take {path.stat().st_size / samples:.0f} bytes each")
    duels = [
        Duel(persona=champion, opponent=each.name, seed=seed, share=0.6 + 0.01 * seed)
        for each in BENCHMARK
        for seed in range(BATTLES)
    ]
    with ArchiveClient.open(path) as archive:
        archive.post_duels(DuelPost(golden_digest=GOLDEN_DIGEST, duels=duels))
    grow(path, times := -(-(wanted if fixed_panel else min(EPOCH_SAMPLES[-1], wanted)) // samples), as_epochs=False)
    grow(path, epochs := -(-wanted // (times * samples)), as_epochs=True)
    total = epochs * times * samples
    print(f"{total:,} in {epochs:,} epochs take {path.stat().st_size / total:.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--samples", type=int, default=20_000_000)
    parser.add_argument("--fixed-panel", action="store_true")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--export", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=".") as folder, Farm(asked.keep or Path(folder, "week.db")) as farm:
        if not farm.path.exists():
            grow_a_week(asked.archive, farm.path, asked.samples, asked.fixed_panel)
        time_commands(farm.path)
        server = psutil.Process(farm.serve().pid)
        with httpx.Client(base_url=farm.url, headers={"Authorization": f"Bearer {KEY}"}, trust_env=False) as http:
            if asked.export:
                time_posts_beside_an_export(http, server, farm.path)
            else:
                time_pages(http, server)


if __name__ == "__main__":
    main()

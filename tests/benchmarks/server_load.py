"""How many samples a real server takes, and whether a post costs more in a large archive. Needs 4 GB of disk.

python -m tests.benchmarks.server_load [--samples 10000000]
"""

import argparse
import http.client
import json
import os
import random
import signal
import sqlite3
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil

from archive_server.client import ArchiveClient
from personas.genome import Genome
from personas.roles import CELLS, Role
from soak.epochs import EpochChange, start_epoch
from tests.faults.farm import KEY, Farm

CLIENTS = 32
BATCH = 50
POSTS = 400
SMALL = 100_000


class Traffic:
    """Posts like a soak's: whole blocks, 70% of them for new children and the rest for earlier personas."""

    def __init__(self, spec):
        self.spec, self.dice, self.known = spec, random.Random(1), []
        self.numeric = [gene for gene in Genome().active_genes() if not gene.choices]

    def _child(self, cell):
        genes = {gene.name: self.dice.uniform(gene.low, gene.high) for gene in self.dice.sample(self.numeric, 20)}
        parents = [self.dice.choice(self.known)[0]] if self.known else []
        return {"genome": Genome(genes).to_json(), "skill": cell.skill, "target": cell.role, "parents": parents}

    def _run(self, size):
        dice, new = self.dice, not self.known or self.dice.random() < 0.7
        persona, cell = (None, dice.choice(CELLS)) if new else dice.choice(self.known)
        far, heavy = cell.role in (Role.SUPPORT, Role.UTILITY), cell.role in (Role.SUPPORT, Role.DAMAGE)
        held_out = not new and dice.random() < 0.3
        samples = [
            {
                "opponent": index,
                "seed": dice.getrandbits(47),
                "held_out": held_out,
                "share": dice.betavariate(20, 15),
                "survival": dice.randint(0, 10) / 10,
                "distance": abs(opponent.offered[cell.skill].distance + dice.gauss(120 if far else -120, 20)),
                "power": dice.uniform(2.6, 3) if heavy else dice.uniform(0.3, 0.8),
                "turns": dice.randint(5_000, 15_000),
            }
            for index, opponent in enumerate(self.spec.panel[:size])
        ]
        return {"persona": persona or self._child(cell), "samples": samples}

    def post(self):
        panel = len(self.spec.panel)
        stamp = self.spec.model_dump(include={"behaviour_version", "genome_schema", "golden_digest"})
        runs = [self._run(min(panel, BATCH - start)) for start in range(0, BATCH, panel)]
        learner = f"{self.dice.randrange(CLIENTS):012x}"
        return json.dumps({**stamp, "epoch": 1, "learner": learner, "finder": "soak", "runs": runs}).encode()

    def learn_of(self, receipts):
        cells = {cell.skill + cell.role: cell for cell in CELLS}
        for verdict in (verdict for receipt in receipts for verdict in receipt["verdicts"]):
            role, skill = verdict["name"].split()[0].lower().split("-")
            self.known.append((verdict["persona"], cells[skill + role]))


def post_all(port, bodies):
    def client(share):
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            receipts = []
            for body in share:
                connection.request("POST", "/personas/result", body, {"Authorization": f"Bearer {KEY}"})
                receipts.append(json.load(connection.getresponse()))
                assert receipts[-1].get("accepted") == BATCH, receipts[-1]
            return receipts

    with ThreadPoolExecutor(CLIENTS) as clients:
        shares = clients.map(client, [bodies[index::CLIENTS] for index in range(CLIENTS)])
        return [receipt for share in shares for receipt in share]


def measure(farm, traffic, posts):
    """Wall seconds and the server's CPU seconds for each post."""
    server = farm.serve()
    post_all(farm.port, [traffic.post() for _ in range(CLIENTS)])
    bodies, process = [traffic.post() for _ in range(posts)], psutil.Process(server.pid)
    started, cpu_before = time.perf_counter(), sum(process.cpu_times()[:2])
    receipts = post_all(farm.port, bodies)
    wall, cpu = time.perf_counter() - started, sum(process.cpu_times()[:2]) - cpu_before
    server.end(signal.SIGTERM)
    return wall / posts, cpu / posts, receipts


def grow(path, wanted):
    """Bulk-loads copies of the personas that are there, with their samples, tallies and standings."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
        moved = {"personas": "id", "samples": "persona", "tallies": "persona", "standings": "persona"}
        for table in moved:
            db.execute(f"CREATE TEMP TABLE original_{table} AS SELECT * FROM {table}")
        count = "SELECT coalesce(max(id), 0) FROM {}".format
        while (missing := wanted - db.execute(count("samples")).fetchone()[0]) > 0:
            (offset,) = db.execute(count("personas")).fetchone()
            personas = missing // 15 + 1  # no more than it takes
            for table, owner in moved.items():
                changed = {
                    "id": "NULL",
                    "hash": "lower(hex(randomblob(length(hash) / 2)))",
                    owner: f"{owner} + {offset}",
                }
                columns = ", ".join(
                    changed.get(name, name) for _, name, *_ in db.execute(f"PRAGMA table_info({table})")
                )
                db.execute(f"INSERT INTO {table} SELECT {columns} FROM original_{table} WHERE {owner} <= {personas}")
            db.commit()
    os.sync()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=10_000_000)
    large = parser.parse_args().samples
    # In the working folder, since the system's temporary one may be memory, where a sync is free.
    with tempfile.TemporaryDirectory(dir=".") as folder, Farm(Path(folder, "personas.db")) as farm:
        with ArchiveClient.open(farm.path, create=True) as archive:
            traffic = Traffic(start_epoch(archive, EpochChange(rounds=1, from_scratch=True), jobs=1).spec)
        traffic.learn_of(measure(farm, traffic, 10)[2])
        measure(farm, traffic, 200)
        costs = []
        for size in SMALL, large:
            grow(farm.path, size)
            per_sample = farm.path.stat().st_size / size
            wall, cpu, _ = measure(farm, traffic, POSTS)
            costs.append((wall, cpu))
            print(
                f"{size:>12,} samples, {per_sample:.0f} bytes each: {BATCH / wall:,.0f} a second from {CLIENTS} "
                f"clients; a post takes {1000 * wall:.1f} ms, and {1000 * cpu:.1f} ms of the server's CPU "
                f"({BATCH / cpu:,.0f} samples a CPU second)",
                flush=True,
            )
    (small_wall, small_cpu), (large_wall, large_cpu) = costs
    print(f"Large over small: {large_wall / small_wall:.2f} in time, {large_cpu / small_cpu:.2f} in CPU")


if __name__ == "__main__":
    main()

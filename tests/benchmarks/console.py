"""How fast the console answers on a large archive while a soak writes to it.

    python -m tests.benchmarks.console [--samples N] [--archive FILE] [--idle]

The real search fills one epoch, on made-up battles, and its rows are copied to make fifty. An existing FILE is used as
it is. With --idle no soak runs, and only the server's answers are timed, in CPU time.
"""

import argparse
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from itertools import pairwise, product
from pathlib import Path
from statistics import median

import httpx
from playwright.sync_api import sync_playwright

from archive_server.client import ArchiveClient
from archive_server.league import champions
from archive_server.league_report import CHAMPIONS_COMPARED
from archive_server.ledger import log_event
from console.web.server import serving
from personas.version import GOLDEN_DIGEST
from soak.opponents.stock import BENCHMARK, PANEL
from tests.console.web.conftest import CHROMIUM_FLAGS
from tests.console.web.family import gauntlet
from tests.soak.search.landscape import Landscape, begin, soak

EPOCHS = 50
DEPTH = 1000
REPEATS = 20
# Resolves when the page's heading is there and the frame that holds it has been painted.
TIME_TO_OPEN = """address => new Promise(done => {
    const [start, old] = [performance.now(), document.querySelector("main")];
    location.hash = address;
    (function look() {
        const isThere = !old.isConnected && document.querySelector("main h1");
        requestAnimationFrame(isThere ? () => done(performance.now() - start) : look);
    })();
})"""


def copy_epoch(db: sqlite3.Connection) -> None:
    """Repeats epoch 1, each time with personas of its own."""
    (born,) = db.execute("SELECT max(id) FROM personas").fetchone()
    changed = {name: f"{name} + :copy * {born}" for name in ("persona", "elite", "parent", "other_parent")}
    changed |= {"epoch": "epoch + :copy", "number": "number + :copy", "hash": "hash || :copy", "id": "NULL"}
    changed |= {"name": f"substr(name, 1, instr(name, '#')) || (id + :copy * {born})"}
    first = {"epochs": "number = 1", "personas": f"id <= {born}", "styles": f"persona <= {born}"}
    for table in [*first, "samples", "tallies", "standings", "cells", "events", "history"]:
        columns = ", ".join(changed.get(row[1], row[1]) for row in db.execute(f"PRAGMA table_info({table})"))
        sql = f"INSERT INTO {table} SELECT {columns} FROM {table} WHERE {first.get(table, 'epoch = 1')}"
        db.executemany(sql, [{"copy": copy} for copy in range(1, EPOCHS)])


def add_league(db: sqlite3.Connection) -> None:
    """Duels for every champion, four newcomers for every panel, and one long line of descent, which is pinned."""
    dice, best = random.Random(0), list(champions(db, 1, EPOCHS).values())
    for epoch, champion in enumerate(best, 1):
        rivals = [*(each.name for each in BENCHMARK), *best[: epoch - 1][-CHAMPIONS_COMPARED:]]
        for rival, seed in product(rivals, range(10)):
            share = dice.gauss(0.55 if rival in best else 0.7 - 0.25 * 0.93**epoch, 0.06)
            db.execute("INSERT INTO duels VALUES (?, ?, ?, ?, ?, NULL)", (GOLDEN_DIGEST, champion, rival, seed, share))
        for counter in range(champion, champion + 4):
            log_event(db, epoch, "joined", f"Counter #{counter}: a counter", persona=counter)
    proven = "SELECT DISTINCT persona FROM tallies JOIN personas ON id = persona WHERE held_out AND skill = 'strong'"
    line = [id for (id,) in db.execute(f"{proven} ORDER BY id DESC LIMIT ?", [DEPTH + 1])][::-1]
    steps = [(parent, generation, id) for generation, (parent, id) in enumerate(pairwise([None, *line]))]
    db.executemany("UPDATE personas SET parent = ?, other_parent = NULL, generation = ? WHERE id = ?", steps)
    db.execute("INSERT OR REPLACE INTO meta VALUES ('pin', ?)", line[-1:])


def fill(path: Path, samples: int) -> None:
    with ArchiveClient.open(path, create=True) as archive:
        begin(archive, Landscape(), panel=PANEL)
        soak(archive, Landscape(), samples // EPOCHS)
        for version in range(EPOCHS):
            archive.post_gauntlet(gauntlet(version, opponents=20))
    with closing(sqlite3.connect(path)) as db, db:
        copy_epoch(db)
        add_league(db)


def report(name: str, milliseconds: list[float]) -> None:
    print(f"{name:<28}{median(milliseconds):>8.0f}{max(milliseconds):>8.0f}", flush=True)


def milliseconds(http: httpx.Client, path: str, clock: Callable[[], float]) -> float:
    start = clock()
    http.get(path).raise_for_status()
    return 1000 * (clock() - start)


def time_requests(http: httpx.Client, heir: int, clock: Callable[[], float] = time.perf_counter) -> None:
    views = ("grid", "league", "styles", "importance", "bots", "charts", "activity", "epochs", "choices")
    paths = {view: f"/console/{view}" for view in views} | {
        "persona": f"/console/persona?who={heir}",
        "its milestones": f"/console/milestones?who={heir}",
        "lineage, first page": f"/personas/lineage?who={heir}&limit=12",
        "lineage, deepest page": f"/personas/lineage?who={heir}&limit=200&skip={DEPTH - 199}",
        f"lineage, all {DEPTH + 1:,}": f"/personas/lineage?who={heir}&limit={DEPTH + 1}",
    }
    print(f"{'answer, in ms':<28}{'median':>8}{'worst':>8}")
    for name, path in paths.items():
        report(name, [milliseconds(http, path, clock) for _ in range(REPEATS)])


def time_pages(sign_in: str, heir: int) -> None:
    print(f"\n{'page painted, in ms':<28}{'median':>8}{'worst':>8}")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS).new_page()
        page.goto(sign_in)
        page.get_by_role("heading", level=1).wait_for()
        addresses = [
            "progress",
            "styles",
            "why",
            "bots",
            "charts",
            "activity",
            "epochs",
            f"persona/{heir}",
            f"compare?first={heir}&second=1",
            "controls",
            "",
        ]
        rounds = [[page.evaluate(TIME_TO_OPEN, f"#/{address}") for address in addresses] for _ in range(REPEATS // 4)]
    for address, times in zip(addresses, zip(*rounds, strict=True), strict=True):
        report(re.split("[/?]", address)[0] or "grid", times)


def measure(path: Path) -> None:
    command = [sys.executable, "-m", "console", "soak", "--archive", str(path), "--minutes", "30", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        try:
            address = next(found for line in child.stdout if (found := re.search(r"(http\S+)/#key=(\S+)", line)))
            headers = {"Authorization": f"Bearer {address[2]}"}
            with httpx.Client(base_url=address[1], headers=headers, timeout=60, trust_env=False) as http:
                start = http.get("/personas").json()
                while (before := http.get("/personas").json()["samples"]) == start["samples"]:
                    time.sleep(0.5)
                print(f"{before:,} samples; the pinned persona is of generation {start['pin']['generation']:,}\n")
                time_requests(http, start["pin"]["id"])
                if shutil.which("chromium"):
                    time_pages(address[0], start["pin"]["id"])
                print(
                    f"\nMeanwhile the soak, on every core, wrote {http.get('/personas').json()['samples'] - before:,}."
                )
        finally:
            child.terminate()
            child.communicate()


def measure_idle(path: Path) -> None:
    with serving(path, port=0) as console:
        headers = {"Authorization": f"Bearer {console.key}"}
        with httpx.Client(base_url=console.url, headers=headers, timeout=60, trust_env=False) as http:
            time_requests(http, http.get("/personas").json()["pin"]["id"], time.process_time)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--archive", type=Path)
    parser.add_argument("--idle", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.archive or Path(folder) / "personas.db"
        if not path.exists():
            fill(path, arguments.samples)
        measure_idle(path) if arguments.idle else measure(path)


if __name__ == "__main__":
    main()

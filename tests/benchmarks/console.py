"""How fast the console answers on a large archive while a soak writes to it.

    python -m tests.benchmarks.console [--samples N] [--archive FILE]

The archive is filled with made-up results through the real client, so that its tallies, history and log are as large
as a soak would have left them. An existing FILE is used as it is.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from playwright.sync_api import sync_playwright

from archive_server.bodies import Post, Run
from archive_server.client import ArchiveClient
from archive_server.models import Job, NewPersona, Sample
from personas.genome import GENES, Genome
from personas.roles import CELLS
from soak.epochs import EpochChange, start_epoch
from tests.console.web.conftest import CHROMIUM_FLAGS

DEPTH = 1000
REPEATS = 20
NUMERIC_GENES = [gene for gene in GENES.values() if not gene.choices]
# Resolves when the page's heading is there and the frame that holds it has been painted.
TIME_TO_OPEN = """address => new Promise(done => {
    const [start, old] = [performance.now(), document.querySelector("main")];
    location.hash = address;
    (function look() {
        const isThere = !old.isConnected && document.querySelector("main h1");
        requestAnimationFrame(isThere ? () => done(performance.now() - start) : look);
    })();
})"""


class Filler:
    def __init__(self, archive: ArchiveClient) -> None:
        self.archive, self.epoch = archive, start_epoch(archive, EpochChange(from_scratch=True))
        self.random = random.Random(0)
        self.samples = 0

    def run(self, persona, cell, mean, *, blocks=1, job=Job.MUTATE, held_out=False) -> Run:
        samples = [
            Sample(
                opponent=index,
                seed=self.random.getrandbits(47),
                held_out=held_out or block == 3,
                share=min(1, max(0, self.random.gauss(mean, 0.08))),
                survival=mean,
                distance=max(0, opponent.offered[cell.skill].distance + cell.role.distance_sign * self.near(130)),
                power=min(3, max(0, opponent.offered[cell.skill].power + cell.role.power_sign * self.near(0.8))),
                turns=12_000,
            )
            for block in range(blocks)
            for index, opponent in enumerate(self.epoch.spec.panel)
        ]
        return Run(persona=persona, job=job, samples=samples)

    def near(self, value: float) -> float:
        return value * self.random.uniform(0.7, 1.3)

    def child(self, genome: Genome, cell, parents: list[int]) -> tuple[Genome, NewPersona]:
        nudged = genome.replace(
            {gene.name: self.random.uniform(gene.low, gene.high) for gene in self.random.sample(NUMERIC_GENES, 3)}
        )
        return nudged, NewPersona(genome=nudged.to_json(), skill=cell.skill, target=cell.role, parents=parents)

    def post(self, runs: list[Run]) -> list[int]:
        build = self.epoch.spec.model_dump(include={"behaviour_version", "genome_schema", "golden_digest"})
        receipt = self.archive.post(Post(epoch=1, learner="0123abcd", finder="soak", runs=runs, **build))
        self.samples = receipt.samples
        return [verdict.persona for verdict in receipt.verdicts]

    def fill(self, samples: int) -> None:
        """Each generation has one contender; a tenth of its samples go to the elite, the rest to children."""
        genome, line = Genome(), []
        for generation in range(DEPTH + 1):
            cell, mean = CELLS[generation % len(CELLS)], 0.3 + 0.5 * generation / DEPTH
            parents = line[-1:] + (line[-5:-4] if generation % 10 == 0 else [])
            genome, heir = self.child(genome, cell, parents)
            line += self.post([self.run(heir, cell, mean, blocks=4)])
            blocks = (samples * (generation + 1) // (DEPTH + 1) - self.samples) // len(self.epoch.spec.panel) + 1
            elite = self.archive.overview().elites.get(cell)
            holder = elite.persona.id if elite else line[-1]
            runs = [self.run(holder, cell, mean, job=Job.ELITE, held_out=True) for _ in range(blocks // 10)]
            while len(runs) < blocks:
                runs.append(self.run(self.child(genome, cell, line[-1:])[1], cell, mean - 0.05))
            for start in range(0, len(runs), 100):
                self.post(runs[start : start + 100])
        self.archive.pin(line[-1])


def report(name: str, milliseconds: list[float]) -> None:
    print(f"{name:<28}{median(milliseconds):>8.0f}{max(milliseconds):>8.0f}", flush=True)


def time_requests(http: httpx.Client, heir: int) -> None:
    views = ("grid", "charts", "activity", "epochs", "choices")
    paths = {view: f"/console/{view}" for view in views} | {
        "persona": f"/console/persona?who={heir}",
        "lineage, first page": f"/personas/lineage?who={heir}&limit=12",
        "lineage, deepest page": f"/personas/lineage?who={heir}&limit=200&skip={DEPTH - 199}",
        f"lineage, all {DEPTH + 1:,}": f"/personas/lineage?who={heir}&limit={DEPTH + 1}",
    }
    print(f"{'answer, in ms':<28}{'median':>8}{'worst':>8}")
    for name, path in paths.items():
        report(name, [1000 * http.get(path).raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)])


def time_pages(sign_in: str, heir: int) -> None:
    print(f"\n{'page painted, in ms':<28}{'median':>8}{'worst':>8}")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS).new_page()
        page.goto(sign_in)
        page.get_by_role("heading", level=1).wait_for()
        addresses = [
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
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as soak:
        try:
            address = next(found for line in soak.stdout if (found := re.search(r"(http\S+)/#key=(\S+)", line)))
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
            soak.terminate()
            soak.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--archive", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.archive or Path(folder) / "personas.db"
        if not path.exists():
            with ArchiveClient.open(path, create=True) as archive:
                Filler(archive).fill(arguments.samples)
        measure(path)


if __name__ == "__main__":
    main()

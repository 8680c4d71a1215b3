"""What is claimed of the search. Soaks and fresh battles are kept in FOLDER, so a stopped command goes on.

    python -m tests.benchmarks.search gain FOLDER       from the roster of 0.1.0: the strong row on the benchmark
    python -m tests.benchmarks.search starters FOLDER   from the shipped starters: who fell behind, the verdict, holes
    python -m tests.benchmarks.search scratch FOLDER    from scratch: the order of skills, successions, the map, bytes
    python -m tests.benchmarks.search cut FOLDER        a soak cut into eight, by Ctrl-C and by kill, beside a whole one
    python -m tests.benchmarks.search ablation FOLDER   `gain`, without each mechanism of a soak in turn
    python -m tests.benchmarks.search landscape FOLDER  the same on a landscape, where seeds are cheap and scores exact
    python -m tests.benchmarks.search refit FOLDER      centres from the probes of `gain`, without each part of a fit
    python -m tests.benchmarks.search race FOLDER       its errors, through a real archive
    python -m tests.benchmarks.search size              lines and constants

Soaks use every core, on each of --seeds. Intervals are over the seeds, or over battles where a line is of one seed.
"""

import argparse
import ast
import json
import math
import os
import shelve
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from archive_server.bodies import NewEpoch
from archive_server.client import ArchiveClient
from archive_server.promotion import RoleRules, Rules
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import Role
from personas.skills import Skill
from soak.lab.audit import Examiner
from soak.lab.stats import mean_interval, stratified_interval, wilson
from soak.opponents.stock import BENCHMARK
from soak.search.breeding import Breeding
from soak.search.learner import Learner
from soak.search.tuning import Tuning
from soak.who import resolve
from soak.workers import open_pool
from tests.benchmarks import league, style_map
from tests.soak.search import landscape
from tests.soak.search.test_race import races

ROOT = Path(__file__).parents[2]
MINUTES = {"gain": 15, "starters": 45, "scratch": 30, "ablation": 5, "refit": 15, "cut": 15}
SAMPLES = {"cut": 24_000, "landscape": 12_000}  # real elites are seldom replaced in the first 12,000
FROM_0_1_0, FROM_SHIPPED = ["tests.benchmarks.league", "soak"], ["console", "soak", "--archive"]
PIECES = 8
HEIRS_SAMPLES = 1500


def rows_of(path, sql):
    if not path.exists():
        return []
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=60)) as db:
        return db.execute(sql).fetchall() if db.execute("PRAGMA user_version").fetchone()[0] else []


def command(start, path, seed, *more):
    return [sys.executable, "-m", *start, str(path), "--seed", str(seed), "--port", "0", *more]


class Bench:
    def __init__(self, options, pool, kept):
        self.options, self.pool, self._kept = options, pool, kept

    def soaks(self, name, start, *more):
        for seed in self.options.seeds:
            path = self.options.folder / f"{name}-{seed}.db"
            if str(path) not in self._kept:
                gaps = np.diff(np.ravel(rows_of(path, "SELECT DISTINCT time FROM samples ORDER BY time")))
                if (left := self.options.minutes - gaps[gaps < league.PAUSE_SECONDS].sum() / 60) > 0:
                    soak = command(start, path, seed, "--minutes", str(left), *more)
                    subprocess.run(soak, check=True, stdout=subprocess.DEVNULL)
                self._kept[str(path)] = True
            yield path

    def fresh(self, who, path):
        """Shares against the benchmark, by block and opponent."""
        return self.fresh_of(resolve(str(who), path).persona.genome)

    def fresh_of(self, genome):
        if (key := f"{genome.hash} {self.options.battles}") not in self._kept:
            self._kept[key] = league.blocks(self.pool, Persona(genome), BENCHMARK, self.options.battles)
        return self._kept[key]

    def lead(self, who, other, path):
        return stratified_interval((self.fresh(who, path) - self.fresh(other, path)).T.tolist())

    def row(self, path, samples=-1):
        shares = np.hstack([self.fresh(id, path) for _, id in league.strong_row(path, samples=samples)])
        print(f"{path}: {stratified_interval(shares.T.tolist()).percent()}", flush=True)
        return shares.mean()

    def gain(self, *without):
        name, more = "-".join(["gain", f"{self.options.minutes:g}", *without]), [f"--without={e}" for e in without]
        rows = np.array([self.row(path) for path in self.soaks(name, FROM_0_1_0, *more)])
        print(f"The strong row{''.join(f' without {each}' for each in without)}: {mean_interval(rows).percent()}")
        return rows

    def ablation(self):
        whole = self.gain()
        for part in self.options.without or league.WITHOUT_IN_A_SOAK | league.WITHOUT_IN_A_LEAGUE:
            print(f"  so it earns {mean_interval(whole - self.gain(part)).percent()}", flush=True)

    def landscape(self):
        parts = self.options.without or league.WITHOUT
        if own := [each for each in parts if each not in league.WITHOUT_IN_A_LEAGUE]:
            self.compare(on_a_fixed_panel, own, ["Gain on the founders", "Heirs less parents", "Cells with an heir"])
        if own := [each for each in parts if each in league.WITHOUT_IN_A_LEAGUE]:
            self.compare(in_a_league, own, ["Share against a rammer"])

    def compare(self, measure, parts, headings):
        samples, seeds = self.options.samples, self.options.seeds
        runs = [(seed, samples, part) for seed in seeds for part in (None, *parts)]
        runs = {f"{measure.__name__}{each}": each for each in runs}
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each process has a core
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as processes:
            started = {key: processes.submit(measure, *run) for key, run in runs.items() if key not in self._kept}
            for key, run in started.items():
                self._kept[key] = run.result()
        figures = np.reshape([self._kept[key] for key in runs], (len(seeds), -1, len(headings)))
        whole, *others = figures.transpose(1, 2, 0)

        def show(what, texts):
            print(what.ljust(26), *(each.ljust(24) for each in texts), flush=True)

        show("", headings)
        show("The whole search", (mean_interval(each).percent() for each in whole))
        for part, without in zip(parts, others, strict=True):
            show(f"  {part} earns", (mean_interval(each).percent() for each in whole - without))

    def refit(self):
        paths = list(self.soaks(f"gain-{self.options.minutes:g}", FROM_0_1_0))
        whole = np.array(list(map(self.centres, paths)))
        print(f"The strong cells' centres: {mean_interval(whole).percent()}")
        for part in self.options.without or league.WITHOUT_IN_A_FIT:
            with league.WITHOUT[part]:
                print(f"  {part} earns {mean_interval(whole - list(map(self.centres, paths))).percent()}", flush=True)

    def centres(self, path):
        with ArchiveClient.open(path) as archive:
            tuning = Tuning(snapshot := Learner(archive).snapshot)
            row = [tuning.tuner(cell, snapshot.elites[cell]).centre for cell in snapshot.strong_row]
        return np.mean([self.fresh_of(Genome(each)) for each in row])

    def starters(self):
        for path in self.soaks(f"starters-{self.options.minutes:g}", FROM_SHIPPED):
            print(path)
            first = dict(rows_of(path, "SELECT role, id FROM seeds JOIN personas ON id = persona WHERE " + STARTERS))
            for role, id in league.strong_row(path):
                print(f"  {role}-strong less its starter: {self.lead(id, first[role], path).percent()}")
            asked = [sys.executable, "-m", "console", "league", "--json", "--archive", str(path)]
            print(" ", json.loads(subprocess.check_output(asked))["verdict"])
            with ArchiveClient.open(path) as archive:
                print(f"  In fresh battles: {self.lead('champion', archive.league().starter_id, path).percent()}")
                examiner, flattery = Examiner(archive.epoch().spec, self.pool, 0), []
                for cell, elite in archive.overview().elites.items():
                    if elite.epoch == archive.overview().epoch:
                        persona = resolve(str(elite.persona.id), path).persona
                        fresh = examiner.measure(persona, cell.role, 5 * self.options.battles).score.mean
                        flattery.append(elite.standing.shown.mean - fresh)
            print(f"  Shown less fresh, over the grid: {mean_interval(flattery or [math.nan]).percent()}")
            league.holes(self.pool, SimpleNamespace(archives=[path], seconds=self.options.seconds))

    def scratch(self):
        for path in self.soaks(f"scratch-{self.options.minutes:g}", FROM_SHIPPED, "--from-scratch"):
            shown = {tuple(key): each for *key, each in rows_of(path, "SELECT epoch, role, skill, shown FROM cells")}
            gaps = [
                (shown[epoch, role, higher] - shown[epoch, role, lower], epoch, role)
                for epoch, role in {key[:2] for key in shown}
                for lower, higher in pairwise(Skill)
                if shown[epoch, role, lower] and shown[epoch, role, higher]
            ]
            gap, epoch, role = min(gaps, default=(math.nan, None, None))
            print(
                f"{path}\n  The least of {len(gaps)} gaps between skills: {100 * gap:.1f}, for {role} in epoch {epoch}"
            )
            held = rows_of(path, "SELECT role, persona FROM history WHERE skill = 'strong' AND persona ORDER BY id")
            lines = [list(dict.fromkeys(id for own, id in held if own == role)) for role in Role]
            if steps := [self.lead(new, old, path) for line in lines for old, new in pairwise(line)]:
                worst, plainly = min(steps, key=lambda each: each.mean), sum(each.high < 0 for each in steps)
                print(f"  The worst of {len(steps)} strong successions: {worst.percent()}; {plainly} are below zero")
            with ArchiveClient.open(path) as archive, tempfile.TemporaryDirectory() as folder:
                archive.download(copy := Path(folder, "compact.db"))
                size = copy.stat().st_size / rows_of(path, "SELECT count(*) FROM samples")[0][0]
                print(f"  A sample takes {size:.0f} bytes")
                jury = style_map.Jury(self.pool, archive.epoch().spec)
            style_map.growth(jury, SimpleNamespace(archive=path, minutes=[10**6]))

    def cut(self):
        """The unbroken soak is the first part of `gain`'s."""
        samples, leads = self.options.samples, []
        for seed, whole in zip(
            self.options.seeds, self.soaks(f"gain-{self.options.minutes:g}", FROM_0_1_0), strict=True
        ):
            cut = self.options.folder / f"cut-{samples}-{seed}.db"
            for piece in range(1, PIECES + 1):
                soak_until(cut, seed, samples * piece // PIECES, signal.SIGKILL if piece % 2 else signal.SIGINT)
            rows = [self.row(each, samples) for each in (whole, cut)]
            epochs = [rows_of(e, f"SELECT max(epoch) FROM samples WHERE id <= {samples}")[0][0] for e in (whole, cut)]
            print(f"Seed {seed}: whole {rows[0]:.1%} in {epochs[0]} epochs, and cut {rows[1]:.1%} in {epochs[1]}")
            leads.append(rows[1] - rows[0])
        print(f"Cut less whole: {mean_interval(leads).percent()}")

    def race(self):
        runs, spread = self.options.runs, self.options.spread
        for lead in (0, 0.01):
            if (key := f"race {lead} {runs} {spread}") not in self._kept:
                with tempfile.TemporaryDirectory() as folder:
                    self._kept[key] = races(Path(folder, "races.db"), lead, runs, spread=spread)
            promoted, battles = zip(*self._kept[key], strict=True)
            rate = wilson(sum(promoted), runs).percent()
            print(f"A lead of {100 * lead:g}: promoted {rate}, after {np.mean(battles):.0f} battles", flush=True)


STARTERS = "seeds.epoch = 1 AND skill = 'strong'"


@contextmanager
def landscape_soak(seed, without, **changes):
    """Gives the landscape, the archive, and a function that soaks so many battles and returns the strong row."""
    world = landscape.Landscape(seed, 0.2)
    with (
        league.WITHOUT.get(without, nullcontext()),
        tempfile.TemporaryDirectory() as folder,
        ArchiveClient.open(Path(folder, "a.db"), create=True) as archive,
    ):

        def row_after(battles):
            landscape.soak(archive, world, battles, seed, warn=lambda _: None)
            snapshot = Learner(archive).snapshot
            return {cell: snapshot.elite(cell).persona for cell in snapshot.strong_row}

        landscape.begin(archive, world, **changes)
        yield world, archive, row_after


def on_a_fixed_panel(seed, samples, without):
    """The strong row's true gain. Then the roles are narrowed, so that each elite needs an heir."""
    with landscape_soak(seed, without, league=False) as (world, archive, row_after):
        parents, epoch = row_after(samples), archive.epoch()
        narrow = epoch.spec.rules.model_copy(update={"distance_margin": 160})
        archive.start_epoch(NewEpoch(previous=epoch.number, spec=epoch.spec.model_copy(update={"rules": narrow})))
        heirs = row_after(HEIRS_SAMPLES)
    founders = [Persona(Breeding(epoch.spec.thinking, None).founder(role)) for role in Role]
    gain = np.mean(list(map(world.truth, parents.values()))) - np.mean(list(map(world.truth, founders)))
    changes = [world.truth(heirs[cell]) - world.truth(parents[cell]) for cell in parents.keys() & heirs.keys()]
    return gain, np.mean(changes or [0]), len(heirs) / len(Role)


def in_a_league(seed, samples, without):
    with landscape_soak(seed, without, league=True) as (world, _, row_after):
        row = row_after(samples)
    return (np.mean([world.truth(each, [Persona(Genome({"mover": "charge"}))]) for each in row.values()]),)


def soak_until(path, seed, samples, stop):
    def is_done():
        return sum(count for (count,) in rows_of(path, "SELECT samples FROM cells")) >= samples

    if path.exists():
        with ArchiveClient.open(path):  # which rolls back what a kill left
            pass
    if not is_done():
        with subprocess.Popen(command(FROM_0_1_0, path, seed), stdout=subprocess.DEVNULL) as soak:
            try:
                while not is_done():
                    assert soak.poll() is None, "the soak has failed"
                    time.sleep(0.5)
            finally:
                soak.send_signal(stop)


def size():
    """A constant is a module's name for one number or several, tuned or not, or a field of the race's rules."""
    race_fields = list(Rules.model_fields.keys() - RoleRules.model_fields.keys())
    for pattern in ("soak/search/*.py", "archive_server/race.py", "soak/tuner/*.py"):
        texts, names = [each.read_text() for each in sorted(ROOT.glob(pattern))], race_fields * ("race" in pattern)
        for node in (node for text in texts for node in ast.parse(text).body if isinstance(node, ast.Assign)):
            if any(isinstance(e, ast.Constant) and type(e.value) in (int, float) for e in ast.walk(node.value)):
                names += [each.id for each in ast.walk(node.targets[0]) if isinstance(each, ast.Name)]
        print(f"{pattern}: {sum(len(each.splitlines()) for each in texts)} lines, {len(names)} constants:", *names)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=[*MINUTES, "landscape", "race", "size"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path("search-benchmarks"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--minutes", type=float, help=f"of each soak; by default {MINUTES}")
    parser.add_argument("--battles", type=int, default=20, help="fresh ones, against each benchmark opponent")
    parser.add_argument("--seconds", type=float, default=60, help="of the search for each counter")
    parser.add_argument("--samples", type=int, help=f"of a soak; by default {SAMPLES}")
    parser.add_argument("--without", nargs="+", choices=league.WITHOUT)
    parser.add_argument("--runs", type=int, default=200, help="races at each lead")
    parser.add_argument("--spread", type=float, default=0.08, help="of one battle in a race")
    options = parser.parse_args()
    if options.what == "size":
        return size()
    options.minutes = options.minutes or MINUTES.get(options.what)
    options.samples = options.samples or SAMPLES.get(options.what)
    options.folder.mkdir(parents=True, exist_ok=True)
    with shelve.open(str(options.folder / "kept")) as kept, open_pool() as pool:
        getattr(Bench(options, pool, kept), options.what)()


if __name__ == "__main__":
    main()

"""The style map, measured again on fresh seeds.

python -m tests.benchmarks.style_map growth ARCHIVE [--minutes M...]   the map as it stood at those minutes
python -m tests.benchmarks.style_map baselines ARCHIVE [--minutes M]   random genomes and stock MAP-Elites, each
                                                                       given the CPU that the map had by then
python -m tests.benchmarks.style_map alone ARCHIVE [--battles N] [--seeds S...]
                                                                       an empty map filled around its champion
python -m tests.benchmarks.style_map picks ARCHIVE [--minutes M]       how different and how able `--pick 8` is
python -m tests.benchmarks.style_map cost NEW_FILE                     what the map adds to a post's CPU
"""

import argparse
import json
import shutil
import sqlite3
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import combinations, count
from pathlib import Path

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import GaussianEmitter
from ribs.schedulers import Scheduler

from archive_server import style_map
from archive_server.client import ArchiveClient
from personas.game.measures import MEASURES, in_words
from personas.game.setup import DUEL
from personas.genome import Genome
from personas.persona import Persona
from soak.epochs import persona_of
from soak.formats import FORMATS
from soak.lab.variety import competent, most_different
from soak.opponents.bout import Bout
from soak.opponents.stock import SIMPLE
from soak.search.breeding import Breeding
from soak.search.learner import Learner, _Wait
from soak.search.styles import StyleSearch
from soak.who import from_profile
from soak.workers import open_pool
from tests.soak.search.landscape import Landscape, begin, soak

SEEDS = count(2**51)


def as_of(path, minutes):
    """The holders then, each with its persona, and the turns that the map had been given."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy(path, Path(folder, "copy.db"))
        with ArchiveClient.open(copy) as archive:
            specs = {number: archive.epoch(number).spec for number in range(1, archive.overview().epoch + 1)}
            with closing(sqlite3.connect(copy)) as db, db:
                db.row_factory = sqlite3.Row
                db.execute("DELETE FROM samples WHERE time > (SELECT min(time) FROM samples) + ?", [60 * minutes])
                db.execute("DELETE FROM styles")
                for (learner,) in db.execute("SELECT id FROM learners").fetchall():
                    with style_map.recounting(db, specs, learner):
                        pass
                turns = db.execute("SELECT sum(turns) FROM samples WHERE job = 'style'").fetchone()[0]
            holders = archive.styles().personas
            return [(each, from_profile(archive.profile(each.persona.id)).persona) for each in holders], turns


class Jury:
    def __init__(self, pool, spec):
        self.pool, self.spec, self.turns, self.seconds = pool, spec, 0, 0
        self.members = [persona_of(spec.panel[each]) for each in spec.jury]

    def battles(self, personas, opponents):
        """For each persona and opponent: the share, and then the measures."""
        bouts = [Bout(each, opponent, self.spec.rounds, next(SEEDS)) for each in personas for opponent in opponents]
        results = list(self.pool.fight_all(bouts))
        self.turns += sum(each.turns for each in results)
        self.seconds += sum(each.cpu_seconds for each in results)
        figures = [(each.share, *each.sides[0].measures.values()) for each in results]
        return np.reshape(figures, (len(personas), len(opponents), -1))

    def judge(self, personas, blocks=1):
        means = self.battles(personas, self.members * blocks).mean(axis=1)
        return [(score, dict(zip(MEASURES, measures, strict=True))) for score, *measures in means]

    def corrected(self, judged):
        """Each in the niche that its fresh measures show; only a niche's best counts."""
        best = {self.spec.styles.niche(measures): score for score, measures in sorted(judged, key=lambda each: each[0])}
        return f"{len(judged)} personas in {len(best)} niches, QD-score {sum(best.values()):.1f}"


def growth(jury, options):
    axes = jury.spec.styles.axes
    for minutes in options.minutes:
        holders, _ = as_of(options.archive, minutes)
        judged = jury.judge([persona for _, persona in holders])
        steps = [
            max(
                abs(axis.bin_of(entry.standing.measures[axis.measure]) - axis.bin_of(fresh[axis.measure]))
                for axis in axes
            )
            for (entry, _), (_, fresh) in zip(holders, judged, strict=True)
        ]
        shown = np.mean(
            [entry.standing.shown.mean - fresh for (entry, _), (fresh, _) in zip(holders, judged, strict=True)]
        )
        near = f"{np.mean(np.equal(steps, 0)):.0%} in their niche, {np.mean(np.less(steps, 2)):.0%} in it or next to it"
        print(
            f"{minutes:g} minutes: {jury.corrected(judged)}; {near}; shown minus fresh {100 * shown:+.1f}", flush=True
        )
        print("  held:", json.dumps([entry.standing.niche for entry, _ in holders]))


def baselines(jury, options):
    styles, rng = jury.spec.styles, np.random.default_rng(0)
    holders, turns = as_of(options.archive, options.minutes[-1])
    jury.judge([persona for _, persona in holders])
    budget = turns * jury.seconds / jury.turns  # the archive keeps no times, so turns are priced at the holders' cost
    default = Genome().replace(jury.spec.thinking)
    space = Breeding(jury.spec.thinking, rng).space

    def persona(vector):
        return Persona(Genome(space.decode(space.nearest_to(vector), default)))

    # Choices change rarely. At the numeric genes' rate most children would lose their gun: a straw man.
    sigma = [0.1 if gene.name == "mover" or not gene.choices else 0.25 / len(gene.choices) for gene in space.genes]
    for name in ("random genomes", "stock MAP-Elites"):
        ranges = [(axis.low, axis.high) for axis in styles.axes]
        archive = GridArchive(
            solution_dim=len(space.genes), dims=[axis.bins for axis in styles.axes], ranges=ranges, seed=0
        )
        emitter = GaussianEmitter(
            archive, sigma=sigma, x0=space.vector(default), bounds=[(0, 1)] * len(sigma), batch_size=20, seed=0
        )
        scheduler, jury.seconds = Scheduler(archive, [emitter]), 0
        while jury.seconds < budget:
            vectors = rng.random((20, len(sigma))) if name == "random genomes" else scheduler.ask()
            scores, measures = zip(*jury.judge([persona(each) for each in vectors]), strict=True)
            places = [styles.place(each) for each in measures]
            archive.add(vectors, scores, places) if name == "random genomes" else scheduler.tell(scores, places)
        judged = jury.judge([persona(each) for each in archive.data("solution")])
        print(f"{name}, {budget:.0f} CPU s: {jury.corrected(judged)}", flush=True)
        print("  held:", json.dumps(sorted(archive.data("index").tolist())))


class MapAlone(Learner):
    def play(self, pool, battles):
        styles = StyleSearch(self.snapshot, self.epoch.spec.styles, self.schedule.earnings.earn)
        while self.samples < battles:
            self._advance(_Wait(styles.next_activity(), self.epoch.number))
            while self._waiting:
                taken = [self.take() for _ in range(len(self._waiting))]
                for each, result in zip(taken, pool.fight_all(each.bout for each in taken), strict=True):
                    self.finish(each, result)
                self.flush()


def alone(jury, options):
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copy(options.archive, Path(folder, "copy.db"))
            with closing(sqlite3.connect(copy)) as db, db:
                db.execute("DELETE FROM styles")
            with ArchiveClient.open(copy) as archive:
                MapAlone(archive, seed=seed).play(jury.pool, options.battles)
                holders = [from_profile(archive.profile(each.persona.id)).persona for each in archive.styles().personas]
        print(f"Seed {seed}: {jury.corrected(jury.judge(holders))}", flush=True)


def picks(jury, options):
    holders, _ = as_of(options.archive, options.minutes[-1])
    personas = {entry.persona.id: persona for entry, persona in holders}
    picked = most_different(competent([entry for entry, _ in holders], FORMATS[DUEL].competent), 8)
    chosen = [personas[each.persona.id] for each in picked]
    simple = jury.battles(chosen, SIMPLE * 2)[..., 0].mean(axis=1)
    taught, tested = (jury.battles(chosen, jury.members * 3)[..., 1:] for _ in range(2))
    for entry, share in zip(picked, simple, strict=True):
        print(f"{entry.persona.mover:13}{share:6.1%} from the simple bots: {in_words(entry.standing.measures)}")
    means, spans = taught.mean(axis=1), np.array([each.high - each.low for each in MEASURES.values()])
    moving = [name != "power" for name in MEASURES]
    least = min(np.abs((one - other) / spans)[moving].max() for one, other in combinations(means, 2))
    guesses = np.linalg.norm((tested[:, :, np.newaxis] - means) / spans, axis=-1).argmin(axis=-1)
    print(f"{len({each.persona.mover for each in picked})} movers; the closest pair differs by {least:.2f} of a span")
    print(f"Named from one battle: {np.mean(guesses == np.arange(len(chosen))[:, np.newaxis]):.0%} of {guesses.size}")


def cost(path):
    """On the tests' stand-in for the arena, once the grid is full."""
    spent, landscape = Counter(), Landscape()

    def timed(function, name):
        def call(*arguments):
            spent[name] -= time.thread_time()
            result = function(*arguments)
            spent[name] += time.thread_time()
            return result

        return call

    with ArchiveClient.open(path, create=True) as archive:
        begin(archive, landscape)
        soak(archive, landscape, 1500)
        archive.post = timed(archive.post, "post")
        for name in ("take_samples_after", "standings"):
            setattr(style_map, name, timed(getattr(style_map, name), "map"))
        soak(archive, landscape, 5000)
    print(f"The map adds {spent['map'] / (spent['post'] - spent['map']):.1%} to a post")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["growth", "baselines", "alone", "picks", "cost"])
    parser.add_argument("archive")
    parser.add_argument("--minutes", type=float, nargs="+", default=[3, 30])
    parser.add_argument("--battles", type=int, default=11_000, help="The map gets about so many in 30 minutes.")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options = parser.parse_args()
    if options.what == "cost":
        return cost(options.archive)
    with ArchiveClient.open(options.archive) as archive, open_pool() as pool:
        {"growth": growth, "baselines": baselines, "alone": alone, "picks": picks}[options.what](
            Jury(pool, archive.epoch().spec), options
        )


if __name__ == "__main__":
    main()

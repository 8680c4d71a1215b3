"""What soaks gained: the strong row against the benchmark opponents, at several moments, on fresh seeds.

    python -m tests.benchmarks.league gain ARCHIVE... [--minutes M...] [--battles N] [--plot FILE]
    python -m tests.benchmarks.league duel ARCHIVE WHO [--battles N]     the champion against WHO, and both on the stock
    python -m tests.benchmarks.league holes ARCHIVE [--seconds S]        a plain search for counters that do not surf
    python -m tests.benchmarks.league soak ARCHIVE [--without PART]... [SOAK OPTION...]    from the roster of 0.1.0

`gain` also reads archives of 0.1.0. Minute 0 is the starters, where the soak had any. The plot needs matplotlib,
and `soak` needs the project's git history.
"""

import argparse
import json
import math
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import cache
from itertools import count
from statistics import fmean
from unittest.mock import patch

import numpy as np

from archive_server.client import ArchiveClient
from console.cli.app import run
from personas.genome import GENES
from personas.persona import Persona
from soak import epochs
from soak.lab.stats import mean_interval, share_interval
from soak.opponents.bout import Bout
from soak.opponents.stock import BENCHMARK, PANEL, UNSEEN
from soak.roster import genomes_in
from soak.search import grid, league
from soak.search.breeding import Breeding
from soak.search.holes import Holes
from soak.search.schedule import Earnings
from soak.search.styles import StyleSearch
from soak.tuner import Tuner, model, tuner
from soak.who import resolve
from soak.workers import open_pool

RELEASE_0_1_0 = "7959f3c"
PAUSE_SECONDS = 300  # without a sample: the soak was stopped, and later resumed
WITHOUT_IN_A_FIT = {
    "hint": patch.object(Tuner, "hint", property(lambda self: None, lambda self, hint: None), create=True),
    "bends": patch.object(model, "_BENDS", (0,)),
    "sparsity": patch.object(model, "_SIZES", np.array([0.25])),
    "ruin-floor": patch.object(model, "_without_disasters", lambda battles: battles.figures[:, 0]),
}
WITHOUT_IN_A_SOAK = {
    "map": patch.object(StyleSearch, "next_activity", lambda self: None),
    "following-the-gain": patch.object(Earnings, "earn", lambda self, part, gain: None),
    "idle-parts": patch.object(Breeding, "start_from", Breeding.within_budget),
    "giving-way": patch.object(grid, "lead_of", lambda *_: 1),
    "only-sure": patch.object(tuner, "_SURE", 0),
    "draws": patch.object(Tuner, "draw_opponents", lambda self, n: self._rng.choice(list(self._opponents), n).tolist()),
}
WITHOUT_IN_A_LEAGUE = {
    "counters": patch.object(Holes, "breed", lambda self: None),
    "weights": patch.multiple(league, RECRUITS_WEIGHT=1, HOLES_WEIGHT=1),
    "holes": patch.object(league, "HOLES_WEIGHT", league.RECRUITS_WEIGHT),
}
WITHOUT = WITHOUT_IN_A_FIT | WITHOUT_IN_A_SOAK | WITHOUT_IN_A_LEAGUE
SEEDS = count(2**50)  # above any that a soak or an audit draws


def blocks(pool, persona, opponents, number):
    bouts = [Bout(persona, each, seed=next(SEEDS)) for _ in range(number) for each in opponents]
    return np.reshape([result.share for result in pool.fight_all(bouts)], (number, len(opponents)))


def strong_row(path, minutes=math.inf, samples=-1):
    """After so many minutes or samples, whichever came first. To SQLite, a limit of -1 is none."""
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        row = dict(
            db.execute(
                "SELECT role, id FROM seeds JOIN personas ON id = persona WHERE seeds.epoch = 1 AND skill = 'strong'"
            )
        )
        times = np.unique(db.execute("SELECT time FROM samples ORDER BY id LIMIT ?", [samples]).fetchall())
        gaps = np.diff(times, prepend=times[0])
        soaked = np.cumsum(np.where(gaps > PAUSE_SECONDS, 0, gaps))
        until = times[soaked <= 60 * minutes][-1]
        held = "SELECT role, persona FROM history WHERE skill = 'strong' AND persona AND time <= ? ORDER BY id"
        return sorted((row | dict(db.execute(held, [until]))).items())


def gain(pool, options):
    fought = cache(lambda persona: blocks(pool, persona, BENCHMARK, options.battles))
    curves = {}
    for path in options.archives:
        print(path, "\nminute  the strong row       " + " ".join(each.name[:6].rjust(6) for each in BENCHMARK))
        for minutes in options.minutes:
            if row := [Persona(resolve(str(id), path).persona.genome) for _, id in strong_row(path, minutes)]:
                shares = np.array([fought(each) for each in row])
                error = np.sqrt(shares.var(axis=1, ddof=1).mean() / shares.size)
                curves.setdefault(path, []).append((minutes, 100 * shares.mean(), 196 * error))
                each = " ".join(f"{100 * share:6.1f}" for share in shares.mean(axis=(0, 1)))
                print(
                    "{:6g}  {:.1f} ±{:.1f}".format(*curves[path][-1]).ljust(29) + each,
                    shares.mean(axis=(1, 2)).round(3),
                    flush=True,
                )
    if options.plot:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        for path, points in curves.items():
            axes.errorbar(
                *zip(*points, strict=True), marker="o", capsize=3, label=path.rpartition("/")[2].removesuffix(".db")
            )
        axes.set(xlabel="minutes", ylabel="strong row against the benchmark, %")
        axes.legend()
        figure.savefig(options.plot, dpi=100)


def duel(pool, options):
    path, who = options.archives
    with ArchiveClient.open(path) as archive:
        champion, other = resolve(str(archive.overview().champion), path).persona, resolve(who, path).persona
    print(
        f"{champion.name} against {other.name}:",
        share_interval(blocks(pool, champion, [other], 8 * options.battles).flat).percent(),
    )
    own, theirs = (blocks(pool, each, PANEL + UNSEEN, options.battles).mean(axis=1) for each in (champion, other))
    print(
        f"On the stock opponents: {own.mean():.1%} and {theirs.mean():.1%}, a lead of",
        mean_interval(own - theirs).percent(),
    )


def holes(pool, options):
    """(4+20), five genes a mutant and three battles each. It shares no code with the league's search."""
    rng, (path,) = np.random.default_rng(0), options.archives

    def mutant(genome):
        genes, changes = [gene for gene in genome.active_genes() if gene.name != "mover"], {}
        for gene in rng.choice(genes, 5, replace=False):
            step = rng.normal(0, 0.3) * (gene.high - gene.low)
            changes[gene.name] = str(rng.choice(gene.choices)) if gene.choices else genome[gene.name] + step
        return genome.replace(changes)

    for role, id in strong_row(path):
        target, deadline = resolve(str(id), path).persona, time.monotonic() + options.seconds
        movers = [mover for mover in GENES["mover"].choices if mover != "surf"]
        trials = [
            target.genome.replace({"mover": mover, **each})
            for mover in movers
            for each in ({}, {"power": 2.5, "thrift": "off"})
        ]
        shares = {}
        while not shares or time.monotonic() < deadline:
            for genome, own in zip(trials, _three_each(pool, trials, target), strict=True):
                shares.setdefault(genome, []).extend(own)
            parents = sorted(trials, key=lambda genome: -fmean(shares[genome]))[:4]
            trials = parents + [mutant(parents[place % 4]) for place in range(20)]
        fresh = share_interval(blocks(pool, Persona(parents[0]), [target], 40).flat)
        print(
            f"{role}: a counter on {parents[0]['mover']} takes {fresh.percent()}; {len(shares)} were tried", flush=True
        )


def _three_each(pool, genomes, target):
    bouts = [Bout(Persona(genome), target, seed=next(SEEDS)) for genome in genomes for _ in range(3)]
    return np.reshape([result.share for result in pool.fight_all(bouts)], (-1, 3))


def soak(path, without, soak_options):
    released = json.loads(subprocess.check_output(["git", "show", f"{RELEASE_0_1_0}:soak/roster.json"]))
    epochs.starters_for = lambda game: genomes_in(released)
    for part in without:
        WITHOUT[part].start()
    return run(["soak", "--archive", path, *soak_options])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["gain", "duel", "holes", "soak"])
    parser.add_argument("archives", nargs=argparse.ONE_OR_MORE)
    parser.add_argument("--without", action="append", default=[], choices=WITHOUT)
    options, rest = parser.parse_known_args()
    if options.what == "soak":
        raise SystemExit(soak(*options.archives, options.without, rest))
    parser.add_argument("--minutes", type=float, nargs="+", default=[0, 10, 30])
    parser.add_argument("--battles", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--plot")
    options = parser.parse_args()
    with open_pool() as pool:
        {"gain": gain, "duel": duel, "holes": holes}[options.what](pool, options)


if __name__ == "__main__":
    main()

"""The figures of melees and twin duels, and the making of their starters.

    python -m tests.benchmarks.melee strength [--battles 20]      against the best duellists, on fresh seeds
    python -m tests.benchmarks.melee speed [--battles 3]          ten simple bots, beside classic Robocode's ten samples
    python -m tests.benchmarks.melee champions JAR... [--battles 5] [--rounds 35]      in classic Robocode, with ranks
    python -m tests.benchmarks.melee gain ARCHIVE [--battles 10]  its strong row against its founders, on the benchmark
    python -m tests.benchmarks.melee tune FILE [--battles 200]    writes a persona with tuned melee genes, for `add`
    python -m tests.benchmarks.melee roster ARCHIVE "THE COMMANDS THAT MADE IT"      ships its elites as the starters

A battle with nine of classic Robocode's champions takes several CPU minutes.
"""

import argparse
import json
import random
import time
from pathlib import Path
from statistics import fmean, median

import soak
from archive_server.client import ArchiveClient
from personas.game.battle import fight, warm_up
from personas.game.setup import GAMES, MELEE, TWIN_DUEL
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.skills import Skill
from soak.epochs import benchmark_of
from soak.lab.stats import mean_interval, share_interval
from soak.opponents.bout import Bout
from soak.opponents.classic.engine import fight_classic
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.games import side_in
from soak.opponents.melee_stock import stock_of
from soak.opponents.stock import SIMPLE
from soak.roster import champion_cell, game_starter, starters
from soak.search.breeding import MeleeBreeding
from soak.tuner import GeneSpace, Result, Tuner
from soak.who import from_profile
from tests.benchmarks.classic import TEN_SAMPLES, classic_turns_per_cpu_second

FRESH = 2**40  # no soak or tuning uses a seed from here on
PROBES = 7  # in a battle; the stock panel fills the other seats, so that a genome does not only suit its own kind
PATIENCE_SECONDS = 600


def strength(options):
    best = Persona(starters()[champion_cell()])
    strong = [best, *(Persona(genome) for cell, genome in starters().items() if cell.skill is Skill.STRONG)]
    fighter, twin = Persona(game_starter(MELEE)), Persona(game_starter(TWIN_DUEL))
    fields = {
        "starter:melee among nine strong duellists": (fighter, *(strong * 2)[:9]),
        "starter:twin-duel against two of the best duellist": ((twin, twin), (best, best)),
    }
    for title, sides in fields.items():
        shares = [fight(*sides, rounds=35, seed=FRESH + seed).share for seed in range(options.battles or 20)]
        print(f"{title}: {share_interval(shares).percent()}", flush=True)


def speed(options):
    warm_up()
    ratios = []
    for run in range(options.battles or 3):
        classic = classic_turns_per_cpu_second(35, 35, TEN_SAMPLES, MELEE.setup)
        started = time.process_time()
        turns = sum(fight(*SIMPLE * 2, rounds=35, seed=10 * run + seed).turns for seed in range(10))
        ours = turns / (time.process_time() - started)
        print(f"classic Robocode {classic:8,.0f}, the arena {ours:8,.0f} turns per CPU second", flush=True)
        ratios.append(ours / classic)
    print(f"{median(ratios):.1f} times (target 30)")


def champions(options):
    robots = [ClassicRobot.open(Path(jar)) for jar in options.words]
    entrants, shares = [Persona(game_starter(MELEE), name="starter:melee"), *robots], []
    for seed in range(options.battles or 5):
        result = fight_classic(
            entrants, rounds=options.rounds, seed=FRESH + seed, setup=MELEE.setup, patience=PATIENCE_SECONDS
        )
        shares.append([side.score / sum(each.score for each in result.sides) for side in result.sides])
        print(*(f"{share:6.1%}" for share in shares[-1]), f"in {result.cpu_seconds:.0f} CPU s", flush=True)
    ranked = sorted(zip(entrants, zip(*shares, strict=True), strict=True), key=lambda each: -sum(each[1]))
    for rank, (entrant, own) in enumerate(ranked, start=1):
        print(f"{rank:2} {entrant.name:30}{share_interval(own).percent()}")


def points(differences):
    found = mean_interval(differences)
    return f"{100 * found.mean:+.1f} points ({100 * found.low:+.1f} to {100 * found.high:+.1f})"


def gain(options):
    """For an archive that was begun with --from-scratch. A block is one battle against each benchmark opponent."""
    with ArchiveClient.open(options.words[0]) as archive:
        spec, elites = archive.epoch().spec, archive.overview().elites
        row = [(cell, archive.profile(each.persona.id)) for cell, each in elites.items() if cell.skill is Skill.STRONG]
    game, breeding = GAMES[spec.game], MeleeBreeding(spec.thinking, None)
    opponents = list(benchmark_of(game).values())

    def block(persona, seed):
        bouts = (Bout(side_in(game, persona), each, spec.rounds, seed, spec.setup) for each in opponents)
        return fmean(bout.fight().share for bout in bouts)

    gains = []
    for cell, profile in row:
        pair = from_profile(profile).persona, Persona(breeding.founder(cell.role))
        blocks = [[block(each, FRESH + seed) for each in pair] for seed in range(options.battles or 10)]
        gains.append([own - first for own, first in blocks])
        own, first = map(fmean, zip(*blocks, strict=True))
        print(f"{cell}: from {first:.1%} to {own:.1%}, {points(gains[-1])}", flush=True)
    print(f"The strong row: {points(map(fmean, zip(*gains, strict=True)))}")


def tune(options):
    """Most sides of each battle are probes, so it learns seven times as fast as a soak."""
    start, rng = Genome({"melee": "on"}), random.Random(0)
    genes = [gene for gene in GENES.values() if gene.melee and not gene.choices and "team" not in gene.name]
    tuner = Tuner(GeneSpace(genes), {"field": 1}, start, reach=0.3, seed=0)
    for seed in range(options.battles or 200):
        probes = tuner.ask(PROBES)
        others = rng.sample(stock_of(MELEE).panel, MELEE.sides - PROBES)
        result = fight(*(Persona(Genome(values)) for values in probes), *others, rounds=8, seed=seed)
        for values, side in zip(probes, result.sides, strict=False):
            tuner.tell(values, Result("field", seed, side.score / sum(each.score for each in result.sides)))
    values, promise = tuner.best()
    moved = {gene.name: values[gene.name] for gene in genes if values[gene.name] != start[gene.name]}
    Path(options.words[0]).write_text(json.dumps({"genes": {"melee": "on"} | moved}), encoding="utf-8")
    print(f"They promise {100 * promise:+.1f} points, which flatters: test them on fresh battles.")


def roster(options):
    location, command = options.words
    with ArchiveClient.open(location) as archive:
        overview, game = archive.overview(), archive.epoch().spec.game
        genomes = {cell: from_profile(archive.profile(str(cell))).persona.genome for cell in overview.elites}
        champion = next(cell.role for cell, each in overview.elites.items() if each.persona.id == overview.champion)
    cells = {str(cell): {name: own[name] for name in GENES if GENES[name].melee} for cell, own in genomes.items()}
    path = Path(soak.__file__).with_name("melee_roster.json")
    bred = {"command": command, "battles": overview.samples, "champion": champion, "cells": cells}
    text = json.dumps(json.loads(path.read_bytes()) | {game: bred})
    path.write_text(text.replace("}, ", "},\n").replace('"cells": {', '"cells": {\n') + "\n", encoding="utf-8")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (strength, speed, champions, gain, tune, roster)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--battles", type=int)
    parser.add_argument("--rounds", type=int, default=MELEE.rounds)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)

"""The figures of melees and twin duels, and the tuning of their genes.

    python -m tests.benchmarks.melee strength [--battles 20]      against the best duellists, on fresh seeds
    python -m tests.benchmarks.melee speed                        ten simple bots, beside classic Robocode's ten samples
    python -m tests.benchmarks.melee champions JAR... [--battles 5]      in classic Robocode, with each robot's rank
    python -m tests.benchmarks.melee tune melee|twin-duel [--battles 200]

A battle with nine of classic Robocode's champions takes several CPU minutes.
"""

import argparse
import json
import random
import time
from pathlib import Path
from statistics import median

from personas.game.battle import fight, warm_up
from personas.game.setup import GAMES, MELEE, TWIN_DUEL
from personas.genome import GENES
from personas.persona import Persona
from personas.skills import Skill
from soak.lab.stats import share_interval
from soak.opponents.classic.engine import fight_classic
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.stock import OPPONENTS
from soak.roster import champion_cell, game_starter, starters
from soak.tuner import GeneSpace, Result, Tuner
from tests.benchmarks.classic import TEN_SAMPLES, classic_turns_per_cpu_second

FRESH = 1_000_000  # no tuning uses a seed from here on
SIMPLE = [OPPONENTS[name] for name in ("wall-follower", "spinner", "rammer", "oscillator", "orbiter")] * 2
# These fill the seats that the probes leave, so that a genome does not only suit its own kind.
FILLERS = [OPPONENTS[name] for name in ("brawler", "sentry", "matcher", "bully", "surfer", "firewalker", "sniper")]


def duellist(genome):
    return Persona(genome.replace({"melee": "off"}))


def strength(options):
    best = duellist(starters()[champion_cell()])
    strong = [duellist(genome) for cell, genome in starters().items() if cell.skill is Skill.STRONG]
    fighter, twin = Persona(game_starter(MELEE)), Persona(game_starter(TWIN_DUEL))
    fields = {
        "starter:melee among nine strong duellists": (fighter, *(strong * 3)[:9]),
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
        turns = sum(fight(*SIMPLE, rounds=35, seed=10 * run + seed).turns for seed in range(10))
        ours = turns / (time.process_time() - started)
        print(f"classic Robocode {classic:8,.0f}, the arena {ours:8,.0f} turns per CPU second", flush=True)
        ratios.append(ours / classic)
    print(f"{median(ratios):.1f} times (target 30)")


def champions(options):
    entrants = [
        Persona(game_starter(MELEE), name="starter:melee"),
        *(ClassicRobot.open(Path(jar)) for jar in options.words),
    ]
    shares = []
    for seed in range(options.battles or 5):
        scores = [side.score for side in fight_classic(entrants, seed=FRESH + seed, setup=MELEE.setup).sides]
        shares.append([score / sum(scores) for score in scores])
        print(" ".join(f"{share:6.1%}" for share in shares[-1]), flush=True)
    ranked = sorted(zip(entrants, zip(*shares, strict=True), strict=True), key=lambda each: -sum(each[1]))
    for rank, (entrant, own) in enumerate(ranked, start=1):
        print(f"{rank:2} {entrant.name:30}{share_interval(own).percent()}")


def tune(options):
    """Most sides of each battle are probes, so one battle tells the tuner of eight genomes in a melee."""
    game, rng = GAMES[options.words[0]], random.Random(0)
    start, genes = game_starter(game), [gene for gene in GENES.values() if gene.melee and not gene.choices]
    if game is MELEE:
        genes = [gene for gene in genes if "team" not in gene.name]
    tuner = Tuner(GeneSpace(genes), {"field": 1}, start, reach=0.3, seed=0)
    for seed in range(options.battles or 200):
        probes = tuner.ask(min(8, game.sides))
        sides = [(Persona(start.replace(values)),) * game.team_size for values in probes]
        result = fight(*sides, *rng.sample(FILLERS, game.sides - len(probes)), rounds=20, seed=seed)
        for values, side in zip(probes, result.sides, strict=False):
            tuner.tell(values, Result("field", seed, side.score / sum(each.score for each in result.sides)))
    values, promise = tuner.best()
    print(
        json.dumps({gene.name: round(values[gene.name], 3) for gene in genes if values[gene.name] != start[gene.name]})
    )
    print(f"They promise {promise:+.1%}, which flatters: test them on fresh battles.")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (strength, speed, champions, tune)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--battles", type=int)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)

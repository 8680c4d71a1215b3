"""How many shots the bullet shield stops, and what it costs as an opening against guns that it cannot read.

python -m tests.benchmarks.shield [--battles 100] [--seed 1]
"""

import argparse
from statistics import mean, stdev

from personas.game.arena.world import BULLET_HIT_BOT, BULLET_HIT_BULLET, BULLET_HIT_WALL
from personas.game.battle import Battle, fight
from personas.persona import Persona
from soak.opponents.stock import OPPONENTS
from tests.personas.genomes import persona

SHIELDER = persona(shield="on", shield_tolerance=0.15, shield_step=0.01, shield_foresight=1)  # as in three starters
UNREADABLE = {"matcher": {}, "gunner": {}, "surfer": {"aim_jitter": 1}, "orbiter": {"gun": "scatter"}}


def variant(name, genes):
    return Persona(OPPONENTS[name].genome.replace(genes))


def stopped_share(enemy, seed):
    """Of the enemy's bullets that end before their round does."""
    battle, ends = Battle(SHIELDER, enemy, seed=seed), []
    world = battle.arena.array[0]
    while not battle.over:
        battle.advance()
        events = world["events"][: world["event_count"]]
        ends += events["kind"][events["bot"] == 1].tolist()
    return ends.count(BULLET_HIT_BULLET) / sum(map(ends.count, (BULLET_HIT_BULLET, BULLET_HIT_BOT, BULLET_HIT_WALL)))


def percent(values):
    return f"{100 * mean(values):.2f} ±{196 * stdev(values) / len(values) ** 0.5:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    seeds = range(1_000_000 * options.seed, 1_000_000 * options.seed + options.battles)
    for gun in "head-on", "linear", "guess-factor":
        shares = [stopped_share(variant("orbiter", {"gun": gun}), seed) for seed in seeds]
        print(f"It stops {percent(shares)}% of the shots of an orbiter with the {gun} gun.", flush=True)
    for name, genes in UNREADABLE.items():
        enemy = variant(name, genes)
        costs = [fight(persona(), enemy, seed=seed).share - fight(SHIELDER, enemy, seed=seed).share for seed in seeds]
        print(f"It costs {percent(costs)} points against {name} {genes or ''}", flush=True)


if __name__ == "__main__":
    main()

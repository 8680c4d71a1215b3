"""The tables of docs/brain.md: each gun's hit rate on each mover, and the default persona against each opponent.

python -m tests.benchmarks.armoury [--seed 1]
"""

import argparse

from personas.game.battle import fight
from soak.lab.stats import share_interval
from soak.opponents.stock import OPPONENTS
from tests.personas.brain.test_skill import guess_factor_hit_rate_at_range, gunner, hit_rate
from tests.personas.genomes import GUNS, MOVERS, persona

BATTLES_PER_PAIR = 10
BATTLES_PER_OPPONENT = 30


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def guns_by_movers(first_seed):
    row("", *MOVERS)
    row("---", *["--:"] * len(MOVERS))
    for gun in GUNS:
        rates = []
        for mover in MOVERS:
            pair = gunner(gun), gunner("head-on", power=0.5, mover=mover)
            seeds = range(first_seed, first_seed + BATTLES_PER_PAIR)
            rates.append(hit_rate(fight(*pair, seed=seed).sides[0] for seed in seeds))
        row(gun, *(f"{100 * rate:.1f}" for rate in rates))


def default_by_opponent(first_seed):
    row("opponent", "gun", "mover", "the default's share")
    row("---", "---", "---", "--:")
    for name, opponent in OPPONENTS.items():
        seeds = range(first_seed, first_seed + BATTLES_PER_OPPONENT)
        share = share_interval(fight(persona(), opponent, seed=seed).share for seed in seeds)
        row(name, opponent.genome["gun"], opponent.genome["mover"], share.percent())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    first_seed = 1_000_000 * parser.parse_args().seed
    guns_by_movers(first_seed)
    print()
    default_by_opponent(first_seed)
    print()
    for name, target in ("the default", persona()), ("the orbiter", OPPONENTS["orbiter"]):
        rate = guess_factor_hit_rate_at_range(target, range(first_seed, first_seed + 20))
        print(f"A GuessFactor gun at power 2 hits {name} {rate:.1%} of the time from 450 to 550 px.")


if __name__ == "__main__":
    main()

"""Measures the noise from which battle length and role margins are set.

python -m tests.benchmarks.calibration [--blocks N] [--jobs K]
"""

import argparse

import numpy as np

from personas.persona import Persona
from personas.roles import Role
from personas.skills import Skill
from soak.opponents.bout import Bout
from soak.opponents.stock import PANEL
from soak.search.breeding import Breeding
from soak.workers import open_pool

SHARE, DISTANCE, POWER, CPU = range(4)


def founder(role, skill=Skill.STRONG, **genes):
    return Persona(Breeding({}, None).founder(role).replace(genes), skill)


def fight_blocks(pool, persona, blocks, rounds=10):
    """By block, opponent and figure. Every persona gets the same seeds."""
    bouts = [Bout(persona, each, rounds, seed) for seed, each in enumerate(PANEL * blocks)]
    figures = [(r.share, r.sides[0].mean_distance, r.sides[0].mean_power, r.cpu_seconds) for r in pool.fight_all(bouts)]
    return np.array(figures).reshape(blocks, len(PANEL), -1)


def spread(results, figure):
    """One battle's standard deviation against each opponent."""
    return results[..., figure].std(axis=0, ddof=1)


def pooled(results, figure):
    return np.sqrt(np.mean(spread(results, figure) ** 2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=10)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with open_pool(options.jobs) as pool:
        print("rounds  share  battle sd (noisiest opponent)  block sd  distance sd  power sd  error after 1 CPU s")
        by_rounds = {
            rounds: fight_blocks(pool, founder(Role.SUPPORT), options.blocks, rounds) for rounds in (1, 3, 10, 35)
        }
        for rounds, results in by_rounds.items():
            block = 100 * pooled(results, SHARE) / np.sqrt(len(PANEL))
            print(
                f"{rounds:6} {results[..., SHARE].mean():6.1%} {100 * pooled(results, SHARE):10.1f}"
                f" ({100 * spread(results, SHARE).max():4.1f}) {block:21.2f} {pooled(results, DISTANCE):12.1f}"
                f" {pooled(results, POWER):9.3f} {block * np.sqrt(results[..., CPU].sum() / options.blocks):12.2f}"
            )
        parent = founder(Role.SUPPORT)
        child = fight_blocks(pool, founder(Role.SUPPORT, distance=parent.genome["distance"] - 20), options.blocks)
        luck = [(each[..., SHARE] - each[..., SHARE].mean(axis=0)).ravel() for each in (by_rounds[10], child)]
        print(
            f"\nCorrelation of a parent and its child (20 px nearer) on shared seeds: {np.corrcoef(*luck)[0, 1]:+.2f}"
        )
        print("\nfounder   " + "".join(f"{skill:>8}" for skill in Skill) + "  largest sd of distance, power")
        for role in Role:
            row = [fight_blocks(pool, founder(role, skill), max(options.blocks // 3, 2)) for skill in Skill]
            noise = [max(pooled(each, figure) for each in row) for figure in (DISTANCE, POWER)]
            print(
                f"{role:10}{''.join(f'{each[..., SHARE].mean():8.1%}' for each in row)}  {noise[0]:.0f}, {noise[1]:.2f}"
            )


if __name__ == "__main__":
    main()

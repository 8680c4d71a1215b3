"""What must hold for every gun and mover. test_invariants.py runs this in a process with bounds checks on."""

import itertools
import random
import sys

import numpy as np
import psutil

from personas.game.battle import Battle
from personas.game.setup import Setup
from personas.jit import entry
from personas.persona import Persona
from personas.skills import Skill
from soak.lab.invariants import HEAVY_FIRE, SETUPS, check_each_turn
from tests.personas.genomes import GUNS, MOVERS, random_genome


@entry
def _read(values, index):
    return values[index]


def bounds_are_checked():
    try:
        _read(np.zeros(3), 3)
    except IndexError:
        return True
    return False


def every_part_at_every_skill(rng):
    pairs = list(itertools.product(GUNS, MOVERS))
    for skill in Skill:
        rng.shuffle(pairs)
        for seed, (first, second) in enumerate(zip(pairs[::2], pairs[::-2], strict=True)):
            personas = [Persona(random_genome(rng, gun=gun, mover=mover), skill) for gun, mover in (first, second)]
            print(skill, first, second, flush=True)
            check_each_turn(Battle(*personas, rounds=2, seed=seed, setup=rng.choice(SETUPS)))


def melees_of_every_size(rng):
    for seed, sizes in enumerate([[1] * 3, [2, 2], [1] * 10, [6, 1, 3], [1] * 32, [2, 1], [1] * 5, [16, 16]]):
        print("melee", sizes, flush=True)
        sides = [[Persona(random_genome(rng), rng.choice(list(Skill))) for _ in range(size)] for size in sizes]
        check_each_turn(Battle(*sides, rounds=2, seed=seed, setup=SETUPS[seed % len(SETUPS)]))


def a_thousand_rounds_in_bounded_memory(rng):
    process = psutil.Process()
    parts = list(zip(GUNS, itertools.cycle(MOVERS)))
    for pair in zip(parts[::2], parts[::-2], strict=True):
        print("1,000 rounds", pair, flush=True)
        personas = [Persona(random_genome(rng, gun=gun, mover=mover, **HEAVY_FIRE)) for gun, mover in pair]
        battle = Battle(*personas, rounds=1000, setup=Setup(400, 400))
        before = process.memory_info().rss
        battle.advance(10**8)
        assert battle.over and all(side.shots > 1000 for side in battle.result().sides)
        # Zeroed pages count only once they are written, so the brains' own fixed size is the allowance.
        assert process.memory_info().rss - before < 2 * battle.brains[0].array.nbytes + 2**21


if __name__ == "__main__":
    assert bounds_are_checked()
    generator = random.Random(int(sys.argv[1]))
    every_part_at_every_skill(generator)
    melees_of_every_size(generator)
    a_thousand_rounds_in_bounded_memory(generator)
    print("all held")

import os
import subprocess
import sys

import pytest

from personas.errors import PersonasError
from personas.jit import allocate, entry, kernel, record

PLAYS = """
from personas.persona import Persona
from personas.genome import Genome
from personas.game.battle import Battle
from tests.personas.genomes import GUNS, MOVERS

costly = {"blend_replan": "on", "blend_knn": "on", "viewpoints": "on", "surf_waves": 3, "gun_heat_waves": "on"}
genomes = [costly, *({"gun": gun, "mover": MOVERS[at % len(MOVERS)]} for at, gun in enumerate(GUNS)), {}]
for pair in zip(genomes[::2], genomes[::-2]):
    battle = Battle(*(Persona(Genome(genes)) for genes in pair))
    battle.advance(110)
    print(battle.result().digest)
"""


def test_plain_python_fights_the_same_battles_as_compiled_code():
    compiled, plain = (
        subprocess.check_output([sys.executable, "-c", PLAYS], env=os.environ | {"NUMBA_DISABLE_JIT": setting}).split()
        for setting in "01"
    )
    assert plain == compiled and len(set(plain)) > 5


@kernel
def reads(tank):
    return tank.gun.haet


@kernel
def writes(tank):
    tank.gun.haet = 1.0


@pytest.mark.parametrize("misspelt", [reads, writes])
def test_a_misspelt_field_is_named_with_its_line(misspelt):
    line = misspelt.__code__.co_firstlineno + 2
    with pytest.raises(PersonasError, match=rf"test_jit.py, line {line}: .* no field 'haet'; did you mean 'heat'"):
        entry(lambda tanks: misspelt(tanks[0]))(allocate(record(gun=record(heat="f8"))))


@kernel
def scaled(value, by=2.0, plus=0):
    return value * by + plus


def test_a_kernel_takes_defaults_and_keywords():
    assert entry(lambda value: scaled(value) + scaled(value, plus=1))(3) == 13

import numpy as np
import pytest

from personas.game.battle import Battle, fight
from soak.opponents.stock import OPPONENTS
from tests.personas.genomes import FIXED_POWER, persona

RAMMER = persona(gun="knn", mover="charge", power=2.2, **FIXED_POWER)
LIGHT = {"power": 1.2, "power_boost": 0}


def mean_signs(enemy):
    battle, seen = Battle(persona(), enemy, rounds=4, seed=1), []
    while not battle.over:
        battle.advance(50)
        seen.append(battle.brains[0].array[0]["policy"]["signs"].copy())
    return {name: np.mean([signs[name] for signs in seen]) for name in seen[0].dtype.names}


@pytest.mark.parametrize(
    ("sign", "enemy"),
    [
        ("closing", RAMMER),
        ("crowding", RAMMER),
        ("hitting", OPPONENTS["orbiter"]),
        ("dodging", persona(gun="head-on", power=2, **FIXED_POWER)),
        ("light", persona(power=0.2, **FIXED_POWER)),
        ("lead", OPPONENTS["oscillator"]),
    ],
)
def test_a_sign_tells_its_kind_of_enemy_from_an_even_duel(sign, enemy):
    assert mean_signs(enemy)[sign] > 0.4
    assert abs(mean_signs(persona(thrift="off"))[sign]) < 0.2


@pytest.mark.parametrize("distance", [280, 640])
def test_a_cure_for_rammers_leaves_other_matches_alone(distance):
    plain = persona(distance=distance, **LIGHT)
    cured = persona(distance=distance, power_by_closing=0.7, escape_by_closing=0.5, **LIGHT)
    assert fight(plain, RAMMER, rounds=40).share < 0.5 < 0.7 < fight(cured, RAMMER, rounds=40).share
    before, after = (fight(one, OPPONENTS["matcher"], rounds=20).sides[0] for one in (plain, cured))
    assert after.mean_power == pytest.approx(before.mean_power, abs=0.15)
    assert after.mean_distance == pytest.approx(before.mean_distance, abs=20)


def test_thrift_can_be_kept_for_enemies_that_fire_light():
    heavy, choosy = persona(thrift="off"), persona(thrift_floor=3, floor_by_light=-1)

    def powers(enemy):
        return [fight(one, enemy, rounds=20).sides[0].mean_power for one in (heavy, choosy)]

    before, after = powers(persona(power=0.2, **FIXED_POWER))
    assert after < before - 0.5
    before, after = powers(persona(power=2, **FIXED_POWER))
    assert after == pytest.approx(before, abs=0.15)


def test_the_policy_can_ram_a_harmless_enemy():
    harmless = persona(gun="head-on", mover="orbit", distance=300, power=0.1, **FIXED_POWER)
    shy, bold = (fight(persona(distance=300, ram_by_lead=weight), harmless).sides[0] for weight in (0, 1))
    assert shy.shots_by_band[0] == 0 and bold.shots_by_band[0] >= 10

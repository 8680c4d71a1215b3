from math import floor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personas.brain.firing.steps import halfway_above, misleading, nearest_step
from personas.game.battle import Battle
from soak.opponents.stock import OPPONENTS
from tests.personas.genomes import persona

STEPS = (0.45, 0.95, 1.45, 1.95, 2.45, 2.95)


def tenths_of_speed(power):
    return floor((20 - 3 * power) * 10 + 0.5)


def is_misread(power, energy):
    return tenths_of_speed(power) != tenths_of_speed(energy - (energy - power))


@given(st.floats(0.3, 3))
def test_a_power_goes_to_a_step_near_it(power):
    assert round(nearest_step(power), 9) in STEPS and abs(nearest_step(power) - power) < 0.301


@given(st.floats(0.1, 2.9))
def test_a_killing_shot_is_never_made_lighter(power):
    assert power - 1e-9 < halfway_above(power) < power + 0.101 and round(100 * halfway_above(power)) % 10 == 5


@given(st.sampled_from(STEPS), st.floats(32, 125))
def test_a_step_is_misread_at_any_healthy_energy(step, energy):
    power = misleading(step, energy + step)
    assert step - 1e-13 < power < step + 0.05 and is_misread(power, energy + step)


@pytest.mark.parametrize(("steps", "least", "most"), [("off", 0, 0.2), ("on", 0.95, 1)])
def test_a_surfer_that_rounds_speeds_misreads_the_shots_of_a_battle(steps, least, most):
    shooter = persona(power=1.7, power_steps=steps, thrift="off")
    battle, misread = Battle(shooter, OPPONENTS["orbiter"], rounds=3, seed=0), []
    while not battle.over:
        battle.advance()
        brain = battle.brains[0].array[0]
        if power := float(brain["intent"]["firepower"]):
            misread.append(is_misread(power, float(brain["senses"]["energy"])))
    assert len(misread) > 30 and least <= sum(misread) / len(misread) <= most

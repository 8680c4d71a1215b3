import numpy as np
import pytest

from personas.game.battle import fight
from personas.game.measures import MEASURES, Track, in_words, measures_of
from personas.game.setup import Setup
from soak.opponents.stock import opponent

TURNS = np.arange(1000)
CENTRE = np.array([[400.0], [300.0]]).repeat(len(TURNS), axis=1)


def measured(x, y, turns=TURNS):
    return measures_of(Track(np.array([x, y]), CENTRE, turns, 2.0, Setup()))


def test_a_steady_orbit():
    found = measured(400 + 200 * np.cos(TURNS / 25), 300 + 200 * np.sin(TURNS / 25))
    expected = {
        "distance": 200,
        "power": 2,
        "speed": 8,
        "reversals": 0,
        "radial": 0,
        "stopped": 0,
        "direction_entropy": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.03)
    assert found["autocorrelation"] == pytest.approx(0.99, abs=0.01)


def test_a_pendulum_by_the_wall_that_rests_half_the_time():
    found = measured(np.full(1000, 30.0), 300 + np.cumsum(np.tile([4] * 10 + [0] * 10 + [-4] * 10 + [0] * 10, 25)))
    assert [found[name] for name in ("wall_distance", "speed", "reversals", "stopped", "direction_entropy")] == (
        pytest.approx([30, 2, 5, 0.5, 1], abs=0.11)
    )
    assert {"hugs the walls", "often stands still", "moves slowly"} <= set(in_words(found, 5).split(", "))


def test_the_jump_between_rounds_is_no_move():
    found = measured(100.0 + 500 * (TURNS // 500), np.full(1000, 300.0), turns=TURNS % 500)
    assert (found["speed"], found["stopped"]) == (0, 1)


def test_a_battle_measures_both_sides():
    rammer, follower = fight(opponent("rammer"), opponent("wall-follower"), rounds=3).sides
    assert rammer.measures.keys() == MEASURES.keys()
    assert rammer.measures["distance"] == pytest.approx(rammer.mean_distance, abs=0.01)
    assert rammer.measures["radial"] > 0.85 and follower.measures["wall_distance"] < rammer.measures["wall_distance"]

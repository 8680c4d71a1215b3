"""What a brain infers, checked against the world that it cannot see."""

import math

import numpy as np
import pytest

from personas.brain.learning.profile import factor_bin
from personas.brain.tracking.threats import SLOTS
from personas.game.arena.world import BULLET_HIT_BOT, FIRED, HIT_WALL
from personas.game.battle import Battle, fight
from personas.game.setup import Setup
from soak.opponents.stock import OPPONENTS
from tests.personas.genomes import persona


def ticks(battle):
    world, brain = battle.arena.array[0], battle.brains[0].array[0]
    while not battle.over:
        battle.advance()
        yield world, brain, [event for event in world["events"][: world["event_count"]] if event["bot"] == 1]


def waves_in_the_air(brain):
    threats = brain["threats"]
    return [threats["waves"][serial % SLOTS] for serial in range(threats["oldest"], threats["next"])]


def shots_and_inferences(battle, each_tick=lambda world: None):
    fired, inferred, wall_hits = set(), set(), 0
    for world, brain, events in ticks(battle):
        now = int(world["round"]), int(world["turn"])
        fired |= {(*now, round(event["bullet"]["power"], 5)) for event in events if event["kind"] == FIRED}
        wall_hits += sum(event["kind"] == HIT_WALL for event in events)
        fresh = [wave for wave in waves_in_the_air(brain) if wave["real"] and wave["fire_time"] == now[1] - 1.5]
        inferred |= {(*now, round(wave["power"], 5)) for wave in fresh}
        each_tick(world)
    return fired, inferred, wall_hits


@pytest.mark.parametrize(("opponent", "setup"), [("rammer", Setup()), ("sentry", Setup(inactivity_turns=20))])
def test_every_shot_is_inferred_through_hits_rams_and_inactivity(opponent, setup):
    battle = Battle(persona(mover="phantom", distance=100), OPPONENTS[opponent], rounds=5, seed=1, setup=setup)
    fired, inferred, _ = shots_and_inferences(battle)
    assert len(fired) > 30 and inferred == fired


def test_a_wall_hit_is_not_taken_for_a_shot():
    battle = Battle(persona(power=0.1, power_boost=0), None, rounds=5, seed=1)

    def blunder(world):
        speed = 8 if world["turn"] // 70 % 2 else -8
        battle.arena.set_intent(1, {"targetSpeed": speed, "turnRate": 0.5, "firepower": 1.3})

    fired, inferred, wall_hits = shots_and_inferences(battle, blunder)
    assert wall_hits > 50 and len(inferred ^ fired) < 0.02 * len(fired)


def test_no_bullet_comes_out_of_a_shadow():
    battle = Battle(persona(gun="scatter", power=0.5), persona(gun="scatter", mover="orbit", thrift="off"), rounds=15)
    hits = shadowed_bins = 0
    for world, brain, events in ticks(battle):
        fire_times = [world["turn"] - each["bullet"]["age"] - 0.5 for each in events if each["kind"] == BULLET_HIT_BOT]
        for wave in waves_in_the_air(brain):
            assessed = brain["danger"]["waves"][wave["serial"] % SLOTS]
            danger = np.diff(assessed["danger_below"])
            if wave["bullet_found"] and wave["fire_time"] in fire_times:
                hits += 1
                shadowed_bins += np.sum(danger[factor_bin(-0.9) : factor_bin(0.9)] == 0)
                assert danger[factor_bin(wave["bullet_factor"])] > 0
    assert hits > 30 and shadowed_bins > 30


def test_the_surfer_stops_exactly_where_it_planned():
    arrivals = 0
    for world, brain, _ in ticks(Battle(persona(), OPPONENTS["sentry"], rounds=2, seed=1)):
        surf = brain["surf"]
        if surf["has_goal"] and surf["stop_turn"] == world["turn"] > surf["planned_turn"]:
            arrivals += 1
            goal, me = surf["plan"][0]["body"], brain["me"]
            assert math.dist((goal["x"], goal["y"]), (me["x"], me["y"])) < 0.01
    assert arrivals > 10


@pytest.mark.parametrize("opponent", ["rammer", "wall-follower", "brawler"])
def test_the_radar_never_loses_its_lock(opponent):
    for world, brain, _ in ticks(Battle(persona(), OPPONENTS[opponent], rounds=3, seed=1)):
        assert brain["senses"]["scanned"] or world["turn"] < 10


def test_an_enemy_beyond_the_radar_is_found():
    result = fight(persona(), OPPONENTS["spinner"], rounds=10, seed=1, setup=Setup(3000, 3000))
    assert result.survival >= 0.9

from math import atan2, cos, degrees, radians, sin
from statistics import mean

import pytest

from personas.game.arena.world import BULLET_HIT_BOT, BULLET_HIT_BULLET, BULLET_HIT_WALL
from personas.game.battle import Battle, fight
from personas.skills import Skill
from tests.personas.genomes import FIXED_POWER, persona

SHIELDER = persona(shield="on")


def orbiter(gun, **genes):
    return persona(**FIXED_POWER | {"gun": gun, "mover": "orbit", "distance": 450, "power": 2} | genes)


def turns_shielded(first, second):
    """Their part of the battle's turns."""
    battle, ups = Battle(first, second, rounds=10, seed=0), []
    while not battle.over:
        battle.advance(10)
        ups.append(bool(battle.brains[0].array[0]["shield"]["up"]))
    return mean(ups)


@pytest.mark.parametrize("gun", ["head-on", "linear", "guess-factor"])
@pytest.mark.parametrize("power", [0.3, 2, 3])
def test_it_stops_a_simple_gun(gun, power):
    sparing_none = persona(shield="on", shield_reserve=100)
    results = [fight(sparing_none, orbiter(gun, power=power), rounds=3, seed=seed) for seed in range(3)]
    # Only shield shots are this light.
    assert mean(result.sides[0].mean_power for result in results) < 0.3
    assert sum(result.sides[1].hits for result in results) < 0.01 * sum(result.sides[1].shots for result in results)


@pytest.mark.parametrize("offset", [0, 0.3])
def test_it_learns_a_gun_that_aims_from_where_it_was(offset):
    """As most hand-written bots do: they turn the gun by last turn's bearing, and move before the bullet leaves."""
    battle = Battle(persona(shield="on", shield_patience=40), None, rounds=1, seed=1)
    battle.advance()
    world, intent = battle.arena.array[0], battle.arena.intent(1)
    target, shooter = world["bots"][:2]
    target["x"], target["y"], shooter["x"], shooter["y"], shooter["direction"] = 100, 300, 550, 200, 90
    intent.adjust_gun_for_body_turn, intent.fire_assist, ends = True, False, []
    for turn in range(600):
        bearing = degrees(atan2(target["y"] - shooter["y"], target["x"] - shooter["x"])) + offset
        swing = radians(bearing - shooter["gun_direction"])
        intent.gun_turn_rate, intent.firepower = degrees(atan2(sin(swing), cos(swing))), 1.5
        intent.target_speed = -6 if turn // 37 % 2 else 6
        battle.advance()
        ends += [
            event["kind"]
            for event in world["events"][: world["event_count"]]
            if event["bot"] == 1 and event["kind"] in (BULLET_HIT_BOT, BULLET_HIT_BULLET, BULLET_HIT_WALL)
        ]
    assert len(ends) > 30 and set(ends[6:]) == {BULLET_HIT_BULLET}


@pytest.mark.parametrize(
    "enemy",
    [orbiter("scatter"), orbiter("head-on", aim_jitter=1), orbiter("head-on", mover="charge")],
    ids=["scatter", "jitter", "rammer"],
)
def test_it_gives_up_on_an_enemy_that_it_cannot_stop(enemy):
    assert turns_shielded(SHIELDER, enemy) < 1 / 3


def test_it_tries_a_gun_with_noise_in_one_round_only():
    enemy = orbiter("head-on", aim_jitter=1, power=1)
    for seed in range(5):
        battle, rounds_tried, was_up = Battle(persona(shield="on", shield_foresight=1), enemy, seed=seed), 0, False
        while not battle.over:
            battle.advance(10)
            is_up = bool(battle.brains[0].array[0]["shield"]["up"])
            rounds_tried, was_up = rounds_tried + (is_up and not was_up), is_up
        assert rounds_tried == 1


def sides_of_an_unreadable_gun(**genes):
    shielder, enemy = persona(shield="on", **genes), orbiter("head-on", aim_jitter=1)
    return [fight(shielder, enemy, rounds=1, seed=seed).sides[1] for seed in range(20)]


def test_it_leaves_in_time_to_dodge_the_bullets_that_have_got_past():
    wary, blind = sides_of_an_unreadable_gun(shield_foresight=1), sides_of_an_unreadable_gun()
    assert mean(side.hits for side in wary) < mean(side.hits for side in blind) - 0.75


def test_patience_is_the_damage_that_it_stands_for():
    impatient, patient = (sides_of_an_unreadable_gun(shield_patience=each) for each in (0, 60))
    assert mean(side.damage for side in impatient) < 32 and 72 < mean(side.damage for side in patient) < 92
    assert mean(side.hits for side in patient) > 4


def test_two_shields_do_not_wait_for_each_other():
    assert all(side.damage > 0 for side in fight(SHIELDER, SHIELDER, rounds=2).sides)


def test_a_handicap_spoils_it():
    assert turns_shielded(persona(Skill.MEDIAN, shield="on"), orbiter("head-on")) < 0.5
    assert turns_shielded(SHIELDER, orbiter("head-on")) > 0.95

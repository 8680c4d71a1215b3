"""The parts do their jobs. Battles are seeded, so these figures are the same on every run."""

from math import degrees
from statistics import mean

import pytest

from personas.game.arena.world import BULLET_HIT_BOT, FIRED
from personas.game.battle import Battle, fight
from personas.game.setup import Setup
from personas.skills import Skill
from soak.opponents.stock import OPPONENTS, PANEL, SIMPLE
from tests.personas.genomes import FIXED_POWER, persona

LEARNERS = ["knn", "anti-surfer", "guess-factor", "neural", "pattern", "lead-grid", "spiking", "rack", "blend"]
DODGERS = ["surf", "heat", "strafe", "phantom"]
RING = 400


def gunner(gun, power=2, **genes):
    return persona(**FIXED_POWER | {"gun": gun, "mover": "orbit", "distance": 500, "power": power} | genes)


def hit_rate(sides):
    sides = list(sides)
    return sum(side.hits for side in sides) / sum(side.shots for side in sides)


def early_and_late_hit_rates(gun):
    """From the middle of a ring that the target runs round in fits and starts, so that no simple lead is right."""
    early, late = [], []
    for seed in range(20):
        battle = Battle(gunner(gun, power=1), None, rounds=1, seed=seed, setup=Setup(1000, 1000, gun_cooling=0.2))
        battle.advance()
        world = battle.arena.array[0]
        shooter, target = world["bots"][:2]
        for bot, x in (shooter, 500), (target, 500 + RING):
            bot["x"], bot["y"], bot["direction"] = x, 500, 90
        hits = {}
        for turn in range(900):
            shooter["intent"]["target_speed"] = 0
            shooter["energy"] = target["energy"] = 100
            speed = (turn + seed) % 9
            target["intent"]["target_speed"], target["intent"]["turn_rate"] = speed, degrees(speed / RING)
            battle.advance()
            for event in world["events"][: world["event_count"]]:
                if event["kind"] in (FIRED, BULLET_HIT_BOT):
                    hits[event["bullet"]["id"]] = int(event["kind"] == BULLET_HIT_BOT)
        outcomes = list(hits.values())
        early += outcomes[:2]
        late += outcomes[len(outcomes) // 2 : -5]
    return mean(early), mean(late)


@pytest.fixture(scope="module")
def head_on_late():
    return early_and_late_hit_rates("head-on")[1]


@pytest.mark.parametrize("gun", LEARNERS)
def test_a_learning_gun_improves_and_beats_head_on(gun, head_on_late):
    early, late = early_and_late_hit_rates(gun)
    assert late > early + 0.2 and late > head_on_late + 0.2, (early, late, head_on_late)


def test_the_geometric_guns_hit_what_they_model():
    def rate(gun, target):
        return hit_rate(fight(gunner(gun), OPPONENTS[target], rounds=10, seed=seed).sides[0] for seed in range(3))

    assert rate("linear", "wall-follower") > 2 * rate("head-on", "wall-follower")
    assert rate("circular", "spinner") > 2 * rate("linear", "spinner")


def test_the_learned_lead_gain_drops_a_lead_that_misses():
    target = gunner("head-on", power=0.1, mover="orbit", orbit_run=0.2)

    def rate(**genes):
        return hit_rate(fight(gunner("pattern", **genes), target, seed=seed).sides[0] for seed in range(30))

    assert rate(lead_gain="learned") > rate() + 0.03


@pytest.mark.parametrize("mover", DODGERS)
def test_a_dodger_is_hit_less_by_a_head_on_gun_than_a_blind_orbiter(mover):
    def taken(mover):
        target = gunner("head-on", power=0.5, mover=mover)
        return hit_rate(fight(gunner("head-on"), target, seed=seed).sides[0] for seed in range(6))

    assert taken(mover) < 0.7 * taken("orbit")


@pytest.mark.parametrize("opponent", SIMPLE, ids=lambda each: each.name)
def test_the_default_takes_95_percent_from_a_simple_bot(opponent):
    assert mean(fight(persona(), opponent, seed=seed).share for seed in range(10)) >= 0.95


def guess_factor_hit_rate_at_range(target, seeds=range(4)):
    """Of the shots fired from 450 to 550 px."""
    shots = hits = 0
    for seed in seeds:
        battle = Battle(gunner("guess-factor"), target, rounds=20, seed=seed)
        world = battle.arena.array[0]
        while not battle.over:
            battle.advance()
            for event in world["events"][: world["event_count"]]:
                bullet = event["bullet"]
                if event["bot"] == 0 and event["kind"] in (FIRED, BULLET_HIT_BOT) and 450 <= bullet["range"] <= 550:
                    shots += event["kind"] == FIRED
                    hits += event["kind"] == BULLET_HIT_BOT
    assert shots > 500
    return hits / shots


def test_the_default_dodges_a_gun_that_hits_the_orbiter():
    assert guess_factor_hit_rate_at_range(persona()) < 0.07
    assert guess_factor_hit_rate_at_range(OPPONENTS["orbiter"]) >= 0.10


def test_the_blend_learns_to_disbelieve_a_gun_that_a_surfer_has_read():
    def rate(gun):
        return hit_rate(
            fight(gunner(gun), gunner("head-on", 0.5, mover="surf"), seed=seed).sides[0] for seed in range(6)
        )

    assert rate("blend") > 2 * rate("anti-surfer")


@pytest.mark.parametrize(
    ("enemy", "without", "having"),
    [
        (gunner("pattern"), {"self_match": "off"}, {"self_match": "on"}),
        (gunner("guess-factor"), {"viewpoints": "off"}, {"viewpoints": "on"}),
        (gunner("scatter", mover="surf"), {"blend_shelter": 0}, {"blend_shelter": 6, "blend_replan": "on"}),
    ],
    ids=["self-match", "viewpoints", "shelter"],
)
def test_a_defence_spares_hits_from_the_gun_that_it_is_for(enemy, without, having):
    def taken(genes):
        return hit_rate(fight(enemy, persona(**genes), seed=seed).sides[0] for seed in range(100))

    assert taken(having) < 0.95 * taken(without)


def test_each_skill_is_well_above_the_one_below():
    weak, median, strong = (
        mean(fight(persona(skill), opponent, seed=seed).share for seed, opponent in enumerate(PANEL)) for skill in Skill
    )
    assert weak + 0.08 < median < strong - 0.08


def test_a_finisher_rams_an_enemy_that_is_out_of_energy():
    def ram_bonus(setting):
        battle = Battle(persona(ram_finisher=setting), None, rounds=1, seed=2)
        battle.advance()
        battle.arena.bots[1].energy = 0.0
        battle.advance(10**6)
        return battle.arena.bots[0].score.ram_kill_bonus

    assert ram_bonus("on") > 0 == ram_bonus("off")


def test_a_shot_is_no_heavier_than_the_kill_needs():
    battle = Battle(persona(power=3, thrift="off"), None, rounds=1, seed=2)
    battle.advance()
    battle.arena.bots[1].energy = 2.0
    battle.advance(10**6)
    assert battle.result().survival == 1 and battle.result().sides[0].mean_power == pytest.approx(0.5, abs=0.01)

"""What the brain believes of classic Robocode, against what the real engine did."""

from collections import Counter
from math import cos, sin
from types import SimpleNamespace

import numpy as np
import pytest

from personas.bot.java import classic
from personas.bot.java.adapters import adapter
from personas.brain.movers.shadows import OWN_BULLET, send_bullet, shadow_of, with_fringe
from personas.brain.waves import WAVE
from personas.game.rules import bullet_speed
from personas.game.setup import Setup
from personas.jit import allocate, by_attribute
from soak.opponents.classic import engine
from soak.opponents.classic.course import BULLET_HIT_BULLET, HIT_WALL
from soak.opponents.classic.robot import ClassicRobot
from tests.personas.bot.java.jdk import needs_robocode
from tests.personas.genomes import persona
from tests.soak.opponents.classic.robots import ORBIT, gunner, robot

pytestmark = needs_robocode
SKIPPING = Setup(width=801)  # the probe's sign to lose every fifth turn and its events
PROBE = """
    long waves = brain.threats.next;
    Brain.think(brain);
    String when = " " + senses.round + " ";
    for (long serial = brain.firstSight ? brain.threats.next : waves; serial < brain.threats.next; serial++) {
        Brain.Wave wave = Brain.threat(brain, serial);
        out.println((wave.real ? "S" : "I") + when + (wave.fireTime + 0.5) + " " + Math.round(wave.power * 1000) / 1e3);
    }
    if (getOthers() == 0) out.println("won" + when + senses.turn);
    boolean foreseen = Math.hypot(nextX - senses.x, nextY - senses.y) < 1e-4;
    if (senses.turn > 1 && energy > 0 && !senses.hitBot && !senses.hitWall && !foreseen) out.println("unforeseen 0");
    nextX = brain.nextX;
    nextY = brain.nextY;
    if (senses.turn == 1) out.println("cycle " + Brain.turnsPerShot(brain.setup, 1.75));
    if (planned != null && planned.spent) {
        Brain.Assessment met = Brain.assessment(brain, planned);
        double beyond = Math.max(low - met.low, met.high - high) * planned.distance * 8 / planned.speed;
        if (!planned.bulletFound && Math.abs(senses.speed) == 8) out.println("beyond " + Math.round(beyond));
        planned = null;
    }
    if (brain.surf.hasGoal && (planned == null || !planned.crossed)) {
        planned = Brain.threat(brain, brain.surf.serials[0]);
        low = brain.surf.plan[0].low;
        high = brain.surf.plan[0].high;
    }
"""
SKIP = "execute(); if (getBattleFieldWidth() == 801 && getTime() % 5 == 0) { forgetTurn(); execute(); }"
FIELDS = "private Brain.Wave planned; private double low, high, nextX, nextY; private double expectedEnergy;"


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    """The exported bot, made to print what it believes."""

    def probed(file, *given):
        source = adapter(file, *given)
        if file == "ClassicRobot.java":
            source = source.replace("Brain.think(brain);", PROBE).replace("execute();", SKIP)
        return source.replace("private double expectedEnergy;", FIELDS)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(classic, "adapter", probed)
        folder = classic.export_classic(persona(gun_heat_waves="on", power=2), tmp_path_factory.mktemp("probe"))
    yield ClassicRobot.open(classic.jar_in(folder))
    engine.stop_engine()


def watch(ours, enemy, rounds, setup=Setup()):  # noqa: B008
    result, course = engine._fight_with_course([ours, enemy], [0, 1], rounds, 1, setup)
    lines = [line.split() for line in (engine._ENGINE.jvm.battle_folder / "0.txt").read_text().splitlines()]
    said = {word: [tuple(map(float, line[1:])) for line in lines if line[:1] == [word]] for word in WORDS}
    theirs = course.bullets[course.bullets["owner"] == 1]
    shots = [(shot["round"], shot["turn"], round(shot["power"], 3)) for shot in theirs]
    return SimpleNamespace(result=result, course=course, shots=shots, **said)


WORDS = "S", "I", "won", "unforeseen", "cycle", "beyond"


@pytest.fixture(scope="module")
def orbiter(tmp_path_factory):
    return robot("Orbiter", gunner(move=ORBIT, power=1.75), folder=tmp_path_factory.mktemp("robots"))


@pytest.fixture(scope="module")
def duel(probe, orbiter):
    return watch(probe, orbiter, 6)


def test_it_knows_where_it_will_be(duel):
    assert not duel.unforeseen


def test_it_sees_each_shot_and_no_other(duel):
    # A shot on the turn that the shooter dies cannot be seen.
    assert set(duel.S) <= set(duel.shots) and len(duel.S) >= len(duel.shots) - 6 > 50


def test_it_expects_a_rounds_first_shot_on_the_very_turn(duel):
    def firsts(shots):
        return [min(turn for round_, turn, _ in shots if round_ == number) for number in range(1, 7)]

    assert firsts(duel.I) == firsts(duel.shots)


def test_thrift_knows_the_guns_cycle(duel):
    (usual, _), *_ = Counter(np.diff([turn for _, turn, _ in duel.shots]).tolist()).most_common()
    assert duel.cycle[0] == pytest.approx((usual,))


def test_it_thinks_no_more_once_it_has_won(duel):
    last_turns = duel.course.states[duel.course.last_rows, 0]
    assert duel.won == [(state["round"], state["turn"]) for state in last_turns]


def test_a_running_surfer_covers_no_more_of_a_wave_than_it_planned_to(duel):
    assert len(duel.beyond) > 20 and np.mean(np.array(duel.beyond) > 2) < 0.1


def test_inactivity_is_no_shot(probe):
    idler = robot(
        "Idler", gunner(move=ORBIT, aim="bearing + 2").replace("setFire(2)", "if (getTime() > 70) setFire(2)")
    )
    watched = watch(probe, idler, 2, Setup(inactivity_turns=20))
    drains = np.isclose(np.diff(watched.course.states["energy"][:, 1]), -0.1)
    assert drains.sum() > 50 and watched.S and set(watched.S) <= set(watched.shots)


def test_our_hit_on_a_skipped_turn_is_no_shot(probe):
    watched = watch(probe, robot("Stander", gunner(power=1.75)), 5, SKIPPING)
    assert watched.result.sides[0].hits > 20
    assert {power for _, _, power in watched.S} <= {power for _, _, power in watched.shots}


def test_it_reads_a_shot_that_is_fired_into_a_wall(probe):
    move = (
        "if (getVelocity() == 0) direction = -direction; setAhead(direction * 900); setMaxVelocity(8 - getTime() % 3);"
    )
    watched = watch(probe, robot("Bumper", "int direction = 1;" + gunner(move=move, power=0.7)), 8)
    states = watched.course.states[:, 1]
    bumps = {(state["round"], state["turn"] - 1) for state in states[states["state"] == HIT_WALL]}
    at_walls = {shot for shot in watched.shots if shot[:2] in bumps and shot[1] > 50}
    assert at_walls and at_walls <= set(watched.S)


def test_bullets_collide_in_a_shadow_and_half_of_the_time_in_its_fringe():
    scatterer = robot("Scatterer", gunner(move=ORBIT, aim="bearing + 0.2 * (Math.random() - 0.5)", power=0.5))
    ours = persona(gun="head-on", mover="orbit", power=0.5, power_boost=0, thrift="off")
    _, course = engine._fight_with_course([ours, scatterer], [0, 1], 40, 1, Setup())
    own, wave, met = (
        by_attribute(allocate(OWN_BULLET)),
        by_attribute(allocate(WAVE)),
        {"shadow": [], "fringe": [], "open": []},
    )
    for theirs in course.bullets[course.bullets["owner"] == 1]:
        # Seen along the bullet's own line, so that it has the guess factor 0.
        wave.x, wave.y, wave.fire_time, wave.way = theirs["x"], theirs["y"], theirs["turn"] - 0.5, 1
        wave.sight_x, wave.sight_y = sin(theirs["heading"]), cos(theirs["heading"])
        wave.speed = bullet_speed(theirs["power"])
        near = course.bullets[(course.bullets["owner"] == 0) & (course.bullets["round"] == theirs["round"])]
        for shot in near[(near["end_turn"] >= theirs["end_turn"]) & (abs(near["turn"] - theirs["turn"]) < 12)]:
            heading, speed = shot["heading"], bullet_speed(shot["power"])
            send_bullet(own, shot["x"], shot["y"], sin(heading), cos(heading), speed, int(shot["turn"]))
            low, high = shadow_of(own, wave)
            outer_low, outer_high = with_fringe(own, wave, low, high)
            collided = theirs["fate"] == shot["fate"] == BULLET_HIT_BULLET and theirs["end_turn"] == shot["end_turn"]
            if collided or theirs["fate"] != BULLET_HIT_BULLET:
                met["shadow" if low < 0 < high else "fringe" if outer_low < 0 < outer_high else "open"].append(collided)
    assert min(map(len, met.values())) > 40
    assert np.mean(met["shadow"]) > 0.9 and 0.3 < np.mean(met["fringe"]) < 0.7 and np.mean(met["open"]) < 0.005

"""The shield and evasion, against guns and chasers as people write them for classic Robocode."""

import pytest

from soak.opponents.classic.engine import fight_classic, stop_engine
from tests.personas.bot.java.jdk import needs_robocode
from tests.personas.genomes import persona
from tests.soak.opponents.classic.robots import ORBIT, gunner, robot

pytestmark = needs_robocode
SHIELDER = persona(shield="on")
LEAD = "bearing + e.getVelocity() * Math.sin(e.getHeadingRadians() - bearing) / 14"


@pytest.fixture(scope="module", autouse=True)
def _no_jvm_left():
    yield
    stop_engine()


@pytest.mark.parametrize(
    ("gun", "lessons"),
    [
        (gunner(move=ORBIT), 0),
        (gunner(aim=LEAD), 0),
        (gunner(move=ORBIT, adjusted=False), 3),
        (gunner(move=ORBIT, aim="bearing + 0.0124"), 3),
        (gunner(move=ORBIT, aim="(float) bearing"), 1),
    ],
    ids=["head-on", "standing and leading", "carried by its turn", "offset", "rounded"],
)
def test_it_stops_every_bullet_once_it_has_read_the_gun(gun, lessons):
    ours, theirs = fight_classic([SHIELDER, robot("Gunner", gun)], rounds=4, seed=3).sides
    assert ours.measures["stopped"] > 0.9 and theirs.shots > 25 and theirs.hits <= lessons


def test_it_scores_with_the_shots_that_it_can_spare():
    enemy = robot("Gunner", gunner(move=ORBIT))
    sparing, not_sparing = (
        fight_classic([persona(shield="on", shield_delay=delay), enemy], rounds=4, seed=3).sides for delay in (0.7, 0)
    )
    assert sparing[0].damage > not_sparing[0].damage + 40 and sparing[1].hits == 0


def test_it_leaves_a_gun_that_it_cannot_read_to_the_mover():
    enemy = robot("Gunner", gunner(move=ORBIT, aim="bearing + 0.02 * Math.random()"))
    result = fight_classic([SHIELDER, enemy], rounds=10, seed=3)
    assert result.sides[0].measures["stopped"] < 0.5 and result.share > 0.9


def test_evasion_concedes_less_to_a_chaser_than_an_orbit_does():
    chaser = robot(
        "Chaser", gunner(aim=LEAD, power=3, move="setTurnRightRadians(e.getBearingRadians()); setAhead(99);")
    )
    evading, orbiting = (
        fight_classic([persona(evade=evade), chaser], rounds=100, seed=3).sides[1].score for evade in ("on", "off")
    )
    assert evading < 0.85 * orbiting

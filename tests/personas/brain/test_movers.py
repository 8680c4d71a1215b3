"""Each mover's genes change how it looks and what hits it."""

import numpy as np
import pytest

from personas.game.battle import Battle, fight
from tests.personas.genomes import FIXED_POWER, persona

SIZE = np.array([800, 600])


def plain(mover, gun="head-on", **genes):
    return persona(
        **FIXED_POWER | {"gun": gun, "mover": mover, "distance": 450, "power": 0.5, "ram_finisher": "off"} | genes
    )


def tracks(first, second):
    """Each side's places, once both have had time to get where they want to be."""
    battle, places = Battle(first, second, rounds=3, seed=3), []
    world = battle.arena.array[0]
    while not battle.over:
        battle.advance(5)
        if world["turn"] > 100:
            places.append([(bot["x"], bot["y"]) for bot in world["bots"][:2]])
    return np.array(places).swapaxes(0, 1)


def hit_rate(shooter, target, seed=0):
    side = fight(shooter, target, rounds=30, seed=seed).sides[0]
    return side.hits / side.shots


@pytest.mark.parametrize(("axis", "flip"), [("centre", (-1, -1)), ("left-right", (-1, 1)), ("top-bottom", (1, -1))])
def test_the_mirror_keeps_to_the_reflection(axis, flip):
    mine, theirs = (
        tracks(plain("mirror", mirror_axis=axis, mirror_gap=0), plain("oscillate", distance=300, oscillate_speed=6))
        - SIZE / 2
    )
    assert np.median(np.hypot(*(mine - theirs * flip).T)) < 20


@pytest.mark.parametrize("gun", ["head-on", "linear", "circular"])
def test_stop_and_go_foils_the_simple_guns(gun):
    shooter = plain("orbit", gun, power=2)
    assert hit_rate(shooter, plain("stop-and-go")) < 0.35 * hit_rate(shooter, plain("orbit"))


def test_minimum_risk_likes_walls_and_corners_by_its_genes():
    def gaps(**genes):
        places = tracks(plain("minimum-risk", risk_range=0.3, **genes), plain("orbit"))[0]
        gaps = np.minimum(places, SIZE - places)
        return gaps.min(axis=1).mean(), np.hypot(*gaps.T).mean()

    in_the_open, by_walls, in_corners = gaps(risk_wall_liking=-4), gaps(risk_wall_liking=4), gaps(risk_corner_liking=4)
    assert by_walls[0] < 60 and in_the_open[0] > 150
    assert in_corners[1] < 0.8 * by_walls[1]


def test_the_pursuer_dodges_on_the_way_in():
    shooter = plain("orbit", "linear", power=2)
    rates = [[hit_rate(shooter, plain("pursue", pursue_caution=each), seed) for seed in range(10)] for each in (80, 0)]
    ratios = np.divide(*rates)
    assert ratios.max() < 0.8 and ratios.mean() + 2.26 * ratios.std(ddof=1) / np.sqrt(10) < 0.7  # its 95% bound


def test_the_pursuer_heads_its_target_off():
    def distance(lead):
        chaser = plain("pursue", pursue_lead=lead, pursue_caution=0)
        return fight(chaser, plain("walls"), rounds=30).sides[0].mean_distance

    assert distance(1) < 0.9 * distance(0)

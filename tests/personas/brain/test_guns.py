"""The guns and correctors that are meant for one kind of enemy."""

import pytest

from personas.game.battle import fight
from tests.personas.brain.test_skill import gunner, hit_rate
from tests.personas.genomes import FIXED_POWER, persona


def rate(shooter, target, battles=6):
    return hit_rate(fight(shooter, target, seed=seed).sides[0] for seed in range(battles))


@pytest.mark.parametrize(("axis", "delay"), [("centre", 0), ("left-right", 30), ("top-bottom", 15)])
def test_the_anti_mirror_gun_hits_a_copy_of_a_surfer(axis, delay):
    """Its plan must last for most of the flight, so it fires light and looks three waves ahead."""
    mirror = gunner("scatter", power=1, mover="mirror", mirror_axis=axis, mirror_delay=delay)
    plain, knowing = (
        persona(**FIXED_POWER, power=0.5, surf_waves=3, blend_anti_mirror=switch) for switch in ("off", "on")
    )
    assert rate(knowing, mirror) > 1.3 * rate(plain, mirror)


def test_the_horizon_corrects_a_lead_that_always_falls_short():
    halved = {"lead_gain": "table"} | {f"lead_gain_{band}": 0.5 for band in range(5)}
    target = gunner("head-on", power=0.1, mover="walls")
    assert rate(gunner("pattern", horizon="on", **halved), target) > 1.5 * rate(gunner("pattern", **halved), target)

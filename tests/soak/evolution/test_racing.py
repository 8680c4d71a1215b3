import random
from statistics import fmean, median

import pytest

from archive_server.models import Sample
from archive_server.promotion import Tier, floor_of, tier_of
from archive_server.scorecard import Scorecard
from personas.roles import Role
from personas.skills import Skill
from soak.racing import UNKNOWN, Step, first_block_stage, next_step
from tests.archive_server.builders import PANEL_SIZE, spec

SPEC, BLOCK = spec(), list(range(PANEL_SIZE))


def fight(tally, rng, truth, opponents, held_out=False, distance=280):
    for opponent in opponents:
        share = min(max(rng.gauss(truth, 0.08), 0), 1)
        fixed = {"seed": 0, "survival": 0.5, "power": 1, "turns": 1}
        tally.add(Sample(opponent=opponent, held_out=held_out, share=share, distance=distance, **fixed))


def race(rng, lead, distance=280, prior=UNKNOWN, elite_blocks=8):
    """Returns how it ended, and the challenger's battles."""
    elite, challenger = (Scorecard(SPEC, Skill.STRONG, Role.TANK) for _ in range(2))
    fight(elite, rng, 0.5, BLOCK * elite_blocks)
    fight(challenger, rng, 0.5 + lead, first_block_stage(None, BLOCK), distance=distance)
    while True:
        standing, rival = challenger.standing(), elite.standing()
        if tier_of(SPEC.rules, standing) == Tier.ELIGIBLE and floor_of(SPEC.rules, standing) > rival.mean:
            return "promoted", standing.samples
        step = next_step(SPEC.rules, standing, rival, prior)
        if step not in (Step.SELECT, Step.HOLD_OUT):
            return step, standing.samples
        opponents = BLOCK if standing.blocks else first_block_stage(standing, BLOCK)
        fight(challenger, rng, 0.5 + lead, opponents, step == Step.HOLD_OUT, distance)
        if standing.blocks >= rival.blocks:
            fight(elite, rng, 0.5, BLOCK)


@pytest.mark.parametrize(("lead", "low", "high"), [(-0.02, 0, 0.02), (0.03, 0.6, 1), (0.06, 0.88, 1)])
def test_a_weaker_challenger_is_rarely_promoted_and_a_better_one_is(lead, low, high):
    rng = random.Random(0)
    assert low <= fmean(race(rng, lead)[0] == "promoted" for _ in range(200)) <= high


def test_a_mature_cell_seldom_swaps_its_elite_for_an_equal_but_still_takes_a_far_better_child():
    def promoted(lead, maturity):
        rng = random.Random(0)
        return fmean(race(rng, lead, prior=UNKNOWN.matured(maturity))[0] == "promoted" for _ in range(200))

    assert promoted(0, maturity=0.8) < promoted(0, maturity=0) / 3
    assert promoted(0.15, maturity=0.8) > 0.8


def test_a_narrow_lead_must_last_longer_against_a_well_measured_elite():
    def blocks_to_win(elite_blocks):
        rng = random.Random(0)
        ends = [race(rng, 0.015, elite_blocks=elite_blocks) for _ in range(60)]
        return median(battles for end, battles in ends if end == "promoted") / PANEL_SIZE

    assert blocks_to_win(8) < 12 < 18 < blocks_to_win(40)


def test_a_hopeless_child_is_dropped_within_its_first_block():
    rng = random.Random(0)
    assert max(race(rng, -0.15)[1] for _ in range(100)) < PANEL_SIZE


def test_a_strong_child_on_a_border_is_not_raced():
    step, battles = race(random.Random(0), 0.2, distance=395)
    assert (step, battles < PANEL_SIZE) == (Step.OUT_OF_ROLE, True)

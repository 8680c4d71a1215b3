import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from soak.lab.sequential import Design, Stop, Verdict

NOISE = np.array([0.0, 0.01, 0.02, 0.05, 0.08, 0.1, 0.12, 0.15])  # of a paired difference, by opponent


def run_to_the_end(design, shift, dice):
    differences = shift + dice.normal(size=(design.most_blocks(len(NOISE)), len(NOISE))) * NOISE
    blocks = next(n for n in range(1, len(differences) + 1) if design.stop(differences[:n]))
    return design.estimate(differences[:blocks])


def test_looking_after_every_block_rarely_finds_what_is_not_there():
    dice = np.random.default_rng(1)
    verdicts = [run_to_the_end(Design(), 0.0, dice).verdict for _ in range(400)]
    assert verdicts.count(Verdict.UNDECIDED) >= 380


def test_two_points_are_found_and_the_interval_holds_them():
    dice = np.random.default_rng(2)
    estimates = [run_to_the_end(Design(), -0.02, dice) for _ in range(200)]
    assert sum(estimate.verdict is Verdict.WORSE for estimate in estimates) >= 160
    assert sum(estimate.low <= -0.02 <= estimate.high for estimate in estimates) >= 190


def test_a_fixed_test_against_one_opponent_is_the_paired_t_test():
    differences = np.random.default_rng(3).normal(0.03, 0.1, size=25)
    estimate = Design(battles=25).estimate(differences[:, None])
    assert (estimate.low, estimate.high) == pytest.approx(stats.ttest_1samp(differences, 0).confidence_interval())


def test_a_true_difference_of_the_mde_is_found_four_times_in_five():
    dice, design = np.random.default_rng(4), Design(battles=160)
    mde = np.mean([run_to_the_end(design, 0.0, dice).detectable() for _ in range(50)])
    found = np.mean([run_to_the_end(design, mde, dice).verdict is Verdict.BETTER for _ in range(500)])
    assert 0.74 < found < 0.86


def test_a_sweep_shares_the_false_alarms_between_its_arms():
    dice, design = np.random.default_rng(5), Design(battles=40, comparisons=5)
    sweeps = [[run_to_the_end(design, 0.0, dice).verdict for _ in range(5)] for _ in range(300)]
    assert sum(set(verdicts) != {Verdict.UNDECIDED} for verdicts in sweeps) <= 24  # uncorrected: about 68


def test_noise_too_great_for_the_resolution_stops_at_the_cap():
    differences = np.tile([[0.5], [-0.5]], (25, 1))
    design = Design(cap=50)
    assert (design.stop(differences[:49]), design.stop(differences)) == (None, Stop.CAP)


@given(st.lists(st.tuples(*[st.integers(-1000, 1000).map(lambda n: n / 1000)] * 3), min_size=2), st.booleans())
def test_swapping_the_arms_mirrors_the_interval(differences, fixed):
    design = Design(battles=6 if fixed else None)
    forward, backward = design.estimate(differences), design.estimate(-np.array(differences))
    assert -1 <= forward.low <= forward.difference <= forward.high <= 1
    assert (forward.low, forward.high) == (-backward.high, -backward.low)

import math

import pytest
from scipy import stats

from soak.lab.stats import bounded, mean_interval, share_interval, wilson


def test_intervals_agree_with_scipy():
    shares = [0.4, 0.55, 0.61, 0.38, 0.7]
    mean, rate = mean_interval(shares), wilson(7, 20)
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(shares, 0).confidence_interval())
    assert (rate.low, rate.high) == pytest.approx(stats.binomtest(7, 20).proportion_ci(method="wilson"))


def test_one_battle_says_nothing_about_the_spread():
    assert mean_interval([0.5]).high == math.inf
    one = share_interval([0.5])
    assert (one.low, one.high, one.percent()) == (0, 1, "50.0%")


@pytest.mark.parametrize("battles", [2, 4, 100])
def test_battles_that_all_end_alike_leave_the_doubt_of_an_exact_binomial_test(battles):
    doubt = stats.binomtest(0, battles).proportion_ci(method="exact").high
    won, tied = share_interval([1] * battles), bounded(mean_interval([0] * battles), least=-1)
    assert (won.low, won.high, tied.low, tied.high) == pytest.approx((1 - doubt, 1, -doubt, doubt))

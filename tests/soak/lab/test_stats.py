import math

import pytest
from scipy import stats

from soak.lab.stats import mean_interval, share_interval, wilson


def test_intervals_agree_with_scipy():
    shares = [0.4, 0.55, 0.61, 0.38, 0.7]
    mean, rate = mean_interval(shares), wilson(7, 20)
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(shares, 0).confidence_interval())
    assert (rate.low, rate.high) == pytest.approx(stats.binomtest(7, 20).proportion_ci(method="wilson"))


def test_one_battle_says_nothing_about_the_spread():
    assert mean_interval([0.5]).high == math.inf
    one = share_interval([0.5])
    assert (one.low, one.high, one.percent()) == (0, 1, "50.0%")

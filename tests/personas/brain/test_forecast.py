import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personas.brain.learning.forecast import (
    chance_within,
    correct,
    forecast_of,
    forecaster_of,
    likeliest_factor,
    predict,
)
from personas.brain.learning.profile import BINS, BINS_PER_FACTOR, EDGE
from personas.jit import allocate, by_attribute

FACTORS = (np.arange(BINS) + 0.5) / BINS_PER_FACTOR - EDGE


def forecasting(weights):
    forecaster, forecast = (by_attribute(allocate(kind(len(weights)))) for kind in (forecaster_of, forecast_of))
    forecaster.clues = len(weights)
    forecaster.weights[: len(weights)] = weights
    np.fill_diagonal(forecaster.doubt, 1)
    return forecaster, forecast


def test_it_learns_which_clues_to_believe_disbelieve_and_ignore():
    rng, truth = np.random.default_rng(0), np.array([2.0, -2.0, 0.0])
    forecaster, forecast = forecasting([0, 0, 0])
    for _ in range(400):
        forecast.clues[:3] = np.exp(-(((FACTORS - rng.uniform(-1, 1, (3, 1))) / 0.3) ** 2))
        predict(forecaster, forecast)
        odds = np.exp(truth @ forecast.clues[:3])
        correct(forecaster, forecast, rng.choice(FACTORS, p=odds / odds.sum()), 1.0, 0.001)
    assert forecaster.weights[:3] == pytest.approx(truth, abs=0.5)


@given(st.lists(st.floats(-1000, 1000), min_size=1, max_size=4), st.floats(-EDGE, EDGE))
def test_chances_add_up_to_one_whatever_the_weights(weights, border):
    forecaster, forecast = forecasting(weights)
    forecast.clues[: len(weights)] = np.random.default_rng(0).random((len(weights), BINS))
    predict(forecaster, forecast)
    below, above = (chance_within(forecaster, border + side * 3, 3) for side in (-1, 1))
    assert min(below, above) >= 0 and below + above == pytest.approx(1)


@given(st.integers(0, 2**32), st.floats(0.01, 2))
def test_the_likeliest_factor_has_the_most_chance(seed, half_width):
    forecaster, forecast = forecasting([3.0])
    forecast.clues[0] = np.random.default_rng(seed).random(BINS)
    predict(forecaster, forecast)
    most = max(chance_within(forecaster, factor, half_width) for factor in FACTORS if abs(factor) < 1)
    assert chance_within(forecaster, likeliest_factor(forecaster, half_width, -2, 2, 0), half_width) > most - 1e-6

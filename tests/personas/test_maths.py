import math

from hypothesis import given
from hypothesis import strategies as st

from personas import maths

angles = st.floats(-20, 20)
coordinates = st.floats(-5000, 5000).filter(lambda value: abs(value) > 1e-9)


@given(angles)
def test_sine_and_cosine_agree_with_the_system(angle):
    expected = math.cos(angle), math.sin(angle)
    assert math.dist(maths.cos_sin(angle), expected) < 3e-16
    assert math.dist(maths.rough_cos_sin(angle), expected) < 1e-7


@given(coordinates, coordinates)
def test_arctangents_agree_with_the_system(y, x):
    assert abs(maths.atan2(y, x) - math.atan2(y, x)) < 1e-15
    assert abs(maths.rough_atan2(y, x) - math.atan2(y, x)) < 1e-7


def test_the_axes_are_exact():
    for y, x in (0, 1), (1, 0), (0, -1), (-1, 0), (0, 0):
        assert maths.atan2(y, x) == math.atan2(y, x)


@given(st.floats(-40, 20))
def test_the_exponential_agrees_with_the_system(x):
    assert math.isclose(maths.rough_exp(x), math.exp(x), rel_tol=1e-6)


@given(st.floats(-1e6, 1e6), st.integers(1, 100))
def test_a_bin_is_always_in_range(value, bins):
    assert 0 <= maths.bin_of(value, -1.0, 1.0, bins) < bins

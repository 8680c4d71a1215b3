from math import inf

from hypothesis import given
from hypothesis import strategies as st

from personas.skills import Handicap, handicap_at, parse_skill


def test_the_named_skills_are_points_on_the_dial():
    assert [parse_skill(text) for text in ("-0.0", " .5", 1, "WEAK ")] == ["weak", "median", "strong", "weak"]
    named = [handicap_at(parse_skill(name)) for name in ("weak", "median", "strong")]
    assert named == [Handicap(2, 24, 12), Handicap(10, 12, 6), Handicap(inf, 0, 1)]


@given(st.floats(0, 0.999), st.floats(0.001, 1))
def test_no_handicap_grows_with_skill(level, step):
    lower, higher = handicap_at(level), handicap_at(min(level + step, 1))
    assert lower.warning <= higher.warning
    assert lower.aim_noise > higher.aim_noise
    assert lower.planning_interval >= higher.planning_interval >= 1

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personas.roles import CELLS, Behaviour, Role, role_of


@pytest.mark.parametrize(
    ("distance", "power", "role"), [(-1, -1, "tank"), (1, 1, "support"), (-1, 1, "damage"), (1, -1, "utility")]
)
@pytest.mark.parametrize("target", Role)
def test_behaviour_decides_the_role_whatever_the_target(distance, power, role, target):
    assert role_of(Behaviour(distance, power), target) == role


@pytest.mark.parametrize(
    ("distance", "power", "target", "role"),
    [
        (0, 1, "damage", "damage"),
        (0, 1, "support", "support"),
        (0, 1, "tank", "support"),
        (0, -1, "damage", "tank"),
        (-1, 0, "utility", "tank"),
        (1, 0, "damage", "support"),
        (0, 0, "utility", "utility"),
    ],
)
def test_a_tie_goes_to_the_target_if_it_is_tied_else_to_the_first(distance, power, target, role):
    assert role_of(Behaviour(distance, power), Role(target)) == role


@given(st.floats(-500, 500), st.floats(-3, 3), st.sampled_from(Role))
def test_every_preference_is_inside_its_role(distance, power, target):
    preference = Behaviour(distance, power)
    assert min(preference.depth_in(role_of(preference, target))) >= 0


def test_cells_are_named_by_role_and_skill():
    assert len(set(CELLS)) == 12
    assert (str(CELLS[2]), CELLS[2].title) == ("tank-strong", "Tank-Strong")

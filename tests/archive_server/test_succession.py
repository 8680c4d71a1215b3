"""An elite keeps its cell until it is really beaten or really out of its role, and nobody far weaker follows it."""

import pytest

from archive_server.floor_rules import FloorRules
from personas.roles import Role
from tests.archive_server.builders import begin, blocks, campaign, elite_ids, persona, send

ON_THE_BORDER = (61, 0.7)  # inside the margin, and short of what it takes to enter


def scored(share, depth):
    return blocks(1, share, held_out=True, depth=depth) + blocks(1, share, depth=depth)


@pytest.fixture
def carried(archive):
    elite = send(archive, persona(1), campaign(0.81, depth=(64, 0.7))).persona
    begin(archive)
    return elite


def test_an_elite_on_its_border_keeps_its_cell_in_the_next_epoch(archive, carried):
    send(archive, carried, scored(0.81, ON_THE_BORDER), epoch=2)
    send(archive, persona(2), campaign(0.5), epoch=2)
    send(archive, persona(3), campaign(0.81), epoch=2)
    assert elite_ids(archive) == {"tank-strong": carried}


@pytest.mark.parametrize(("emitter", "held"), [("starter", {"tank-strong": 2}), ("user", {})])
def test_a_starter_has_only_to_keep_its_cell_and_any_other_to_take_it(archive, emitter, held):
    send(archive, persona(0), blocks(1, 0.5, role=Role.SUPPORT))
    begin(archive, [persona(1, emitter=emitter)])
    send(archive, 2, campaign(0.8, depth=ON_THE_BORDER), epoch=2)
    assert elite_ids(archive) == held


def test_one_poor_block_does_not_put_an_elite_out_of_its_role_and_many_do(archive, carried):
    assert send(archive, carried, scored(0.81, (55, 0.7)), epoch=2).outcome == "promoted"
    assert send(archive, carried, blocks(20, 0.81, depth=(55, 0.7)), epoch=2).outcome == "demoted"


@pytest.mark.parametrize("depth", [(30, 0.7), (-30, 0.7)])
def test_one_that_is_really_out_of_its_role_is_followed_by_its_near_equal_alone(archive, carried, depth):
    send(archive, carried, scored(0.81, depth), epoch=2)
    send(archive, persona(2), campaign(0.5), epoch=2)
    assert elite_ids(archive) == {}
    relative = send(archive, persona(3, parents=[carried]), campaign(0.79), epoch=2).persona
    assert elite_ids(archive) == {"tank-strong": relative}


def test_a_weak_elite_of_the_past_does_not_come_back_when_a_strong_one_leaves_its_role(archive):
    send(archive, persona(1), campaign(0.5) + blocks(60, 0.5))
    send(archive, persona(2), campaign(0.81, depth=(64, 0.7)))
    assert send(archive, 2, blocks(10, 0.81, depth=(40, 0.7))).outcome == "demoted"
    assert elite_ids(archive) == {}


def test_a_cell_in_which_nobody_can_be_so_strong_is_filled_in_the_end(archive, carried):
    send(archive, carried, scored(0.81, (30, 0.7)), epoch=2)
    outcomes = [send(archive, persona(number), campaign(0.72), epoch=2).outcome for number in range(2, 12)]
    assert outcomes[:5] == ["candidate"] * 5 and len(elite_ids(archive)) == 1


def test_an_epoch_of_an_earlier_release_keeps_its_own_rule(archive, carried):
    begin(archive, rules=FloorRules(caution=1.3, fair_chance=0.25))
    assert archive.epoch().spec.rules.model_dump()["fair_chance"] == 0.25
    send(archive, carried, campaign(0.81, depth=ON_THE_BORDER), epoch=3)
    assert send(archive, persona(2), campaign(0.5), epoch=3).outcome == "promoted"
    assert send(archive, persona(3), campaign(0.501), epoch=3).outcome == "promoted"

from types import SimpleNamespace

import pytest

from soak.search.activity import Series
from soak.search.learner import Learner
from soak.search.schedule import FLOORS, Earnings, Turns
from tests.soak.search.landscape import begin, soak


def battles(count, cost=1):
    series = Series([SimpleNamespace(cost=cost, replays=False)] * count)
    series.results = dict.fromkeys(range(count), SimpleNamespace(turns=0, cpu_seconds=cost))
    return iter([[series]])


def test_turns_go_by_cost_and_one_with_nothing_to_offer_saves_up_none():
    turns, taken = Turns(lambda bout: bout.cost), []
    for turn in range(300):
        makers = {"late": lambda turn=turn: turn >= 100 and battles(10, cost=3), "ready": lambda: battles(10)}
        name, activity = turns.take({"late": 1, "ready": 1}, makers)
        list(activity)
        taken.append(name)
    assert 49 <= taken[100:].count("late") <= 51


def test_battles_follow_the_gain_for_the_cpu_and_each_part_keeps_its_floor():
    earnings = Earnings()

    def spend(gains):
        for _ in range(400):
            for part, seconds in {"grid": 8, "map": 1, "counters": 1}.items():
                list(earnings.spending(part, battles(1, seconds)))
                earnings.earn(part, gains.get(part, 0))
        return {part: share - FLOORS[part] for part, share in earnings.shares.items()}

    free = 1 - sum(FLOORS.values())
    assert spend({"grid": 8e-4, "map": 1e-4}) == pytest.approx(
        {"grid": free / 2, "map": free / 2, "counters": 0}, abs=0.01
    )
    assert spend({"counters": 1e-3}) == pytest.approx({"grid": 0, "map": 0, "counters": free}, abs=0.01)
    assert not earnings.nothing_pays
    spend({})
    assert earnings.nothing_pays


def test_a_closing_soak_sharpens_every_shown_score_though_its_verdict_is_never_finished(archive, landscape):
    def held_out():
        return [each.standing.held_out_blocks for each in archive.overview().elites.values()]

    begin(archive, landscape, league=False, from_scratch=False)
    soak(archive, landscape, 600)
    before, learner, duels = held_out(), Learner(archive, seed=0), 0
    learner.schedule.close(10_000)
    for _ in range(1500):
        assignment = learner.take()
        learner.finish(assignment, landscape.fight(assignment.bout))
        learner.flush()
        duels += not assignment.is_sample
    assert duels == pytest.approx(900, abs=50)
    assert len(before) >= 8 and min(held_out()) >= min(before) + 3

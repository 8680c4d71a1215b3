from types import SimpleNamespace

import pytest

from soak.search.activity import Series
from soak.search.schedule import FLOORS, Earnings, Turns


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

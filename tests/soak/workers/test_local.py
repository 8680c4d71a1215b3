import json
import re
import signal
from pathlib import Path

import pytest

from personas import version
from personas.errors import PersonasError
from personas.genome import Genome
from personas.persona import Persona
from soak.opponents.stock import SIMPLE
from soak.workers import open_pool
from tests.processes import assert_all_end, battle_workers, is_alive, python, wait_until
from tests.soak.workers.bouts import Dies, NamesItsModules, Raises, RunsAway, cheap_bouts


@pytest.fixture(scope="module")
def pool():
    with open_pool(2) as pool:
        yield pool


def digests(results):
    return [result.digest for result in results]


def test_one_worker_or_two_give_the_battles_of_this_process(pool):
    bouts = cheap_bouts(20)
    expected = digests(bout.fight() for bout in bouts)
    assert len(set(expected)) == 20
    assert digests(pool.fight_all(bouts)) == expected
    before = set(battle_workers())
    with open_pool(1) as single:
        assert digests(single.fight_all(bouts)) == expected
        started = set(battle_workers()) - before
    assert started
    assert not any(map(is_alive, started))


def test_workers_never_import_ribs(pool):
    (modules,) = pool.fight_all([NamesItsModules(SIMPLE[0], SIMPLE[1], 1)])
    assert "numba" in modules
    assert "ribs" not in modules


@pytest.mark.parametrize(("kind", "cause"), [(Raises, "a bug"), (Dies, "crashed"), (RunsAway, "ran away")])
def test_a_bad_battle_is_reported_and_the_rest_go_on(pool, kind, cause):
    culprit = Persona(Genome({"distance": 321.5}), name="culprit")
    pool.submit(kind(culprit, SIMPLE[0], 1, seed=987654), "bad")
    for number, bout in enumerate(cheap_bouts(4)):
        pool.submit(bout, number)
    outcomes = {}
    while pool.pending:
        outcomes |= {outcome.tag: outcome for outcome in pool.collect()}
    failure = outcomes.pop("bad").failure
    assert cause in failure
    assert "seed 987654" in failure
    assert Genome.from_json(json.loads(re.search(r"\{.*?\}\}", failure)[0])) == culprit.genome
    assert [outcomes[number].result.digest for number in range(4)] == digests(b.fight() for b in cheap_bouts(4))


@pytest.mark.parametrize(("sent", "survives"), [(signal.SIGKILL, False), (signal.SIGINT, True)])
def test_a_signalled_worker_loses_no_battle(pool, sent, survives):
    bouts = cheap_bouts(30)
    wait_until(lambda: list(pool.fight_all(bouts)) and len(battle_workers()) == 2, "two workers")
    results = pool.fight_all(bouts)
    first = next(results)
    victim = min(battle_workers(), key=lambda worker: worker.create_time())
    victim.send_signal(sent)
    assert digests([first, *results]) == digests(bout.fight() for bout in bouts)
    assert is_alive(victim) == survives


def test_an_abandoned_series_does_not_leak_into_the_next(pool):
    bouts = cheap_bouts(12)
    next(pool.fight_all(bouts))
    assert digests(pool.fight_all(bouts[::-1])) == digests(bout.fight() for bout in bouts[::-1])


def test_a_worker_in_mid_battle_dies_with_its_parent():
    script = (
        "from soak.opponents.stock import SIMPLE; from soak.workers import open_pool\n"
        "from tests.soak.workers.bouts import *\n"
        "list(open_pool(1).fight_all([Endless(SIMPLE[0], SIMPLE[1], 1000)]))"
    )
    with python("-c", script) as parent:
        wait_until(Path("fighting").exists, "the battle to start")
        (worker,) = battle_workers(parent.pid)
        parent.kill()
        assert_all_end([worker])


@pytest.mark.parametrize(("name", "ours"), [("BEHAVIOUR_VERSION", 999), ("GOLDEN_DIGEST", "another")])
def test_a_worker_that_fights_differently_is_refused(monkeypatch, name, ours):
    monkeypatch.setattr(version, name, ours)
    with open_pool(1) as pool, pytest.raises(PersonasError, match=f"not {ours}"):
        list(pool.fight_all(cheap_bouts(1)))

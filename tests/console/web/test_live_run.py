"""Who a live run flies, and when it may post."""

import pytest

from archive_server.client import ArchiveClient
from personas.fighter import Fighter
from personas.genome import Genome
from soak.watch import live
from soak.watch.helm import Helm
from soak.watch.live import Programme
from tests.console.web.family import begin_epoch


@pytest.fixture
def archive(archive_file):
    with ArchiveClient.open(archive_file) as client:
        yield client


@pytest.fixture
def programme(archive):
    return Programme(archive, None, say=print)


def flown(flight):
    while not flight.is_over:
        flight.advance()
    return flight


def test_each_verdict_is_for_the_sample_just_flown(programme, archive):
    for _ in range(3):
        before = archive.overview().samples
        flight = flown(programme.next_flight())
        verdict = programme.conclude(flight)
        assert archive.overview().samples == before + 1
        assert Genome.from_json(archive.profile(verdict["persona"]).genome) == flight.billing.bout.first.genome
        assert flight.battle.result().digest == flight.billing.bout.fight().digest
        assert flight.meters()["score"] == flight.battle.result().share


@pytest.mark.parametrize(("pin", "learning", "name"), [(2, True, "Support-Strong #2"), (None, False, "default")])
def test_a_pinned_or_default_persona_flies_and_posts_nothing(programme, archive, pin, learning, name):
    archive.pin(pin)
    archive.change_settings(learning=learning)
    before = archive.overview().samples
    flight = flown(programme.next_flight())
    assert flight.card()["names"][0] == name
    assert programme.conclude(flight)["outcome"] == "unscored"
    assert archive.overview().samples == before


@pytest.mark.parametrize("reason", ["learning was turned off", "its epoch ended", "ran too long"])
def test_a_battle_that_is_overtaken_by_events_posts_nothing(programme, archive, monkeypatch, reason):
    before = archive.overview().samples
    flight = programme.next_flight()
    if "learning" in reason:
        archive.change_settings(learning=False)
    elif "epoch" in reason:
        begin_epoch(archive, previous=1, objective="survival")
    else:
        monkeypatch.setattr(live, "MAX_BATTLE_TURNS", 10)
    assert reason in programme.conclude(flown(flight))["headline"]
    assert sum(learner.samples for learner in archive.learners()) == before


def test_the_helm_drives_aims_and_fires(archive):
    flight = Programme(archive, Fighter(Genome({"mover": "surf"})), say=print).next_flight()
    flight.advance()
    me = flight.battle.arena.bots[0]
    heading = me.direction
    flight.take_over(Helm(steer=1, fire=True, power=3, aim=(me.x, me.y + 100)))
    flight.advance()
    assert (me.direction - heading) % 360 == pytest.approx(10)
    for _ in range(32):
        flight.advance()
    shots = flight.battle.result().sides[0]
    assert (shots.shots, shots.mean_power) == (1, 3)
    assert me.gun_direction == pytest.approx(90)

    flight.take_over(Helm(drive=-1))
    flight.advance()
    assert flight.battle.arena.intent(0).target_speed < 0

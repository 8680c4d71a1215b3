"""Who a live run flies, and when it may post."""

from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from personas.genome import Genome
from personas.persona import Persona
from soak.live import run as live_run
from soak.live.driver import DriverInput
from soak.live.run import LiveRun
from tests.console.web.family import begin_epoch


@pytest.fixture
def archive(archive_file):
    with ArchiveClient.open(archive_file) as client:
        yield client


@pytest.fixture
def run(archive):
    return LiveRun(archive, None, say=print)


def flown(live):
    while not live.is_over:
        live.advance()
    return live


def test_each_verdict_is_for_the_sample_just_flown(run, archive):
    for _ in range(3):
        before = archive.overview().samples
        live = flown(run.next_battle())
        verdict = run.conclude(live)
        assert archive.overview().samples == before + 1
        assert Genome.from_json(archive.profile(verdict["persona"]).genome) == live.matchup.bout.first.genome
        assert live.battle.result().digest == live.matchup.bout.fight().digest
        assert live.meters()["score"] == live.battle.result().share


def test_one_battle_on_an_empty_archive_leaves_a_cell_its_starter_to_export(cli):
    with ArchiveClient.open("personas.db", create=True) as archive:
        begin_epoch(archive)
        run = LiveRun(archive, None, say=print)
        run.conclude(flown(run.next_battle()))
        assert archive.overview().samples == 1
    assert Path(cli("export", "tank-strong", "bots", "--json").json["path"]).name == "Tank-Strong-starter"


@pytest.mark.parametrize(("pin", "learning", "name"), [(2, True, "Support-Strong #2"), (None, False, "default")])
def test_a_pinned_or_default_persona_flies_and_posts_nothing(run, archive, pin, learning, name):
    archive.pin(pin)
    archive.change_settings(learning=learning)
    before = archive.overview().samples
    live = flown(run.next_battle())
    assert live.card()["names"][0] == name
    assert run.conclude(live)["outcome"] == "unscored"
    assert archive.overview().samples == before


@pytest.mark.parametrize("reason", ["learning was turned off", "#2 was pinned", "its epoch ended", "ran too long"])
def test_a_battle_that_is_overtaken_by_events_posts_nothing(run, archive, monkeypatch, reason):
    before = archive.overview().samples
    live = run.next_battle()
    if "learning" in reason:
        archive.change_settings(learning=False)
    elif "pinned" in reason:
        archive.pin(2)
    elif "epoch" in reason:
        begin_epoch(archive, previous=1, objective="survival")
    else:
        monkeypatch.setattr(live_run, "MAX_BATTLE_TURNS", 10)
    assert reason in run.conclude(flown(live))["headline"]
    assert sum(learner.samples for learner in archive.learners()) == before


def test_the_driver_drives_aims_and_fires(archive):
    live = LiveRun(archive, Persona(Genome({"mover": "surf"})), say=print).next_battle()
    live.advance()
    me = live.battle.arena.bots[0]
    heading = me.direction
    live.take_over(DriverInput(steer=1, fire=True, power=3, aim=(me.x, me.y + 100)))
    live.advance()
    assert (me.direction - heading) % 360 == pytest.approx(10)
    for _ in range(32):
        live.advance()
    shots = live.battle.result().sides[0]
    assert (shots.shots, shots.mean_power) == (1, 3)
    assert me.gun_direction == pytest.approx(90)

    live.take_over(DriverInput(drive=-1))
    live.advance()
    assert live.battle.arena.intent(0).target_speed < 0


def test_a_tap_between_two_turns_counts_for_one(archive):
    live = LiveRun(archive, Persona(Genome()), say=print).next_battle()
    live.advance()
    me = live.battle.arena.bots[0]
    heading = me.direction
    live.take_over(DriverInput(steer=1))
    live.take_over(DriverInput())
    for _ in range(3):
        live.advance()
    assert (me.direction - heading) % 360 == pytest.approx(10)

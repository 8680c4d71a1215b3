"""Every kind of trial is kept by one mechanism. A bot that counts its starts shows what was really fought."""

import gzip
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from console.web.server import serving
from soak.lab.trial_store import own_file
from tests.conftest import CHECKOUT
from tests.console.web.family import gauntlet
from tests.processes import wait_until
from tests.soak.opponents.bots import write_bot

QUICK = ["--rounds", "1", "--jobs", "1"]
PERSONAS = ["ab", "spinner", "orbiter", "--against", "oscillator", *QUICK]


def counting_bot(name="Circler", code=""):
    """The code sees how often any such bot has been started, as `started`."""
    return write_bot(
        name, f"with open({str(Path('starts').resolve())!r}, 'a') as f: f.write('x'); started = f.tell()\n{code}\n"
    )


def starts():
    return len(Path("starts").read_text()) if Path("starts").exists() else 0


def new_archive():
    with ArchiveClient.open("personas.db", create=True):
        pass


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_test_that_was_ended_fights_only_what_is_missing(cli, ending):
    bot = counting_bot(code="started == 3 and time.sleep(600)")
    command = ["ab", str(bot), "spinner", "--against", "oscillator", "--battles", "4", *QUICK, "--json"]
    with subprocess.Popen([sys.executable, "-m", "console", *command], stdout=subprocess.PIPE) as process:
        wait_until(lambda: starts() == 3 and cli("trials", "--json").json["trials"][0]["battles"] == 5, "two battles")
        process.send_signal(ending)
        assert not process.communicate(timeout=60)[0]
    assert "unfinished" in cli("trials").out
    resumed = cli(*command).json
    assert (resumed["battles"], starts()) == (4, 5)
    assert [(each["id"], each["finished"]) for each in cli("trials", "--json").json["trials"]] == [
        (resumed["trial"], True)
    ]


def test_more_battles_add_to_a_test_and_the_same_number_is_a_fresh_one(cli):
    first, more, again = (cli(*PERSONAS, "--battles", battles, "--json").json for battles in (4, 8, 8))
    assert first["seed"] == more["seed"] != again["seed"]
    assert cli("trials", more["trial"][:6], "--json").json == more
    assert "Verdict" in cli("trials", more["trial"]).out
    cli("trials", more["trial"], "--forget")
    assert [each["id"] for each in cli("trials", "--json").json["trials"]] == [again["trial"]]
    at_once = cli(*PERSONAS, "--battles", 8, "--seed", more["seed"], "--json").json
    assert at_once["opponents"] == more["opponents"]
    assert more["high"] - more["difference"] > at_once["high"] - at_once["difference"], "it was read twice"


def test_a_bot_against_itself_fights_both_arms(cli):
    bot = counting_bot()
    for _ in range(2):
        cli("ab", bot, bot, "--against", "spinner", "--battles", 2, "--seed", 1, *QUICK, "--json").json  # noqa: B018
    assert starts() == 4


def test_with_no_archive_nothing_is_left_in_the_folder_and_a_later_archive_loses_no_trial(cli):
    first = cli(*PERSONAS, "--battles", 2, "--json").json
    assert not os.listdir()
    new_archive()
    assert cli(*PERSONAS, "--battles", 4, "--json").json["trial"] == first["trial"]
    with ArchiveClient.open("personas.db") as archive:
        assert len(archive.trial_battles(first["trial"])) == 4
    assert [each["battles"] for each in cli("trials", "--json").json["trials"]] == [8]


def test_a_gauntlet_from_inside_the_bots_folder_leaves_it_as_it_was_and_resumes(cli, monkeypatch):
    bot = counting_bot(code="started in (3, 5) and sys.exit(3)")
    before, counted = sorted(os.listdir(bot)), Path("starts").resolve()
    monkeypatch.chdir(bot)
    runs = [cli("gauntlet", ".", "--styles", 0, "--battles", 1, *QUICK) for _ in range(2)]
    assert "from 2 opponents" in runs[0].out
    (gauntlet,) = cli("trials", "--json").json["trials"]
    rows = cli("trials", gauntlet["id"], "--json").json["rows"]
    assert len(rows) == 3
    assert all(Path(row["recording"]).is_relative_to(own_file().parent) for row in rows)
    assert all(Path(row["recording"]).exists() for row in rows)
    assert len(counted.read_text()) <= 6
    assert sorted(os.listdir()) == before


def test_a_server_keeps_trials_too(cli):
    new_archive()
    with serving(Path("personas.db"), port=0) as console, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PERSONAS_KEY", console.key)
        there = "--archive", console.url.partition("#")[0], "--json"
        report = cli(*PERSONAS, "--battles", 2, *there).json
        assert cli("trials", report["trial"], *there).json == report
    assert not own_file().exists()


def test_an_archive_that_goes_away_costs_no_result(cli):
    new_archive()
    bot = counting_bot(code=f"started == 2 and os.remove({str(Path('personas.db').resolve())!r})")
    ran = cli("ab", bot, "spinner", "--against", "oscillator", "--battles", 2, *QUICK, "--json")
    assert str(own_file()) in ran.err
    assert cli("trials", ran.json["trial"], "--json").json == ran.json


def test_the_gauntlets_of_the_last_release_are_listed_and_shown(cli):
    Path("personas.db").write_bytes(gzip.decompress((CHECKOUT / "tests/fixtures/archives/schema-2.db.gz").read_bytes()))
    old = gauntlet(1, opponents=2)
    with closing(sqlite3.connect("personas.db")) as db, db:
        db.execute(
            "INSERT INTO gauntlets VALUES (NULL, ?, ?, ?, ?)",
            (old.id, old.name, old.content_hash, old.model_dump_json()),
        )
    assert (old.id, old.name) in [(each["id"], each["title"]) for each in cli("trials", "--json").json["trials"]]
    assert cli("trials", old.id, "--json").json["share"] == old.share


def test_an_unknown_trial_is_one_line(cli):
    assert "there is no trial 'abc'" in cli("trials", "abc").error
    assert "needs the id" in cli("trials", "--forget").error

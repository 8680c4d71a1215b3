import shutil
from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from archive_server.store import Store
from archive_server.views.activity import samples
from personas import persona_file
from tests.soak.opponents.bots import at_turn, write_bot

PANEL = ["--panel", "spinner", "orbiter", "oscillator", "rammer", "wall-follower"]


@pytest.fixture(autouse=True)
def _own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("PERSONAS_STATE", str(tmp_path / "state"))


def crashing_in(condition):
    runs = Path("runs").resolve()
    count = f"with open({str(runs)!r}, 'a') as runs: runs.write('x'); run = runs.tell()\n"
    return write_bot(code=count + at_turn(5, f"({condition}) and sys.exit(3)"))


def test_a_soak_runs_only_a_bot_that_its_user_named_survives_its_crash_and_resumes(cli):
    folder, soak = crashing_in("run == 4"), ["soak", "--jobs", 1, "--port", 0, "--seed", 1, "--battles"]
    assert cli("new-epoch", *PANEL, folder, "--rounds", 1, "--jobs", 1, "--json").json["panel"][-1] == "Circler"
    first = cli(*soak, 18, "--json")
    assert first.json["failed_battles"] == 1
    assert "the bot Circler exited with status 3" in first.err
    assert str(folder).encode() not in Path("personas.db").read_bytes()

    shutil.rmtree("state")
    assert "the outside bot Circler" in cli(*soak, 12).error
    moved = Path(shutil.move(folder, "moved"))
    assert cli(*soak, 12, "--bot", moved, "--json").json["samples"] == 12
    (moved / "notes.txt").write_text("another version")
    assert "no longer what" in cli(*soak, 12).error
    assert "is not on epoch 1's panel" in cli(*soak, 12, "--bot", moved).error

    with Store.open(Path("personas.db")) as store, store.reading() as db:
        found = samples(db, "SELECT id FROM samples", [])
    assert {(each["opponent_name"] == "Circler", each["replayable"]) for each in found} == {
        (True, False),
        (False, True),
    }
    assert cli("new-epoch", "--objective", "survival", "--json").json["panel"][-1] == "Circler"
    with ArchiveClient.open("personas.db") as archive:
        assert "Circler" not in archive.epoch().spec.styles.jury


@pytest.mark.parametrize(
    ("panel", "complaint"),
    [
        (["Circler"], "at least two"),
        (["surfer", "Circler", "Copy"], "duplicates"),
        (["surfer", "SURFER"], "duplicates"),
    ],
)
def test_a_panel_of_one_or_of_duplicates_is_refused(cli, panel, complaint):
    shutil.copytree(write_bot(), "Copy")
    assert complaint in cli("new-epoch", "--panel", *panel).error
    assert not Path("personas.db").exists()


def test_a_counter_to_a_bot_that_crashes_keeps_the_best_so_far(cli):
    search = ["--rounds", 1, "--mover", "orbit", "--battles", 50, "--jobs", 1]
    assert (
        "the best so far is in out.json" in cli("counter", crashing_in("run > 7"), "--out", "out.json", *search).error
    )
    assert persona_file.load("out.json").genome["mover"] == "orbit"


def test_a_ladder_is_made_of_real_bots(cli):
    Path("ladder").mkdir()
    for name in ("One", "Two"):
        write_bot(name, entry={"name": name, "version": "1", "authors": [name]}).rename(Path("ladder", name))
    assert "from 2 to" in cli("new-epoch", "--ladder", "ladder/One").error
    options = ["--panel", "spinner", "orbiter", "--rounds", 1, "--jobs", 1, "--json"]
    epoch = cli("new-epoch", "--ladder", "ladder/One", "ladder/Two", *options).json
    assert (sorted(epoch["ladder"] + epoch["unseen"]), epoch["panel"]) == (["One", "Two"], ["spinner", "orbiter"])
    assert str(Path("ladder").resolve()).encode() not in Path("personas.db").read_bytes()
    with ArchiveClient.open("personas.db") as archive:
        assert archive.epoch().spec.ladder_rounds == 1
    assert cli("soak", "--battles", 4, "--jobs", 1, "--port", 0, "--bot", "ladder", "--json").json["samples"] == 4

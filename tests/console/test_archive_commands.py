"""The archive's commands, on real battles of one round."""

import json
import os
import pty
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from console.cli.app import run
from personas.genome import Genome
from personas.roles import CELLS
from soak import who
from tests.archive_server.builders import KEY, api_server
from tests.sql import query

SOAK = ("soak", "--port", "0", "--jobs", "1")


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    assert run(["new-epoch", "--rounds", "1", "--from-scratch", "--archive", str(folder / "begun.db")]) == 0
    shutil.copy(folder / "begun.db", folder / "soaked.db")
    assert run([*SOAK, "--battles", "700", "--seed", "1", "--archive", str(folder / "soaked.db")]) == 0
    return folder


@pytest.fixture
def begun(archives):
    shutil.copy(archives / "begun.db", "personas.db")


@pytest.fixture
def elite(archives, cli):
    shutil.copy(archives / "soaked.db", "personas.db")
    return next(cell for cell in cli("grid", "--json").json["cells"] if cell["elite"])


def test_twenty_children_put_personas_in_three_cells_and_two_workers_fight_the_same_battles(begun, cli):
    shutil.copy("personas.db", "two.db")
    report = cli(*SOAK, "--battles", 200, "--seed", 3, "--json").json
    cli(*SOAK, "--battles", 200, "--seed", 3, "--jobs", 2, "--archive", "two.db")
    battles = "SELECT persona, opponent, seed, held_out, share, turns FROM samples ORDER BY id"
    assert query(battles) == query(battles, "two.db")
    assert [(report["samples"], report["turns"])] == query("SELECT count(*), sum(turns) FROM samples")
    assert report["cpu_seconds"] > report["battle_cpu_seconds"] > 0
    assert query("SELECT count(*) FROM personas")[0][0] <= 20
    assert sum(bool(cell["elite"] or cell["candidates"]) for cell in cli("grid", "--json").json["cells"]) >= 3


def test_a_soak_can_share_a_server(begun, cli, monkeypatch):
    with api_server(Path("personas.db")) as url:
        assert "PERSONAS_KEY" in cli("soak", "--battles", 5, "--archive", url).error
        monkeypatch.setenv("PERSONAS_KEY", KEY)
        assert cli("soak", "--battles", 25, "--jobs", 1, "--archive", url, "--json").json["samples"] == 25
        assert cli("grid", "--archive", url, "--json").json == cli("grid", "--json").json


def test_a_terminal_shows_the_live_grid_and_ctrl_c_stops_it_cleanly(begun):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "console", *SOAK, "--json"]
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, start_new_session=True, env=environment
    ) as soak:
        os.close(terminal)
        try:
            seen, deadline = b"", time.monotonic() + 300
            while b"candidate" not in seen and time.monotonic() < deadline:
                seen += os.read(screen, 65536)
            os.killpg(soak.pid, signal.SIGINT)
            with suppress(OSError):  # how Linux ends a terminal's output
                while chunk := os.read(screen, 65536):
                    seen += chunk
            report = json.loads(soak.communicate(timeout=120)[0])
        finally:
            soak.kill()
            os.close(screen)
    assert (soak.returncode, report["failed_battles"]) == (0, 0)
    assert b"until Ctrl-C" in seen and b"Traceback" not in seen
    assert query("SELECT count(*) FROM samples") == [(report["samples"],)]


def test_a_persona_answers_to_its_cell_name_and_id(elite, cli):
    names = (f"{elite['role']}-{elite['skill']}".upper(), elite["elite"]["name"], elite["elite"]["id"])
    first, *others = (cli("show", name, "--json").json for name in names)
    assert others == [first, first]
    assert (first["elite"], first["standing"]["shown"]["mean"]) == (True, elite["elite"]["mean"])
    assert cli("lineage", names[0], "--json").json["ancestors"][-1]["persona"]["emitter"] == "founder"
    for command in (("show", names[0]), ("lineage", names[0]), ("grid",), ("log",)):
        assert f"#{names[2]}" in cli(*command).out


def test_what_show_prints_can_be_saved_as_a_genome_file(elite, cli):
    genome = cli("show", elite["elite"]["id"], "--json").json["genome"]
    Path("mine.json").write_text(json.dumps(genome))
    assert cli("show", "mine.json", "--json").json["genome"] == genome


def test_the_audit_reports_each_elite_and_repeats_with_its_seed(elite, cli):
    arguments = ("audit", "--battles", 10, "--seed", 5, "--jobs", 1)
    report = cli(*arguments, "--json").json
    assert len(report["cells"]) + len(report["empty"]) == 12
    assert report["cells"][0]["shown"] == elite["elite"]["mean"]
    assert {"role", "skill", "fresh", "in_role", "distance", "power"} <= report["cells"][0].keys()
    assert f"Corrected QD-score: {report['corrected_qd_score']:.2f}" in cli(*arguments).out


def test_the_pin_and_the_settings_outlast_epochs_and_a_backup_has_them(elite, cli):
    cli("pin", elite["elite"]["name"])
    cli("learning", "OFF")
    cli("settings", " Mutation-Size = 0.2 ")
    assert cli("new-epoch", "--objective", "survival", "--json").json["rounds"] == 1
    assert cli("backup", "copy.db").status == 0
    grid = cli("grid", "--archive", "copy.db", "--json").json
    assert (grid["epoch"], grid["objective"], grid["pin"]["id"]) == (2, "survival", elite["elite"]["id"])
    assert (grid["settings"]["learning"], grid["settings"]["mutation_size"]) == (False, 0.2)
    assert cli("grid", "--epoch", 1, "--json").json["samples"] == 700
    assert cli("pin", "--clear", "--json").json == {"pin": None}
    cli("new-epoch")
    assert cli("prune", "--json").json == {"dropped": 700}


def test_setting_the_only_learner_aside_empties_the_grid(elite, cli):
    (learner,) = cli("learners", "--json").json["learners"]
    assert "set aside" in cli("learners", "--set-aside", learner["id"]).out
    assert not any(cell["elite"] for cell in cli("grid", "--json").json["cells"])


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("show", "tank-strnog"), "did you mean 'tank-strong'"),
        (("show", "99999"), "no persona #99999"),
        (("show", "lost.json"), "no genome file"),
        (("pin", "default", "--clear"), "not both"),
        (("grid", "--epoch", "7"), "no epoch 7"),
        (("settings", "mutation_size=nan"), "mutation_size"),
        (("settings", "mutation=1"), "did you mean 'mutation_size'"),
        (("new-epoch", "--rounds", "0"), "from 1 to 1000"),
        (("new-epoch", "--width", "5"), "from 400"),
        (("backup", "personas.db"), "already exists"),
        (("learners", "--set-aside", "nobody"), "no learner"),
        (("soak", "--minutes", "nan"), "above zero"),
        (("soak", "--hours", "-1"), "above zero"),
        (("grid", "--archive", "absent.db"), "no archive"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(elite, cli, arguments, reason):
    before = Path("personas.db").read_bytes()
    assert reason in cli(*arguments).error
    assert (os.listdir(), Path("personas.db").read_bytes()) == (["personas.db"], before)


def test_a_soak_refuses_a_busy_port_and_a_file_that_is_no_archive(cli):
    Path("notes.txt").write_text("my notes")
    assert "not a Personas archive" in cli(*SOAK, "--battles", 1, "--archive", "notes.txt").error
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert str(port := busy.getsockname()[1]) in cli("soak", "--battles", 1, "--jobs", 1, "--port", port).error
    assert (os.listdir(), Path("notes.txt").read_text()) == (["notes.txt"], "my notes")


def test_before_any_soak_a_cell_is_its_starter(monkeypatch):
    monkeypatch.setattr(who, "starters", lambda: {CELLS[0]: Genome({"distance": 222})})
    found = who.resolve("Tank Weak", "personas.db")
    assert (found.persona.genome["distance"], found.persona.skill, found.stored, os.listdir()) == (
        222,
        "weak",
        None,
        [],
    )

import json
import math
import os
import subprocess
import sys

from typer.main import get_command

from console.cli.app import build_app
from console.cli.common import print_json, print_table, suggest

HEAVY = {"numpy", "numba", "ribs", "scipy", "starlette", "httpx", "distributed"}


def test_help_imports_nothing_heavy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "console", "--help"], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "Usage: personas" in ran.stdout
    assert "typer" in imported
    assert not imported & HEAVY


def test_help_gives_each_command_a_job_and_its_whole_summary(cli):
    shown = cli("--help").out
    assert "Other:" not in shown and "..." not in shown.partition("Breed bots:")[2]
    assert shown.index("Breed bots:") < shown.index("  soak ") < shown.index("Test and improve a bot:")


def test_an_option_has_the_same_spellings_in_every_command():
    spellings = {}
    for command in get_command(build_app()).commands.values():
        for option in command.params:
            for word in option.opts:
                spellings.setdefault(word, set()).add(tuple(option.opts))
    assert [word for word, found in spellings.items() if len(found) > 1] == []
    assert spellings["--inactivity-turns"] == spellings["--inactivity"]


def test_the_next_command_keeps_the_parts(capsys, monkeypatch):
    monkeypatch.setattr("console.cli.common.TYPED_PARTS", ["my gun.py"])
    suggest("to go on", "soak")
    assert capsys.readouterr().out == "Next, to go on: personas soak --parts 'my gun.py'\n"


def test_the_next_command_keeps_the_archive_but_not_its_key(capsys):
    suggest("to go on", "tune", "My Bot")
    suggest("to go on", "grid", archive="http://127.0.0.1:8765/#key=secret")
    assert capsys.readouterr().out.splitlines() == [
        "Next, to go on: personas tune 'My Bot'",
        "Next, to go on: personas grid --archive http://127.0.0.1:8765/",
    ]


def test_a_usage_error_is_one_line(cli):
    ran = cli("--no-such-option")
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.splitlines() == [ran.error]
    assert "--no-such-option" in ran.error


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([sys.executable, "-m", "console", "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert ran.stderr == b""


def test_names_in_tables_stay_text(capsys):
    print_table(["name"], [["[red]x[/red]\x1b[2J:smile:"]])
    assert "[red]x[/red]\\x1b[2J:smile:" in capsys.readouterr().out


def test_json_is_strict(capsys):
    print_json({"rows": [{"low": -math.inf, "slope": math.nan, "n": 0.5}]})
    assert json.loads(capsys.readouterr().out) == {"rows": [{"low": None, "slope": None, "n": 0.5}]}

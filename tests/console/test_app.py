import json
import math
import os
import subprocess
import sys

from console.cli.common import print_json, print_table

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

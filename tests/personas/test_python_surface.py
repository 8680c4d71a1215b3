import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import personas
from tests.soak.opponents.bots import write_bot

CHECKOUT = Path(__file__).resolve().parents[2]


def test_the_manuals_code_runs_and_fights_the_command_lines_battle(cli, capsys):
    Path("personas.db").write_bytes(gzip.decompress((CHECKOUT / "tests/fixtures/archives/schema-1.db.gz").read_bytes()))
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(), re.DOTALL):
        exec(code, names)
    assert names["persona"].name in capsys.readouterr().out
    assert len({arm.difference for arm in names["test"].sweep}) == len(names["ranking"].entries) == 2
    assert personas.load("mine.json") == names["mine"]
    Path("rival.json").write_text(json.dumps(names["rival"]))
    typed = cli("battle", "mine.json", "rival.json", "--rounds", 5, "--seed", 1, "--json").json
    assert (typed["digest"], typed["share"]) == (names["result"].digest, names["result"].share)


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, personas; print({'numpy', 'numba', 'soak'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("side", "message"), [({"genes": {"power": 25}}, "power must be"), ("lost.json", "lost.json"), (3, "a side is")]
)
def test_a_bad_side_is_named(side, message):
    with pytest.raises(personas.PersonasError, match=message):
        personas.fight(side, personas.Genome())


def test_fight_takes_what_the_command_line_does(cli):
    Path("spinner").write_text(json.dumps({"genes": {"power": 3}}))
    typed = [cli("battle", "starter", who, "--rounds", 1, "--json").json["digest"] for who in ("spinner", "./spinner")]
    assert [personas.fight("starter", who, rounds=1).digest for who in ("spinner", Path("spinner"))] == typed
    assert personas.fight(write_bot(), "spinner", rounds=1).sides[0].shots > 0
    assert len(personas.fight(("default", "default"), ("spinner", "orbiter"), "rammer", rounds=1).sides) == 3


def test_nothing_in_the_project_goes_through_the_door_for_programs():
    """It loads `soak`, so that would be an import against the order of the packages."""
    names = "|".join(personas.__all__)
    through = re.compile(rf"from personas import .*\b({names})\b|(?<![\w.`])personas\.({names})\(")
    files = [file for package in ("personas", "archive_server") for file in (CHECKOUT / package).rglob("*.py")]
    assert [file for file in files if through.search(file.read_text(encoding="utf-8"))] == []

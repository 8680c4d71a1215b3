import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import personas

CHECKOUT = Path(__file__).resolve().parents[2]


def test_the_manuals_code_runs_and_fights_the_command_lines_battle(cli, capsys):
    Path("personas.db").write_bytes(gzip.decompress((CHECKOUT / "tests/fixtures/archives/schema-1.db.gz").read_bytes()))
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(), re.DOTALL):
        exec(code, names)
    assert names["persona"].name in capsys.readouterr().out
    assert len(set(names["shares"].values())) == 3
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

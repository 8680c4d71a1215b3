import json
from importlib.resources import files

from personas.roles import CELLS
from soak.roster import starters


def test_every_cell_has_a_starter_that_loads_as_it_was_bred():
    stored = json.loads((files("soak") / "roster.json").read_text(encoding="utf-8"))
    assert tuple(starters()) == CELLS
    assert [genome.to_json() for genome in starters().values()] == [each["genome"] for each in stored["personas"]]
    assert stored["command"].startswith("personas soak --from-scratch")

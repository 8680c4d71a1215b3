import json
from importlib.resources import files

import pytest

from personas.game.setup import DUEL, MELEE, TWIN_DUEL
from personas.genome import GENES
from personas.roles import CELLS
from soak.lab.styles import picked_styles
from soak.roster import game_starter, starters, starters_for


def test_every_cell_has_a_starter_that_loads_as_it_was_bred():
    stored = json.loads((files("soak") / "roster.json").read_text(encoding="utf-8"))
    assert tuple(starters()) == CELLS
    assert [genome.to_json() for genome in starters().values()] == [each["genome"] for each in stored["personas"]]
    assert stored["command"].startswith("python -m tests.benchmarks.league soak")


def test_the_shipped_styles_stand_in_for_a_map_and_differ(cli):
    styles = picked_styles("personas.db", 8)
    assert len({each.persona.identity for each in styles}) == 8
    assert len({each.persona.genome["mover"] for each in styles}) >= 5
    assert len(cli("export", "--styles", 3, "bots", "--json").json["bots"]) == 3


@pytest.mark.parametrize("game", [MELEE, TWIN_DUEL], ids=lambda game: game.name)
def test_another_games_starters_are_the_best_duellist_with_melee_genes_alone(game):
    assert game_starter(game) in starters_for(game).values()
    for genome in starters_for(game).values():
        changed = genome.diff(game_starter(DUEL))
        assert "melee" in changed and all(GENES[name].melee for name in changed)

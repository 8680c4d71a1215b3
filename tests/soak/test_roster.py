import json
from importlib.resources import files
from itertools import product
from types import SimpleNamespace

import pytest

from archive_server.client import ArchiveClient
from archive_server.scorecard import Scorecard
from personas.game.setup import DUEL, MELEE, TWIN_DUEL
from personas.genome import GENES
from personas.persona import Persona
from personas.roles import CELLS, Cell, Role
from personas.skills import Skill
from soak.epochs import EpochChange, opponents_of, sample_bout, start_epoch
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


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    with ArchiveClient.open(tmp_path_factory.mktemp("roster") / "personas.db", create=True) as archive:
        return start_epoch(archive, EpochChange(), jobs=1).spec


@pytest.mark.parametrize("role", Role)
def test_a_strong_starter_keeps_its_cell(spec, role):
    """One that is set by hand can slip over a border, and a soak would then begin without it."""
    card, starter = Scorecard(spec, Skill.STRONG, role), Persona(starters()[Cell(role, Skill.STRONG)])
    for seed, (at, opponent) in product(range(6), enumerate(opponents_of(spec, spec.panel))):
        result = sample_bout(spec, starter, spec.panel[at], opponent, seed).fight()
        taken = {"distance": result.sides[0].mean_distance, "power": result.sides[0].mean_power}
        card.add(SimpleNamespace(opponent=at, held_out=False, share=result.share, survival=result.survival, **taken))
    depth, rules = card.standing().preference.depth_in(role), spec.rules
    assert depth.distance > rules.distance_margin and depth.power > rules.power_margin
    assert card.standing().in_role > rules.in_role

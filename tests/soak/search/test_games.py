"""Epochs of melees and twin duels."""

from collections import Counter
from pathlib import Path

import pytest

from archive_server.client import ArchiveClient
from archive_server.store import Store
from console.web.requests import SampleReplay
from console.web.tasks import _sample_bout
from personas.game.measures import CROWD_MEASURES
from personas.game.setup import MELEE, TWIN_DUEL
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.roles import Behaviour, Role, role_of
from soak.epochs import benchmark_of, offer_bouts, offers_from
from soak.opponents.bout import Bout, entrants_of, version_of
from soak.opponents.folder import BotFolder
from soak.opponents.games import led_by, side_in
from soak.opponents.melee_stock import stock_of
from soak.opponents.stock import SIMPLE
from soak.search.breeding import MeleeBreeding
from tests.soak.opponents.bots import write_bot


def test_a_line_up_is_its_leader_thrice_and_six_others_whatever_their_order():
    panel = stock_of(MELEE).panel
    for leader in panel:
        seats = Counter(entrants_of(led_by(MELEE, leader, panel)))
        assert seats.pop(leader) == 3 and list(seats.values()) == [1] * 6
        assert led_by(MELEE, leader, panel) == led_by(MELEE, leader, panel[::-1])
    bot = BotFolder.open(write_bot())
    assert Counter(map(type, entrants_of(led_by(MELEE, bot, panel)))) == {BotFolder: 1, Persona: 8}
    assert entrants_of(led_by(TWIN_DUEL, bot, panel)) == [bot, bot]


def test_the_benchmarks_line_ups_hold_nobody_from_the_panel():
    unseen = set(map(version_of, entrants_of(*benchmark_of(MELEE).values())))
    assert len(unseen) == 6 and not unseen & set(map(version_of, stock_of(MELEE).panel))


@pytest.mark.parametrize("game", [MELEE, TWIN_DUEL], ids=lambda game: game.name)
def test_the_founders_fall_in_their_roles(game):
    panel = stock_of(game).panel
    opponent = led_by(game, next(each for each in panel if each.name == "drifter"), panel)
    offered = offers_from([bout.fight() for bout in offer_bouts(opponent, 2, game.setup, game)[:3]])["strong"]
    for role in Role:
        founder = Persona(MeleeBreeding({}, None).founder(role))
        own = Bout(side_in(game, founder), opponent, 2, 9, game.setup).fight().sides[0]
        assert role_of(Behaviour(own.mean_distance, own.mean_power).minus(offered), Role.TANK) == role


@pytest.mark.parametrize(("game", "tanks"), [("melee", 10), ("twin-duel", 4)])
def test_a_soak_breeds_the_melee_genes_and_its_samples_replay(cli, game, tanks):
    panel = [each.name for each in SIMPLE[:2]]
    options = "--rounds", 1, "--from-scratch", "--thinking", "lean", "--jobs", 1, "--json"
    begun = cli("new-epoch", "--game", game.upper(), "--panel", *panel, *options).json
    assert (begun["game"], begun["league"]) == (game, False)
    assert begun["styles"]["axes"][0]["measure"] in CROWD_MEASURES
    assert cli("soak", "--battles", 150, "--seed", 1, "--jobs", 1, "--port", 0, "--json").json["samples"] > 100

    with ArchiveClient.open("personas.db") as archive:
        probes = [Genome.from_json(each.genome) for each in archive.probes().probes]
    moved = {name for each in probes for name in each.diff(Genome())}
    assert len(moved) > 10 and all(GENES[name].melee for name in moved)
    with Store.open(Path("personas.db")) as store:
        bout, facts = _sample_bout(store, SampleReplay(sample=7))
    assert len(bout.entrants) == tanks and bout.fight().share == pytest.approx(facts["sample"]["share"], abs=1e-4)

    assert cli("new-epoch", "--jobs", 1, "--json").json["game"] == game
    assert "an archive is for one game" in cli("new-epoch", "--game", "duel").error
    assert "only duels have a league" in cli("new-epoch", "--league").error


def test_a_duel_has_no_measure_of_a_crowd_and_a_misspelt_game_starts_nothing(cli):
    assert "did you mean 'melee'" in cli("new-epoch", "--game", "mele").error
    assert not list(Path().iterdir())
    assert "--game melee" in cli("new-epoch", "--axis", "attention:3").error

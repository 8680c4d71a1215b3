import gzip
import json
from pathlib import Path

import pytest

from personas.genome import GENES


def test_battle_is_fixed_by_its_seed_and_changed_by_a_setting(cli):
    def digest(*extra):
        return cli("battle", "default", "orbiter", "--rounds", 2, "--json", *extra).json["digest"]

    assert digest() == digest() != digest("--seed", 1)
    assert len({digest(), digest("--set", "gun=linear"), digest("--width", 1000), digest("--gun-cooling", 0.3)}) == 4


def test_battle_reports_both_sides(cli):
    ran = cli("battle", "firewalker", "Spinner", "--rounds", 2)
    for label in "spinner", "450+ px", "mean power", "mean distance", "wall hits", "reversal entropy", "safe tile":
        assert label in ran.out


def test_a_recorded_battle_is_the_battle_reported(cli):
    command = "battle", "default", "rammer", "--rounds", 2, "--json"
    report = cli(*command, "--record", "fight.battle.gz").json
    assert report["digest"] == cli(*command).json["digest"]
    ending = json.loads(gzip.decompress(Path("fight.battle.gz").read_bytes()).splitlines()[-1])
    scores = {row["name"]: row["totalScore"] for row in ending["results"]}
    assert report["share"] == scores["default"] / sum(scores.values())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["defalt", "spinner"], "did you mean 'default'"),
        (["default", "spinner", "--set", "distanse=300"], "did you mean 'distance'"),
        (["default", "spinner", "--set", "power=7"], "from 0.1 to 3"),
        (["default", "spinner", "--set", "power"], "GENE=VALUE"),
        (["default", "spinner", "--width", 10], "from 400 to 5000"),
        (["default", "spinner", "--gun-cooling", "nan"], "from 0.1 to 3"),
        (["default", "spinner", "--record", "no/such/folder.battle.gz"], "folder.battle.gz"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, arguments, message):
    assert message in cli("battle", *arguments).error
    assert not list(Path().iterdir())


def test_genes_lists_every_gene(cli):
    genes = cli("genes", "--json").json["genes"]
    assert [gene["name"] for gene in genes] == list(GENES)
    assert all(("choices" in gene) != ("low" in gene and "high" in gene) for gene in genes)
    strafe = cli("genes", "strafe").out
    assert "strafe_reach" in strafe and "heat_core" in strafe and "knn_width" not in strafe
    assert "did you mean 'strafe'" in cli("genes", "straf").error


def test_many_whos_fight_a_melee_and_each_side_is_reported(cli):
    command = "battle", "starter:melee", "spinner", "spinner", "rammer", "--rounds", 2
    report = cli(*command, "--json").json
    assert [side["name"] for side in report["sides"]] == ["Melee starter", "spinner", "spinner", "rammer"]
    assert report["share"] == report["sides"][0]["share"] > 0.25
    assert sum(side["share"] for side in report["sides"]) == pytest.approx(1)
    assert cli(*command, "--json", "--width", 1000, "--height", 1000).json["digest"] == report["digest"]
    assert "spinner (2)" in cli(*command).out


def test_teams_are_made_of_copies_or_of_the_whos_in_their_order(cli):
    def report(*whos):
        return cli("battle", *whos, "--team-size", 2, "--rounds", 2, "--json", "--record", "twin.battle.gz").json

    copies = report("starter:twin-duel", "orbiter")
    assert copies["digest"] == report("starter:twin", "starter:twin", "orbiter", "orbiter")["digest"]
    ending = json.loads(gzip.decompress(Path("twin.battle.gz").read_bytes()).splitlines()[-1])
    assert sorted(row["totalScore"] for row in ending["results"]) == sorted(side["score"] for side in copies["sides"])
    mixed = report("default", "rammer", "orbiter", "spinner")["sides"]
    assert [side["name"] for side in mixed] == ["default and rammer", "orbiter and spinner"]
    assert "--team-size 2 takes" in cli("battle", "default", "rammer", "orbiter", "--team-size", 2).error
    assert "32" in cli("battle", *["spinner"] * 33).error

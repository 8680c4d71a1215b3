import shutil
from pathlib import Path

import pytest

from soak.opponents.stock import SIMPLE
from tests.soak.opponents.bots import at_turn, write_bot

QUICK = ["--against", SIMPLE[0].name, "--rounds", 1, "--seed", 1, "--jobs", 1]


def test_battle_takes_a_folder_on_either_side_and_spar_reports_the_same(cli):
    folder = write_bot()
    battle = cli("battle", folder, folder, "--rounds", 1, "--width", 500, "--json").json
    assert not (folder / "heard.jsonl").exists()
    spar = cli("spar", folder, "--bot", folder, "--rounds", 1, "--width", 500, "--json").json
    assert spar["battles"][0]["digest"] == battle["digest"]
    for ours, theirs in zip((spar["persona"], spar["bot"]), battle["sides"], strict=True):
        assert ours["shots"] > 0
        assert ours["mean_power"] == pytest.approx(theirs["mean_power"])
        assert (ours["wall_hits"], ours["content_hash"]) == (theirs["wall_hits"], theirs["content_hash"])
    assert "Circler took" in cli("battle", folder, "default", "--rounds", 1).out


def test_ab_tells_two_versions_of_one_bot_apart_and_carries_no_file_over(cli):
    old = write_bot(code="open('learned', 'x')")
    new = Path(shutil.copytree(old, "Circler2"))
    (new / "Circler.py").write_text((old / "Circler.py").read_text().replace('"firepower": 1', '"firepower": 0'))
    report = cli("ab", "Circler2", "Circler", *QUICK, "--battles", 2, "--json").json
    assert (report["first"], report["second"]) == ("Circler in Circler2", "Circler in Circler")
    (row,) = report["opponents"]
    assert sum(row["first"]["shots"].values()) == 0 < sum(row["second"]["shots"].values())


def test_ab_reports_the_battles_before_a_crash(cli):
    runs = Path("runs").resolve()
    count = f"with open({str(runs)!r}, 'a') as runs: runs.write('x'); late = runs.tell() > 2\n"
    folder = write_bot(code=count + at_turn(5, "late and sys.exit(3)"))
    ran = cli("ab", folder, "default", *QUICK, "--battles", 5)
    assert "the bot Circler exited with status 3" in ran.error
    assert "Stopped after 2 battles for each arm" in ran.out


def test_a_name_wins_over_a_folder_of_that_name(cli):
    Path("veteran").mkdir()
    ab = ["ab", "default", "--set", "power=1", "--battles", 2, "--rounds", 1, "--jobs", 1, "--json", "--against"]
    assert cli(*ab, "veteran").json["opponents"][0]["opponent"] == "veteran"
    assert "has no veteran.sh" in cli(*ab, "./veteran").error


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["battle", "Circler", "default", "--skill", "weak"], "no skill"),
        (["ab", "Circler", "default", "--scheduler", "tcp://127.0.0.1:1"], "only be fought on this machine"),
        (["export", "Circler", "out"], "is a folder, and this takes a persona"),
    ],
)
def test_what_a_folder_cannot_do_is_one_line(cli, arguments, complaint):
    write_bot()
    assert complaint in cli(*arguments).error

from pathlib import Path
from statistics import fmean

import pytest

from personas import persona_file
from personas.game.battle import fight
from soak.lab.variety import gaps_between
from soak.opponents.stock import opponent


def test_each_takes_the_share_in_fresh_battles_and_they_differ(cli):
    order = "--styles", 2, "--share", 0.35, "--against", "matcher", "--rounds", 2, "--jobs", 1, "--json"
    bots = cli("export", "bots", *order).json["bots"]
    personas = [persona_file.load(Path(bot["path"], "genome.json")) for bot in bots]
    assert len(bots) == 2 and all(0 < bot["skill"] < 1 for bot in bots)
    for persona in personas:
        shares = [fight(persona, opponent("matcher"), rounds=2, seed=seed).share for seed in range(60)]
        assert fmean(shares) == pytest.approx(0.35, abs=0.07)
    assert gaps_between([bot["measures"] for bot in bots], [each.genome["mover"] for each in personas])[0, 1] > 0.5
    (trial,) = cli("trials", "--json").json["trials"]
    assert [each["share"] for each in cli("trials", trial["id"], "--json").json["bots"]] == [b["share"] for b in bots]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--share", 50, "--against", "spinner"), "a fraction"),
        (("--share", 0.5), "go together"),
        (("--share", 0.5, "--against", "spinner", "--skill", 1), "sets the skills"),
    ],
)
def test_a_bad_order_writes_nothing(cli, options, message):
    assert message in cli("export", "--styles", 2, "bots", *options).error
    assert not Path("bots").exists()

import json
import random
import shutil
from pathlib import Path

import pytest

import personas
from soak.lab import trial
from soak.lab.trial import Lab, Stopped
from soak.lab.tune.run import TuneBudget, run_tune
from soak.opponents.folder import BotFolder
from soak.opponents.stock import PANEL, SIMPLE
from soak.who import resolve_opponent
from tests.soak.lab.stand_in import StandIn, knob_bot
from tests.soak.lab.test_trials import QUICK
from tests.soak.opponents.bots import write_bot


@pytest.fixture
def fights(monkeypatch):
    """Has every trial fought by a formula, and gives the stand-in for the pool."""

    def by(share):
        pool = StandIn(share)
        monkeypatch.setattr(trial, "open_pool", lambda *_, **__: pool)
        return pool

    return by


def peaked(bout):
    luck = random.Random(f"{bout.seed} {bout.first.content_hash}").gauss(0, 0.05)
    return 0.7 - (bout.first.values["K0"] - 0.85) ** 2 + luck


def test_a_tune_finds_the_knob_that_matters_and_a_fresh_test_bears_it_out(fights):
    pool = fights(peaked)
    result = run_tune(Lab(), knob_bot(4), SIMPLE[:3], TuneBudget(battles=400), out=Path("tuned.json"))
    true_gain = 0.35**2 - (result.genes["K0"] - 0.85) ** 2
    assert true_gain > 0.09 and result.low > 0
    assert [knob.name for knob in result.knobs if knob.matters] == ["K0"]
    assert 390 <= result.battles == len(pool.bouts) <= 400
    searched, tested = pool.bouts[: -result.test_battles], pool.bouts[-result.test_battles :]
    assert not {bout.seed for bout in searched} & {bout.seed for bout in tested}
    assert resolve_opponent("tuned.json", "none.db").values == result.genes


def test_the_fresh_tests_interval_holds_the_true_gain_about_as_often_as_it_says(fights):
    fights(peaked)
    bot, held = knob_bot(1), 0
    for seed in range(40):
        result = run_tune(Lab(), bot, SIMPLE[:3], TuneBudget(battles=100), seed=seed)
        held += result.low <= 0.35**2 - (result.genes["K0"] - 0.85) ** 2 <= result.high
    assert held >= 34  # a true 95% interval does worse one time in 300


@pytest.mark.parametrize("battles", [100, 120, 140, 165])
def test_the_fresh_test_weighs_the_opponents_alike_and_the_budget_is_used(fights, battles):
    fights(peaked)
    result = run_tune(Lab(), knob_bot(1), PANEL[:6], TuneBudget(battles=battles))
    assert result.test_battles % 12 == 0
    assert battles - 2 <= result.battles <= battles


@pytest.mark.parametrize("stop_after", [70, 170], ids=["in the search", "in the test"])
def test_a_stopped_tune_goes_on_and_a_larger_one_adds_to_it(fights, stop_after):
    bot, lab = knob_bot(2), Lab()
    pool = fights(peaked)
    pool.share = lambda bout: (len(pool.bouts) >= stop_after and lab.stop.set()) or peaked(bout)
    with pytest.raises(Stopped):
        run_tune(lab, bot, SIMPLE[:2], TuneBudget(battles=200), out=Path("tuned.json"))
    assert not Path("tuned.json").exists()
    pool.share = peaked
    first = run_tune(Lab(), bot, SIMPLE[:2], TuneBudget(battles=200), out=Path("tuned.json"))
    assert len(pool.bouts) == first.battles
    assert run_tune(Lab(), bot, SIMPLE[:2], TuneBudget(battles=200), out=Path("tuned.json")) == first
    longer = run_tune(Lab(), bot, SIMPLE[:2], TuneBudget(battles=300), out=Path("tuned.json"))
    assert len(pool.bouts) == longer.battles + first.test_battles


def test_a_tune_by_the_clock_is_not_searched_again(fights):
    pool, bot = fights(peaked), knob_bot(2)
    first = run_tune(Lab(), bot, SIMPLE[:2], TuneBudget(seconds=0.2))
    fought = len(pool.bouts)
    assert run_tune(Lab(), bot, SIMPLE[:2], TuneBudget(seconds=0.2)) == first
    assert len(pool.bouts) == fought


def test_values_that_crash_the_bot_and_a_broken_opponent_cost_only_their_battles(fights):
    def share(bout):
        return None if bout.first.values["K0"] > 0.7 or bout.second == SIMPLE[0] else peaked(bout)

    fights(share)
    warnings = []
    result = run_tune(Lab(warn=warnings.append), knob_bot(1), SIMPLE[:3], TuneBudget(battles=300))
    assert 0.5 < result.genes["K0"] <= 0.7
    assert SIMPLE[0].name not in result.opponents
    assert any(line.startswith("With K0=") for line in warnings)


def test_its_own_opponents_are_an_even_match(fights):
    fights(lambda bout: 0.5 + (0.7 - bout.second.skill) * 0.6 if bout.second.skill != "strong" else 0.32)
    result = run_tune(Lab(), knob_bot(1), [], TuneBudget(battles=40))
    skills = [float(name.rpartition(" ")[2]) for name in result.opponents]
    assert len(skills) == 6
    assert skills == pytest.approx([0.7] * 6, abs=0.12)


def test_a_real_bot_is_tuned_and_its_file_is_a_who_wherever_both_are_moved(cli):
    code = "POWER = int(os.environ['POWER'])\n"
    code += "def answer(tick):\n    return json.dumps(json.loads(ordinary(tick)) | {'firepower': POWER})"
    knobs = {"POWER": {"default": 0, "choices": [0, 3]}}
    Path("work").mkdir()
    bot = Path(shutil.move(write_bot(code=code), "work"))
    (bot / "genes.json").write_text(json.dumps(knobs))
    options = "--against", SIMPLE[0].name, *QUICK
    report = cli(
        "tune", bot, *options, "--battles", 16, "--set", "MY_TOKEN=hush", "--out", "work/t.json", "--json"
    ).json
    assert report["path"] == str(Path("work/t.json"))
    assert report["low"] <= report["difference"] <= report["high"]
    assert "hush" not in Path("work/t.json").read_text()
    assert "Circler" in cli("trials", report["trial"]).out
    Path("work").rename("moved")
    tuned = BotFolder.open("moved/Circler").with_values(report["genes"])
    assert (
        cli("battle", "moved/t.json", "spinner", "--rounds", 1, "--json").json["sides"][0]["content_hash"]
        == tuned.content_hash
    )
    swept = cli("ab", "moved/Circler", "--sweep", "power=0,3", *options, "--battles", 2, "--json").json
    assert (swept["first"], swept["second"]) == ("Circler (POWER=3)", "Circler")
    assert sum(swept["opponents"][0]["first"]["shots"].values()) > 0


def test_a_persona_is_tuned_from_python_and_an_edited_file_is_kept():
    start = personas.Genome({"gun": "linear", "mover": "orbit", "power": 0.1})
    options = {"genes": "power", "against": "rammer", "rounds": 4, "jobs": 1, "out": "t.json"}
    result = personas.tune(start, battles=120, **options)
    assert result.low > 0
    assert personas.load("t.json").genome == result.who.genome == start.replace(result.genes)
    Path("t.json").write_text(Path("t.json").read_text().replace('"linear"', '"circular"'))
    with pytest.raises(personas.PersonasError, match="would be lost"):
        personas.tune(start, battles=200, **options)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["Circler"], "genes.json"),
        (["default", "--genes", "powr"], "did you mean 'power'"),
        (["spinner", "--genes", "knn_*"], "is in use"),
        (["default", "--minutes", "nan"], "--minutes"),
        (["default", "--out", "nowhere/t.json"], "no folder"),
    ],
)
def test_bad_input_is_one_line(cli, arguments, complaint):
    write_bot()
    assert complaint in cli("tune", "--out", "t.json", *arguments).error


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        ({"bot": "Lost"}, "is not a bot folder"),
        ({"bot": "Knobs", "gene": {}}, "did you mean 'genes'"),
        ({"bot": "Knobs", "genes": {"K0": 7}}, "K0 must be"),
        ({"bot": 3}, '"bot" must be'),
    ],
)
def test_a_bad_tuned_file_is_named(cli, document, complaint):
    knob_bot(1)
    Path("t.json").write_text(json.dumps(document))
    assert complaint in cli("battle", "t.json", "default").error

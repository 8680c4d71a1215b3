from statistics import fmean

import psutil
import pytest

from archive_server.client import ArchiveClient
from personas.genome import Genome
from personas.persona import Persona
from soak.epochs import EpochChange, start_epoch
from soak.lab.ab import Arm, Experiment
from soak.lab.ab_report import compare
from soak.lab.sequential import Design
from soak.opponents.bout import Bout
from soak.opponents.stock import SIMPLE
from soak.workers import open_pool

CHEAP = "--against", SIMPLE[0].name, "--rounds", 1, "--jobs", 1, "--seed", 5
HOPELESS = Persona(SIMPLE[1].genome.replace({"gun": "head-on", "power": 0.1}), name="hopeless")


@pytest.fixture(scope="module")
def pool():
    with open_pool(2) as pool:
        yield pool


def run(pool, personas, baseline, **design):
    design = Design(comparisons=len(personas), **design)
    experiment = Experiment([Arm(persona) for persona in personas], Arm(baseline), SIMPLE[:2], design, seed=1, rounds=2)
    experiment.run(pool)
    return [compare(experiment, arm) for arm in experiment.arms]


def test_a_large_difference_is_decided_early_and_swapping_the_arms_mirrors_it(pool):
    (forward,) = run(pool, [Persona(Genome())], HOPELESS)
    (backward,) = run(pool, [HOPELESS], Persona(Genome()))
    assert (forward.verdict, backward.verdict, forward.stopped) == ("better", "worse", "decided")
    assert forward.battles < 100
    assert (forward.low, forward.high, forward.mde) == (-backward.high, -backward.low, backward.mde)
    assert forward.difference == pytest.approx(fmean(row.first.share - row.second.share for row in forward.opponents))
    assert all(row.first.wins >= row.second.wins for row in forward.opponents)


def test_each_arm_of_a_sweep_stops_by_itself_with_the_battles_it_would_have_had_alone(pool):
    twin = Persona(HOPELESS.genome.replace({"power": 0.5}))
    same, close = run(pool, [HOPELESS, twin], HOPELESS, resolution=0.001, cap=60)
    (alone,) = run(pool, [twin], HOPELESS, battles=close.battles)
    assert (same.battles, same.took_effect, close.took_effect) == (30, False, True)
    assert close.opponents == alone.opponents
    assert close.low < alone.low < alone.high < close.high


def test_a_change_that_never_took_effect_is_called_so(cli):
    ran = cli("ab", SIMPLE[1].name, "--set", "linear_gain=0.5", "--battles", 3, *CHEAP)
    assert "The change never took effect: both arms fought identically in all 3 battles" in ran.out
    assert "Verdict: undecided" in ran.out


def test_a_sweep_reports_each_value_and_its_leader(cli):
    report = cli("ab", "default", SIMPLE[1].name, "--sweep", "power=1, 2,2.0", "--battles", 4, *CHEAP, "--json").json
    assert [arm["first"] for arm in report["sweep"]] == ["default with power=1", "default with power=2.0"]
    assert report["low"] <= report["difference"] <= report["high"]
    assert report["difference"] in [arm["difference"] for arm in report["sweep"]]
    assert (report["battles"], report["seed"]) == (4, 5)
    assert sum(report["opponents"][0]["first"]["shots"].values()) > 0


def test_a_bot_folder_is_fought_through_spar(cli):
    folder = cli("export", SIMPLE[0].name, "bots", "--json").json["path"]
    arguments = "--against", folder, "--battles", 2, "--rounds", 1, "--jobs", 2, "--json"
    report = cli("ab", "default", "--set", "power=1", *arguments).json
    (row,) = report["opponents"]
    assert report["battles"] == 2
    assert row["first"]["damage_dealt"] > 0


def test_a_sweep_does_not_fight_the_baseline_twice(cli):
    ran = cli("ab", "spinner", "--sweep", "power=1,3", "--battles", 2, *CHEAP, "--json")
    assert [arm["first"] for arm in ran.json["sweep"]] == ["spinner with power=1"]
    assert "power=3 is the baseline" in ran.err


def test_the_arena_is_the_epochs_unless_an_option_changes_it(cli):
    def report(*options):
        return cli("ab", "spinner", "--skill", "0.2", "--battles", 2, *CHEAP, "--json", *options).json

    classic, wide = report(), report("--width", 1500)
    with ArchiveClient.open("personas.db", create=True) as archive:
        start_epoch(archive, EpochChange(panel=SIMPLE[:1], setup={"width": 1500}, from_scratch=True), jobs=1)
    assert report() == wide
    assert report("--width", 800) == classic
    assert classic["opponents"] != wide["opponents"]


def test_no_detectable_effect_is_larger_than_a_share_can_be(cli):
    arguments = "ab", "spinner", "orbiter", "--against", "oscillator", "--battles", 2, *CHEAP[2:]
    assert cli(*arguments, "--json").json["mde"] == 1
    assert "Minimum detectable effect: none" in cli(*arguments).out


def test_no_more_workers_start_than_there_are_battles():
    before = len(psutil.Process().children())
    with open_pool(16) as pool:
        list(pool.fight_all([Bout(SIMPLE[0], SIMPLE[1], 1, seed) for seed in range(2)]))
        assert 1 <= len(psutil.Process().children()) - before <= 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["default"], "nothing to compare"),
        (["default", "defualt"], "did you mean 'default'"),
        (["default", "--set", "powr=1"], "did you mean 'power'"),
        (["default", "--sweep", "power=1,9"], "0.1 to 3"),
        (["default", "--sweep", "power"], "--sweep takes"),
        (["default", "default", "--against", "nobody"], "nobody"),
        (["default", "default", "--against", "."], ". has no"),
        (["default", "default", "--battles", "0"], "--battles"),
        (["default", "default", "--battles", "9" * 400], "--battles"),
        (["default", "default", "--cap", "9" * 400], "--cap"),
        (["default", "default", "--width", "10"], "width must be from 400"),
        (["default", "--skill", "expert"], "from 0 to 1"),
        (["spinner", "--sweep", "knn_width=1,2"], "nothing to compare"),
        (["default", "default", "--resolution", "nan"], "--resolution"),
    ],
)
def test_bad_input_is_one_line(cli, arguments, complaint):
    assert complaint in cli("ab", *arguments).error

import gzip
import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from personas.game.recording import SHOT, TICK, Recording, Round
from personas.game.rules import BAND_NAMES
from personas.game.setup import Setup
from personas.genome import GENES, Genome
from soak.lab.gun_bench import GunBench
from soak.lab.intercept import SPEEDS, TRUTH, find_truth
from tests.soak.lab.tracks import as_bytes, messages, weaving, write

GUNS = GENES["gun"].choices


def random_walk(seed, turns):
    dice, ticks = np.random.default_rng(seed), np.zeros(turns, TICK)
    for bot in ticks["shooter"], ticks["target"]:
        heading = np.cumsum(dice.normal(0, 0.1, turns)) + dice.uniform(0, 7)
        bot["speed"], bot["direction"], bot["energy"] = np.repeat(dice.uniform(-8, 8, turns), 9)[:turns], 0, 100
        bot["direction"] = np.degrees(heading) % 360
        bot["x"] = dice.uniform(2300, 2700) + np.cumsum(bot["speed"] * np.cos(heading))
        bot["y"] = dice.uniform(2300, 2700) + np.cumsum(bot["speed"] * np.sin(heading))
    ticks["shooter"]["gun_heat"] = 1.4 - np.arange(turns) % 15 / 10
    return ticks


def required_lead(ticks, now, speed):
    """By the definition, with a general root finder."""
    target, shooter, turns = ticks["target"], ticks["shooter"][now], np.arange(len(ticks))

    def offset(time):
        return complex(*(np.interp(now + time, turns, target[axis]) - shooter[axis] for axis in "xy"))

    last = len(ticks) - 1 - now
    if abs(offset(last)) > speed * last:
        return math.nan
    time = brentq(lambda time: abs(offset(time)) - speed * time, 0, last, xtol=1e-12)
    return np.angle(offset(time) / offset(0), deg=True)


@given(st.integers(0, 2**32))
def test_the_intercept_is_where_the_track_meets_the_bullet(seed):
    ticks = random_walk(seed, 70)
    truth = np.zeros(len(ticks), TRUTH)
    find_truth(ticks, truth)
    for now in range(0, len(ticks), 7):
        expected = [required_lead(ticks, now, speed) for speed in SPEEDS]
        assert list(truth["lead"][now]) == pytest.approx(expected, abs=1e-7, nan_ok=True)


def test_the_whole_tick_oracle_aims_at_the_first_tick_that_the_bullet_has_reached(cli):
    path = write("line.battle", messages(rounds=1))
    (played,) = Recording(path, "Runner").rounds()
    ticks, errors = played.ticks, []
    offsets = ticks["target"]["x"] - 2500 + 1j * (ticks["target"]["y"] - 2500)
    for now in range(len(ticks)):
        for speed in SPEEDS:
            reached = [offset for turns, offset in enumerate(offsets[now:]) if abs(offset) <= speed * turns]
            if reached:
                errors.append(np.angle(reached[0] / offsets[now], deg=True) - required_lead(ticks, now, speed))
    rows = {
        row["gun"]: row for row in cli("ruler", path, "--target", "Runner", "--gun", "linear", "--json").json["overall"]
    }
    assert rows["oracle, whole ticks"]["mean_abs_error"] == pytest.approx(np.abs(errors).mean())
    assert rows["oracle, whole ticks"]["mean_abs_error"] > rows["oracle"]["mean_abs_error"]


def test_bad_files_in_a_folder_are_passed_over_whole(cli):
    Path("corpus").mkdir()
    good = write("corpus/b.battle", messages())
    write("corpus/a.battle", as_bytes(messages(weaving)) + b"two sound rounds, and then this\n")
    write("corpus/c.battle.gz", b"")
    options = "--target", "Runner", "--gun", "linear", "--json"
    report, alone = cli("ruler", "corpus", *options).json, cli("ruler", good, *options).json
    assert [note.split()[:3] for note in report.pop("notes")] == [
        ["Passed", "over:", f"corpus/{name}"] for name in ("a.battle", "c.battle.gz")
    ]
    assert report | {"notes": []} == alone


@pytest.mark.parametrize("gun", GUNS)
def test_no_gun_sees_the_future(gun):
    ticks = random_walk(1, 600)
    other_future = ticks.copy()
    other_future[400:] = ticks[400:][::-1]
    leads, other_leads = (
        GunBench(Genome({"gun": gun}), Setup(5000, 5000)).leads(Round(track, np.zeros(0, SHOT)))
        for track in (ticks, other_future)
    )
    assert np.isfinite(leads).all()
    assert np.array_equal(leads[:400], other_leads[:400])
    assert gun == "head-on" or not np.array_equal(leads[400:], other_leads[400:])


def by_gun_and_band(report):
    return {(row["gun"], row["band"]): row for row in report["rows"]}


def test_on_a_straight_track_the_oracle_and_linear_are_exact_and_head_on_is_worst(cli):
    report = cli("ruler", write("line.battle.gz", messages()), "--target", "Runner", "--json").json
    rows = by_gun_and_band(report)
    for band in BAND_NAMES:
        assert (rows["oracle", band]["mean_abs_error"], rows["oracle", band]["hit_proxy"]) == (0, 1)
        assert rows["linear", band]["mean_abs_error"] < 0.05
        assert rows["linear", band]["slope"] == pytest.approx(1, abs=0.01)
        assert rows["head-on", band]["correlation"] is None
        assert rows["pattern x 0.5", band]["slope"] == pytest.approx(rows["pattern", band]["slope"] / 2)
        twin = "head-on" if band in ("300-450", "450+") else "pattern"
        assert rows["pattern x 1,1,1,0,0", band]["rms_error"] == rows[twin, band]["rms_error"]
    errors = {row["gun"]: row["mean_abs_error"] for row in report["overall"]}
    # Scatter fires at random, on purpose. Anti-mirror finds no mirror here, and fires head-on.
    assert errors["head-on"] == errors["anti-mirror"] == max(errors[gun] for gun in set(GUNS) - {"scatter"})
    proxies = {row["gun"]: row["hit_proxy"] for row in report["overall"]}
    for row in report["overall"]:
        assert row["advantage"]["mean"] == pytest.approx(row["hit_proxy"] - proxies["pattern"])
    assert report["skipped"] > 0
    assert sum(rows["oracle", band]["n"] for band in BAND_NAMES) + report["skipped"] == 4 * 300
    assert report["self_check"]["passed"] is None


def test_the_figures_are_those_of_their_definitions(cli):
    path = write("weave.battle", messages(weaving, turns=300, rounds=1))
    (played,) = Recording(path, "Runner").rounds()
    required = np.array([[required_lead(played.ticks, now, speed) for speed in SPEEDS] for now in range(300)])
    leads = GunBench(Genome({"gun": "linear"}), Setup(5000, 5000)).leads(played)
    ranges = np.hypot(400, played.ticks["target"]["y"] - 2500)[:, None]
    scored = ~np.isnan(required)
    errors = (leads - required)[scored]
    row = by_gun_and_band(cli("ruler", path, "--target", "2", "--gun", "Linear", "--json").json)["linear", "300-450"]
    assert row == {
        "gun": "linear",
        "band": "300-450",
        "n": scored.sum(),
        "mean_abs_error": pytest.approx(np.abs(errors).mean()),
        "rms_error": pytest.approx(np.sqrt((errors**2).mean())),
        "mean_error": pytest.approx(errors.mean()),
        "hit_proxy": pytest.approx((np.abs(leads - required) <= np.degrees(np.arctan(18 / ranges)))[scored].mean()),
        "correlation": pytest.approx(np.corrcoef(leads[scored], required[scored])[0, 1]),
        "slope": pytest.approx(np.polyfit(required[scored], leads[scored], 1)[0]),
    }


def test_learning_guns_learn_and_forget_between_recordings(cli):
    for name in "a.battle", "b.battle":
        write(name, messages(weaving, turns=500))
    one, both = (
        {row["gun"]: row["hit_proxy"] for row in cli("ruler", where, "--target", "Runner", "--json").json["overall"]}
        for where in ("a.battle", ".")
    )
    for gun in "pattern", "knn", "blend":
        assert one[gun] > one["head-on"] + 0.2
    assert one["blend"] != one["anti-surfer"]  # the first of its guns
    assert both == pytest.approx(one)


@pytest.fixture
def own_battle(cli):
    arguments = "default", "default", "--set", "gun=linear", "--rounds", 3, "--seed", 1, "--record", "own.battle.gz"
    assert cli("battle", *arguments).status == 0
    return Path("own.battle.gz")


def test_our_own_recording_passes_the_self_check_and_prints_the_same_twice(cli, own_battle):
    first, second = (cli("ruler", own_battle, "--target", 1) for _ in range(2))
    assert first == second
    assert "Self-check passed" in first.out
    assert "no claim about wins" in first.out


def test_the_self_check_fails_when_the_tracks_do_not_fit_the_shots(cli, own_battle):
    lines = [json.loads(line) for line in gzip.decompress(own_battle.read_bytes()).splitlines()]
    for line in lines:
        for bot in line.get("botStates", []):
            bot["x"], bot["y"] = bot["y"], bot["x"]
    ran = cli("ruler", write("swapped.battle", lines), "--target", 1, "--gun", "head-on", "--json")
    assert ran.json["self_check"]["passed"] is False
    assert "SELF-CHECK FAILED" in ran.err


def test_the_official_recordings_pass_the_self_check(cli, recordings):
    for target, files in ("DrussGT", 1), ("Walls", 2):
        report = cli("ruler", recordings / "battles", "--target", target, "--gun", "pattern", "--json").json
        check = report["self_check"]
        assert (report["recordings"], len(report["notes"])) == (files, 4 - files)
        assert check["hits"]["pixels"] < 18 < check["misses"]["pixels"] / 3


def test_a_cut_off_recording_says_so(cli):
    data = as_bytes(messages(rounds=3))
    ran = cli("ruler", write("cut.battle", data[: len(data) * 5 // 6]), "--target", "Runner", "--gun", "linear")
    assert "cut.battle is cut off in mid-battle: used its 2 whole rounds" in ran.out
    assert "before any round ended" in cli("ruler", write("cut.battle", data[:2000]), "--target", "Runner").error


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--target", "Nobody"], "'Gunner' (id 1) and 'Runner' (id 2)"),
        (["--target", "Runner", "--gun", "patern"], "did you mean 'pattern'"),
        (["--target", "Runner", "--gain", "1,1"], "--gain takes"),
        (["--target", "Runner", "--gain", "nan"], "--gain takes"),
        (["--target", "Runner", "missing.battle.gz"], "missing.battle.gz: No such file"),
    ],
)
def test_bad_input_is_one_line(cli, arguments, complaint):
    ran = cli("ruler", write("a.battle", messages()), *arguments)
    assert complaint in ran.error
    assert not ran.out

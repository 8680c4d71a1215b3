import random
import shutil
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import personas
from personas.errors import PersonasError
from personas.game.setup import MELEE
from soak.lab.stats import stratified_interval
from soak.opponents.games import opposition_in
from soak.opponents.ladder import open_ladder
from soak.opponents.stock import PANEL
from tests.soak.lab.test_trials import QUICK, counting_bot, starts
from tests.soak.opponents.bots import write_bot


def folder_of(*bots):
    Path("bots").mkdir()
    return [Path(shutil.move(bot, "bots")) for bot in bots]


def test_a_ladder_scores_each_who_names_a_broken_bot_and_fights_nothing_twice(cli, monkeypatch):
    # A counting bot's version holds a temporary path, which would give every run other seeds.
    monkeypatch.setattr("soak.lab.ladder.version_of", lambda bot: bot.name)
    folder_of(counting_bot("One"), counting_bot("Two"), write_bot("Broken", "sys.exit(3)"))
    command = "--against", "bots", "--battles", 2, *QUICK
    alone = cli("ladder", "spinner", *command, "--json")
    assert "Against Broken" in alone.err
    assert starts() == 4 + 2  # and a fight to watch, for each
    both = cli("ladder", "spinner", "surfer", *command, "--json").json
    assert starts() == 8 + 2 + 2  # a recording belongs to its trial
    spinner, surfer = both["entries"]
    assert spinner == alone.json["entries"][0]
    assert {each["opponent"] for each in both["failures"]} == {"Broken"}
    for entry in spinner, surfer:
        shares = [row["share"] for row in entry["rows"]]
        assert shares == sorted(shares)
        assert entry["low"] <= entry["share"] == pytest.approx(fmean(shares))
        assert entry["share"] + sum(entry["lost_to"].values()) == pytest.approx(1)
    (gap,) = both["differences"]
    assert gap["low"] < gap["difference"] == pytest.approx(spinner["share"] - surfer["share"])
    assert "battles against Broken" in cli("trials", both["trial"]).out


def test_against_takes_a_shells_glob_and_any_who(cli):
    report = cli("ladder", "default", "--against", "spinner", "orbiter", "--battles", 1, *QUICK, "--json").json
    assert {row["opponent"] for row in report["entries"][0]["rows"]} == {"spinner", "orbiter"}
    assert report["interval_over"] == "opponents"


def test_a_who_that_never_plays_ends_the_ladder(cli):
    others = ["spinner", "orbiter", "surfer", "rammer", "matcher", "veteran", "oscillator"]
    ran = cli("ladder", counting_bot(code="sys.exit(3)"), "--against", *others, *QUICK)
    assert "every battle of Circler has failed" in ran.error
    assert starts() < 10


def test_ab_goes_on_without_one_broken_opponent(cli):
    broken = write_bot("Broken", "sys.exit(3)")
    against = "--against", broken, "--against", "spinner", "--against", "orbiter"
    ran = cli("ab", "default", "surfer", *against, "--battles", 9, *QUICK, "--json")
    assert "Broken is left out" in ran.err
    assert ([row["opponent"] for row in ran.json["opponents"]], ran.json["battles"]) == (["spinner", "orbiter"], 6)


def test_a_folder_of_bots_gives_each_version_once_and_names_what_is_no_bot():
    one, _ = folder_of(write_bot("One"), write_bot("Two"))
    Path("bots/notes").mkdir()
    Path("bots/lib").mkdir()
    warnings = []
    assert [bot.name for bot in open_ladder(["bots", one], warnings.append)] == ["One", "Two"]
    assert ["notes" in line for line in warnings] == [True]
    (one / "genes.json").write_text("[")
    (one / "data").mkdir()
    with pytest.raises(PersonasError, match=r"genes\.json is not JSON"):
        open_ladder([one])


def test_the_interval_covers_the_mean_over_these_opponents():
    dice, covered = random.Random(1), 0
    for _ in range(1000):
        truths = [dice.random() for _ in range(12)]
        rows = [[dice.gauss(each, each / 20) for _ in range(dice.choice([1, 2, 2, 3]))] for each in truths]
        interval = stratified_interval(rows)
        covered += interval.low <= fmean(truths) <= interval.high
    assert 920 < covered < 980


@pytest.mark.parametrize(("game", "rows", "fair_share"), [("melee", 2, 0.1), ("twin-duel", len(PANEL), 0.5)])
def test_a_ladder_is_fought_in_any_game(game, rows, fair_share):
    options = {"game": game, "rounds": 1, "battles": 1, "jobs": 1}
    (entry,) = personas.ladder("default", against=PANEL, **options).entries
    assert len(entry.rows) == rows
    assert fair_share / 2 < entry.share < fair_share + 0.45
    assert entry.share + sum(entry.lost_to.values()) == pytest.approx(1)


@given(st.integers(1, len(PANEL)))
def test_every_opponent_has_a_seat_in_a_full_melee(count):
    lineups = opposition_in(MELEE, PANEL[:count])
    assert {len(each.sides) for each in lineups} == {9}
    assert {side for each in lineups for side in each.sides} == set(PANEL[:count])

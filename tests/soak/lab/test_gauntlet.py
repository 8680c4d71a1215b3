import gzip
import json
import math
import random
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import pytest

from archive_server.client import ArchiveClient
from personas.game.battle import fight
from personas.game.measures import MEASURES
from personas.game.recording import Recording
from personas.game.setup import Setup
from personas.genome import Genome
from personas.persona import Persona
from soak.lab.gauntlet import scores
from soak.lab.gauntlet.diagnosis import diagnose
from soak.lab.gauntlet.even import EvenSearch
from soak.lab.gauntlet.evidence import StudiedBout
from soak.lab.gauntlet.matchup import BEST, Exchange, stand_ins
from soak.opponents.folder import BotFolder
from soak.opponents.stock import opponent
from tests.console.web.family import gauntlet
from tests.processes import wait_until
from tests.soak.lab.flawed_bots import write_flawed_bot
from tests.soak.opponents.bots import at_turn, write_bot

QUICK = ["--rounds", "1", "--battles", "1", "--styles", "0", "--jobs", "1"]
PLANTED = {"reversals": "reversals", "head-on": "aim", "walls": "walls"}


@pytest.mark.parametrize("flaw", [None, *PLANTED])
def test_the_diagnosis_names_the_planted_flaw_and_neither_of_the_others(flaw):
    bot = BotFolder.open(write_flawed_bot(flaw))
    rival = opponent("matcher").adjusted(skill=0.3)
    result = StudiedBout(bot, rival, 3, 1, Setup(), record=Path("one.battle.gz").resolve()).fight()
    row = gauntlet(0).rows[0].model_copy(update={"recording": "one.battle.gz"})
    findings = {each.topic: each for each in diagnose([Exchange(row, rival, [result], {})])}
    assert {name: findings[topic].weak for name, topic in PLANTED.items()} == {name: name == flaw for name in PLANTED}
    assert all(each.moment and each.points is not None for each in findings.values() if each.weak)
    if flaw == "walls":
        moment = findings["walls"].moment
        ticks = (
            each
            for each in map(json.loads, gzip.decompress(Path(moment.recording).read_bytes()).splitlines())
            if "botStates" in each
        )
        (tick,) = [each for each in ticks if (each["roundNumber"], each["turnNumber"]) == (moment.round, moment.turn)]
        assert "BotHitWallEvent" in [event["type"] for event in tick["events"]]


@pytest.mark.parametrize(("flaw", "topic"), [({"gun": "head-on"}, "gun"), ({"mover": "oscillate"}, "dodging")])
def test_a_cost_is_near_what_the_cure_really_gains(flaw, topic):
    def battles(persona, enemy):
        return [fight(persona, enemy, rounds=5, seed=seed) for seed in range(2)]

    matchups, gains = [], []
    for enemy in map(opponent, ("matcher", "surfer", "sentry", "veteran")):
        best = stand_ins(fight(Persona(Genome()), enemy, rounds=2))[BEST]
        flawed = battles(Persona(best.genome.replace(flaw)), enemy)
        cured = {BEST: battles(stand_ins(flawed[0])[BEST], enemy)}
        matchups.append(Exchange(gauntlet(0).rows[0], enemy, flawed, cured))
        gains += [after.share - before.share for before, after in zip(flawed, cured[BEST], strict=True)]
    costliest = max(diagnose(matchups), key=lambda each: each.points or 0)
    assert (costliest.topic, costliest.points) == (topic, pytest.approx(100 * fmean(gains), rel=0.3))


def failing_after(battles, statement):
    runs = Path("runs").resolve()
    count = f"with open({str(runs)!r}, 'a') as runs: runs.write('x'); late = runs.tell() > {battles}\n"
    return write_bot(code=count + at_turn(5, f"late and {statement}"))


def test_a_crash_keeps_the_finished_battles_and_the_next_version_is_compared_with_them(cli):
    folder = failing_after(2, "sys.exit(3)")
    first = cli("gauntlet", folder, *QUICK)
    assert "the bot Circler exited with status 3" in first.error
    assert "Stopped early" in first.out
    Path("runs").unlink()
    (folder / "notes.txt").write_text("a second version")
    second = cli("gauntlet", folder, *QUICK)
    with ArchiveClient.open("personas.db") as archive:
        later, earlier = archive.gauntlets("Circler")
    assert f"Since version {earlier.content_hash[:8]}" in second.out
    assert "against the same 2 opponents" in second.out
    assert (later.content_hash, later.finished) == (BotFolder.open(folder).content_hash, False)
    assert {each.name for each in Path("personas.db.recordings", later.id).iterdir()} == {
        row.recording for row in later.rows
    }
    assert str(folder.parent).encode() not in Path("personas.db").read_bytes()


def test_ctrl_c_keeps_what_was_fought():
    folder = failing_after(1, "time.sleep(60)")
    command = [sys.executable, "-m", "console", "gauntlet", folder, *QUICK]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        wait_until(lambda: Path("runs").exists() and Path("runs").read_text() == "xx", "the second battle")
        process.send_signal(signal.SIGINT)
        assert "from 1 opponent," in process.communicate(timeout=60)[0]
    with ArchiveClient.open("personas.db") as archive:
        assert [len(each.rows) for each in archive.gauntlets()] == [1]


def test_a_persona_runs_a_whole_gauntlet(cli):
    report = cli("gauntlet", "default", "--skill", 0.3, *QUICK, "--rounds", 3, "--json").json
    shares = [row["share"] for row in report["rows"]]
    assert report["finished"]
    assert len(shares) == 12
    assert shares == sorted(shares)
    assert 0 <= report["even_skill"] < 0.7
    assert all(list(Recording(Path(row["recording"]), "default").rounds()) for row in report["rows"][-2:])
    weak = {each["topic"]: each for each in report["findings"] if each["weak"]}
    assert weak["dodging"]["points"] > 2 and Path(weak["dodging"]["moment"]["recording"]).is_file()
    assert all(each["command"] for each in weak.values())
    assert cli(*shlex.split(weak["dodging"]["command"])[1:], "--battles", 40, "--rounds", 1, "--jobs", 1).status == 0


def test_a_folder_that_is_no_bot_leaves_nothing_behind(cli):
    Path("empty").mkdir()
    assert "has no empty.sh" in cli("gauntlet", "empty").error
    assert [each.name for each in Path().iterdir()] == ["empty"]


def test_the_ruler_measures_a_recording_as_the_battle_did(cli):
    side = cli("battle", "orbiter", "surfer", "--rounds", 1, "--record", "a.battle.gz", "--json").json["sides"][0]
    measures = cli("ruler", "a.battle.gz", "--target", "orbiter", "--gun", "linear", "--json").json["measures"]
    assert measures.keys() == MEASURES.keys()
    assert measures == pytest.approx(side["measures"], rel=0.03, abs=0.02)


@pytest.mark.parametrize(("crossing", "steepness"), [(0.1, 3), (0.55, 5), (0.93, 15), (-0.6, 4), (1.4, 6)])
def test_the_even_search_lands_on_an_even_match_or_says_that_there_is_none(crossing, steepness):
    def share(skill):
        return 1 / (1 + math.exp(steepness * (skill - crossing)))

    for seed in range(5):
        dice, search = random.Random(seed), EvenSearch("default", 14, 10)
        while not search.is_done:
            skill = search.skill()
            for _ in range(2):
                search.tell(skill, share(skill) + dice.gauss(0, 0.07))
        found = search.result().skill
        assert 0.4 < share(found) < 0.6 if 0 < crossing < 1 else found is None


def test_the_intervals_of_two_battles_a_row_cover_the_truth():
    dice, covered = random.Random(1), []
    for _ in range(60):
        truths = [dice.uniform(0.05, 0.95) for _ in range(20)]
        spreads = [dice.uniform(0.06, 0.18) * math.sqrt(each * (1 - each)) for each in truths]
        rows = [[dice.gauss(mean, spread) for _ in range(2)] for mean, spread in zip(truths, spreads, strict=True)]
        covered += [e.low <= truth <= e.high for e, truth in zip(scores.row_intervals(rows), truths, strict=True)]
    assert 0.93 < sum(covered) / len(covered) < 0.99


def test_one_style_that_is_off_the_line_does_not_bend_it():
    strengths = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
    shares = [0.2, *(1 - each for each in strengths[1:])]
    assert scores.predicted_shares(shares, strengths) == pytest.approx([1 - each for each in strengths], abs=0.02)


def test_many_rows_at_nothing_do_not_flatten_the_prediction():
    strengths, shares = [0.3, 0.35, 0.4, *(0.7 + each / 100 for each in range(14))], [0.65, 0.5, 0.35, *[0.0] * 14]
    assert scores.predicted_shares(shares, strengths) == pytest.approx(shares, abs=0.05)

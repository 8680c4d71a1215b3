"""Breeding on a ladder: through a real archive on the landscape, and through the commands with real bots."""

import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive_server.client import ArchiveClient
from archive_server.league import champions
from archive_server.scorecard import Scores, paired_lead
from personas.errors import PersonasError
from personas.genome import Genome
from personas.roles import CELLS, Role
from soak.epochs import EpochChange, start_epoch
from soak.opponents import named
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.unseen import split
from soak.search.grid import Grid
from soak.search.learner import Learner
from soak.who import resolve
from soak.workers import Outcome
from tests.soak.search.landscape import PANEL, Landscape, begin, soak
from tests.sql import query


def robot(author, number):
    name = f"author{author}.Robot{number}"
    return ClassicRobot(Path(name), name, "1", np.random.default_rng([author, number]).bytes(32).hex())


ROBOTS = {each.content_hash: each for each in (robot(number // 3, number) for number in range(36))}
BROKEN = robot(0, 0)


class Ladder(Landscape):
    """Its robots care for two genes that the arena does not, and most of them are beaten whatever the genes."""

    def on_ladder(self, genome, robot, luck=0):
        ease = 1.5 if self.is_contested(robot) else 6
        return 1 / (1 + np.exp(-ease - genome["distance_by_lead"] - 0.5 * (genome["shield"] == "on") - 0.2 * luck))

    def is_contested(self, robot):
        return int(robot.content_hash[-2:], 16) < 100

    def submit(self, bout, tag=None):
        if bout.second != BROKEN:
            return super().submit(bout, tag)
        self.pending += 1
        self._done.put(Outcome(bout, tag, None, "the robot crashed"))

    def fight(self, bout):
        if bout.replays:
            return super().fight(bout)
        share = self.on_ladder(bout.first.genome, bout.second, self.luck(bout)[0])
        return SimpleNamespace(
            **vars(super().fight(replace(bout, second=PANEL[1]))) | {"share": share, "cpu_seconds": 1}
        )


@pytest.fixture(scope="module")
def soaked(tmp_path_factory):
    ladder, path = Ladder(), tmp_path_factory.mktemp("ladder") / "personas.db"
    with pytest.MonkeyPatch.context() as patch, ArchiveClient.open(path, create=True) as archive:
        patch.setattr(named, "remember", lambda bot: None)
        patch.setattr(named, "folder_of", lambda member: ROBOTS[member.content_hash])
        patch.setattr("soak.who.starters", lambda: dict.fromkeys(CELLS, Genome()))
        patch.setattr("soak.search.styles.StyleSearch.next_activity", lambda self: None)  # its cheap battles are many
        begin(archive, ladder, ladder=list(ROBOTS.values()))
        soak(archive, ladder, 3000)
        yield archive, ladder


def test_the_champion_gains_on_robots_that_nothing_selected_on_and_the_verdict_says_so(soaked, cli, monkeypatch):
    archive, ladder = soaked
    monkeypatch.setattr("soak.workers.open_pool", lambda jobs: ladder)
    unseen = [ROBOTS[each.content_hash] for each in archive.epoch().spec.unseen]
    champion = resolve("champion", archive.location).persona.genome
    truth = fmean(ladder.on_ladder(champion, each) - ladder.on_ladder(Genome(), each) for each in unseen)
    report = cli("league", "--archive", archive.location, "--json").json
    assert report["gain"]["low"] > 0 and truth > 0.02
    # Any one interval misses now and then, so the same battles are drawn afresh many times.
    duels = query("SELECT persona, opponent, share FROM duels WHERE opponent LIKE 'unseen%'", archive.location)
    ids, robots = (archive.overview().champion, archive.league().starter_id), archive.epoch().spec.unseen_by_key
    genomes, dice = dict(zip(ids, (champion, Genome()), strict=True)), np.random.default_rng(0)

    def gain(share_of):
        sums = {each: defaultdict(Scores) for each in ids}
        for persona, key, stored in (each for each in duels if each[0] in ids):
            sums[persona][key].add_score(share_of(genomes[persona], ROBOTS[robots[key].content_hash], stored))
        return paired_lead(*sums.values()).score

    assert gain(lambda genome, robot, stored: stored).model_dump(include={"mean", "low", "high"}) == pytest.approx(
        {key: report["gain"][key] for key in ("mean", "low", "high")}
    )
    redrawn = [gain(lambda genome, robot, _: ladder.on_ladder(genome, robot, dice.normal())) for _ in range(200)]
    assert sum(each.low < truth < each.high for each in redrawn) >= 180
    assert report["epochs"][-1]["unseen"] == pytest.approx(report["starter"]["mean"] + report["gain"]["mean"], abs=0.01)
    first, second, *_ = cli("league", "--archive", archive.location).out.splitlines()
    assert "beats the best starter" in first and "unseen" in first and "unseen" in second


def test_slow_battles_go_to_strong_cells_and_to_the_robots_that_teach(soaked):
    archive, ladder = soaked
    spec = archive.epoch().spec
    on_ladder = f"FROM samples JOIN personas ON personas.id = persona WHERE opponent >= {len(PANEL)}"
    assert query(f"SELECT DISTINCT skill {on_ladder}", archive.location) == [("strong",)]
    contested = {at: ladder.is_contested(ROBOTS[spec.panel[at].content_hash]) for at in spec.ladder}
    probed = Counter(
        contested[at] for (at,) in query(f"SELECT opponent {on_ladder} AND job = 'probe'", archive.location)
    )
    robots = Counter(contested.values())
    assert probed[True] / robots[True] > 1.3 * probed[False] / robots[False]


def test_other_cells_races_do_not_take_the_turns_that_the_champion_leaves(soaked, monkeypatch):
    snapshot = Learner(soaked[0], seed=0).snapshot
    racing = {cell for cell in snapshot.elites if cell.skill == "strong"} - {snapshot.champion}
    monkeypatch.setattr(Grid, "_race_for", lambda self, cell: cell if cell in racing else None)
    grid = Grid(snapshot)
    turns = Counter(grid.race() for _ in range(500))
    assert turns.keys() == {*racing, None} and 0.75 < turns[None] / turns.total() < 0.9


def test_a_ladder_stays_until_another_panel_is_chosen(soaked, tmp_path):
    soaked[0].download(tmp_path / "copy.db")
    with ArchiveClient.open(tmp_path / "copy.db") as archive:
        before, after = archive.epoch().spec, start_epoch(archive, EpochChange(), soaked[1]).spec
        assert (after.panel, after.unseen, after.ladder_rounds, after.league) == (
            before.panel,
            before.unseen,
            35,
            False,
        )
        assert not start_epoch(archive, EpochChange(panel=PANEL), soaked[1]).spec.ladder


@given(st.lists(st.integers(0, 12), min_size=2, max_size=40))
def test_an_author_is_wholly_seen_or_wholly_unseen_and_one_that_was_bred_on_never_unseen(authors):
    bots = [robot(author, number) for number, author in enumerate(authors)]
    seen, unseen = split(bots)
    assert 0 < len(unseen) <= len(seen) == len(bots) - len(unseen)
    assert len(set(authors)) == 1 or not {each.author for each in seen} & {each.author for each in unseen}
    assert split(bots[::-1]) == (seen, unseen)
    assert not set(split(bots, [each.content_hash for each in unseen])[1]) & set(unseen)
    with pytest.raises(PersonasError, match="none could stay unseen"):
        split(bots, [each.content_hash for each in bots])


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_robot_that_would_take_most_of_the_cpu_is_soon_passed_over(tmp_path, monkeypatch, is_cut_short):
    class WithSlowRobots(Ladder):
        def fight(self, bout):
            result = super().fight(bout)
            if not bout.replays:
                met[bout.second] += 1
                result.cpu_seconds = 300 if bout.second in slow else 1
                if is_cut_short and result.cpu_seconds > bout.most_seconds:
                    result.rounds, result.cpu_seconds = 1, result.cpu_seconds / bout.rounds
            return result

    met, slow = Counter(), list(ROBOTS.values())[1::6]
    monkeypatch.setattr(named, "remember", lambda bot: None)
    monkeypatch.setattr(named, "folder_of", lambda member: ROBOTS[member.content_hash])
    monkeypatch.setattr("soak.search.styles.StyleSearch.next_activity", lambda self: None)
    with ArchiveClient.open(tmp_path / "personas.db", create=True) as archive:
        begin(archive, WithSlowRobots(), ladder=list(ROBOTS.values()))
        soak(archive, WithSlowRobots(), 1500)
        panel = archive.epoch().spec.panel
    sampled = {panel[at].content_hash for (at,) in query("SELECT opponent FROM samples", tmp_path / "personas.db")}
    assert sampled.isdisjoint(each.content_hash for each in slow) == is_cut_short
    # Those already under way are finished, but not one batch of eight probes.
    assert 0 < max(met[each] for each in slow) < 8 and met.total() > 10 * len(met)


@pytest.mark.parametrize(("lead", "winner"), [(0.004, Role.TANK), (0.05, Role.UTILITY)])
def test_the_panels_best_stays_champion_until_another_surely_beats_it_on_the_ladder(soaked, tmp_path, lead, winner):
    soaked[0].download(copy := tmp_path / "copy.db")
    row = {cell.role: each.persona.id for cell, each in soaked[0].overview().elites.items() if cell.skill == "strong"}
    with closing(sqlite3.connect(copy)) as db:
        db.execute("UPDATE standings SET mean = 0.5 + 0.1 * (persona = ?)", [row[Role.TANK]])
        db.execute("DELETE FROM tallies WHERE opponent >= ?", [len(PANEL)])
        for at, role in product(soaked[0].epoch().spec.ladder, (Role.TANK, Role.UTILITY)):
            share = 0.9 + (role == Role.UTILITY) * (lead + 0.02 * (-1) ** at)
            db.execute(
                "INSERT INTO tallies SELECT epoch, persona, ?, held_out, 1, ?, 0, tiebreak, distance, power, tank, "
                "support, damage, utility FROM tallies WHERE (persona, opponent, held_out) = (?, 0, 0)",
                (at, share, row[role]),
            )
        assert champions(db, 1, 1) == {1: row[winner]}

"""The race on battles whose true shares are known: its rule by itself, and as a soak runs it through a real archive."""

from collections import defaultdict
from functools import partial
from itertools import cycle
from statistics import fmean, median
from types import SimpleNamespace

import numpy as np
import pytest

from archive_server.client import ArchiveClient
from archive_server.race import RaceResult, Step, next_step, verdict
from archive_server.scorecard import LEAST_PAIRS, Scorecard, Scores
from personas.roles import Cell, Role
from personas.skills import Skill
from soak.opponents.unseen import ladder_member
from soak.search.grid import Grid
from soak.search.learner import Learner
from soak.search.tuning import Tuning
from tests.archive_server.builders import (
    OFFERED,
    PANEL_SIZE,
    begin,
    blocks,
    campaign,
    genome,
    noisy,
    persona,
    send,
    spec,
)

CELL = Cell(Role.TANK, Skill.STRONG)


def races(path, lead, count, depth=120, spread=0.08, resumed=False):
    """For each, against an elite of eight blocks: whether the challenger took the cell, and its battles."""
    rng, ends = np.random.default_rng(0), []

    def share(truth):
        return float(np.clip(rng.normal(truth, spread), 0, 1))

    with ArchiveClient.open(path, create=True) as archive:
        for number in range(count):
            epoch, elite, challenger = begin(archive).number, 2 * number, 2 * number + 1
            send(archive, persona(elite), blocks(8, partial(share, 0.5)) + blocks(1, 0.5, held_out=True), epoch=epoch)
            first = blocks(1, partial(share, 0.5 + lead), depth=(depth, 0.7))
            id = send(archive, persona(challenger), first, epoch=epoch).persona
            learner = Learner(archive, seed=number)
            while activity := Grid(learner.snapshot).race():
                learner.schedule.next_activity = [activity].pop
                while learner.schedule.next_activity.__self__ or learner._waiting:
                    assignment = learner.take()
                    own = assignment.bout.first.genome["distance"] == genome(challenger)["genes"]["distance"]
                    side = SimpleNamespace(mean_distance=OFFERED.distance - depth, mean_power=1, measures={})
                    result = SimpleNamespace(share=share(0.5 + lead * own), survival=0.5, turns=1, sides=[side])
                    result.rounds = assignment.bout.rounds
                    learner.finish(assignment, result)
                learner.flush()
                learner = Learner(archive, seed=number) if resumed else learner
                learner.refresh()
            profile = archive.profile(id)
            ends.append((profile.elite, profile.standing.samples))
    return ends


def test_a_soak_that_is_closing_still_promotes_the_winner_of_a_race(archive, monkeypatch):
    begin(archive)
    send(archive, persona(0), blocks(8, 0.5) + blocks(1, 0.5, held_out=True))
    winner = send(archive, persona(1), blocks(3, 0.7)).persona
    monkeypatch.setattr(Grid, "urgent", lambda self: None)  # the other cells are empty
    learner = Learner(archive, seed=0)
    learner.schedule.close(0)
    sampling = learner.take().part_of
    assert (sampling.contender.id, sampling.held_out) == (winner, True)


def is_promoted(rng, lead):
    """The same rule without the archive, which is ten times as fast. Opponents differ in noise, as real ones do."""
    epoch, spreads = spec(), np.linspace(0.005, 0.06, PANEL_SIZE)
    own, elite = (Scorecard(epoch, CELL.skill, CELL.role) for _ in range(2))

    def fight(card, truth, held_out=False):
        for opponent, share in enumerate(rng.normal(truth, spreads).tolist()):
            card.add(
                SimpleNamespace(opponent=opponent, held_out=held_out, share=share, survival=0, distance=280, power=1)
            )
        return card.standing()

    theirs, ours = fight(elite, 0.5), fight(own, 0.5 + lead)
    while step := next_step(epoch, CELL, ours, theirs):
        if step == Step.SELECT and theirs.blocks <= ours.blocks:
            theirs = fight(elite, 0.5)
        ours = fight(own, 0.5 + lead, step == Step.HOLD_OUT)
    return verdict(epoch, CELL, ours, theirs) == RaceResult.BETTER


@pytest.mark.parametrize(("lead", "low", "high"), [(0, 0, 0.05), (0.01, 0.8, 1)])
def test_its_errors_are_within_the_stated_rates(lead, low, high):
    rng = np.random.default_rng(0)
    assert low <= fmean(is_promoted(rng, lead) for _ in range(200)) <= high


def is_promoted_on_a_ladder(rng, lead):
    """Two bots in five are beaten whatever the genes, and the rest differ far more than two personas do."""
    stock, bots = spec(), 500
    ladder = [ladder_member(SimpleNamespace(content_hash="0123abcd"), "bot")] * bots
    epoch, levels = stock.model_copy(update={"panel": stock.panel + ladder}), rng.uniform(0.75, 0.95, bots)
    contested = np.arange(bots) % 5 > 1
    settled = Scorecard(epoch, CELL.skill, CELL.role)
    for sample in campaign(0.8):
        settled.add(sample)
    standing, scores = settled.standing(), (defaultdict(Scores), defaultdict(Scores))
    for at in cycle(range(bots)):
        for own, gain in zip(scores, (lead / 0.6, 0), strict=True):
            own[PANEL_SIZE + at].add_score(rng.normal(levels[at] + gain, 0.024) if contested[at] else 0.99)
        if at % LEAST_PAIRS == LEAST_PAIRS - 1:
            sums = ({bot: (e.samples, e.score, e.spread) for bot, e in own.items()} for own in scores)
            outcome = verdict(epoch, CELL, *(standing.model_copy(update={"ladder": each}) for each in sums))
            if outcome != RaceResult.OPEN:
                return outcome == RaceResult.BETTER


@pytest.mark.parametrize(("lead", "low", "high"), [(0, 0, 0.05), (0.004, 0.8, 1)])
def test_its_errors_on_a_ladder_are_within_the_stated_rates(lead, low, high):
    rng = np.random.default_rng(0)
    assert low <= fmean(is_promoted_on_a_ladder(rng, lead) for _ in range(200)) <= high


def test_a_narrow_lead_must_last_longer_than_a_wide_one(tmp_path):
    narrow, wide = (races(tmp_path / f"{lead}.db", lead, 4) for lead in (0.03, 0.2))
    assert all(promoted for promoted, _ in narrow + wide)
    assert median(battles for _, battles in narrow) >= 10 * PANEL_SIZE
    assert {battles for _, battles in wide} == {4 * PANEL_SIZE}  # with one held-out block


def test_a_race_goes_on_though_every_step_is_a_new_learners(tmp_path):
    ((promoted, battles),) = races(tmp_path / "a.db", 0.04, 1, resumed=True)
    assert promoted and battles > 4 * PANEL_SIZE


def next_job(archive, monkeypatch, centre, challenger=0, probes=1):
    """With a tuner that promises so much for its centre, and for the last challenger."""
    promises = {123: centre, genome(0)["genes"]["distance"]: 0, genome(1)["genes"]["distance"]: challenger}
    tuner = SimpleNamespace(centre={"distance": 123}, promise=lambda values: promises[values["distance"]])
    monkeypatch.setattr(Tuning, "probes", lambda *_: probes)
    monkeypatch.setattr(Tuning, "tuner", lambda *_: tuner)
    race = Grid(Learner(archive).snapshot).race()
    return race and next(race)[0].job


@pytest.mark.parametrize(
    ("skill", "promise", "probes", "job"),
    [
        (Skill.STRONG, 0.011, 1, "mutate"),
        (Skill.STRONG, 0.009, 1, None),
        (Skill.STRONG, 0.05, 0, None),
        (Skill.WEAK, 0.029, 1, None),
        (Skill.WEAK, 0.031, 1, "mutate"),
    ],
)
def test_a_centre_challenges_once_its_probes_promise_a_lead(archive, monkeypatch, skill, promise, probes, job):
    begin(archive)
    send(archive, persona(0, skill), noisy(0.5) + blocks(1, 0.5, held_out=True))
    assert next_job(archive, monkeypatch, promise, probes=probes) == job


@pytest.mark.parametrize(
    ("samples", "promise", "job"),
    [
        pytest.param(lambda: noisy(0.505), 0.035, "candidate", id="a close race goes on"),
        pytest.param(lambda: noisy(0.505), 0.045, "mutate", id="it gives way to a centre that promises a lead more"),
        pytest.param(lambda: blocks(2, 0.505), 0.045, "candidate", id="but not in its first blocks"),
        pytest.param(lambda: noisy(0.515), 0.045, "candidate", id="nor while it has the lead that is looked for"),
        pytest.param(lambda: noisy(0.7), 0.045, "candidate", id="nor when it has won"),
        pytest.param(lambda: noisy(0.3), 0.035, None, id="much the same centre as one that lost is not raced"),
        pytest.param(lambda: blocks(1, 0.6, depth=(61, 0.7)), 0.02, "mutate", id="a near miss is followed at once"),
    ],
)
def test_what_follows_a_challenger_that_promised_three_points(archive, monkeypatch, samples, promise, job):
    begin(archive)
    elite = send(archive, persona(0), noisy(0.5) + blocks(1, 0.5, held_out=True)).persona
    send(archive, persona(1, emitter="centre", parents=[elite]), samples())
    assert next_job(archive, monkeypatch, promise, challenger=0.03) == job


def test_a_hopeless_challenger_is_dropped_within_two_blocks(tmp_path):
    assert max(battles for _, battles in races(tmp_path / "a.db", -0.15, 8)) <= 2 * PANEL_SIZE


def test_a_strong_challenger_on_a_border_is_not_raced(tmp_path):
    assert races(tmp_path / "a.db", 0.2, 1, depth=5) == [(False, PANEL_SIZE)]

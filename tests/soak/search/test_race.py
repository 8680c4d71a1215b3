"""The race as a soak runs it: `Grid.contest`, through a real archive, on battles whose true shares are known."""

from statistics import fmean, median
from types import SimpleNamespace

import numpy as np
import pytest

from archive_server.client import ArchiveClient
from archive_server.models import Job
from personas.genome import Genome
from personas.roles import Cell, Role
from personas.skills import Skill
from soak.search.activity import Heat, child_of
from soak.search.grid import Grid
from soak.search.learner import Learner
from tests.archive_server.builders import PANEL_SIZE, begin

CELL = Cell(Role.TANK, Skill.STRONG)


def races(path, lead, count, distance=280, spread=0.08):
    """For each, against an elite of eight blocks: whether the challenger took the cell, and its battles."""
    rng, ends = np.random.default_rng(0), []
    with ArchiveClient.open(path, create=True) as archive:

        def contest(learner, genome, truth, distance, more_blocks=0):
            entrant = child_of([], genome, CELL, "test")
            rechecks = (
                request
                for request in [[Heat(entrant, Job.ELITE, learner.snapshot.block * more_blocks)]] * bool(more_blocks)
            )
            activities = [rechecks, Grid(learner.snapshot).contest(entrant)]
            learner.schedule.next_activity = activities.pop
            try:
                while assignment := learner.take():
                    own = assignment.bout.first.genome["wall_stick"] == genome["wall_stick"]
                    side = SimpleNamespace(mean_distance=distance if own else 280, mean_power=1, measures={})
                    share = float(np.clip(rng.normal(truth if own else 0.5, spread), 0, 1))
                    learner.finish(assignment, SimpleNamespace(share=share, survival=0.5, turns=1, sides=[side]))
                    if not learner._waiting:
                        learner.flush()
            except IndexError:
                return archive.profile(entrant.id)

        for number in range(count):
            begin(archive)
            learner = Learner(archive, seed=number)
            assert contest(learner, Genome({"wall_stick": 100}), 0.5, 280, more_blocks=5).elite
            challenger = contest(learner, Genome({"wall_stick": 101}), 0.5 + lead, distance)
            ends.append((challenger.elite, challenger.standing.samples))
    return ends


@pytest.mark.parametrize(("lead", "low", "high"), [(-0.02, 0, 0.02), (0.03, 0.6, 1), (0.06, 0.88, 1)])
def test_a_weaker_challenger_is_rarely_promoted_and_a_better_one_is(tmp_path, lead, low, high):
    assert low <= fmean(promoted for promoted, _ in races(tmp_path / "a.db", lead, 50)) <= high


def test_a_narrow_lead_must_last_longer_than_a_wide_one(tmp_path):
    narrow, wide = (
        median(battles for promoted, battles in races(tmp_path / f"{lead}.db", lead, 15) if promoted)
        for lead in (0.02, 0.2)
    )
    assert narrow >= 7 * PANEL_SIZE and wide == 4 * PANEL_SIZE  # each with one held-out block


def test_a_hopeless_child_is_dropped_within_its_first_block(tmp_path):
    assert max(battles for _, battles in races(tmp_path / "a.db", -0.15, 20)) < PANEL_SIZE


def test_a_strong_child_on_a_border_is_not_raced(tmp_path):
    ((promoted, battles),) = races(tmp_path / "a.db", 0.2, 1, distance=395)
    assert (promoted, battles < PANEL_SIZE) == (False, True)

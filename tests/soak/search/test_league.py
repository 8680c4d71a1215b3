"""A league through a real archive, on a landscape in which rammers exploit whatever was bred without them."""

import json
from collections import Counter
from itertools import count
from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest

from archive_server.client import ArchiveClient
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import CELLS, Role
from soak.epochs import opponents_of
from soak.lab.audit import Examiner
from soak.opponents.bout import Bout
from soak.opponents.stock import NEUTRAL
from soak.search import league
from soak.search.activity import play_out
from soak.search.breeding import Breeding
from soak.search.counters import CounterSearch
from soak.search.holes import COUNTERS
from soak.search.learner import Learner
from soak.search.tuning import Tuning
from soak.who import from_profile
from tests.archive_server import builders
from tests.archive_server.builders import blocks, noisy, send
from tests.soak.search.landscape import HOLE, PANEL, Landscape, begin, killed_soak, soak

RAMMER = Persona(Genome({"mover": "charge"}), name="rammer")
STRONG = [cell for cell in CELLS if cell.skill == "strong"]


@pytest.fixture(scope="module", autouse=True)
def _short_epochs():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(league, "EPOCH_SAMPLES", (1500, 2500))
        yield


@pytest.fixture(scope="module")
def soaked(tmp_path_factory, _short_epochs):
    path, landscape, looks = tmp_path_factory.mktemp("league") / "personas.db", Landscape(), []
    with ArchiveClient.open(path, create=True) as archive:
        begin(archive, landscape, league=True)
        record = archive.post

        def post_and_look(post):
            receipt = record(post)
            if post.epoch == 2 and (not looks or any(each.epoch == 1 for each in looks[-1][0].elites.values())):
                looks.append((archive.overview(), archive.profile("tank-strong").persona.id))
            return receipt

        archive.post = post_and_look
        runner = soak(archive, landscape, 7000)
        yield archive, landscape, looks, runner


def test_counters_join_the_panel_and_the_hole_that_they_found_is_closed(soaked):
    archive, landscape, _, _ = soaked
    first = archive.epoch(2).spec.panel[len(PANEL)]
    assert (first.kind, first.genome["genes"]["mover"]) == ("counter", "charge")
    assert first.took > 0.55
    assert any("charge" in change.text for change in archive.league().epochs[1].joined)

    def against_rammer(epoch):
        elites = archive.overview(epoch).elites
        return fmean(
            landscape.truth(from_profile(archive.profile(elites[c].persona.id)).persona, [RAMMER]) for c in STRONG
        )

    assert against_rammer(None) > against_rammer(1) + 0.15
    # Taking up the rammer's own mover would gain as much, and leave the hole open.
    row = [from_profile(archive.profile(str(cell))).persona.genome for cell in STRONG]
    assert fmean(map(landscape.hole_in, row)) < 0.6 * landscape.hole_in(Genome())


def test_a_counter_stays_for_as_long_as_its_hole_is_open(soaked):
    archive, _, _, _ = soaked
    for number in range(2, archive.overview().epoch + 1):
        assert "charge" in [member.mover for member in archive.epoch(number).spec.panel]


def test_a_hole_in_one_elite_alone_is_found(archive, landscape):
    landscape.hole_in = lambda genome: HOLE * (genome["distance"] < 400 and genome["power"] < NEUTRAL["power"])
    begin(archive, landscape, league=True)
    soak(archive, landscape, 2000)
    first = archive.epoch(2).spec.panel[len(PANEL)]
    assert (first.genome["genes"]["mover"], "Tank-Strong" in first.reason) == ("charge", True)
    assert first.took > 0.6  # and under 0.5 from the row as a whole


@pytest.mark.parametrize(("known", "bred"), [({}, "charge"), ({"charge": 0.9}, "surf")])
def test_counters_are_bred_on_the_mover_that_takes_most_beyond_what_is_known(landscape, known, bred):
    seeds, movers = count(), Counter()

    def bout(first, second):
        movers[first.genome["mover"]] += 1
        return Bout(first, second, seed=next(seeds))

    starts = [Genome({"mover": mover}) for mover in ("charge", "surf", "orbit")]
    search = CounterSearch(Persona(Genome()), starts, Breeding({}, np.random.default_rng(0)), bout)
    search.known = known
    for _ in range(10):
        play_out(search.generation(), landscape)
    assert search.leaders()[0].mover == bred and movers[bred] > 0.6 * movers.total()


def test_the_panel_stays_bounded_and_its_fixed_members_stay(soaked):
    archive, _, _, runner = soaked
    epochs = [archive.epoch(number) for number in range(1, archive.overview().epoch + 1)]
    assert len(epochs) >= 3 and sum(each.samples for each in epochs) == runner.learner.samples == 7000
    for epoch in epochs[1:]:
        kinds = [member.kind for member in epoch.spec.panel]
        assert epoch.spec.panel[: len(PANEL)] == epochs[0].spec.panel
        assert 1 <= kinds.count("counter") <= COUNTERS and kinds.count("champion") in (4, 5)
        assert len({member.name for member in epoch.spec.panel}) == len(kinds)


def test_the_strong_row_and_every_kind_of_threat_are_on_each_panel_and_count_most(soaked):
    archive, _, _, _ = soaked
    for number in range(2, archive.overview().epoch + 1):
        panel, before = archive.epoch(number).spec.panel, archive.overview(number - 1).elites
        assert {before[cell].persona.id for cell in STRONG} <= {each.persona for each in panel}
        assert {"charge", "pursue", "mirror"} <= {each.mover for each in panel}
        assert {each.weight for each in panel if each.kind == "fixed"} == {1}
        assert {each.weight for each in panel if each.kind != "fixed" and each.mover == "surf"} == {3}
        assert [each.weight for each in panel if each.weight > 3] == [6]
    assert archive.epoch(2).spec.panel[len(PANEL)].weight == 6, "the rammer has found a hole"


@pytest.mark.parametrize("count", [1, 2, 7])
def test_recruits_do_not_outweigh_the_outside_bots_that_a_user_chose(soaked, count):
    spec = soaked[0].epoch().spec
    fixed, recruits = spec.panel[: len(PANEL)], spec.panel[len(PANEL) :]
    bots = [fixed[0].model_copy(update={"kind": "bot", "genome": {}, "content_hash": "ab"})] * count
    panel = league.with_recruits(spec.model_copy(update={"panel": fixed + bots}), recruits).panel
    assert panel[: len(PANEL)] == fixed and panel[len(PANEL) + count :] == recruits
    assert 0 <= sum(e.weight for e in panel if e.is_bot) - sum(e.weight for e in recruits) < count


@pytest.mark.parametrize(("share", "is_carried"), [(0.51, True), (0.49, False)])
def test_a_challenger_that_is_ahead_when_the_epoch_ends_races_again(archive, landscape, share, is_carried):
    builders.begin(archive)
    elite = send(archive, builders.persona(0), noisy(0.5) + blocks(1, 0.5, held_out=True)).persona
    child = send(archive, builders.persona(1, emitter="centre", parents=[elite]), noisy(share)).persona
    snapshot = Learner(archive).snapshot
    for request in league.League(snapshot, SimpleNamespace(finalists=list, takings=lambda _: []))._end_epoch():
        for series in request:
            series.results.update(enumerate(map(landscape.fight, series.bouts)))
    assert archive.overview().epoch == 2
    assert [each.persona.id for each in archive.overview().carried] == [elite, child][: 1 + is_carried]


def test_an_audit_weighs_the_panel_as_the_archive_does(soaked):
    archive, landscape, _, _ = soaked
    spec, persona = archive.epoch().spec, Persona(Genome())
    examiner = Examiner(spec, landscape, seed=0)
    truths = [landscape.truth(persona, [each]) for each in opponents_of(spec, spec.panel)]
    assert abs(fmean(truths, spec.weights) - fmean(truths)) > 4 * 0.005
    measured = examiner.measure(persona, Role.TANK, 4000).score.mean
    assert measured == pytest.approx(fmean(truths, spec.weights), abs=0.005)


def test_the_grid_never_empties_while_its_elites_are_scored_again(soaked):
    archive, _, looks, _ = soaked
    before = archive.overview(1)
    assert all(
        len(look.elites) == 12 and all(each.standing.shown for each in look.elites.values()) for look, _ in looks
    )
    first, tank = looks[0]
    assert (first.elites, first.champion, tank) == (before.elites, before.champion, before.elites[CELLS[2]].persona.id)
    assert {each.epoch for each in looks[-1][0].elites.values()} == {2}


def test_the_style_map_carries_across_epochs(soaked):
    holders = soaked[0].styles().personas
    assert all(each.standing.current for each in holders)
    assert any(each.persona.epoch == 1 for each in holders) and any(each.persona.epoch > 1 for each in holders)


def test_the_command_reports_every_champion_on_one_scale(soaked, cli, monkeypatch):
    archive, landscape, _, _ = soaked
    monkeypatch.setattr("soak.workers.open_pool", lambda jobs: landscape)
    report = cli("league", "--archive", archive.location, "--json").json
    assert [each["epoch"] for each in report["epochs"]] == list(range(1, archive.overview().epoch + 1))
    assert all(each["low"] < each["benchmark"] < each["high"] and each["battles"] >= 70 for each in report["epochs"])
    champions = len({each["champion"] for each in report["epochs"]})
    assert len(report["cross_table"]) == champions * (champions - 1) // 2 > 0
    assert (
        report["gain"]["low"] < report["epochs"][-1]["benchmark"] - report["starter"]["mean"] < report["gain"]["high"]
    )
    assert cli("league", "--archive", archive.location).out.startswith(report["verdict"])
    assert "against the benchmark" in cli("league", "--archive", archive.location).out
    assert json.dumps(report) == json.dumps(cli("league", "--archive", archive.location, "--json").json)


@pytest.mark.parametrize(("chosen", "fixed_panel"), [({}, False), ({"league": True}, True)])
def test_a_chosen_or_fixed_panel_stays(archive, landscape, chosen, fixed_panel):
    begin(archive, landscape, **chosen)
    runner = soak(archive, landscape, 1700, fixed_panel=fixed_panel)
    assert (archive.overview().epoch, runner.learner.samples) == (1, 1700)
    assert archive.counters() == []


def test_a_soak_that_is_cut_into_pieces_keeps_its_evidence_and_the_leagues_clock(archive, landscape):
    begin(archive, landscape, league=True)
    for piece in range(4):
        (soak if piece % 2 else killed_soak)(archive, landscape, 500)
    assert archive.overview().epoch == 2 and 1500 <= archive.epoch(1).samples < 2000
    assert "charge" in [member.mover for member in archive.epoch().spec.panel]
    probes, tuning = archive.probes("tank-strong").probes, Tuning(Learner(archive).snapshot)
    assert tuning.probes(STRONG[0]) == len(probes)
    assert len(tuning._tuners[STRONG[0]]._told) == sum(len(probe.battles) for probe in probes) > 0


def test_two_learners_agree_on_one_next_epoch_and_a_dropped_one_loses_nothing(archive, landscape):
    begin(archive, landscape, league=True)
    learners, replaced = [Learner(archive, seed=seed) for seed in (1, 2)], 0
    while min(each.epoch.number for each in learners) < 2:
        for learner in learners:
            for _ in range(30):
                assignment = learner.take()
                learner.finish(assignment, landscape.fight(assignment.bout))
            learner.flush()
        if not replaced and learners[0].samples > 700:
            replaced, learners[0] = learners[0].samples, Learner(archive, seed=3)
    assert learners[0].epoch.spec == learners[1].epoch.spec == archive.epoch().spec
    assert archive.epoch(1).samples + archive.epoch(2).samples == replaced + sum(each.samples for each in learners)

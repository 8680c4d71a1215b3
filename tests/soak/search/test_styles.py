from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ribs.archives import GridArchive
from ribs.emitters import EmitterBase, EvolutionStrategyEmitter

from archive_server.epoch_spec import StyleSpec
from archive_server.models import Job
from personas.genome import Genome
from personas.persona import Persona
from personas.skills import Skill
from soak.epochs import EpochChange, start_epoch
from soak.formats import DEFAULT_AXES, axis_of
from soak.search.learner import Learner
from soak.search.styles import StyleSearch
from soak.who import resolve
from tests.archive_server import builders
from tests.archive_server.builders import blocks, persona, post, send
from tests.soak.search.landscape import PANEL, begin, soak

SPEC = StyleSpec(axes=[axis_of("distance", 4)], jury=["rival-0", "rival-1"])


def styled(count, share, distance=150, **fields):
    return [
        each.model_copy(update={"measures": {"distance": distance, "speed": 7}})
        for each in blocks(count, share, **fields)
    ]


def enter(archive, number, share, distance=150, skill=Skill.STRONG, **fields):
    samples = styled(1, share, distance) + styled(1, 0.5, distance, held_out=True)
    return send(archive, persona(number, skill), samples, **fields).persona


def holders(archive):
    return {each.standing.niche: each.persona.id for each in archive.styles().personas}


@given(st.lists(st.floats(-100, 900), min_size=4, max_size=4))
def test_niches_are_numbered_as_pyribs_numbers_them(values):
    spec = StyleSpec(axes=[axis_of(*each) for each in DEFAULT_AXES.items()], jury=["any"])
    ranges = [(axis.low, axis.high) for axis in spec.axes]
    archive = GridArchive(solution_dim=1, dims=list(DEFAULT_AXES.values()), ranges=ranges, epsilon=0)
    assert spec.niche(dict(zip(DEFAULT_AXES, values, strict=True))) == archive.index_of_single(values)


def test_a_lucky_persona_loses_its_niche_and_the_score_shown_is_held_out(archive):
    builders.begin(archive, styles=SPEC)
    steady, lucky, far = enter(archive, 1, 0.7), enter(archive, 2, 0.9), enter(archive, 3, 0.1, distance=500)
    assert holders(archive) == {0: lucky, 3: far}
    assert [each.standing.shown.mean for each in archive.styles().personas] == [0.5, 0.5]
    send(archive, lucky, styled(3, 0.5))
    send(archive, far, styled(8, 0.1, distance=330))
    assert holders(archive) == {0: steady, 2: far}


def test_only_strong_personas_with_a_held_out_block_hold_niches_and_probes_never(archive):
    builders.begin(archive, styles=SPEC)
    enter(archive, 1, 0.9, skill=Skill.MEDIAN)
    send(archive, persona(2), styled(3, 0.9))
    probe = post(persona(3), styled(1, 0.9) + styled(1, 0.9, held_out=True))
    archive.post(probe.model_copy(update={"runs": [probe.runs[0].model_copy(update={"job": Job.PROBE})]}))
    assert holders(archive) == {}


def test_new_axes_need_no_battles_and_a_new_format_is_scored_again_one_by_one(archive):
    builders.begin(archive, styles=SPEC)
    near, far = enter(archive, 1, 0.7), enter(archive, 2, 0.8, distance=500)
    builders.begin(archive, styles=SPEC.model_copy(update={"axes": [axis_of("speed", 2)]}))
    assert (holders(archive), archive.styles().personas[0].standing.current) == ({1: far}, True)
    builders.begin(archive, styles=SPEC, rounds=3)
    enter(archive, 1, 0.2, epoch=3)
    found = {each.persona.id: (each.standing.current, each.standing.mean) for each in archive.styles().personas}
    assert found == {near: (True, 0.2), far: (False, 0.8)}


def test_a_learner_that_is_set_aside_loses_its_niches(archive):
    builders.begin(archive, styles=SPEC)
    honest, forged = enter(archive, 1, 0.7), enter(archive, 2, 1, learner="bbbbbbbb")
    archive.set_aside("bbbbbbbb")
    assert holders(archive) == {0: honest}
    archive.set_aside("bbbbbbbb", False)
    assert holders(archive) == {0: forged}


def test_a_soak_fills_the_map_and_the_command_picks_different_personas(archive, landscape, cli):
    begin(archive, landscape)
    soak(archive, landscape, 4000)
    whole, picked = (cli("styles", "--json", *options).json for options in ([], ["--pick", 5, "--at-least", 0.5]))
    assert whole["niches"] == 240 and whole["filled"] == len(whole["personas"]) >= 20
    assert whole["qd_score"] == pytest.approx(sum(each["score"] for each in whole["personas"]))
    assert (
        len({each["mover"] for each in picked["personas"]}) >= 4 and min(e["score"] for e in picked["personas"]) >= 0.5
    )
    assert np.ptp([each["measures"]["speed"] for each in picked["personas"]]) > 3
    assert picked["personas"][0]["description"] in cli("styles", "--pick", 5, "--at-least", 0.5).out
    assert cli("styles").out.count("·") == 240 - whole["filled"]

    start_epoch(archive, EpochChange(rounds=5), landscape)
    waiting = []
    for battles in (1200, 2000):
        soak(archive, landscape, battles)
        waiting.append(sum(not each.standing.current for each in archive.styles().personas))
    assert whole["filled"] > waiting[0] > 2 * waiting[1]


def test_every_emitter_is_told_its_results_and_wins_niches_whose_scores_are_true(archive, landscape, monkeypatch):
    told = defaultdict(list)
    for kind in (EmitterBase, EvolutionStrategyEmitter):

        def tell(emitter, solution, objective, *more, real=kind.tell, **fields):
            told[emitter].append(objective)
            real(emitter, solution, objective, *more, **fields)

        monkeypatch.setattr(kind, "tell", tell)
    begin(archive, landscape, league=False)
    soak(archive, landscape, 4000)
    holding, jury = archive.styles().personas, [PANEL[at] for at in archive.epoch().spec.jury]

    assert len(told) == 4 and min(map(len, told.values())) == max(map(len, told.values())) > 1
    assert all(np.ptp(each) > 0 for each in told.values())
    assert {each.persona.emitter for each in holding} >= {"nudge", "swap", "crossover", "cma"}
    genomes = next(iter(told)).archive.data("solution")
    assert len(np.unique(genomes, axis=0)) == len(genomes) >= 0.8 * len(holding)
    truths = [landscape.truth(resolve(str(each.persona.id), archive.location).persona, jury) for each in holding]
    assert np.mean([each.standing.shown.mean for each in holding]) == pytest.approx(np.mean(truths), abs=0.01)


def test_a_style_aims_as_the_champion_does_without_its_habits(archive, landscape):
    begin(archive, landscape, league=False)
    soak(archive, landscape, 600)
    learner = Learner(archive, seed=0)
    snapshot, real = learner.snapshot, learner.snapshot.elite
    bred = {"distance_by_dodging": 1, "ram_by_lead": -0.5, "power_boost": 2, "knn_neighbours": 7, "danger_width": 0.3}
    snapshot.elite = lambda cell: replace(real(cell), persona=Persona(Genome(bred)))

    batch = next(StyleSearch(snapshot, snapshot.spec.styles, learner.schedule.earnings.earn).next_activity())
    children = [each.contender.genome for each in batch if each.contender.parent]

    assert len(children) == 24
    for child in children:
        assert {name for name in bred if child[name] == bred[name]} == {"knn_neighbours", "danger_width"}


@pytest.mark.parametrize(
    ("axes", "cause"),
    [
        (["sped:4"], "speed"),
        (["speed"], "looks like"),
        (["speed:1"], "bins"),
        (["speed:4:5:5"], "must end"),
        (["speed:4"] * 2, "another"),
    ],
)
def test_a_bad_axis_is_refused_by_name(cli, axes, cause):
    assert cause in cli("new-epoch", *(f"--axis={each}" for each in axes)).error

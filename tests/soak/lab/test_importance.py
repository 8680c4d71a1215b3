"""Probes that the real tuner draws, on scores whose slopes are known."""

from itertools import count

import numpy as np
import pytest

from archive_server.probes import Probe, ProbeBattle
from personas.gene_history import ORIGINAL_GENES
from personas.genome import GENES, Genome
from personas.roles import CELLS, Behaviour
from soak.lab.importance import importance
from soak.tuner import GeneSpace, Tuner

ELITE = Genome()
# A fixed set, since each gene added would draw other probes, and one interval in twenty misses.
MOVED = [gene for gene in ELITE.active_genes() if gene.name in ORIGINAL_GENES - {"gun", "mover"}]
CHANCES = [0.7, 0.2, 0.1]
EASE = [0.5, 0.7, 0.3]
PANEL = dict.fromkeys("012", 1)


def score(genome, opponent):
    """`power` pays only against the opponent that is drawn least, and `distance` costs against all."""
    distance, power = (GENES[name].gap(genome[name], GENES[name].low) for name in ("distance", "power"))
    return EASE[opponent] - 0.15 * distance + 0.6 * power * (opponent == 2) + 0.06 * (genome["thrift"] == "on")


@pytest.fixture(scope="module")
def probes():
    rng, ids, found = np.random.default_rng(0), count(1), []
    tuner = Tuner(GeneSpace(MOVED), PANEL, ELITE, seed=0)
    for batch in range(0, 450, 3):
        opponents = rng.choice(3, 3, p=CHANCES).tolist()
        for genome in map(Genome, tuner.ask()):
            battles = [
                ProbeBattle(1, str(each), seed, rng.normal(score(genome, each), 0.04), Behaviour(0, 0), 1, None)
                for seed, each in enumerate(opponents, batch)
            ]
            found.append(Probe(next(ids), CELLS[0], genome.to_json(), battles))
    return found


def truth(effect):
    ends = [ELITE.replace({effect.name: value}) for value in (effect.start, effect.end)]
    return np.mean([score(ends[1], each) - score(ends[0], each) for each in range(3)])


def test_it_finds_the_genes_that_matter_against_the_whole_panel(probes):
    found = importance(probes, ELITE, PANEL)
    assert {each.name for each in found.genes[:3]} == {"distance", "power", "thrift"}
    for each in found.genes[:3]:
        assert each.clear
        assert each.low < truth(each) < each.high
    assert sum(each.clear for each in found.genes) <= 4
    assert {"gun", "mover"} <= set(found.unprobed)
    distance = next(each for each in found.genes if each.name == "distance")
    assert distance.bands[0].value < distance.start < distance.end < distance.bands[-1].value
    values, leads, probes = np.array([(band.value, band.lead, band.probes) for band in distance.bands]).T
    slope = np.polyfit(values, leads, 1, w=probes**0.5)[0]
    assert distance.low < slope * (distance.end - distance.start) < distance.high


@pytest.mark.parametrize("size", [40, 400])
def test_its_intervals_hold_the_truth_as_often_as_they_say(probes, size):
    effects = [
        each for start in range(0, 1200, size) for each in importance(probes[start : start + size], ELITE, PANEL).genes
    ]
    assert len(effects) > 200
    assert 0.92 <= np.mean([each.low <= truth(each) <= each.high for each in effects]) <= 0.995
    assert sum(each.clear and not truth(each) for each in effects) <= 0.005 * len(effects)


def test_they_hold_it_for_the_few_genes_that_matter_too_though_the_model_expects_none_to(probes):
    effects = [
        each for start in range(0, 1200, 60) for each in importance(probes[start : start + 60], ELITE, PANEL).genes
    ]
    assert np.mean([each.low <= truth(each) <= each.high for each in effects if truth(each)]) >= 0.85


def test_too_few_probes_tell_nothing(probes):
    for few in ([], probes[:1], probes[:10]):
        found = importance(few, ELITE, PANEL)
        assert (found.genes, len(found.unprobed)) == ([], len(ELITE.active_genes()))

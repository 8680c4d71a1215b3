"""Probes that the real strategy draws, on scores whose slopes are known."""

from itertools import count

import numpy as np
import pytest

from archive_server.models import Probe
from personas.gene_history import ORIGINAL_GENES
from personas.genome import GENES, Genome
from soak.lab.importance import importance
from soak.search.space import encode, indexes
from soak.search.strategy import Strategy

ELITE = Genome()
# A fixed set, since each gene added would draw other probes, and one interval in twenty misses.
MOVED = [gene for gene in ELITE.active_genes() if gene.name in ORIGINAL_GENES - {"gun", "mover"}]
CHANCES = [0.7, 0.2, 0.1]
EASE = [0.5, 0.7, 0.3]


def score(genome, opponent):
    """`power` pays only against the opponent that is drawn least, and `distance` costs against all."""
    distance, power = (encode(genome) - encode(ELITE))[indexes([GENES["distance"], GENES["power"]])]
    return EASE[opponent] - 0.15 * distance + 0.6 * power * (opponent == 2) + 0.06 * (genome["thrift"] == "on")


@pytest.fixture(scope="module")
def probes():
    rng, ids, found = np.random.default_rng(0), count(1), []
    for pair in (Strategy(rng).probes(ELITE, ELITE, MOVED, 0.15, 2) for _ in range(600)):
        opponents = sorted(rng.choice(3, 3, p=CHANCES).tolist())
        for genome in pair:
            scores = [(each, score(genome, each) + rng.normal(0, 0.04)) for each in opponents]
            found.append(Probe(id=next(ids), parent=1, epoch=1, genes=genome.to_json()["genes"], scores=scores))
    return found[::-1]


def truth(effect):
    ends = [ELITE.replace({effect.name: value}) for value in (effect.start, effect.end)]
    return np.mean([score(ends[1], each) - score(ends[0], each) for each in range(3)])


def test_it_finds_the_genes_that_matter_against_the_whole_panel(probes):
    found = importance(probes, ELITE)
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
    effects = [each for start in range(0, 1200, size) for each in importance(probes[start : start + size], ELITE).genes]
    assert len(effects) > 200
    assert 0.92 <= np.mean([each.low <= truth(each) <= each.high for each in effects]) <= 0.995


def test_too_few_probes_tell_nothing(probes):
    for few in ([], probes[:1], probes[:10]):
        found = importance(few, ELITE)
        assert (found.genes, len(found.unprobed)) == ([], len(ELITE.active_genes()))

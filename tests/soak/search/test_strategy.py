"""The evidence and the strategy together, on scores whose best genes are known."""

import numpy as np
import pytest

from personas.genome import GENES, Genome
from soak.search.evidence import ProbeEvidence, features
from soak.search.mutator import Mutator
from soak.search.space import encode, indexes, movable
from soak.search.strategy import Strategy

DEFAULT, PANEL = Genome(), list("abcdefghij")
TUNABLE = Mutator({}, None).tunable(DEFAULT)
MOVED = movable(TUNABLE)


def learn(figures, generations, seed=0, room=(0.2, 0, 0)):
    """`figures` gives a genome's score against an opponent, and its three depths."""
    rng = np.random.default_rng(seed)
    strategy, evidence, centre = Strategy(rng), ProbeEvidence(4), DEFAULT
    for _ in range(generations):
        for _ in range(10):
            probes = strategy.probes(DEFAULT, centre, TUNABLE, 0.15, 8)
            positions = np.array([encode(each)[MOVED] for each in probes])
            for name in rng.choice(PANEL, 3):
                noise = rng.normal(0, [0.08, 0.2, 0.2, 0.2], (8, 4))
                evidence.tell(name, MOVED, positions, np.array([figures(each, name) for each in probes]) + noise)
        strategy.curves[:, MOVED] = evidence.curves(MOVED, dict.fromkeys(PANEL, np.full(4, 1 / len(PANEL))))
        centre, promise = strategy.best(DEFAULT, TUNABLE, 0.15, np.array(room))
    return strategy, centre, promise


def test_it_moves_the_few_genes_that_matter_as_far_as_its_role_allows():
    def figures(genome, opponent):
        shielded = genome["shield"] == "on"  # which would take it out of its role
        score = 0.4 * genome["ram_by_lead"] * (opponent == "a") + 0.05 * shielded
        return score - 0.1 * genome["greed_by_lead"] + 0.1 * (genome["ram_plan"] == "on"), -2 * shielded, 0, 0

    _, centre, promise = learn(figures, 10)
    assert (centre["ram_by_lead"] > 0.5, centre["greed_by_lead"] < -0.7, centre["ram_plan"]) == (True, True, "on")
    assert centre["shield"] == "off"
    assert len(centre.diff(DEFAULT)) < len(MOVED) / 5
    truth = np.mean([figures(centre, each)[0] - figures(DEFAULT, each)[0] for each in PANEL])
    assert promise == pytest.approx(truth, rel=0.2)


def test_it_stops_at_a_peak_and_seldom_probes_past_a_cliff():
    def figures(genome, opponent):
        return -0.3 * abs(genome["ram_by_lead"] - 0.25) - 0.5 * max(genome["greed_by_lead"], 0), 0, 0, 0

    strategy, centre, _ = learn(figures, 10)
    assert centre["ram_by_lead"] == pytest.approx(0.25, abs=0.08)
    probes = strategy.probes(centre, centre, TUNABLE, 0.15, 200)
    assert np.mean([each["greed_by_lead"] > 0.1 for each in probes]) < 0.02
    idle = indexes(gene for gene in TUNABLE if "_weight_" in gene.name)
    assert np.mean([(encode(each) - encode(centre))[idle] > 0.05 for each in probes]) > 0.3


def test_a_gain_that_costs_depth_is_paid_for_by_a_cheaper_gene():
    def figures(genome, opponent):
        gain, price = genome["ram_by_lead"], genome["greed_by_lead"]
        return 0.1 * gain - 0.02 * price, price - gain, 0, 0

    _, centre, _ = learn(figures, 10, room=(0, 0, 0))
    score, depth, _, _ = figures(centre, "a")
    assert score > 0.04 and depth > -0.25  # unpaid, it would be -0.75


def test_a_move_that_was_wrongly_believed_is_still_probed_both_ways():
    strategy, shield = Strategy(np.random.default_rng(0)), indexes([GENES["shield"]])
    strategy.curves[0, shield] = 0.02
    centre, _ = strategy.best(DEFAULT, TUNABLE, 0.15, np.zeros(3))
    probes = strategy.probes(DEFAULT, centre, TUNABLE, 0.15, 100)
    assert centre["shield"] == "on" and 20 < sum(each["shield"] == "off" for each in probes) < 50


def test_a_lost_race_is_blamed_on_the_move_that_promised_most_and_only_for_a_while():
    strategy, room = Strategy(np.random.default_rng(0)), np.zeros(3)
    strategy.curves[0, indexes([GENES["shield"], GENES["ram_plan"]])] = [[0.008], [0.004]]

    def switches():
        centre, _ = strategy.best(DEFAULT, TUNABLE, 0.15, room)
        return centre, (centre["shield"], centre["ram_plan"])

    centre, thrown = switches()
    assert thrown == ("on", "on")
    for _ in range(2):
        strategy.blame(DEFAULT, centre.replace({"ram_plan": "off"}))
    assert switches()[1] == ("off", "on")
    for _ in range(50):
        strategy.forgive()
    assert switches()[1] == thrown


@pytest.mark.parametrize("seed", range(3))
def test_noise_alone_promises_too_little_for_an_early_race(seed):
    _, _, promise = learn(lambda genome, opponent: (0, 0, 0, 0), 3, seed)
    assert promise < 0.05 / 3


def test_a_small_effect_against_everyone_is_found_where_no_one_opponent_shows_it():
    rng, evidence, genes = np.random.default_rng(0), ProbeEvidence(1), indexes([GENES["power"], GENES["distance"]])
    for name in PANEL * 25:
        positions = rng.choice([0.25, 0.75], (8, 2))
        evidence.tell(name, genes, positions, 0.06 * positions[:, :1] + rng.normal(0, 0.08, (8, 1)) + rng.random())
    rise = np.diff(features(np.array([0.25, 0.75])), axis=0)[0]
    (together,) = evidence.curves(genes, dict.fromkeys(PANEL, np.array([0.1]))) @ rise
    alone = [evidence.curves(genes, {name: np.ones(1)})[0, 0] @ rise for name in PANEL]
    assert together == pytest.approx([0.03, 0], abs=0.01)
    assert np.median(alone) < 0.015

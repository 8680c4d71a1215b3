import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive_server.epoch_spec import Rules
from personas.brain.state import PARTS
from personas.game.battle import fight
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.roles import Behaviour, Role
from soak.epochs import THINKING
from soak.opponents.stock import NEUTRAL, opponent
from soak.search.mutator import Mutator
from soak.search.schedule import Split
from soak.search.space import ALL_GENES, decode, encode, fold, indexes
from soak.search.steering import steer
from tests.personas.genomes import random_genome

DEFAULT, EVERY_GENE = Genome(), indexes(ALL_GENES)


@given(st.integers(0, 2**32))
def test_any_vector_decodes_to_a_genome_that_encodes_back(seed):
    vector = fold(np.random.default_rng(seed).normal(0.5, 2, len(ALL_GENES)))
    genome = decode(DEFAULT, vector, EVERY_GENE)
    smooth = indexes(gene for gene in ALL_GENES if not gene.choices and not gene.integer)
    assert encode(genome)[smooth] == pytest.approx(vector[smooth], abs=0.01)
    assert decode(DEFAULT, encode(genome), EVERY_GENE) == genome


def test_folding_reflects_at_both_bounds():
    assert fold(np.array([-0.2, 0.3, 1.2, 2.1])) == pytest.approx([0.2, 0.3, 0.8, 0.1])


@pytest.mark.parametrize("role", Role)
def test_steering_steps_across_a_border_and_then_leaves_a_genome_alone(role):
    steered = steer(NEUTRAL, None, role, Rules())
    moved = Behaviour(
        *((steered[name] - NEUTRAL[name]) / (GENES[name].high - GENES[name].low) for name in Behaviour._fields)
    )
    assert min(moved.depth_in(role)) >= 0.149
    assert steer(steered, None, role, Rules()) == steered


@pytest.mark.parametrize("start", [100, 400, 750])
def test_steering_across_a_border_does_not_overshoot(start):
    near, far = (
        steer(Genome({"distance": start}), None, role, Rules())["distance"] for role in (Role.TANK, Role.UTILITY)
    )
    assert near == start == 100 or 230 < near < 330
    assert far == start == 750 or 470 < far < 570


def test_the_mutator_changes_what_it_says_and_never_the_thinking_budget():
    mutator, mate = Mutator(THINKING["lean"], np.random.default_rng(0)), opponent("gunner").genome
    changes = {"nudge": [], "swap": [], "crossover": []}
    for _ in range(300):
        child, emitter = mutator.mutate(DEFAULT, mate, mutator.tunable(DEFAULT), 0.15)
        changes[emitter].append(set(child.diff(DEFAULT)))
        assert emitter != "crossover" or all(child[name] == mate[name] for name in changes[emitter][-1])
    assert {len(genes) for genes in changes["nudge"]} - {0, 1} == {2, 3}
    assert set().union(*changes["nudge"]) <= {gene.name for gene in DEFAULT.active_genes()} - {"gun", "mover"}
    assert {frozenset(genes) for genes in changes["swap"]} == {frozenset(["gun"]), frozenset(["mover"])}
    assert any(changes["crossover"])
    assert not set().union(*(genes for each in changes.values() for genes in each)) & set(THINKING["lean"])


@pytest.mark.parametrize("seed", range(12))
def test_a_part_switched_on_idle_changes_no_battle(seed):
    off = random_genome(random.Random(seed), thrift="off")
    idle = Mutator({}, None).with_idle_parts(off)
    assert GENES["floor_by_light"] in idle.active_genes()
    assert len({fight(Persona(each), opponent("rival"), rounds=2, seed=seed).digest for each in (off, idle)}) == 1


def test_every_gene_that_buys_strength_with_time_is_in_the_budget():
    assert {name for part in PARTS for name in part.costly} <= set(THINKING["full"]) == set(THINKING["lean"])


def test_a_part_with_nothing_to_offer_saves_up_no_turns():
    split, turns = Split({"slow": 1, "ready": 1}), []
    for turn in range(200):
        name = next(each for each in split.in_turn() if each == "ready" or turn >= 100)
        list(split.charged(name, iter([[object()] * 10])))
        turns.append(name)
    assert 49 <= turns[100:].count("slow") <= 51

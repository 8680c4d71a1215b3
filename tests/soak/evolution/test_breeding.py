import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive_server.models import Rules
from personas.brain.state import PARTS
from personas.genome import GENES, Genome
from personas.roles import CELLS, Behaviour, Role
from soak.breeding.breeder import Effort
from soak.breeding.emitters import Crossover, Lavish, Nudge, Swap
from soak.breeding.space import ALL_GENES, INDEX, decode, encode, fold
from soak.breeding.steering import steer
from soak.breeding.view import View
from soak.opponents.stock import NEUTRAL
from tests.soak.evolution.landscape import begin, soak

DEFAULT = Genome()


@given(st.integers(0, 2**32))
def test_any_vector_decodes_to_a_genome_that_encodes_back(seed):
    vector = np.random.default_rng(seed).normal(0.5, 2, len(ALL_GENES))
    genome = decode(vector, DEFAULT, encode(DEFAULT))
    smooth = [INDEX[gene.name] for gene in ALL_GENES if not gene.choices and not gene.integer]
    assert encode(genome)[smooth] == pytest.approx(fold(vector)[smooth], abs=0.01)
    assert decode(encode(genome), DEFAULT, encode(DEFAULT)).hash == genome.hash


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


def test_emitters_change_what_they_say(archive, landscape):
    begin(archive, landscape)
    soak(archive, landscape, 3000)
    view, rng = View(archive, 0), np.random.default_rng(0)
    view.rebuild(archive.overview())
    assert len(view.archive) == 12

    def changes(kind):
        emitter = kind(view, rng=rng)
        for cell in CELLS * 10:
            emitter.aim(cell)
            for solution in emitter.ask():
                parent = emitter.parents[0]
                child = decode(solution, parent.genome, parent.vector)
                yield set(child.diff(parent.genome)), child, emitter.parents

    nudges = list(changes(Nudge))
    assert all(1 <= len(genes) <= 3 for genes, _, _ in nudges)
    assert all(genes <= {gene.name for gene in parents[0].genome.active_genes()} for genes, _, parents in nudges)
    assert {frozenset(genes) for genes, _, _ in changes(Swap)} == {frozenset(["gun"]), frozenset(["mover"])}
    lavished, costly = list(changes(Lavish)), {name for part in PARTS for name in part.costly}
    assert {name for genes, _, _ in lavished for name in genes} == costly
    for _, child, (parent,) in lavished:
        assert np.all(encode(child) >= parent.vector)
    crosses = list(changes(Crossover))
    assert crosses
    for genes, child, (_, mate) in crosses:
        taken = [INDEX[name] for name in genes]
        assert encode(child)[taken] == pytest.approx(mate.vector[taken], abs=1e-3)


def test_effort_goes_where_it_pays_and_starves_nobody():
    effort, spent = Effort({"pays": 0.5, "idle": 0.5}), {"pays": 0, "idle": 0}
    for _ in range(2000):
        name = effort.in_turn()[0]
        effort.spend(name, 10)
        spent[name] += 1
        if name == "pays" and spent[name] % 20 == 0:
            effort.reward(name)
    assert 0.6 < spent["pays"] / 2000 < 0.9


def test_battles_out_of_turn_delay_no_child_but_lower_the_share():
    effort = Effort({"racing": 0.5, "other": 0.5})
    effort.spend("other", 10)
    effort.spend("racing", 2000, in_turn=False)
    assert effort.in_turn()[0] == "racing" and effort.share("racing") < effort.share("other")

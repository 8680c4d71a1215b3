import random

import numpy as np
import pytest

from archive_server.promotion import Rules
from personas.brain.state import PARTS
from personas.game.battle import fight
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.roles import Behaviour, Role, role_of
from soak.epochs import THINKING
from soak.opponents.stock import NEUTRAL, PANEL, believed_preference, opponent
from soak.search.breeding import Breeding
from tests.personas.genomes import random_genome

DEFAULT = Genome()


@pytest.mark.parametrize("role", Role)
def test_a_founder_is_aimed_well_inside_its_role(role):
    aim = believed_preference(Breeding({}, None).founder(role))
    assert role_of(aim, Role.TANK) == role and aim.depth_in(role) > (100, 0.5)


def test_each_founder_plays_far_enough_inside_its_role_to_take_a_cell():
    def behaviour(genome):
        sides = [fight(Persona(genome), each, rounds=10, seed=seed).sides[0] for each in PANEL for seed in range(2)]
        return Behaviour(*np.mean([(each.mean_distance, each.mean_power) for each in sides], axis=0))

    offered = behaviour(NEUTRAL)
    for role in Role:
        depth = behaviour(Breeding({}, None).founder(role)).minus(offered).depth_in(role)
        assert Rules().is_settled(depth, 1, 100), (role, depth)


def test_a_nudge_moves_a_few_active_genes_and_never_the_mover_or_the_thinking_time():
    breeding = Breeding(THINKING["lean"], np.random.default_rng(0))
    changes = [set(breeding.nudged(DEFAULT).diff(DEFAULT)) for _ in range(100)]
    assert max(map(len, changes)) == 5
    assert set().union(*changes) <= {gene.name for gene in DEFAULT.active_genes()} - {"mover", *THINKING["lean"]}


@pytest.mark.parametrize("seed", range(12))
def test_a_part_switched_on_idle_changes_no_battle(seed):
    off = random_genome(random.Random(seed), thrift="off")
    idle = Breeding({}, None).start_from(off)
    assert GENES["floor_by_light"] in idle.active_genes()
    assert len({fight(Persona(each), opponent("rival"), rounds=2, seed=seed).digest for each in (off, idle)}) == 1


def test_every_gene_that_buys_strength_with_time_is_in_the_budget():
    assert {name for part in PARTS for name in part.costly} <= set(THINKING["full"]) == set(THINKING["lean"])

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from personas.genome import Genome
from personas.roles import CELLS, Behaviour, Cell, Role
from personas.skills import Skill
from soak.breeding.moves import Moves, best_steps
from soak.breeding.space import INDEX, decode, encode, fold, numeric_genes, switches
from soak.breeding.surface import Surface

DEFAULT = Genome()
START, NUMBERS, SWITCHES = encode(DEFAULT), numeric_genes(DEFAULT), switches(DEFAULT)
GENES = np.union1d(NUMBERS, SWITCHES)
UTILITY = Cell(Role.UTILITY, Skill.STRONG)
ROOMY = Behaviour(500, 3)


def probed(score, power=lambda moved: 0, cells=(UTILITY,), generations=120):
    """A surface that has seen noisy probes of functions of how far each gene has moved."""
    rng, surface = np.random.default_rng(0), Surface()
    for generation in range(generations):
        probes = np.tile(START, (18, 1))
        probes[:, NUMBERS] = fold(probes[:, NUMBERS] + rng.normal(0, 0.12, (18, len(NUMBERS))))
        probes[:, SWITCHES] = np.abs((rng.random((18, len(SWITCHES))) < 0.07) - START[SWITCHES])
        scores = np.array([score(probe - START) for probe in probes]) + rng.normal(rng.random(), 0.05, 18)
        preferences = [Behaviour(rng.normal(70, 10), power(probe - START) + rng.normal(-0.4, 0.05)) for probe in probes]
        surface.learn(cells[generation % len(cells)], probes, scores, preferences, 3)
    return surface


def test_it_finds_the_genes_that_matter_through_the_noise_and_across_cells():
    mistuned = [INDEX[name] for name in ("blend_width", "anti_surfer_weight_flight", "surf_next_wave")]

    def truth(moved):
        return -0.6 * np.sum((moved[mistuned] - [0.2, -0.2, 0.2]) ** 2)

    improved = probed(truth, cells=CELLS, generations=60).improve(UTILITY, START, NUMBERS, ROOMY).vector
    assert truth(improved - START) > 0.2 * truth(START - START)
    assert np.median(np.abs(improved - START)[NUMBERS]) < 0.02


def test_it_throws_a_switch_that_helps_and_leaves_one_that_hurts():
    surface = probed(lambda moved: 0.05 * moved[INDEX["blend_neural"]] + 0.1 * moved[INDEX["flattener"]])
    advice = surface.improve(UTILITY, START, GENES, ROOMY)
    improved = decode(advice.vector, DEFAULT, START)
    assert (DEFAULT["blend_neural"], DEFAULT["flattener"]) == ("off", "on")
    assert (improved["blend_neural"], improved["flattener"]) == ("on", "on")
    assert advice.harmful_switches.tolist() == [INDEX["flattener"]]


def test_at_a_border_it_spends_power_where_that_scores_most():
    dear, cheap = INDEX["power"], INDEX["power_taper"]

    def score(moved):
        return 0.2 * moved[dear] - 0.05 * moved[cheap]

    def power(moved):
        return 2 * moved[dear] - 2 * moved[cheap]

    surface = probed(score, power)
    free, bound = (surface.improve(UTILITY, START, GENES, Behaviour(500, room)).vector - START for room in (3, 0))
    assert power(free) > 0.4
    assert abs(power(bound)) < 0.05
    assert score(bound) > 0.015


@given(st.integers(0, 2**32), st.floats(-0.05, 0.2))
def test_steps_stay_in_bounds_and_in_the_room_and_give_up_no_gain_that_fits(seed, room):
    rng, reach = np.random.default_rng(seed), np.full(30, 0.2)
    depth_slopes = np.column_stack([np.zeros(30), rng.normal(0, 1, 30)])
    moves = Moves(rng.normal(0, 0.03, 30), rng.uniform(0.07, 0.3, 30), depth_slopes, -reach, reach)
    steps = best_steps(moves, Behaviour(0, room))
    assert np.all(np.abs(steps) <= reach)
    assert steps @ depth_slopes[:, 1] >= -room
    for other in np.clip(steps + rng.normal(0, 0.02, (20, 30)), -reach, reach):
        assert other @ depth_slopes[:, 1] < -room or moves.gain(other) <= moves.gain(steps) + 1e-4

"""The tuner, on figures whose best genes are known."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personas.genes import choice, number, toggle, whole
from personas.genome import GENES
from soak.tuner import GeneSpace, Result, Tuner
from tests.soak.tuner import problems

KNOBS = [
    number("gain", 0, -1, 1, "", ""),
    number("price", 0, -1, 1, "", ""),
    whole("bins", 31, 11, 61, "", ""),
    choice("gun", "linear", ("linear", "head-on", "gf", "random"), ""),
    toggle("shield", "off", ""),
    number("patience", 0.5, 0, 1, "", "", shield="on"),
]
SPACE = GeneSpace([*KNOBS, *(number(f"idle{each}", 0.5, 0, 1, "", "") for each in range(30))])
PANEL = dict.fromkeys("abcdefghij", 1)
BRAIN = GeneSpace(GENES.values())


def learn(figures, batches, *, seed=0, tuner=None, noise=0.08, **options):
    """`figures` gives a probe's score against an opponent, and then its limited figures."""
    rng, told = np.random.default_rng(seed), []
    tuner = tuner or Tuner(SPACE, PANEL, seed=seed, **options)
    for batch in range(batches):
        (name,), level = tuner.draw_opponents(), rng.random()
        for values in tuner.ask():
            score, *limited = np.atleast_1d(figures(values, name)) + level
            told.append((values, Result(name, batch, rng.normal(score, noise), rng.normal(limited, 0.2))))
            tuner.tell(*told[-1])
    return tuner, told


@given(st.integers(0, 2**32))
def test_any_vector_gives_legal_values_that_encode_back(seed):
    options = BRAIN.nearest_to(np.random.default_rng(seed).normal(0.5, 2, len(BRAIN.genes)))
    values = BRAIN.decode(options, BRAIN.defaults)
    assert all(gene.clamp(values[gene.name]) == values[gene.name] for gene in BRAIN.genes)
    assert BRAIN.encode(values).tolist() == BRAIN.nearest_to(BRAIN.vector(values)).tolist() == options.tolist()


def test_a_gene_that_does_not_move_keeps_its_very_value():
    start = SPACE.defaults | {"gain": 0.123456}
    assert Tuner(SPACE, PANEL, start).best() == (start, 0)


@pytest.mark.parametrize("gene", [whole("n", 1, 1, 2, "", ""), number("x", 1e-7, 1e-9, 1e-3, "", ""), KNOBS[3]])
def test_a_space_of_one_gene_is_tuned(gene):
    space = GeneSpace([gene])
    tuner, _ = learn(lambda values, _: space.vector(values)[0] / 2, 20, tuner=Tuner(space, {"one": 1}, seed=0))
    assert space.vector(tuner.best()[0])[0] > 0.8


def test_ruinous_battles_do_not_hide_a_small_gain():
    luck = np.random.default_rng(0)

    def figures(values, _):
        return 0.01 * values["gain"] - 0.6 * (luck.random() < 0.1)

    for seed in range(3):
        tuner, _ = learn(figures, 150, seed=seed, noise=0.01)
        assert tuner.best()[0]["gain"] > 0.5 and tuner.model.noise[0] < 0.05


def test_it_moves_numbers_and_choices_as_far_as_its_limit_allows():
    def figures(values, opponent):
        shielded = values["shield"] == "on"  # which would break the limit
        score = 0.4 * values["gain"] * (opponent == "a") + 0.05 * shielded - 0.1 * values["price"]
        return score + {"gf": 0.1, "random": -0.3}.get(values["gun"], 0), -2 * shielded

    promised = []
    for seed in range(4):
        tuner, told = learn(figures, 200, room=[0.2], seed=seed)
        centre, promise = tuner.best()
        assert centre["gain"] > 0.8 and centre["price"] < -0.8 and (centre["gun"], centre["shield"]) == ("gf", "off")
        assert sum(values["gun"] == "random" for values, _ in told[400:]) < 5
        truth = np.mean([figures(centre, each)[0] - figures(SPACE.defaults, each)[0] for each in PANEL])
        promised.append(promise / truth)
    assert np.mean(promised) == pytest.approx(1, abs=0.1)


def test_it_stops_at_a_peak_and_seldom_probes_past_a_cliff():
    tuner, _ = learn(lambda values, _: -0.3 * abs(values["gain"] - 0.25) - 0.5 * max(values["price"], 0), 200)
    assert tuner.best()[0]["gain"] == pytest.approx(0.25, abs=0.08)
    probes = tuner.ask(200)
    assert np.mean([each["price"] > 0.15 for each in probes]) < 0.02
    assert np.mean([abs(each["idle0"] - 0.5) > 0.15 for each in probes]) > 0.5
    assert tuner.best()[0]["shield"] == "on" or {each["patience"] for each in probes} == {tuner.best()[0]["patience"]}


def test_a_gain_that_breaks_a_limit_is_paid_for_by_a_cheaper_gene():
    def figures(values, _):
        return 0.1 * values["gain"] - 0.02 * values["price"], values["price"] - values["gain"]

    score, depth = figures(learn(figures, 200, room=[0])[0].best()[0], "a")
    assert score > 0.04 and depth > -0.1


def test_a_start_outside_its_limit_is_brought_inside_though_that_costs_score():
    tuner, _ = learn(lambda values, _: (-0.1 * values["price"], 2 * values["price"]), 40, room=[-0.5])
    assert 0.5 <= 2 * tuner.best()[0]["price"] < 0.9


def test_a_centre_that_broke_a_limit_is_followed_by_one_that_makes_up_for_it():
    def depth(values):
        return values["price"] - 0.8 * values["gain"]

    def figures(values, _):
        """The probes show less than half of what `gain` really costs."""
        return 0.1 * values["gain"] - 0.02 * values["price"], values["price"] - 0.3 * values["gain"]

    tuner, _ = learn(figures, 100, room=[0])
    first = tuner.best()[0]
    tuner.aim(PANEL, tuner.start, [depth(first)], first)
    second = tuner.best()[0]
    assert depth(first) < -0.3 and depth(second) > -0.1 and second["gain"] > 0.5


def test_a_gene_that_matters_to_one_heavy_opponent_alone_is_not_lost_in_the_others_noise():
    def promised(weight, seed):
        tuner = Tuner(SPACE, dict.fromkeys("bcdefghijklmnopqrstu", 1) | {"a": weight}, seed=seed)
        learn(lambda values, opponent: 0.1 * values["gain"] * (opponent == "a"), 100, tuner=tuner, seed=seed)
        return tuner.promise(SPACE.defaults | {"gain": 0.5}) / (0.05 * weight / (20 + weight))

    # Just under twice the usual weight, it has no curves of its own.
    light, heavy = (np.mean([promised(weight, seed) for seed in range(6)]) for weight in (1.99, 2.01))
    assert max(1.5 * light, 0.5) < heavy < 1.1


@pytest.mark.parametrize("seed", range(3))
def test_a_sure_centre_meets_its_limit_and_takes_a_plain_gain_but_chases_no_noise(seed):
    tuner, _ = learn(lambda values, _: (0.3 * values["gain"], 2 * values["price"]), 40, room=[-0.5], seed=seed)

    def moved():
        return {name for name, value in tuner.best()[0].items() if value != tuner.start[name]}

    assert moved() > {"gain", "price"}
    tuner.aim(PANEL, tuner.start, [-0.5], only_sure=True)
    assert moved() == {"gain", "price"}


def test_its_state_follows_from_the_probes_told():
    tuner, told = learn(lambda values, _: 0.1 * values["gain"], 30)
    again = Tuner(SPACE, PANEL, seed=1)
    for each in told:
        again.tell(*each)
    assert again.best() == tuner.best() != (SPACE.defaults, 0)


@pytest.mark.parametrize("seed", range(3))
def test_noise_alone_promises_little(seed):
    assert learn(lambda values, _: 0, 100, seed=seed)[0].best()[1] < 0.02


@pytest.mark.parametrize("sign", [1, -1])
def test_a_hint_is_taken_only_as_far_as_the_battles_bear_it_out(sign):
    def score(values):
        return 0.03 * sum(values[f"idle{each}"] - 0.5 for each in range(30))

    hinted = Tuner(SPACE, PANEL, seed=0)
    hinted.hint = learn(lambda values, _: sign * score(values), 60, noise=0.005)[0].model.curves
    alone, helped = (score(learn(lambda v, _: score(v), 25, tuner=each)[0].best()[0]) for each in (None, hinted))
    assert helped > 2 * alone if sign > 0 else helped > 0


def test_opponents_are_drawn_by_what_they_teach_for_their_cost():
    rng, kinds = np.random.default_rng(0), {"beaten": (0.005, 1), "even": (0.05, 1), "slow": (0.05, 9)}
    tuner, drawn = Tuner(GeneSpace(KNOBS), dict.fromkeys(kinds, 1), seed=0), Counter()
    for batch in range(200):
        drawn.update(names := tuner.draw_opponents())
        spread, cost = kinds[names[0]]
        for values in tuner.ask():
            tuner.tell(values, Result(names[0], batch, rng.normal(0, spread), cost=cost))
    assert drawn["even"] > 2 * drawn["slow"] > 2 * drawn["beaten"] > 0


def test_a_few_quick_opponents_that_only_set_limits_take_little_from_hundreds_of_slow_ones():
    opponents = {f"slow{each}": (1, 0) for each in range(500)} | {f"quick{each}": (0, 1) for each in range(14)}
    rng, tuner, spent = np.random.default_rng(0), Tuner(GeneSpace(KNOBS), opponents, room=[1], seed=0), Counter()
    for batch in range(150):
        (name,) = tuner.draw_opponents()
        spent[name] += (cost := 1 if "quick" in name else 40)
        for values in tuner.ask():
            tuner.tell(values, Result(name, batch, rng.normal(), [rng.normal()], cost))
    slow = [cost for name, cost in spent.items() if "slow" in name]
    assert sum(slow) > 50 * 40 and sum(slow) > 0.95 * spent.total()
    assert len(slow) < 0.7 * sum(slow) / 40  # it goes back to them


def test_a_hundred_genes_are_tuned_on_hundreds_of_opponents_that_are_each_met_once_or_twice():
    problem = problems.ladder(0)
    assert problem.gain(problems.by_tuner(problem, 2400)) > 0.6

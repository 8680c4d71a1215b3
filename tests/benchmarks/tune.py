"""`tune` beside Optuna's TPE and SPSA on the same number of battles, and how often it claims a gain that is not there.

    python -m tests.benchmarks.tune [WHO [--genes GLOB...] [--against WHO...]] [--battles 160] [--seeds 0 1 2]

With a WHO, which is a bot folder with knobs or a persona, the battles are real, and each method's values are scored on
fresh ones. They are stored as a trial's are, so the same command resumes. TPE and SPSA fight one battle at a time: to
use more cores, give each seed a process. With no WHO, shares come from a formula with eight knobs, whose truth is
known. It needs `pip install optuna`.
"""

import argparse
import contextlib
import os
import random
import tempfile
from dataclasses import replace
from functools import partial
from statistics import fmean
from unittest.mock import patch

import numpy as np

from soak.lab.stats import mean_interval, wilson
from soak.lab.trial import Lab
from soak.lab.tune.run import TuneBudget, run_tune
from soak.lab.tune.subject import Subject
from soak.opponents.bout import Bout
from soak.opponents.stock import PANEL
from soak.who import resolve_opponent
from tests.soak.lab.stand_in import StandIn, knob_bot
from tests.soak.tuner import problems

SPSA_RATE = 0.08  # with the steps of METHODS, the best of a grid on two landscapes
TPE_BATTLES = 3  # for each of its trials; with one, it keeps whichever was luckiest


class Contest:
    """Shares for values, as vectors from 0 to 1. This is all that `problems.by_spsa` asks of a problem."""

    def __init__(self, pool, who, opponents, rounds, seed, genes=()):
        self.pool, self.subject, self.names, self.rounds = pool, Subject.of(who, genes), opponents, rounds
        self.space, self.rng = self.subject.space, np.random.default_rng(seed)
        self.start, self.seed = self.space.vector(self.subject.start), seed
        self.genes = [gene.name for gene in self.space.genes]

    def at(self, vector):
        return self.subject.at(self.space.decode(self.space.nearest_to(np.clip(vector, 0, 1)), self.subject.start))

    def fight(self, vector, opponent):
        bout = Bout(self.at(vector), self.names[opponent], self.rounds, int(self.rng.integers(2**53)))
        return next(self.pool.fight_all([bout])).share

    def by_tune(self, battles):
        """It is given its test on top, since the others fight none."""
        budget, seed = TuneBudget(battles=round(battles * 4 / 3)), int(self.rng.integers(10**9))
        who = self.subject.entrant
        return run_tune(Lab(jobs=1), who, self.names, budget, genes=self.genes, rounds=self.rounds, seed=seed).who

    def by_tpe(self, battles):
        import optuna

        def objective(trial):
            vector = np.array([trial.suggest_float(name, 0, 1) for name in self.genes])
            first = trial.number * TPE_BATTLES
            return fmean(self.fight(vector, at % len(self.names)) for at in range(first, first + TPE_BATTLES))

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=self.seed))
        study.enqueue_trial(dict(zip(self.genes, self.start, strict=True)))
        study.optimize(objective, battles // TPE_BATTLES)
        return self.at(np.array([study.best_params[name] for name in self.genes]))

    def by_spsa(self, battles, step):
        return self.at(problems.by_spsa(self, battles, step, SPSA_RATE))


METHODS = {
    "tune": Contest.by_tune,
    "tune-in-half": lambda contest, battles: contest.by_tune(battles // 2),
    "TPE": Contest.by_tpe,
    "SPSA-0.1": partial(Contest.by_spsa, step=0.1),
    "SPSA-0.2": partial(Contest.by_spsa, step=0.2),
}


def on_a_formula(bot, options, seed):
    problem = problems.knobs(seed)
    opponents = list(PANEL[: len(problem.names)])
    knobs = {
        name: replace(knob, default=each) for (name, knob), each in zip(bot.knobs.items(), problem.start, strict=True)
    }
    bot = replace(bot, knobs=knobs)

    def vector(entrant):
        return np.array(list(entrant.values.values()))

    pool = StandIn(lambda bout: problem.fight(vector(bout.first), opponents.index(bout.second)))
    with patch("soak.lab.trial.open_pool", lambda *_, **__: contextlib.nullcontext(pool)):
        for name in options.methods:
            tuned = METHODS[name](Contest(pool, bot, opponents, 1, seed), options.battles)
            yield name, problem.truth(vector(tuned)) - problem.truth(problem.start)


def in_battles(options, seed):
    who, *opponents = (resolve_opponent(each, "personas.db") for each in (options.who, *options.against))
    who = who.adjusted(options.set)
    title = f"{who.name}, tuned by TPE and SPSA"
    with Lab(jobs=1).trial("ab", title, [who, *opponents], "benchmark", seed=seed) as trial:

        def share(entrant):
            seeds = range(seed * options.fresh, (seed + 1) * options.fresh)
            bouts = (Bout(entrant, opponents[each % len(opponents)], options.rounds, each) for each in seeds)
            return fmean(result.share for result in trial.fight_all(bouts))

        before = share(who)
        for name in options.methods:
            contest = Contest(trial, who, opponents, options.rounds, seed, options.genes)
            yield name, share(METHODS[name](contest, options.battles)) - before


def false_claims(bot, runs, battles):
    dice, claims, knobs = random.Random(0), 0, 0
    with patch("soak.lab.trial.open_pool", lambda *_, **__: StandIn(lambda bout: dice.betavariate(12, 12))):
        for seed in range(runs):
            result = run_tune(Lab(), bot, PANEL[:6], TuneBudget(battles=battles), seed=seed)
            claims += result.low > 0
            knobs += any(knob.matters for knob in result.knobs)
    print(f"Knobs that do nothing, {runs} tunes: a gain is claimed in {wilson(claims, runs).percent()}")
    print(f"  and some knob is said to matter in {wilson(knobs, runs).percent()}")


def compare(options, contest):
    gains, first = {}, options.methods[0]
    for seed in options.seeds:
        for name, gain in contest(seed):
            gains.setdefault(name, []).append(gain)
            print(f"Seed {seed}: {name} gains {100 * gain:.1f}", flush=True)
    print(f"Gain in points after {options.battles} battles: the mean over {len(options.seeds)} seeds, and each seed's")
    for name, each in gains.items():
        lead = mean_interval(np.subtract(gains[first], each))
        beside = f"  {first} leads by {lead.percent()}" if len(each) > 1 and name != first else ""
        print(f"  {name:24}{100 * fmean(each):6.1f}  ({' '.join(f'{100 * gain:.1f}' for gain in each[:5])}){beside}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("who", nargs="?")
    parser.add_argument("--set", nargs="+", default=[])
    parser.add_argument("--genes", nargs="+", default=[])
    parser.add_argument("--against", nargs="+", default=["orbiter", "surfer", "matcher", "rammer"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--battles", type=int, default=160)
    parser.add_argument("--fresh", type=int, default=60, help="battles that score each method's values")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--null-runs", type=int, default=200, help="with no WHO")
    options = parser.parse_args()
    if options.who:
        return compare(options, partial(in_battles, options))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["PERSONAS_STATE"] = folder
        stand_in = knob_bot(8)
        compare(options, partial(on_a_formula, stand_in, options))
        if options.null_runs:
            false_claims(stand_in, options.null_runs, options.battles)


if __name__ == "__main__":
    main()

"""`tune` beside Optuna's TPE and SPSA on the same number of battles, and how often it claims a gain that is not there.

With a bot folder that has knobs, the battles are real, and each method's values are scored on fresh ones. Without, they
come from a formula with eight knobs, whose truth is known. It needs `pip install optuna`.
"""

import argparse
import contextlib
import os
import random
import tempfile
from dataclasses import replace
from statistics import fmean
from unittest.mock import patch

import numpy as np

from soak.lab.stats import mean_interval, wilson
from soak.lab.trial import Lab
from soak.lab.tune.run import TuneBudget, run_tune
from soak.opponents.bout import Bout
from soak.opponents.folder import BotFolder
from soak.opponents.stock import PANEL
from soak.tuner import GeneSpace
from soak.who import resolve_opponent
from soak.workers import open_pool
from tests.soak.lab.stand_in import StandIn, knob_bot
from tests.soak.tuner import problems

SPSA_SETTINGS = [(0.1, 0.08), (0.2, 0.08)]  # step and rate: the best of a grid, on two landscapes
TPE_BATTLES = 3  # for each of its trials; with one, it keeps whichever was luckiest


class Contest:
    """Shares for values, as vectors from 0 to 1. This is all that `problems.by_spsa` asks of a problem."""

    def __init__(self, pool, bot, opponents, rounds, seed):
        self.pool, self.bot, self.names, self.rounds = pool, bot, opponents, rounds
        self.space, self.rng = GeneSpace(bot.knobs.values()), np.random.default_rng(seed)
        self.start, self.seed = self.space.vector(bot.values), seed

    def at(self, vector):
        return self.bot.with_values(self.space.decode(self.space.nearest_to(np.clip(vector, 0, 1)), self.bot.values))

    def fight(self, vector, opponent):
        bout = Bout(self.at(vector), self.names[opponent], self.rounds, int(self.rng.integers(2**53)))
        return next(self.pool.fight_all([bout])).share

    def by_tune(self, battles):
        """It is given its test on top, since the others fight none."""
        with patch("soak.lab.trial.open_pool", lambda *_, **__: contextlib.nullcontext(self.pool)):
            budget = TuneBudget(battles=round(battles * 4 / 3))
            return run_tune(
                Lab(), self.bot, self.names, budget, rounds=self.rounds, seed=int(self.rng.integers(10**9))
            ).who

    def by_tpe(self, battles):
        import optuna

        def objective(trial):
            vector = np.array([trial.suggest_float(name, 0, 1) for name in self.bot.knobs])
            first = trial.number * TPE_BATTLES
            return fmean(self.fight(vector, at % len(self.names)) for at in range(first, first + TPE_BATTLES))

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=self.seed))
        study.enqueue_trial(dict(zip(self.bot.knobs, self.start, strict=True)))
        study.optimize(objective, battles // TPE_BATTLES)
        return self.at(np.array([study.best_params[name] for name in self.bot.knobs]))

    def everyone(self, battles):
        yield "tune", self.by_tune(battles)
        yield "tune, half the battles", self.by_tune(battles // 2)
        yield "TPE", self.by_tpe(battles)
        for step, rate in SPSA_SETTINGS:
            yield f"SPSA, step {step}", self.at(problems.by_spsa(self, battles, step, rate))


def on_a_formula(bot, battles, seed):
    problem = problems.knobs(seed)
    opponents = list(PANEL[: len(problem.names)])
    knobs = {
        name: replace(knob, default=each) for (name, knob), each in zip(bot.knobs.items(), problem.start, strict=True)
    }
    bot = replace(bot, knobs=knobs)

    def vector(entrant):
        return np.array(list(entrant.values.values()))

    pool = StandIn(lambda bout: problem.fight(vector(bout.first), opponents.index(bout.second)))
    for name, tuned in Contest(pool, bot, opponents, 1, seed).everyone(battles):
        yield name, problem.truth(vector(tuned)) - problem.truth(problem.start)


def on_a_bot(options, seed):
    bot, opponents = BotFolder.open(options.bot), [resolve_opponent(each, "none.db") for each in options.against]
    with open_pool() as pool:

        def share(entrant):
            seeds = range(seed * options.fresh, (seed + 1) * options.fresh)
            bouts = (Bout(entrant, opponents[each % len(opponents)], options.rounds, each) for each in seeds)
            return fmean(result.share for result in pool.fight_all(bouts))

        before = share(bot)
        for name, tuned in Contest(pool, bot, opponents, options.rounds, seed).everyone(options.battles):
            yield name, share(tuned) - before


def false_claims(bot, runs, battles):
    dice, claims, knobs = random.Random(0), 0, 0
    with patch("soak.lab.trial.open_pool", lambda *_, **__: StandIn(lambda bout: dice.betavariate(12, 12))):
        for seed in range(runs):
            result = run_tune(Lab(), bot, PANEL[:6], TuneBudget(battles=battles), seed=seed)
            claims += result.low > 0
            knobs += any(knob.matters for knob in result.knobs)
    print(f"Knobs that do nothing, {runs} tunes: a gain is claimed in {wilson(claims, runs).percent()}")
    print(f"  and some knob is said to matter in {wilson(knobs, runs).percent()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", nargs="?", type=os.path.abspath)
    parser.add_argument("--against", nargs="+", default=["orbiter", "surfer", "matcher", "rammer"])
    parser.add_argument("--battles", type=int, default=160)
    parser.add_argument("--fresh", type=int, default=100, help="battles that score each method's values")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--null-runs", type=int, default=200)
    options, gains = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["PERSONAS_STATE"] = folder
        stand_in = knob_bot(8)
        for seed in range(options.seeds):
            for name, gain in on_a_bot(options, seed) if options.bot else on_a_formula(stand_in, options.battles, seed):
                gains.setdefault(name, []).append(gain)
        print(f"Gain in share after {options.battles} battles, over {options.seeds} seeds:")
        for name, each in gains.items():
            print(f"  {name:24} {mean_interval(each).percent()}")
        if options.null_runs:
            false_claims(stand_in, options.null_runs, options.battles)


if __name__ == "__main__":
    main()

"""The tuner beside SPSA and pyribs' CMA-MAE, at equal CPU.

    python -m tests.benchmarks.tuner [--battles N] [--seeds K]      on landscapes that are not additive
    python -m tests.benchmarks.tuner --real FILE [--fresh N]        the default genome against the benchmark

On a landscape a battle is priced at 45 ms, and each peer is shown at the best of a grid of settings, chosen afterwards.
In real battles it has the setting that was best on the `brain` landscape. FILE keeps each finished run.
Only the tuner pays for its own thinking.
"""

import argparse
import shelve
import time
from functools import partial
from itertools import product
from statistics import fmean

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter
from ribs.schedulers import Scheduler

from personas.genome import Genome
from personas.persona import Persona
from soak.epochs import THINKING
from soak.lab.stats import mean_interval
from soak.opponents.bout import Bout
from soak.opponents.stock import BENCHMARK
from soak.tuner import GeneSpace, Result, Tuner
from tests.soak.tuner import problems

SECONDS_A_BATTLE = 0.045


def by_cma_mae(problem, battles, sigma, batch):
    """Its map is over two genes. A batch meets one opponent, whose usual share is taken off. It gives its mean."""
    genes, usual = len(problem.start), {}
    archive = GridArchive(solution_dim=genes, dims=[5, 5], ranges=[(0, 1)] * 2, learning_rate=0.01, threshold_min=-1)
    emitter = EvolutionStrategyEmitter(
        archive,
        x0=problem.start,
        sigma0=sigma,
        es="sep_cma_es",
        ranker="imp",
        selection_rule="mu",
        restart_rule="basic",
        batch_size=batch,
        seed=int(problem.rng.integers(2**32)),
    )
    scheduler = Scheduler(archive, [emitter])
    for _ in range(battles // batch):
        vectors, opponent = np.clip(scheduler.ask(), 0, 1), problem.rng.integers(len(problem.names))
        shares = np.array([problem.fight(each, opponent) for each in vectors])
        scheduler.tell(shares - usual.setdefault(opponent, shares.mean()), vectors[:, :2])
    return np.clip(vectors.mean(axis=0) if emitter.restarts else emitter._opt.mean, 0, 1)


def by_tuner(problem, seconds, price):
    """`price` is charged for each battle, on top of this process's own CPU."""
    tuner, batch = Tuner(problem.space, dict.fromkeys(problem.names, 1), seed=problem.rng), 0
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        (name,), batch = tuner.draw_opponents(), batch + 1
        for values in tuner.ask():
            before = time.process_time()
            share = problem.fight(problem.space.vector(values), problem.names.index(name))
            tuner.tell(values, Result(name, batch, share, cost=price or time.process_time() - before))
            deadline -= price
    return problem.space.vector(tuner.best()[0])


PEERS = {
    "SPSA": (problems.by_spsa, list(product((0.05, 0.1, 0.2), (0.005, 0.015, 0.05, 0.15)))),
    "CMA-MAE": (by_cma_mae, list(product((0.02, 0.05, 0.1), (12, 36)))),
}
BEST_ON_BRAIN = {"SPSA": (0.2, 0.015), "CMA-MAE": (0.02, 36)}


class Real:
    """The default genome's numbers. A peer that works on real vectors could not move its choices."""

    def __init__(self, seed):
        self.rng, self.names = np.random.default_rng(seed), [each.name for each in BENCHMARK]
        self._genome = Genome().replace(THINKING["lean"])
        genes = [each for each in self._genome.active_genes() if not each.choices and each.name not in THINKING["lean"]]
        self.space = GeneSpace(genes, lambda values: genes)
        self.start = self.space.vector(self._genome)

    def fight(self, vector, opponent):
        genome = Genome(self.space.decode(self.space.nearest_to(np.clip(vector, 0, 1)), self._genome))
        return Bout(Persona(genome), BENCHMARK[opponent], seed=int(self.rng.integers(2**53))).fight().share

    def score(self, vector, battles):
        return fmean(self.fight(vector, at) for at in range(len(self.names)) for _ in range(battles))


def on_landscapes(options):
    def gains(make, search):
        return np.array([problem.gain(search(problem)) for problem in map(make, range(options.seeds))])

    for make in (problems.knobs, problems.brain, problems.rumble):
        battles = options.battles // 8 if make is problems.knobs else options.battles
        own = gains(make, partial(by_tuner, seconds=battles * SECONDS_A_BATTLE, price=SECONDS_A_BATTLE))
        print(f"{make.__name__}, {battles} battles: the tuner gains {mean_interval(own).percent()} of what there is")
        for name, (search, grid) in PEERS.items():
            tried = {each: gains(make, lambda p, e=each, s=search, n=battles: s(p, n, *e)) for each in grid}
            setting = max(tried, key=lambda each: tried[each].mean())
            theirs, lead = mean_interval(tried[setting]), mean_interval(own - tried[setting])
            print(f"  {name} at {setting}: {theirs.percent()}; the tuner leads by {lead.percent()}", flush=True)


def on_real_battles(options, seed):
    real, gains, spent = Real(seed), {}, []
    before = real.score(real.start, options.fresh)
    for name, (search, _) in PEERS.items():
        search(problems.knobs(0), 72, *BEST_ON_BRAIN[name])  # pyribs compiles
        started = time.process_time()
        found = search(real, options.battles, *BEST_ON_BRAIN[name])
        spent.append(time.process_time() - started)
        gains[name] = real.score(found, options.fresh) - before
    return gains | {"the tuner": real.score(by_tuner(real, min(spent), 0), options.fresh) - before}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", metavar="FILE")
    parser.add_argument("--battles", type=int, default=2400)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--fresh", type=int, default=40, help="battles against each opponent that score a result")
    options = parser.parse_args()
    if not options.real:
        return on_landscapes(options)
    with shelve.open(options.real) as kept:
        keys = [f"{seed} {options.battles} {options.fresh}" for seed in range(options.seeds)]
        for seed, key in enumerate(keys):
            if key not in kept:
                kept[key] = on_real_battles(options, seed)
        runs = [kept[key] for key in keys]
    for name in runs[0]:
        gain = mean_interval(run[name] for run in runs)
        lead = mean_interval(run["the tuner"] - run[name] for run in runs)
        print(f"{name} gains {gain.percent()}" + f"; the tuner leads by {lead.percent()}" * (name in PEERS))


if __name__ == "__main__":
    main()

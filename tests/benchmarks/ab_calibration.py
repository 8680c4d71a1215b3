"""The default stopping rule's false alarms and power, resampled from real battles, and the time of one real test.

python -m tests.benchmarks.ab_calibration [--battles 3000] [--runs 1000]

Both arms draw from the default persona's battles against the panel, independently: pairing is assumed to buy nothing.
"""

import argparse
import json
import subprocess
import sys
import time

import numpy as np

from personas.genome import Genome
from personas.persona import Persona
from soak.lab.sequential import Design, Verdict
from soak.opponents.bout import Bout
from soak.opponents.stock import PANEL
from soak.workers import open_pool

REAL_TEST = ["ab", "default", "default", "--set", "power=1.8", "--seed", "1"]


def real_shares(blocks):
    bouts = (Bout(Persona(Genome()), opponent, seed=seed) for seed, opponent in enumerate(PANEL * blocks))
    with open_pool() as pool:
        return np.array([result.share for result in pool.fight_all(bouts)]).reshape(blocks, len(PANEL))


def resampled_run(shares, shift, dice):
    design, opponents = Design(), np.arange(shares.shape[1])
    first, second = shares[dice.integers(len(shares), size=(2, design.most_blocks(len(PANEL)), len(PANEL))), opponents]
    differences = first + shift - second
    blocks = next(n for n in range(1, len(differences) + 1) if design.stop(differences[:n]))
    return design.estimate(differences[:blocks]), blocks * len(PANEL)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--battles", type=int, default=3000)
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    shares, dice = real_shares(-(-options.battles // len(PANEL))), np.random.default_rng(1)
    spreads = 100 * shares.std(axis=0, ddof=1)
    print(f"{shares.size:,} battles; a share's standard deviation is {spreads.min():.1f} to {spreads.max():.1f} points")
    for shift in 0.0, 0.02:
        estimates, battles = zip(*(resampled_run(shares, shift, dice) for _ in range(options.runs)), strict=True)
        verdicts = [estimate.verdict for estimate in estimates]
        rates = ", ".join(f"{verdict} {verdicts.count(verdict) / options.runs:.1%}" for verdict in Verdict)
        covered = np.mean([estimate.low <= shift <= estimate.high for estimate in estimates])
        print(f"Shift of {100 * shift:g} points: {rates}; covered {covered:.1%}; {np.mean(battles):.0f} battles an arm")
    started = time.perf_counter()
    ran = subprocess.run([sys.executable, "-m", "console", *REAL_TEST, "--json"], check=True, capture_output=True)
    seconds, report = time.perf_counter() - started, json.loads(ran.stdout)
    print(
        f"personas {' '.join(REAL_TEST)}: {report['verdict']} after {report['battles']} battles an arm, {seconds:.0f} s"
    )


if __name__ == "__main__":
    main()

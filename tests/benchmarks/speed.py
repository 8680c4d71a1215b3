"""Turns per CPU second, beside classic Robocode's Walls against SpinBot in the same run; and the cost of starting.

    python -m tests.benchmarks.speed [--seconds 10] [--skip-compile]

Time includes making the brains and reading the result. The simple pair fights 200 rounds a battle, as the classic pair
does; the default persona fights ten, as in a soak. Use idle cores: classic Robocode hands each turn between threads,
and what that costs depends on the load.
"""

import argparse
import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time

from personas.game.battle import fight, warm_up
from personas.genome import Genome
from personas.persona import Persona
from soak.opponents.stock import OPPONENTS, PANEL
from tests.benchmarks.classic import classic_turns_per_cpu_second


def turns_per_cpu_second(pairs, rounds, seconds):
    started, turns = time.process_time(), 0
    for seed in itertools.count():
        turns += sum(fight(*pair, rounds=rounds, seed=seed).turns for pair in pairs)
        if (spent := time.process_time() - started) >= seconds:
            return turns / spent


def start_up(cache):
    """Wall and CPU seconds from a new process to the end of a one-round battle."""
    command = [sys.executable, "-m", "console", "battle", "default", "spinner", "--rounds", "1"]
    started, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=os.environ | {"PERSONAS_CACHE": cache}, check=True, capture_output=True)
    return time.monotonic() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--skip-compile", action="store_true")
    options = parser.parse_args()
    warm_up()
    classic = classic_turns_per_cpu_second()
    print(f"{'classic Robocode, Walls v SpinBot':36}{classic:12,.0f}")
    default = Persona(Genome())
    for label, pairs, rounds in (
        ("wall-follower v spinner", [(OPPONENTS["wall-follower"], OPPONENTS["spinner"])], 200),
        ("default v the panel", [(default, opponent) for opponent in PANEL], 10),
        ("default v itself", [(default, default)], 10),
    ):
        rate = turns_per_cpu_second(pairs, rounds, options.seconds)
        print(f"{label:36}{rate:12,.0f}{rate / classic:8.1f} times", flush=True)
    if not options.skip_compile:
        with tempfile.TemporaryDirectory() as cache:
            for label in "cold start", "warm start":
                print("{}: {:.1f} s, {:.1f} CPU s".format(label, *start_up(cache)))


if __name__ == "__main__":
    main()

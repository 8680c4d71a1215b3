"""The CPU time in which the ruler scores a gun on a million ticks, at four speeds each, reading aside.

python -m tests.benchmarks.ruler_speed RECORDING TARGET [--gun pattern] [--ticks 1000000]

The recording is scored again and again, each time by a gun that has learned nothing.
"""

import argparse
import time
from pathlib import Path

from personas.game.recording import Recording
from personas.genome import Genome
from soak.lab.gun_bench import GunBench
from soak.lab.ruler import Ruler, contenders


def cpu_seconds(gun, rounds, setup, ticks):
    rows = contenders(Genome(), [gun])
    ruler, started = Ruler(rows), time.process_time()
    while ruler.ticks < ticks:
        benches = {rows[0].genome: GunBench(rows[0].genome, setup)}
        for played in rounds:
            ruler.score(played, benches)
    return (time.process_time() - started) * ticks / ruler.ticks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("target")
    parser.add_argument("--gun", default="pattern")
    parser.add_argument("--ticks", type=int, default=1_000_000)
    options = parser.parse_args()
    recording, started = Recording(options.recording, options.target), time.process_time()
    rounds = list(recording.rounds())
    reading = (time.process_time() - started) * options.ticks / sum(len(played.ticks) for played in rounds)
    cpu_seconds(options.gun, rounds, recording.setup, 1)  # compiles or loads
    floor, gun = (cpu_seconds(name, rounds, recording.setup, options.ticks) for name in ("head-on", options.gun))
    print(f"{options.gun}: {gun:.1f} CPU s for {options.ticks:,} ticks, {gun / floor:.1f} times head-on's {floor:.1f}")
    print(f"Reading as many would take {reading:.0f} CPU seconds.")


if __name__ == "__main__":
    main()

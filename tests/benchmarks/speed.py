"""Every figure of speed in one run. Use idle cores.

    python -m tests.benchmarks.speed [--seconds 10] [--only battles starts profile hosting soak]

Battles are in turns per CPU second, beside classic Robocode's Walls against SpinBot in the same run. Time includes
making the brains and reading the result. Classic Robocode hands each turn between threads, and what that costs depends
on the load. So the two sides alternate, and each figure is a median, with the least and the most in brackets.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from personas.game.battle import warm_up
from tests.benchmarks.classic import classic_turns_per_cpu_second
from tests.benchmarks.part_profile import MATCHES, turns_per_cpu_second

CHECKOUT = Path(__file__).parents[2]
ALTERNATIONS = 5
TARGETS = {"champion": 3.4, "default": 8, "simple": 100}


def battles(seconds):
    warm_up()
    classic, ours = [], {match: [] for match in TARGETS}
    for _ in range(ALTERNATIONS):
        classic.append(classic_turns_per_cpu_second(rounds=100))
        for match, rates in ours.items():
            rates.append(turns_per_cpu_second(match, seconds / ALTERNATIONS))
    print(
        f"{'classic Robocode, Walls v SpinBot':36}{median(classic):12,.0f} ({min(classic):,.0f} to {max(classic):,.0f})"
    )
    for match in TARGETS:
        first, second, _ = MATCHES[match]
        ratios = [own / theirs for own, theirs in zip(ours[match], classic, strict=True)]
        times = f"{median(ratios):8.1f} times ({min(ratios):.1f} to {max(ratios):.1f}; target {TARGETS[match]})"
        print(f"{f'{first.name} v {second.name}':36}{median(ours[match]):12,.0f}{times}")


def time_a_start(label, copy, gun="blend"):
    """From a new process to the end of a one-round battle."""
    command = [sys.executable, "-m", "console", "battle", "default", "spinner", "--rounds", "1", "--set", f"gun={gun}"]
    settings = os.environ | {"PERSONAS_CACHE": str(copy / "cache"), "PYTHONPATH": str(copy)}
    started, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, cwd=copy, env=settings, check=True, capture_output=True)
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{label:36}{time.monotonic() - started:6.1f} s{spent:8.1f} CPU s")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def starts(seconds):
    """Follows the manual's steps for a new gun, in a copy of the source."""
    with tempfile.TemporaryDirectory() as folder:
        copy, guns = Path(folder), Path(folder, "personas/brain/guns")
        for package in "personas", "archive_server", "soak", "console":
            shutil.copytree(CHECKOUT / package, copy / package)
        time_a_start("first start", copy)
        time_a_start("later start", copy)
        (guns / "echo.py").write_text(
            re.search(r"```python\n(.*?)```", (CHECKOUT / "docs/parts.md").read_text(), re.S)[1]
        )
        edit(guns / "__init__.py", "GUNS = (", "from .echo import ECHO\nGUNS = (ECHO, ")
        time_a_start("after adding a gun", copy, "echo")
        edit(guns / "echo.py", "= wave.factor", "= 0.9 * wave.factor")
        time_a_start("after an edit of its code", copy, "echo")
        edit(guns / "echo.py", "genes=(", 'genes=(number("echo_bias", 0, -1, 1, "", "A constant."), ')
        edit(guns / "echo.py", "brain.genes.echo_gain", "brain.genes.echo_bias + brain.genes.echo_gain")
        time_a_start("after giving it a new gene", copy, "echo")


def run_benchmark(name, *options):
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *map(str, options)], cwd=CHECKOUT, check=True)


SECTIONS = {
    "battles": battles,
    "starts": starts,
    "profile": lambda seconds: run_benchmark("part_profile", "--seconds", seconds / 2),
    "hosting": lambda seconds: run_benchmark("hosting"),
    "soak": lambda seconds: run_benchmark("soak_efficiency"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for section in options.only:
        print(f"\n== {section}")
        SECTIONS[section](options.seconds)


if __name__ == "__main__":
    main()

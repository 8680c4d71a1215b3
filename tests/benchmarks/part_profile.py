"""Where a battle's CPU time goes, by part. Needs Linux's `perf`, and `nm`.

    python -m tests.benchmarks.part_profile [champion|default|simple|melee] [--seconds 5] [--kernels]

The kernels that take a whole brain or world are compiled apart here, so that samples can be told apart. Smaller ones
count towards their caller. That makes a battle a little slower than it really is.
"""

import argparse
import bisect
import collections
import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from personas import kernel_compiler
from personas.game.battle import fight, warm_up
from personas.game.loop import play
from personas.genome import Genome
from personas.persona import Persona
from personas.persona_file import load
from soak.opponents.stock import OPPONENTS, SIMPLE

CHAMPION = load(Path(__file__).with_name("champion-0.1.0.json"))
DEFAULT = Persona(Genome())
# The personas, and the rounds of a battle: ten as in a soak, but 200 for the simple pair as for classic Robocode's.
MATCHES = {
    "champion": (CHAMPION, CHAMPION, 10),
    "default": (DEFAULT, DEFAULT, 10),
    "simple": (OPPONENTS["wall-follower"], OPPONENTS["spinner"], 200),
    "melee": (*SIMPLE * 2, 35),
}


def turns_per_cpu_second(match, seconds):
    *sides, rounds = MATCHES[match]
    started, turns = time.process_time(), 0
    for seed in itertools.count():
        turns += fight(*sides, rounds=rounds, seed=seed).turns
        if (spent := time.process_time() - started) >= seconds:
            return turns / spent


def kernel_of(symbol):
    """The module and the function. A kernel's symbol is its key in the cache."""
    if symbol.startswith("_Z"):
        return play.__module__, play.__name__
    module, _, name = symbol.partition("-")[0].rpartition(".")
    return module or "outside the kernels", name


def compile_apart():
    hide = kernel_compiler._hide_all_but

    def keep_apart(exported, module):
        hide(exported, module)
        for function in module.functions:
            if function.name.startswith("personas.") and any(name.startswith("_Z") for name in exported):
                kernel = getattr(sys.modules[kernel_of(function.name)[0]], kernel_of(function.name)[1])
                is_large = kernel.__code__.co_varnames[0] in ("brain", "world") and len(kernel.__code__.co_code) > 300
                if is_large and not hasattr(kernel, "inlined"):
                    function.add_function_attribute("noinline")

    kernel_compiler._hide_all_but = keep_apart
    kernel_compiler._EntryCache.load_overload = kernel_compiler._EntryCache.save_overload = lambda *arguments: None
    warm_up()


def symbols(folder):
    """The compiled functions' addresses, ascending, with their symbols."""
    (compiled,) = play.overloads.values()
    (folder / "play.o").write_bytes(compiled.library._get_compiled_object())
    lines = subprocess.check_output(["nm", "-S", folder / "play.o"], text=True).splitlines()
    rows = [row for row in map(str.split, lines) if len(row) == 4 and row[2] in "tT"]
    offsets = {name: int(offset, 16) for offset, _, _, name in rows}
    base = (
        compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name) - offsets[compiled.fndesc.mangled_name]
    )
    end = max(int(offset, 16) + int(size, 16) for offset, size, _, _ in rows)
    return [(0, "Python"), *sorted((base + offset, name) for name, offset in offsets.items()), (base + end, "Python")]


def sample(match, seconds, folder):
    """Where the processor was, a thousand times a second."""
    data = folder / f"{match}.data"
    recording = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "997", "-o", data, "-p", str(os.getpid())]
    with subprocess.Popen(recording) as perf:
        rate = turns_per_cpu_second(match, seconds)
        perf.send_signal(signal.SIGINT)
    return rate, [int(word, 16) for word in subprocess.check_output(["perf", "script", "-F", "ip", "-i", data]).split()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matches", nargs="*", default=list(MATCHES))
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--kernels", action="store_true", help="by kernel, not by file")
    options = parser.parse_args()
    compile_apart()
    with tempfile.TemporaryDirectory() as folder:
        starts, found = zip(*symbols(Path(folder)), strict=True)
        for match in options.matches:
            rate, addresses = sample(match, options.seconds, Path(folder))
            kernels = [kernel_of(found[bisect.bisect(starts, address) - 1]) for address in addresses]
            counts = collections.Counter(" ".join(kernel[: 1 + options.kernels]) for kernel in kernels)
            print(f"{match}, by part: {1e9 / rate:,.0f} ns a turn")
            for name, count in counts.most_common():
                if (share := count / len(addresses)) >= 0.005:
                    print(f"  {name.removeprefix('personas.'):52}{share:7.1%}{share * 1e9 / rate:8,.0f} ns")


if __name__ == "__main__":
    main()

"""Each mistake is on the line marked `here`, and must be reported there, in one line, with no result."""

import os
import subprocess
import sys

import pytest

GUN = """import math
import numpy as np
from personas.brain.learning.neighbours import SITUATIONS, find
from personas.brain.learning.profile import clear
from personas.brain.shots import SHOTS
from personas.brain.waves import lead_for
from personas.genes import Gun, Mover, choice, number
from personas.jit import kernel, record

def plain(x):
    return x

@kernel
def aim(brain, wave):
    return 0.0

MINE = Gun(
    name="mine", help="", genes=(number("mine_gain", 1, 0, 1, "", ""),),
    state=record(bins=("f4", 5), grid=("f8", (2, 3))), uses=(SHOTS,), aim=aim)
"""


def aiming(*lines):
    return GUN.replace("    return 0.0", "\n".join(f"    {line}" for line in lines))


def declared(old, new):
    assert old in GUN
    return GUN.replace(old, new).replace("MINE = Gun(", "MINE = Gun(  # here")


def defined(source):
    """numba's line for a function as a whole is its decorator's."""
    return source.replace("@kernel", "@kernel  # here")


MISTAKES = {
    "syntax": (aiming("return 0.0 +  # here"), "invalid syntax"),
    "import": ("import nowhere  # here\n" + GUN, "No module named 'nowhere'"),
    "circle": ("import personas.genome  # here\n" + GUN, "itself built from the parts"),
    "field": (aiming("return brain.genes.mine_gian  # here"), "did you mean 'mine_gain'"),
    "name": (aiming("x = 1", "return x + y  # here"), "'y' is not defined"),
    "types": (aiming("x = 1", "return wave + x  # here"), "add cannot take (Record, "),
    "count": (aiming("x = 1", "return lead_for(x)  # here"), "lead_for(wave, factor): missing"),
    "record": (aiming("x = 1", "return lead_for(brain, x)  # here"), "the record has no field 'way'"),
    "plain": (aiming("x = 1", "return plain(x)  # here"), "put @kernel on it"),
    "allocates": (aiming("x = 1", "y = np.zeros(3)  # here", "return y[x]"), "cannot allocate"),
    "sine": (aiming("x = 1", "return math.sin(x)  # here"), "personas.maths"),
    "power": (aiming("x = brain.genes.mine_gain**2", "return x**1.7  # here"), "a fractional power"),
    "random": (aiming("x = 1", "return np.random.random()  # here"), "personas.dice"),
    "no_return": (defined(aiming("if wave.aimed:", "    return 0.1")), "nothing on others"),
    "nothing": (defined(aiming("pass")), "always returns a number"),
    "nan": (defined(aiming("return 0.0 / brain.mine.bins[0]")), "gave NaN"),
    "high": (aiming("x = 1", "return brain.mine.bins[brain.turn]  # here"), "an index is out of range"),
    "negative": (
        aiming("x = brain.mine.bins[-1]", "brain.mine.bins[-min(brain.turn, 1)] = x  # here", "return x"),
        "range",
    ),
    "column": (aiming("x = brain.mine.grid[1, -1]", "return brain.mine.grid[0, 3]  # here"), "out of range"),
    "tuple": (aiming("x = 1", "return (0.1, 0.2)[brain.turn]  # here"), "an index is out of range"),
    "helper": (aiming("x = 1", "clear(brain.mine.bins)  # here", "return x"), "clear takes an index out of range"),
    "endless": (aiming("while brain.turn > 0: pass  # here", "return 0.0"), "does not end"),
    "default": (declared('"mine_gain", 1,', '"mine_gain", 2,'), "its default is 2"),
    "comma": (declared("(SHOTS,)", "(SHOTS)"), "needs its comma"),
    "taken": (declared('name="mine"', 'name="knn"'), "declared twice"),
    "reserved": (declared('name="mine"', 'name="enemy"'), "another name"),
    "start": (GUN.replace("aim=aim)", "aim=aim, start=lambda state, genome: genome['x'])  # here"), "KeyError: 'x'"),
    "mover": (
        defined(aiming("wave.turn_rate = 1.0 / brain.mine.bins[0]"))
        .replace("= Gun", "= Mover")
        .replace("aim=", "drive="),
        "`drive` of mine gave NaN or infinity",
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    folder, arguments = tmp_path_factory.mktemp("mistakes"), []
    for name, (source, _) in MISTAKES.items():
        (folder / f"{name}.py").write_text(source)
        arguments += [f"{name}.py", "mover=mine" if name == "mover" else "gun=mine"]
    command = [sys.executable, "-P", "-m", "tests.personas.parts.mistakes", *arguments]
    assert subprocess.check_output(command, cwd=folder) == b""
    return folder


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_reported_with_its_file_and_line(folder, name):
    source, cause = MISTAKES[name]
    (line,) = [number for number, text in enumerate(source.splitlines(), 1) if "# here" in text]
    (said,) = [
        each for each in (folder / f"{name}.py.said").read_text().splitlines() if not each.startswith("Compiling")
    ]
    assert said.startswith(f"error: {folder / name}.py, line {line}: ") and cause in said and len(said) < 400

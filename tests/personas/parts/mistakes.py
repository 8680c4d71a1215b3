"""Runs a battle with each file of parts that is named, and prints what it says. Forking spares each the imports."""

import os
import sys

from numba.core.registry import cpu_target

import personas.brain.guns
import personas.brain.movers
from console.cli.app import run

cpu_target.target_context.refresh()
for file, setting in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    if child := os.fork():
        os.waitpid(child, 0)
        continue
    os.dup2(os.open(f"{file}.said", os.O_WRONLY | os.O_CREAT), 2)
    os._exit(run(["battle", "default", "orbiter", "--rounds", "1", "--parts", file, "--set", setting]))
assert "personas.brain.user_parts" not in sys.modules, personas

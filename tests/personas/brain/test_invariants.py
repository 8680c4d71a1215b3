import os
import subprocess
import sys


def test_every_gun_and_mover_at_every_skill_keeps_the_invariants():
    command = [sys.executable, "-m", "tests.personas.brain.invariants", "1"]
    ran = subprocess.run(command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True)
    assert ran.stdout.endswith("all held\n"), ran.stdout[-200:] + ran.stderr

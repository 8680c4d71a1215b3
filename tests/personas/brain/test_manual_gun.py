import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import personas

ROOT = Path(personas.__file__).parents[1]
THINK = """
from personas.brain.brain import Brain
from personas.persona import Persona
from personas.genome import GENES, Genome
from personas.game.setup import Setup

assert {"rack_echo", "blend_echo"} <= set(GENES)
assert "echo_gain" in [gene.name for gene in Genome({"gun": "echo"}).active_genes()]
"""


def test_the_manuals_gun_works_as_written():
    shutil.copytree(ROOT / "personas", "personas", ignore=shutil.ignore_patterns("__pycache__"))
    source = next(code for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/brain.md").read_text(), re.S))
    Path("personas/brain/guns/echo.py").write_text(source)
    listing = Path("personas/brain/guns/__init__.py")
    listing.write_text(listing.read_text().replace("GUNS = (", "from .echo import ECHO\nGUNS = (ECHO, ", 1))
    subprocess.run([sys.executable, "-c", THINK], env=os.environ | {"PYTHONPATH": "."}, check=True)

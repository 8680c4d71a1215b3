"""The starter roster: twelve bred genomes that ship with the package. They hold no cell until they have earned it."""

import json
from functools import cache
from importlib.resources import files

from personas.genome import Genome
from personas.roles import Cell, Role
from personas.skills import Skill


@cache
def starters() -> dict[Cell, Genome]:
    roster = json.loads((files("soak") / "roster.json").read_text(encoding="utf-8"))
    return {
        Cell(Role(each["role"]), Skill(each["skill"])): Genome.from_json(each["genome"]) for each in roster["personas"]
    }

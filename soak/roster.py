"""The starter roster: twelve bred genomes that ship with the package. They hold no cell until they have earned it."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from personas.genome import Genome
from personas.roles import Cell, Role
from personas.skills import Skill


@cache
def _roster() -> Any:
    return json.loads((files("soak") / "roster.json").read_bytes())


@cache
def starters() -> dict[Cell, Genome]:
    return genomes_in(_roster())


def genomes_in(roster: Any) -> dict[Cell, Genome]:
    entries = roster["personas"]
    return {Cell(Role(each["role"]), Skill(each["skill"])): Genome.from_json(each["genome"]) for each in entries}


def champion_cell() -> Cell:
    return Cell(Role(_roster()["champion"]), Skill.STRONG)

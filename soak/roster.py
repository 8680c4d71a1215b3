"""The bred genomes that ship with the package: twelve duellists, and the melee genes of each other game.

They hold no cell until they have earned it.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from personas.game.setup import DUEL, Game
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


@cache
def game_starter(game: Game) -> Genome:
    """The best duellist, with the melee genes that were bred for the game."""
    best = starters()[champion_cell()]
    if game is DUEL:
        return best
    return best.replace(json.loads((files("soak") / "melee_roster.json").read_bytes())[game.name]["genes"])


def fit_for(game: Game, genome: Genome) -> Genome:
    """A duellist is given the melee genes of the game's starter, which change nothing in a duel."""
    return genome if game is DUEL or genome["melee"] == "on" else genome.with_melee_genes_of(game_starter(game))

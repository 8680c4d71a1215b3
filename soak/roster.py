"""The bred genomes that ship with the package: twelve duellists, and the melee genes of each other game.

They hold no cell until they have earned it.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from personas.game.setup import DUEL, Game
from personas.genome import Genome
from personas.roles import CELLS, Cell, Role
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
def _roster_of(game: Game) -> Any:
    return _roster() if game is DUEL else json.loads((files("soak") / "melee_roster.json").read_bytes())[game.name]


def starters_for(game: Game) -> dict[Cell, Genome]:
    """In the other games, the cells differ only in their melee genes."""
    if game is DUEL:
        return starters()
    best, bred = starters()[champion_cell()], _roster_of(game)["cells"]
    return {cell: best.replace(bred[str(cell)]) for cell in CELLS if str(cell) in bred}


@cache
def game_starter(game: Game) -> Genome:
    """The best duellist, with the melee genes that were bred for the game."""
    return starters_for(game)[Cell(Role(_roster_of(game)["champion"]), Skill.STRONG)]


def fit_for(game: Game, genome: Genome) -> Genome:
    """A duellist is given the melee genes of the game's starter, which change nothing in a duel."""
    return genome if game is DUEL or genome.has_melee_genes else genome.with_melee_genes_of(game_starter(game))

"""What `import personas` gives."""

from operator import index

from personas.errors import PersonasError
from personas.game import battle
from personas.game.setup import Setup
from personas.genome import Genome
from personas.persona import Persona
from personas.persona_file import as_persona, load, save

__all__ = ["Genome", "Persona", "PersonasError", "Setup", "fight", "load", "save"]


def fight(
    first: object, second: object, *, rounds: int = 10, seed: int = 0, setup: Setup | None = None
) -> battle.BattleResult:
    """One seeded battle, whose `share` is the first side's part of the score.

    A side is a `Persona`, a `Genome` at full skill, a persona file's path, or that file's contents as a dict.
    """
    return battle.fight(
        as_persona(first), as_persona(second), rounds=index(rounds), seed=index(seed), setup=setup or Setup()
    )

"""What a persona is and how it thinks. The names here load on first use, since the brain takes a second to import."""

from importlib import import_module
from operator import index
from typing import Any

_HOMES = {
    "Genome": "personas.genome:Genome",
    "Persona": "personas.fighter:Fighter",
    "Setup": "personas.setup:Setup",
    "PersonasError": "personas.errors:PersonasError",
    "load": "personas.persona_file:load",
    "save": "personas.persona_file:save",
}
__all__ = ["fight"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'personas' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].partition(":")
    return getattr(import_module(module), attribute)


def __dir__() -> list[str]:
    return __all__


def fight(first: Any, second: Any, *, rounds: int = 10, seed: int = 0, setup: Any = None) -> Any:
    """One seeded battle, whose `share` is the first side's part of the score.

    A side is a `Persona`, a `Genome` at full skill, a persona file's path, or that file's contents as a dict.
    """
    from personas.persona_file import as_persona
    from personas.setup import Setup

    battle = import_module("soak.battle")
    return battle.fight(
        as_persona(first), as_persona(second), rounds=index(rounds), seed=index(seed), setup=setup or Setup()
    )

"""What a persona is, and the game that it plays. These names load on first use: the brain is slow to import."""

from importlib import import_module
from typing import TYPE_CHECKING

from personas.part_files import use_parts

__all__ = ["Genome", "Persona", "PersonasError", "Setup", "fight", "load", "save", "use_parts"]

if TYPE_CHECKING:
    from personas.public import Genome, Persona, PersonasError, Setup, fight, load, save
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'personas' has no attribute {name!r}")
        return getattr(import_module("personas.public"), name)

"""What a persona is, and the game that it plays.

This file is also the door for programs. Its names load on first use, from `soak.public`, which joins all the packages.
Nothing in the project goes through it, so importing any module of `personas` loads no other package of ours.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from personas.part_files import use_parts

__all__ = ["Genome", "Persona", "PersonasError", "Setup", "ab", "fight", "ladder", "load", "save", "tune", "use_parts"]

if TYPE_CHECKING:
    from soak.public import Genome, Persona, PersonasError, Setup, ab, fight, ladder, load, save, tune
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'personas' has no attribute {name!r}")
        return getattr(import_module("soak.public"), name)

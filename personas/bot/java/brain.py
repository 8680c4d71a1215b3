"""A persona's brain as the Java class `Brain`: its active parts, with its genes as constants."""

from typing import Any

from personas.bot.java.translator.members import Kernel
from personas.bot.java.translator.program import Program
from personas.bot.java.translator.source import ClassSource
from personas.brain.brain import Brain
from personas.brain.classic import CLASSIC_CONSTANTS
from personas.brain.state import BRAIN, PARTS, active_parts
from personas.brain.think import think
from personas.game.setup import Setup
from personas.genes import Part
from personas.jit import allocate
from personas.persona import Persona

_FIXED = {"genes": "{}", "uses": "uses_{}"}  # records, and the names of their constants
_PUBLIC = ("senses", "intent", "message", "setup", "dice")  # what an adapter fills in or reads


def _kernels_of(parts: list[Part]) -> set[Kernel]:
    return {value for part in parts for value in vars(part).values() if callable(value)}


def brain_source(persona: Persona, *, classic: bool = False) -> str:
    """An adapter sets `setup` and `dice` once. Each turn it fills in `senses`, calls `think` and reads `intent`."""
    record = Brain(persona, Setup(), seed=0).array[0]
    fixed: dict[Any, tuple[str, Any]] = {
        (record[group].dtype, name): (pattern.format(name), record[group][name])
        for group, pattern in _FIXED.items()
        for name in record[group].dtype.names
    }
    idle = _kernels_of(PARTS) - _kernels_of(active_parts(persona.genome))
    program = Program(fixed, CLASSIC_CONSTANTS if classic else {}, idle)
    return ClassSource(program, think, record, "Brain", _PUBLIC).text()


def any_classic_brain_source() -> str:
    """Every part, with the genes as variables: `read` makes it the persona whose new `Brain.array` it is given."""
    program = Program({}, CLASSIC_CONSTANTS)
    return ClassSource(program, think, allocate(BRAIN)[0], "Brain", _PUBLIC, readable=True).text()

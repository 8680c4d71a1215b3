"""A part of a brain: its genes, its state and its kernels."""

import sys
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from personas.genes.gene import Gene, Value
from personas.jit import Array, Record, kernel
from personas.part_files import Place


def _declaring_line() -> Place:
    """The line at the top level of a module that is making a part."""
    frames = traceback.walk_stack(sys._getframe())
    lines = (Place(frame.f_code.co_filename, line) for frame, line in frames if frame.f_code.co_name == "<module>")
    return next(lines, Place("", None))


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """Kernels find its genes in `brain.genes`, its state in `brain.<key>`, and if it runs in `brain.uses.<key>`."""

    name: str
    help: str
    genes: tuple[Gene, ...] = ()
    state: np.dtype | None = None
    uses: tuple["Part", ...] = ()
    may_use: Mapping[str, "Part"] = field(default_factory=dict)  # by the toggle that turns each on
    start: Callable[[Record, Mapping[str, Value]], None] | None = None  # (its state, the genome), before a battle
    draw: Callable[[Record, Any], None] | None = None  # (brain, a BrainView): adds what it believes
    report: Callable[[Record], Mapping[str, float]] | None = None  # (its state): figures for a battle's result
    costly: tuple[str, ...] = ()  # genes that buy strength with time as they rise, which the default cannot afford
    idle: Mapping[str, Value] = field(default_factory=dict)  # genes at which it does nothing, though switched on
    melee: bool = False  # it does nothing in a duel, so a search there leaves its genes alone
    place: Place = field(init=False, default_factory=_declaring_line)

    def __post_init__(self) -> None:
        others = isinstance(self.uses, tuple | list) and all(isinstance(used, Part) for used in self.uses)
        if not (others and isinstance(self.genes, tuple | list)):
            raise TypeError("`genes` is a tuple of genes and `uses` one of parts; a tuple of one needs its comma")
        genes = tuple(replace(gene, part=self.name, melee=self.melee or gene.melee) for gene in self.genes)
        object.__setattr__(self, "genes", genes)

    @property
    def key(self) -> str:
        return self.name.replace("-", "_")

    def with_helpers(self) -> list["Part"]:
        return [self, *(part for used in self.uses for part in used.with_helpers())]


@kernel
def _nothing(brain: Record, argument: Record) -> None:
    pass


@dataclass(frozen=True, kw_only=True, eq=False)
class Gun(Part):
    aim: Callable[[Record, Record], float]  # (brain, wave): the lead, in radians counter-clockwise
    opine: Callable[[Record, Array], None] = _nothing  # (brain, an empty profile): adds how its last aim rated each bin
    learn: Callable[[Record, Record], None] = _nothing  # (brain, wave), when a wave reaches the enemy
    watch: Callable[[Record, Record], None] = _nothing  # (brain, the enemy's pose), each turn


@dataclass(frozen=True, kw_only=True, eq=False)
class Mover(Part):
    drive: Callable[[Record, Record], None]  # (brain, intent): sets the target speed and the turn rate

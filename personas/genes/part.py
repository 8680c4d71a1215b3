"""A part of a brain: its genes, its state and its kernels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from personas.genes.gene import Gene
from personas.jit import Array, Record, kernel


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """Kernels find its genes in `brain.genes`, its state in `brain.<key>`, and if it runs in `brain.uses.<key>`."""

    name: str
    help: str
    genes: tuple[Gene, ...] = ()
    state: np.dtype | None = None
    uses: tuple["Part", ...] = ()
    costly: tuple[str, ...] = ()  # genes that buy strength with time as they rise, which the default cannot afford

    def __post_init__(self) -> None:
        object.__setattr__(self, "genes", tuple(replace(gene, part=self.name) for gene in self.genes))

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

"""The brain's genes as a search sees them: which it may move, and where it starts."""

from collections.abc import Container, Iterable, Mapping
from functools import lru_cache

import numpy as np

from personas.brain.state import PARTS
from personas.genes import Gene, Value
from personas.genome import GENES, Genome
from personas.roles import Role
from soak.opponents.stock import NEUTRAL
from soak.tuner import GeneSpace

_IDLE_PARTS = {switch: used for part in PARTS for switch, used in part.may_use.items() if used.idle}
_SHOWY_PARTS = (*GENES["mover"].choices, "range", "orbiting")
_HABITS = ("range", "orbiting", "ramming", "power", "thrift")  # parts
_FOUNDERS_STEP = {"distance": 145, "power": 0.6}  # from the neutral genome's: behaviour follows a gene only in part
# The boost makes any persona heavy against opponents that are easy to hit, and thrift makes it light against the rest.
_FOUNDERS_HABITS: dict[int, dict[str, Value]] = {-1: {"power_boost": 0}, 1: {"thrift": "off"}}
_SHOWY_MELEE_GENES = ("melee_power", "melee_weak_target", "melee_near_target")
_MELEE_RANGES: dict[int, dict[str, Value]] = {
    -1: {"melee_hunt": 5, "melee_crowding": 0.5, "melee_attention": 0.5},
    1: {"melee_hunt": 0},
}
_MELEE_POWERS: dict[int, dict[str, Value]] = {
    -1: {"melee_power": 0.7, "melee_power_taper": 0.15},
    1: {"melee_power": 2.9, "melee_power_taper": 0, "melee_low_energy": 6},
}
_GENES_NUDGED, _NUDGE_SIZE, _SHOWY_ODDS = 5, 0.3, 6


class Breeding:
    """It leaves alone the genes that the epoch's thinking time sets."""

    melee = False  # whether it moves the melee genes, or all the others

    def __init__(self, thinking: Mapping[str, Value], rng: np.random.Generator) -> None:
        self._thinking, self.rng = thinking, rng
        names = (name for name, gene in GENES.items() if name not in thinking and gene.melee == self.melee)
        self.space = space_of(tuple(names), self.melee)

    def space_without(self, left_out: Container[str]) -> GeneSpace:
        """By the names of genes, or of whole parts."""
        names = (each.name for each in self.space.genes if each.name not in left_out and each.part not in left_out)
        return space_of(tuple(names), self.melee)

    def shows(self, gene: Gene) -> bool:
        """Whether it changes how a persona plays, and not only how well."""
        return (gene.part in _SHOWY_PARTS and "_by_" not in gene.name) or gene.name in ("power", "mover")

    def within_budget(self, genome: Genome) -> Genome:
        return genome.replace(self._thinking)

    def without_habits(self, genome: Genome) -> Genome:
        """It aims and dodges as before. A bred liking for some range or power would rule out whole styles."""
        return genome.replace({gene.name: gene.default for gene in self.space.genes if gene.part in _HABITS})

    def start_from(self, genome: Genome) -> Genome:
        """A part that was off is on and idle, which fights the same, so that it can be taken up a little at a time."""
        for switch, part in _IDLE_PARTS.items():
            if genome[switch] == "off":
                genome = genome.replace({switch: "on", **part.idle})
        return self.within_budget(genome)

    def founder(self, role: Role) -> Genome:
        """The default genome, with the distance and power that should put it well inside a role."""
        signs = {"distance": role.distance_sign, "power": role.power_sign}
        aims = {name: round(float(NEUTRAL[name]) + signs[name] * step, 2) for name, step in _FOUNDERS_STEP.items()}
        keeping_range = {"orbit_lean": 2}  # with the default's, it would hardly hold any distance that it wants
        return self.within_budget(Genome(_FOUNDERS_HABITS[role.power_sign] | aims | keeping_range))

    def nudged(self, genome: Genome) -> Genome:
        """A few genes moved at random, on the same mover."""
        space, vector = self.space, self.space.vector(genome)
        odds = space.active(genome) * [
            (gene.name != "mover") * (_SHOWY_ODDS if self.shows(gene) else 1) for gene in space.genes
        ]
        moved = self.rng.choice(len(odds), _GENES_NUDGED, replace=False, p=odds / odds.sum())
        vector[moved] += self.rng.normal(0, _NUDGE_SIZE, len(moved))
        return Genome(space.decode(space.nearest_to(vector), genome))


class MeleeBreeding(Breeding):
    """It leaves the duel genes alone, so that what it breeds can join any duellist."""

    melee = True

    def __init__(self, thinking: Mapping[str, Value], rng: np.random.Generator) -> None:
        super().__init__({**thinking, "melee": "on"}, rng)

    def shows(self, gene: Gene) -> bool:
        return gene.part == "melee-mover" or gene.name in _SHOWY_MELEE_GENES

    def start_from(self, genome: Genome) -> Genome:
        return self.within_budget(genome)

    def founder(self, role: Role) -> Genome:
        return self.within_budget(Genome(_MELEE_RANGES[role.distance_sign] | _MELEE_POWERS[role.power_sign]))


@lru_cache(4)
def space_of(names: tuple[str, ...], melee: bool) -> GeneSpace:
    def active(values: Mapping[str, Value]) -> Iterable[Gene]:
        return (values if isinstance(values, Genome) else Genome(values)).active_genes(melee)

    return GeneSpace((GENES[name] for name in names), active)

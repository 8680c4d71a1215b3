"""The pyribs emitters that vary one or two parents directly."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from ribs.emitters import EmitterBase

from archive_server.models import Entry
from personas.brain.state import PARTS
from personas.genes import Gene
from personas.genome import GENES
from personas.roles import CELLS, Behaviour, Cell
from soak.breeding.space import ALL_GENES, INDEX, PART_GENES, ROLE_GENES, Vector, coordinate
from soak.breeding.steering import ROLE_STEP, genes_of_another_role
from soak.breeding.view import Member, View
from soak.racing import Prior

_COSTLY = {name for part in PARTS for name in part.costly}
_LAVISH_CHANCE = 0.85
_MOVER_CHANCE = 0.6  # movers differ more than guns do
_ROOMY = Behaviour(distance=85, power=0.5)  # deep enough in a role to try a step back
_STONE_GAP = 0.06  # a stone this far behind the elite is tuned 1/e as often as one that is level


@dataclass(frozen=True)
class Variation:
    vector: Vector
    parents: list[Member]


class Operator(EmitterBase):
    """`aim` it at a cell and `ask` for one solution, or none; `parents` then holds that solution's."""

    name: str
    prior: Prior
    whole_block = False

    def __init__(self, view: View, *, rng: np.random.Generator) -> None:
        super().__init__(view.archive, solution_dim=len(ALL_GENES), bounds=None, lower_bounds=None, upper_bounds=None)
        self._view, self._rng = view, rng
        self._target = CELLS[0]
        self.parents: list[Member] = []

    def aim(self, target: Cell) -> None:
        self._target = target

    def ask(self) -> np.ndarray:
        parent = self._view.parent_for(self._target)
        variation = self._vary(parent) if parent else None
        if variation is None:
            return super().ask()
        self.parents = variation.parents
        return variation.vector[np.newaxis]

    @abstractmethod
    def _vary(self, parent: Member) -> Variation | None: ...

    def _nudged(self, parent: Member, genes: list[Gene]) -> Vector:
        vector = parent.vector.copy()
        for pick in self._rng.choice(len(genes), min(int(self._rng.integers(2, 4)), len(genes)), replace=False):
            self._nudge(vector, parent, genes[pick])
        return vector

    def _nudge(self, vector: Vector, parent: Member, gene: Gene) -> None:
        if gene.choices:
            others = [choice for choice in gene.choices if choice != parent.genome[gene.name]]
            vector[INDEX[gene.name]] = coordinate(gene, others[self._rng.integers(len(others))])
            return
        index, step = INDEX[gene.name], self._rng.normal(0, self._view.settings.mutation_size)
        vector[index] += step
        if gene.integer:  # by at least one, or rounding would undo the step
            value = int(parent.genome[gene.name])
            up = value == gene.low or (step > 0 and value < gene.high)
            least = coordinate(gene, value + (1 if up else -1)) - parent.vector[index]
            vector[index] = np.clip(parent.vector[index] + np.copysign(max(abs(step), abs(least)), least), 0, 1)


def _tunable(member: Member) -> list[Gene]:
    return [gene for gene in member.genome.active_genes() if gene.name not in PART_GENES]


def _parts(entry: Entry) -> tuple[str, str]:
    return entry.persona.gun, entry.persona.mover


class Nudge(Operator):
    """Two or three active genes, switches among them."""

    name = "nudge"
    prior = Prior(-0.01, 0.04)

    def _vary(self, parent: Member) -> Variation:
        return Variation(self._nudged(parent, _tunable(parent)), [parent])


class RoleStep(Operator):
    """A long step in distance or power, the genes that matter most: toward the border only if there is room."""

    name = "role"
    prior = Prior(0, 0.08)

    def _vary(self, parent: Member) -> Variation:
        role, axis = self._target.role, self._rng.integers(2)
        index, sign = INDEX[ROLE_GENES[axis]], (role.distance_sign, role.power_sign)[axis]
        if parent.standing.preference.depth_in(role)[axis] > _ROOMY[axis] and self._rng.random() < 0.5:
            sign = -sign
        vector = parent.vector.copy()
        vector[index] = np.clip(
            vector[index] + self._rng.normal(sign * ROLE_STEP, self._view.settings.mutation_size), 0, 1
        )
        return Variation(vector, [parent])


class Lavish(Operator):
    """Raises many of the genes that cost time at once: each alone gains less than a race can show."""

    name = "lavish"
    prior = Prior(0.02, 0.04)

    def _vary(self, parent: Member) -> Variation | None:
        vector = parent.vector.copy()
        for gene in _tunable(parent):
            if gene.name not in _COSTLY or self._rng.random() > _LAVISH_CHANCE:
                continue
            if gene.is_switch:
                vector[INDEX[gene.name]] = coordinate(gene, "on")
            else:
                value = float(parent.genome[gene.name])
                raised = value + self._rng.uniform(0.4, 0.7) * (gene.high - value)
                vector[INDEX[gene.name]] = coordinate(gene, math.ceil(raised) if gene.integer else raised)
        # Two small changes could only swap the elite for a slower equal.
        return Variation(vector, [parent]) if np.count_nonzero(vector != parent.vector) > 2 else None


class Swap(Operator):
    """Another gun or mover: one that has no stepping stone yet, if there is one."""

    name = "swap"
    prior = Prior(-0.05, 0.1)
    whole_block = True

    def _vary(self, parent: Member) -> Variation:
        gun, mover = _parts(parent.entry)
        if self._rng.random() < _MOVER_CHANCE:
            pairs = [(gun, other) for other in GENES["mover"].choices if other != mover]
        else:
            pairs = [(other, mover) for other in GENES["gun"].choices if other != gun]
        tried = {_parts(stone) for stone in self._view.stones if stone.persona.skill == self._target.skill}
        pairs = [pair for pair in pairs if pair not in tried] or pairs
        vector = parent.vector.copy()
        for name, choice in zip(PART_GENES, pairs[self._rng.integers(len(pairs))], strict=True):
            vector[INDEX[name]] = coordinate(GENES[name], choice)
        return Variation(vector, [parent])


class Crossover(Operator):
    """Whole parts from another cell's elite, since a part's genes are tuned together. No gene crosses a border."""

    name = "crossover"
    prior = Prior(0, 0.04)

    def _vary(self, parent: Member) -> Variation | None:
        mate = max(self._view.random_member(), self._view.random_member(), key=lambda each: each.standing.mean)
        differing = [gene for gene in mate.genome.active_genes() if mate.genome[gene.name] != parent.genome[gene.name]]
        kept = genes_of_another_role(self._target.role, mate.standing.role)
        differing = [gene for gene in differing if gene.name not in kept]
        parts = sorted({gene.part for gene in differing})
        if not parts:
            return None
        taken = [part for part in parts if self._rng.random() < 0.7] or parts
        indexes = [INDEX[gene.name] for gene in differing if gene.part in taken]
        vector = parent.vector.copy()
        vector[indexes] = mate.vector[indexes]
        return Variation(vector, [parent, mate])


class SteppingStone(Operator):
    """Tunes a gun or mover that the elite does not use. Its child need only beat the stone to be bred from."""

    name = "stone"
    prior = Prior(0, 0.05)

    def _vary(self, parent: Member) -> Variation | None:
        skill = self._target.skill
        stones = [
            each for each in self._view.stones if each.persona.skill == skill and _parts(each) != _parts(parent.entry)
        ]
        if not stones:
            return None
        weights = np.exp(np.array([stone.standing.mean for stone in stones]) / _STONE_GAP)
        stone = self._view.member(stones[self._rng.choice(len(stones), p=weights / weights.sum())])
        shared = {gene.name for gene in parent.genome.active_genes()}
        own = [gene for gene in _tunable(stone) if gene.name not in shared]
        return Variation(self._nudged(stone, own), [stone]) if own else None

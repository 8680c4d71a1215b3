"""Chooses an emitter for each child, by what each has lately earned for its battles."""

from collections import OrderedDict
from dataclasses import dataclass, replace

import numpy as np

from archive_server.models import Rules
from personas.genome import Genome
from personas.roles import CELLS, Cell
from soak.breeding.cma import Search
from soak.breeding.emitters import Crossover, Lavish, Nudge, Operator, RoleStep, SteppingStone, Swap
from soak.breeding.proposals import SURFACE, Proposer
from soak.breeding.space import decode
from soak.breeding.steering import keep_inside, steer
from soak.breeding.view import Child, Member, View
from soak.racing import UNKNOWN, Prior

# Shares of the battles before any has paid. Results move each by at most `_MOST_FAVOUR` times, either way.
_SHARES = {"cma": 0.68, "nudge": 0.06, "role": 0.04, "lavish": 0.06, "crossover": 0.05, "swap": 0.055, "stone": 0.055}
_OPERATORS = (Nudge, RoleStep, Lavish, Swap, Crossover, SteppingStone)
_MOST_FAVOUR = 2.0
_MEMORY = 10_000  # battles
_PATIENCE = 1500  # battles at the average yield with which every emitter is credited
_MATURE_PROBING = 0.5  # of its turns, which a fully mature cell gives to probes out of turn
_PROBE_SIZE = 0.8  # of the mutation size, since a probe moves every gene
_TRANSFER = Prior(-0.01, 0.06)
# A cell's tuning says nothing of other parts or costly genes, and the surface's children rest on the probes.
_AGELESS = (Lavish.name, Swap.name, SteppingStone.name, SURFACE)
_GENOMES_REMEMBERED = 20_000


@dataclass
class Account:
    battles: float = 0
    promotions: float = 0
    turn: float = 0  # battles spent over the share due: the lowest goes next


class Effort:
    """Shares battles among the emitters."""

    def __init__(self, shares: dict[str, float]) -> None:
        self._shares = shares
        self._accounts = {name: Account() for name in shares}

    def share(self, name: str) -> float:
        accounts, own = self._accounts.values(), self._accounts[name]
        average = (sum(each.promotions for each in accounts) + 1) / (sum(each.battles for each in accounts) + _PATIENCE)
        favour = (own.promotions / average + _PATIENCE) / (own.battles + _PATIENCE)
        return self._shares[name] * min(max(favour, 1 / _MOST_FAVOUR), _MOST_FAVOUR)

    def in_turn(self) -> list[str]:
        return sorted(self._accounts, key=lambda name: self._accounts[name].turn)

    def spend(self, name: str, battles: int, *, in_turn: bool = True) -> None:
        """Battles out of turn count against what the emitter earns, but do not delay its next child."""
        if name not in self._accounts:
            return
        for account in self._accounts.values():
            account.battles *= 1 - battles / _MEMORY
            account.promotions *= 1 - battles / _MEMORY
        self._accounts[name].battles += battles
        if in_turn:
            self._accounts[name].turn += battles / self.share(name)

    def pass_over(self, name: str, chosen: str) -> None:
        """An emitter with nothing to offer saves up no turns."""
        self._accounts[name].turn = self._accounts[chosen].turn

    def reward(self, name: str) -> None:
        if name in self._accounts:
            self._accounts[name].promotions += 1


class Breeder:
    def __init__(self, view: View, rules: Rules, *, rng: np.random.Generator, generations: bool) -> None:
        """Without `generations` there is no CMA-ES, whose probes pay only for a learner that fights hundreds."""
        self._view, self._rules, self._rng, self._generations = view, rules, rng, generations
        self._operators = {kind.name: kind(view, rng=rng) for kind in _OPERATORS}
        self._effort = Effort({name: share for name, share in _SHARES.items() if generations or name != "cma"})
        self.proposer = Proposer(rules)
        self._searches: dict[Cell, list[Search]] = {cell: [] for cell in CELLS}
        self._seen: OrderedDict[tuple[str, str], None] = OrderedDict()

    def breed(self, target: Cell) -> list[Child]:
        """One child, or one generation of probes."""
        if target not in self._view.elites:
            return [self._pioneer(target)]
        if child := self._from_another_skill(target) or self._from_surface(target):
            return [child]
        if self._generations and self._rng.random() < _MATURE_PROBING * self._view.maturity(target):
            return self._from_cma(target)
        names = self._effort.in_turn()
        for place, name in enumerate(names):
            if children := self._from_cma(target) if name == "cma" else self._from(self._operators[name], target):
                for earlier in names[:place]:
                    self._effort.pass_over(earlier, name)
                return children
        return [self._pioneer(target)]

    def steered(self, stray: Member, target: Cell, prior: Prior) -> Child | None:
        """Another try for a promising child that missed its role."""
        genome = steer(stray.genome, stray.standing, target.role, self._rules)
        child = Child(genome, target, [stray], "steer", prior, whole_block=target not in self._view.elites)
        return child if genome.hash != stray.genome.hash and self._is_new(child) else None

    def expectation(self, prior: Prior, emitter: str, cell: Cell) -> Prior:
        """What to expect of an emitter's child in a cell as mature as this one."""
        return prior if emitter in _AGELESS else prior.matured(self._view.maturity(cell))

    def spend(self, emitter: str, battles: int, *, first: bool) -> None:
        # One part's long race would otherwise keep twenty untried ones waiting.
        self._effort.spend(_account_of(emitter), battles, in_turn=first or emitter != Swap.name)

    def reward(self, emitter: str) -> None:
        self._effort.reward(_account_of(emitter))

    def _pioneer(self, target: Cell) -> Child:
        """For an empty cell: its role's nearest persona, the default genome or a neighbour, steered; else a mutant."""
        parent = self._view.parent_for(target)
        founder = Child(steer(Genome(), None, target.role, self._rules), target, [], "founder", UNKNOWN, True)
        if ((parent is None or parent.standing.role != target.role) and self._is_new(founder)) or parent is None:
            return founder
        genome = steer(parent.genome, parent.standing, target.role, self._rules)
        child = Child(genome, target, [parent], "steer", UNKNOWN, whole_block=True)
        if self._is_new(child):
            return child
        operator = self._operators["swap" if self._rng.random() < 0.2 else "nudge"]
        return replace(next(iter(self._from(operator, target)), child), whole_block=True)

    def _from(self, operator: Operator, target: Cell) -> list[Child]:
        operator.aim(target)
        children = []
        for solution in operator.ask():
            parent, on_stone = operator.parents[0], isinstance(operator, SteppingStone)
            cell = parent.entry.cell if on_stone else target
            genome = self._fitted(decode(solution, parent.genome, parent.vector), parent, cell)
            stone = parent.standing if on_stone else None
            prior = self.expectation(operator.prior, operator.name, cell)
            children.append(Child(genome, cell, operator.parents, operator.name, prior, operator.whole_block, stone))
        return [child for child in children if self._is_new(child)]

    def _from_cma(self, target: Cell) -> list[Child]:
        """A search waits for its whole generation, so a cell runs as many at once as keep the workers fed."""
        elite, searches, settings = self._view.members[target], self._searches[target], self._view.settings
        searches[:] = [each for each in searches if each.elite.id == elite.id or each.waiting]
        search = next((each for each in searches if not each.waiting), None)
        if search and search.finished:
            searches.remove(search)
            centre = search.centre()
            prior = self.expectation(centre.prior, centre.emitter, target)
            return [replace(centre, genome=self._fitted(centre.genome, search.elite, target), prior=prior)]
        if not search:
            sigma = _PROBE_SIZE * settings.mutation_size
            surface, shunned = self.proposer.surface, self.proposer.harmful_switches[target]
            search = Search(target, elite, shunned, sigma=sigma, rules=self._rules, surface=surface, rng=self._rng)
            searches.append(search)
        return search.next_generation(settings.blocks_per_child)

    def _from_another_skill(self, target: Cell) -> Child | None:
        """Each elite is tried once, unchanged, at its role's other skills: what suits a handicap often suits two."""
        own = self._view.members[target]
        for cell, member in self._view.members.items():
            if cell.role == target.role and cell in self._view.elites and member.genome.hash != own.genome.hash:
                child = Child(member.genome, target, [member], "transfer", _TRANSFER, whole_block=True)
                if self._is_new(child):
                    return child
        return None

    def _from_surface(self, target: Cell) -> Child | None:
        child = self.proposer.propose(target, self._view.members[target])
        return child if child and self._is_new(child) else None

    def _fitted(self, genome: Genome, parent: Member, cell: Cell) -> Genome:
        genome = keep_inside(genome, parent.genome, parent.standing, cell.role, self._rules)
        return steer(genome, parent.standing, cell.role, self._rules)

    def _is_new(self, child: Child) -> bool:
        key = (child.genome.hash, child.cell.skill)
        if key in self._seen or any((each.genome.hash, each.entry.persona.skill) == key for each in child.parents):
            return False
        self._seen[key] = None
        if len(self._seen) > _GENOMES_REMEMBERED:
            self._seen.popitem(last=False)
        return True


def _account_of(emitter: str) -> str:
    return "cma" if emitter == SURFACE else emitter  # the surface is fitted to its probes

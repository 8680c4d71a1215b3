"""The best response to a few fixed opponents: a (mu + lambda) strategy that keeps a few parents of every mover."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from personas.genome import GENES, Genome
from personas.persona import Persona
from soak.opponents.bout import Opponent
from soak.search.activity import Match, Matches
from soak.search.mutator import Mutator
from soak.workers import Bout

_CHILDREN = 12
_RECHECKS = 3
_PARENTS_PER_MOVER = 3
_LEAST_BATTLES = 3
_GENES_NUDGED = 5
_NUDGE_SIZE = 0.3
_LUCK = 0.1  # of one battle's share
_GAP = 0.04  # a parent this far behind is bred from 1/e as often
_AGGRESSIVE = {"distance": 150, "power": 2.6, "thrift": "off", "power_low_energy": 1}


@dataclass
class Counter:
    genome: Genome
    battles: int = 0
    total: float = 0
    turns: int = 0

    @property
    def floor(self) -> float:
        return self.total / self.battles - _LUCK / math.sqrt(self.battles)


def on_every_mover(genome: Genome, movers: Iterable[str] = GENES["mover"].choices) -> list[Genome]:
    """Starting points: the genome as it is, and closing in with heavy shots."""
    return [genome.replace({**habits, "mover": mover}) for mover in movers for habits in ({}, _AGGRESSIVE)]


class CounterSearch:
    """`bout` gives a fresh battle between two personas, in the format that counts."""

    def __init__(
        self,
        targets: Sequence[Opponent],
        starts: Iterable[Genome],
        mutator: Mutator,
        bout: Callable[[Persona, Opponent], Bout],
    ) -> None:
        self.targets, self.battles = targets, 0
        self._mutator, self._bout = mutator, bout
        self._starts = list(dict.fromkeys(map(mutator.within_budget, starts)))
        self._kept: list[Counter] = []

    def leaders(self) -> list[Counter]:
        """The best of each mover, best first."""
        leaders: dict[object, Counter] = {}
        for counter in self._kept:
            leaders.setdefault(counter.genome["mover"], counter)
        return list(leaders.values())

    def generation(self) -> Matches:
        """The first tries the starting points. After it, several may be under way at once."""
        if self._kept:
            parents = self._parents()
            rechecked = sorted(dict.fromkeys(map(self._kept.index, parents)))[:_RECHECKS]
            counters = [Counter(self._child(each.genome)) for each in parents] + [
                self._kept[each] for each in rechecked
            ]
        else:
            counters = [Counter(genome) for genome in self._starts]
        yield from self._fight(counters, list(self.targets) * math.ceil(_LEAST_BATTLES / len(self.targets)))

    def _parents(self) -> list[Counter]:
        weights = [math.exp(each.floor / _GAP) * each.battles / each.turns for each in self._kept]  # for its cost
        return [self._mutator.pick(self._kept, weights) for _ in range(_CHILDREN)]

    def _fight(self, counters: list[Counter], opponents: Sequence[Opponent]) -> Matches:
        matches = [[Match(self._bout(Persona(c.genome, name="counter"), each)) for each in opponents] for c in counters]
        yield [match for own in matches for match in own]
        for counter, own in zip(counters, matches, strict=True):
            counter.battles += len(own)
            counter.total += sum(match.result.share for match in own)
            counter.turns += sum(match.result.turns for match in own)
            self.battles += len(own)
        ranked = sorted({each.genome: each for each in counters + self._kept}.values(), key=lambda each: -each.floor)
        movers = [each.genome["mover"] for each in ranked]
        self._kept = [each for at, each in enumerate(ranked) if movers[:at].count(movers[at]) < _PARENTS_PER_MOVER]

    def _child(self, genome: Genome) -> Genome:
        """Mostly a new way to play, and sometimes a new way to aim."""
        mutator = self._mutator
        genes = mutator.pick([mutator.stylistic, mutator.tunable], [2, 1])(genome)
        return mutator.nudge(genome, genes, _NUDGE_SIZE, count=_GENES_NUDGED)

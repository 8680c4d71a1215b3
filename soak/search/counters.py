"""The best response to one opponent: a (mu + lambda) strategy that keeps a few parents of every mover."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from personas.genome import GENES, Genome
from personas.persona import Persona
from soak.opponents.bout import Bout, Opponent
from soak.search.activity import Match, Matches
from soak.search.mutator import Mutator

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
    battles: float = 0
    total: float = 0
    turns: float = 0

    @property
    def mover(self) -> str:
        return str(self.genome["mover"])

    @property
    def floor(self) -> float:
        return self.total / self.battles - _LUCK / math.sqrt(self.battles)


def on_every_mover(genome: Genome, movers: Iterable[str] = GENES["mover"].choices) -> list[Genome]:
    """Starting points: the genome as it is, and closing in with heavy shots."""
    return [genome.replace({**habits, "mover": mover}) for mover in movers for habits in ({}, _AGGRESSIVE)]


class CounterSearch:
    """`bout` gives a fresh battle between two personas, in the format that counts.

    `known` is what a mover may take without that being news. A counter is worth only what it takes beyond it.
    """

    def __init__(
        self,
        target: Opponent,
        starts: Iterable[Genome],
        mutator: Mutator,
        bout: Callable[[Persona, Opponent], Bout],
    ) -> None:
        self.target, self.battles = target, 0
        self.known: Mapping[str, float] = {}
        self._mutator, self._bout = mutator, bout
        self._starts = list(dict.fromkeys(map(mutator.within_budget, starts)))
        self._kept: list[Counter] = []

    def leaders(self) -> list[Counter]:
        """The best of each mover, best first."""
        leaders: dict[str, Counter] = {}
        for counter in self._kept:
            leaders.setdefault(counter.mover, counter)
        return list(leaders.values())

    def news(self, counter: Counter) -> float:
        return counter.floor - self.known.get(counter.mover, 0)

    def turn_to(self, target: Opponent) -> None:
        """The old target's successor. What a counter took from the old one counts as one trial of the new."""
        self.target = target
        for each in self._kept:
            kept = _LEAST_BATTLES / each.battles
            each.battles, each.total, each.turns = _LEAST_BATTLES, kept * each.total, kept * each.turns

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
        yield from self._fight(counters, _LEAST_BATTLES)

    def _parents(self) -> list[Counter]:
        weights = [math.exp(self.news(each) / _GAP) * each.battles / each.turns for each in self._kept]  # for its cost
        return [self._mutator.pick(self._kept, weights) for _ in range(_CHILDREN)]

    def _fight(self, counters: list[Counter], battles: int) -> Matches:
        personas = [Persona(each.genome, name="counter") for each in counters]
        matches = [[Match(self._bout(each, self.target)) for _ in range(battles)] for each in personas]
        yield [match for own in matches for match in own]
        for counter, own in zip(counters, matches, strict=True):
            counter.battles += len(own)
            counter.total += sum(match.result.share for match in own)
            counter.turns += sum(match.result.turns for match in own)
            self.battles += len(own)
        ranked = sorted({each.genome: each for each in counters + self._kept}.values(), key=self.news, reverse=True)
        movers = [each.mover for each in ranked]
        self._kept = [each for at, each in enumerate(ranked) if movers[:at].count(movers[at]) < _PARENTS_PER_MOVER]

    def _child(self, genome: Genome) -> Genome:
        """Mostly a new way to play, and sometimes a new way to aim."""
        mutator = self._mutator
        genes = mutator.pick([mutator.stylistic, mutator.tunable], [2, 1])(genome)
        return mutator.nudge(genome, genes, _NUDGE_SIZE, count=_GENES_NUDGED)

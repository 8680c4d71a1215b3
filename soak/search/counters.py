"""The best response to one opponent: a (mu + lambda) strategy that keeps a few parents of every mover."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from personas.genome import GENES, Genome
from personas.persona import Persona
from soak.opponents.bout import Bout, Opponent
from soak.search.activity import Activity, Series
from soak.search.breeding import Breeding

_CHILDREN = 12
_PARENTS = 3  # kept of each mover; the best so many of a generation's are fought again
_BATTLES = 3
_LUCK = 0.1  # of one battle's share
_GAP = 0.04  # a parent this far behind is bred from 1/e as often
_AGGRESSIVE = {"distance": 150, "power": 2.6, "thrift": "off", "power_low_energy": 1}

Ranked = TypeVar("Ranked")


@dataclass
class Counter:
    genome: Genome
    battles: float = 0
    share: float = 0

    @property
    def mover(self) -> str:
        return str(self.genome["mover"])

    @property
    def floor(self) -> float:
        return self.share - _LUCK / math.sqrt(self.battles)


def best_of_each_mover(ranked: Iterable[Ranked], mover: Callable[[Ranked], object], count: int = 1) -> list[Ranked]:
    """The first so many on each mover, in their order."""
    places: dict[object, Iterator[int]] = defaultdict(itertools.count)
    return [each for each in ranked if next(places[mover(each)]) < count]


def on_every_mover(genome: Genome, movers: Iterable[str] = GENES["mover"].choices) -> list[Genome]:
    """Starting points: the genome as it is, and closing in with heavy shots."""
    return [genome.replace({**habits, "mover": mover}) for mover in movers for habits in ({}, _AGGRESSIVE)]


class CounterSearch:
    """`bout` gives a fresh battle between two personas, in the format that counts.

    `known` is what a mover may take without that being news. A counter is worth only what it takes beyond it.
    """

    def __init__(
        self, target: Opponent, starts: Iterable[Genome], breeding: Breeding, bout: Callable[[Persona, Opponent], Bout]
    ) -> None:
        self.target, self.battles = target, 0
        self.known: Mapping[str, float] = {}
        self.kept: list[Counter] = []  # best first
        self._breeding, self._bout = breeding, bout
        self._starts = list(dict.fromkeys(map(breeding.within_budget, starts)))

    def leaders(self) -> list[Counter]:
        """The best of each mover, best first."""
        return sorted(best_of_each_mover(self.kept, lambda each: each.mover), key=self.news, reverse=True)

    def news(self, counter: Counter) -> float:
        return counter.floor - self.known.get(counter.mover, 0)

    def turn_to(self, target: Opponent) -> None:
        """The old target's successor. What a counter took from the old one counts as one trial of the new."""
        self.target = target
        for each in self.kept:
            each.battles = _BATTLES

    def generation(self) -> Activity:
        """The first tries the starting points. After it, several may be under way at once."""
        counters = [Counter(genome) for genome in self._starts]
        if self.kept:
            parents = self._parents()
            counters = [Counter(self._breeding.nudged(each.genome)) for each in parents]
            counters += [each for each in self.kept if each in parents][:_PARENTS]
        yield from self._fight(counters, _BATTLES)

    def _parents(self) -> list[Counter]:
        odds = np.exp(np.array(list(map(self.news, self.kept))) / _GAP)
        return [self.kept[each] for each in self._breeding.rng.choice(len(odds), _CHILDREN, p=odds / odds.sum())]

    def _fight(self, counters: list[Counter], battles: int) -> Activity:
        personas = [Persona(each.genome, name="counter") for each in counters]
        fought = [Series([self._bout(each, self.target) for _ in range(battles)]) for each in personas]
        yield fought
        for counter, series in zip(counters, fought, strict=True):
            counter.battles += battles
            counter.share += (sum(series.shares) - battles * counter.share) / counter.battles
        self.battles += battles * len(counters)
        ranked = sorted({each.genome: each for each in counters + self.kept}.values(), key=self.news, reverse=True)
        self.kept = best_of_each_mover(ranked, lambda each: each.mover, _PARENTS)

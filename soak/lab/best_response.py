"""Breeds a counter outside a soak, and scores it on battles that played no part in breeding it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from archive_server.models import SEED_LIMIT
from personas.game.setup import Setup
from personas.genome import GENES, Genome
from personas.persona import Persona
from soak.epochs import THINKING
from soak.search.activity import play_out
from soak.search.counters import CounterSearch, on_every_mover
from soak.search.mutator import Mutator
from soak.stats import Interval, share_interval
from soak.workers import Bout, Pool

MOVERS = GENES["mover"].choices


@dataclass(frozen=True)
class BestResponse:
    persona: Persona
    share: Interval
    battles: int  # spent on the search


class Exploiter:
    def __init__(self, pool: Pool, seed: int, rounds: int, setup: Setup) -> None:
        self._pool, self._rounds, self._setup = pool, rounds, setup
        self._rng = np.random.default_rng(seed)

    def against(
        self,
        target: Persona,
        *,
        goes_on: Callable[[CounterSearch], bool],
        fresh_battles: int,
        movers: Sequence[str] = MOVERS,
        starts: Iterable[Genome] = (),
    ) -> BestResponse:
        """It starts from `starts`, and from the target's own genome on each of the movers."""
        genomes = [*(each for each in starts if each["mover"] in movers), *on_every_mover(target.genome, movers)]
        search = CounterSearch([target], genomes, Mutator(THINKING["full"], self._rng), self._bout)
        while not search.battles or goes_on(search):
            play_out(search.generation(), self._pool)
        counter = Persona(search.leaders()[0].genome, name=f"Counter to {target.name}")
        results = self._pool.fight_all(self._bout(counter, target) for _ in range(fresh_battles))
        return BestResponse(counter, share_interval(each.share for each in results), search.battles)

    def _bout(self, first: Persona, second: Persona) -> Bout:
        return Bout(first, second, self._rounds, int(self._rng.integers(SEED_LIMIT, 2 * SEED_LIMIT)), self._setup)

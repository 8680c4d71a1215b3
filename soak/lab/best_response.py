"""Breeds a counter outside a soak, and scores it on battles that played no part in breeding it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from archive_server.models import SEED_LIMIT
from personas.errors import PersonasError
from personas.game.setup import Setup
from personas.genome import GENES, Genome
from personas.persona import Persona
from soak.epochs import THINKING
from soak.lab.screened import ScreenedSearch
from soak.lab.stats import Interval, share_interval
from soak.opponents.bout import Bout, Opponent
from soak.search.activity import play_out
from soak.search.breeding import Breeding
from soak.search.counters import CounterSearch, on_every_mover
from soak.workers import Pool

MOVERS = GENES["mover"].choices


@dataclass(frozen=True)
class BestResponse:
    persona: Persona
    share: Interval
    battles: int  # spent on the search


class CutShort(PersonasError):
    """A battle failed. `persona` is the best that had been found."""

    def __init__(self, failure: PersonasError, persona: Persona) -> None:
        super().__init__(str(failure))
        self.persona = persona


class Exploiter:
    def __init__(self, pool: Pool, seed: int, rounds: int, setup: Setup) -> None:
        self._pool, self._rounds, self._setup = pool, rounds, setup
        self._rng = np.random.default_rng(seed)

    def against(
        self,
        target: Opponent,
        *,
        goes_on: Callable[[CounterSearch], bool],
        fresh_battles: int,
        movers: Sequence[str] = MOVERS,
        starts: Iterable[Genome] = (),
    ) -> BestResponse:
        """It starts from `starts`, and from the target's own genome, or for a bot the default, on each mover."""
        given, breeding = [each for each in starts if each["mover"] in movers], Breeding(THINKING["full"], self._rng)
        if isinstance(target, Persona):
            search = CounterSearch(target, given + on_every_mover(target.genome, movers), breeding, self._bout)
        else:
            search = ScreenedSearch(target, given, on_every_mover(Genome(), movers), breeding, self._bout)

        def best() -> Persona:
            return Persona(search.leaders()[0].genome, name=f"Counter to {target.name}")

        try:
            while not search.battles or goes_on(search):
                play_out(search.generation(), self._pool)
            results = self._pool.fight_all(self._bout(best(), target) for _ in range(fresh_battles))
            return BestResponse(best(), share_interval(each.share for each in results), search.battles)
        except PersonasError as failure:
            raise (CutShort(failure, best()) if search.battles else failure) from None

    def _bout(self, first: Persona, second: Opponent) -> Bout:
        seed = int(self._rng.integers(SEED_LIMIT, 2 * SEED_LIMIT))
        return Bout(first, second, self._rounds, seed, self._setup)

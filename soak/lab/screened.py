"""The search for a counter to an outside bot, which is so slow that only the promising may meet it."""

from collections.abc import Callable, Generator, Iterable, Sequence
from statistics import fmean

from personas.genome import Genome
from personas.persona import Persona
from soak.opponents.bout import Bout, Opponent
from soak.opponents.stock import opponent
from soak.search.activity import Activity, Series
from soak.search.breeding import Breeding
from soak.search.counters import Counter, CounterSearch, best_of_each_mover

_STAND_INS = [opponent(name) for name in ("oscillator", "surfer", "matcher")]
_PROVEN_STARTS = 5
_OTHER_STARTS = 3
_CHILDREN_FOUGHT = 3


class ScreenedSearch(CounterSearch):
    """`proven` are the map's personas, which meet the bot before any other start."""

    def __init__(
        self,
        target: Opponent,
        proven: Iterable[Genome],
        starts: Iterable[Genome],
        breeding: Breeding,
        bout: Callable[[Persona, Opponent], Bout],
    ) -> None:
        super().__init__(target, starts, breeding, bout)
        self._proven = list(map(breeding.within_budget, proven))
        self._stock_shares: dict[Genome, float] = {}

    def generation(self) -> Activity:
        if self.kept:
            parents = self._parents()
            children = {self._breeding.nudged(each.genome): each.genome for each in parents}
            yield from self._screen(children)
            shares = self._stock_shares
            # Beside its parent: a style that beats the bot may be poor against the stock ones.
            best = sorted(children, key=lambda child: shares[children[child]] - shares[child])[:_CHILDREN_FOUGHT]
            counters = [*map(Counter, best), self.kept[0]]
        else:
            best = (yield from self._screen(self._proven))[:_PROVEN_STARTS]
            others = [each for each in (yield from self._screen(self._starts)) if each not in best]
            best += best_of_each_mover(others, lambda genome: genome["mover"])[:_OTHER_STARTS]
            counters = list(map(Counter, best))
        yield from self._fight(counters, 1)

    def _screen(self, genomes: Iterable[Genome]) -> Generator[Sequence[Series], None, list[Genome]]:
        """Best first."""
        fought = {genome: Series([self._bout(Persona(genome), each) for each in _STAND_INS]) for genome in genomes}
        yield list(fought.values())
        self._stock_shares |= {genome: fmean(series.shares) for genome, series in fought.items()}
        return sorted(fought, key=lambda genome: -self._stock_shares[genome])

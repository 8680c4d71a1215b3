"""The search for a counter to an outside bot, which is so slow that only the promising may meet it."""

from collections.abc import Callable, Generator, Iterable, Sequence
from statistics import fmean

from personas.genome import Genome
from personas.persona import Persona
from soak.opponents.bout import Bout, Opponent
from soak.opponents.stock import opponent
from soak.search.activity import Match, Matches
from soak.search.counters import Counter, CounterSearch
from soak.search.mutator import Mutator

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
        mutator: Mutator,
        bout: Callable[[Persona, Opponent], Bout],
    ) -> None:
        super().__init__(target, starts, mutator, bout)
        self._proven = list(map(mutator.within_budget, proven))
        self._stock_shares: dict[Genome, float] = {}

    def generation(self) -> Matches:
        if self._kept:
            parents = self._parents()
            children = {self._child(each.genome): each.genome for each in parents}
            yield from self._screen(children)
            shares = self._stock_shares
            # Beside its parent: a style that beats the bot may be poor against the stock ones.
            best = sorted(children, key=lambda child: shares[children[child]] - shares[child])[:_CHILDREN_FOUGHT]
            counters = [*map(Counter, best), self._kept[0]]
        else:
            best = (yield from self._screen(self._proven))[:_PROVEN_STARTS]
            others = [each for each in (yield from self._screen(self._starts)) if each not in best]
            of_each_mover = {each["mover"]: each for each in reversed(others)}.values()
            counters = list(map(Counter, best + [each for each in others if each in of_each_mover][:_OTHER_STARTS]))
        yield from self._fight(counters, 1)

    def _screen(self, genomes: Iterable[Genome]) -> Generator[Sequence[Match], None, list[Genome]]:
        """Best first."""
        matches = {genome: [Match(self._bout(Persona(genome), each)) for each in _STAND_INS] for genome in genomes}
        yield [match for own in matches.values() for match in own]
        self._stock_shares |= {genome: fmean(match.result.share for match in own) for genome, own in matches.items()}
        return sorted(matches, key=lambda genome: -self._stock_shares[genome])

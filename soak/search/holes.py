"""Looks for holes in the strong elites, by breeding counters to them. The archive keeps the best so far."""

from collections.abc import Callable, Iterable

from archive_server.epoch_spec import PanelMember
from archive_server.search_state import Counters, StoredCounter
from personas.genome import GENES
from personas.roles import Cell, Role
from soak.search.activity import Activity, Earn
from soak.search.counters import Counter, CounterSearch, Ranked, best_of_each_mover, on_every_mover
from soak.search.snapshot import Snapshot
from soak.who import runnable

COUNTERS = 5  # on a panel
_ALWAYS_SEATED = ("charge", "pursue", "mirror")  # each forces its own kind of fight, for which no other keeps a defence
_USUAL = 0.25  # any mover can be bred to take about this much from a sound elite


def seated(ranked: Iterable[Ranked], mover: Callable[[Ranked], object]) -> list[Ranked]:
    """Those that get a panel's seats for counters."""
    return sorted(best_of_each_mover(ranked, mover), key=lambda each: mover(each) not in _ALWAYS_SEATED)[:COUNTERS]


class Holes:
    """Lives for one epoch. It has a search for each strong elite, as a hole is seldom in all four."""

    def __init__(self, snapshot: Snapshot, earn: Earn) -> None:
        self._snapshot, self._spec, self._earn = snapshot, snapshot.spec, earn
        self._stored = {each.role: each for each in snapshot.archive.counters()}
        self._searches: dict[Cell, CounterSearch] = {}
        self._busy: set[Cell] = set()  # in their first generation

    def breed(self) -> Activity | None:
        """A generation of counters, for an elite that has had the fewest."""
        free = [cell for cell in self._snapshot.strong_row if cell not in self._busy]
        cell = min(free, key=lambda each: sum(e.battles for e in self._search(each).kept), default=None)
        return self._generation(cell) if cell else None

    def _search(self, cell: Cell) -> CounterSearch:
        snapshot, target = self._snapshot, self._snapshot.elite(cell).persona
        if cell not in self._searches:
            stored = self._stored.get(cell.role) or Counters(role=cell.role, epoch=0, leaders=[])
            earlier = [Counter(g, each.battles, each.share) for each in stored.leaders if (g := runnable(each.genome))]
            sitting = [g for each in self._spec.panel if each.kind == "counter" and (g := runnable(each.genome))]
            starts = [*(each.genome for each in earlier[:COUNTERS]), *sitting, *on_every_mover(target.genome)]
            self._searches[cell] = CounterSearch(target, starts, snapshot.breeding, snapshot.bout)
            self._searches[cell].kept = earlier if stored.epoch == snapshot.epoch.number else []
        search = self._searches[cell]
        if search.target != target:
            search.turn_to(target)
        search.known = known = dict.fromkeys(GENES["mover"].choices, _USUAL)
        for took, member in self.takings([cell]):
            if member.mover:
                known[member.mover] = max(known.get(member.mover, 0), took)
        return search

    def _generation(self, cell: Cell) -> Activity:
        snapshot, search = self._snapshot, self._search(cell)
        before = max([0, *map(search.news, search.kept)])
        self._busy |= set() if search.kept else {cell}
        try:
            yield from search.generation()
        finally:
            self._busy.discard(cell)
        # Once the counter is on the panel, closing its hole gains this much for the row.
        self._earn("counters", (search.news(search.kept[0]) - before) / len(self._spec.block) / len(Role))
        leaders = [StoredCounter(genome=e.genome.to_json(), battles=e.battles, share=e.share) for e in search.leaders()]
        snapshot.archive.keep_counters(Counters(role=cell.role, epoch=snapshot.epoch.number, leaders=leaders))

    def finalists(self) -> list[tuple[Cell, Counter]]:
        """The greatest news on each mover, whichever elite it is about."""
        found = [(cell, each) for cell in self._snapshot.strong_row for each in self._search(cell).leaders()]
        found.sort(key=lambda pair: -self._searches[pair[0]].news(pair[1]))
        return seated(found, lambda pair: pair[1].mover)

    def takings(self, cells: list[Cell]) -> list[tuple[float, PanelMember]]:
        """The most that each member takes from one of these cells' elites."""
        row = [self._snapshot.elites[cell].standing.by_opponent for cell in cells]
        return [(1 - min(each[at] or 0 for each in row), self._spec.panel[at]) for at in self._spec.block]

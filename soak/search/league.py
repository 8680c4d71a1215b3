"""Breeds counters to the strong elites, and starts the next epoch with them when the archive's clock says so."""

from contextlib import suppress
from statistics import fmean
from typing import Any

from archive_server.bodies import NewEpoch
from archive_server.epoch_spec import PanelMember
from archive_server.errors import Conflict
from archive_server.models import Job
from archive_server.search_state import Counters, StoredCounter
from personas.genome import GENES
from personas.roles import Cell
from personas.skills import Skill
from soak.epochs import offer_bouts, offers_from
from soak.search.activity import Activity, Earn, Entrant, Series, child_of
from soak.search.counters import Counter, CounterSearch, on_every_mover
from soak.search.snapshot import Snapshot
from soak.who import runnable

COUNTERS, _GUARDS, CHAMPIONS = 6, 2, 2  # on a panel; the guards are among the counters
EPOCH_SAMPLES = (2500, 5000, 10_000, 20_000)  # by the league's age: gains shrink, and take longer to find
_GRACE = 1000  # samples
_FRESH_BATTLES = 12  # of a finalist, against the elite that it was bred to beat
_USUAL = 0.25  # any mover can be bred to take about this much from a sound elite


class League:
    """Lives for one epoch. It has a search for each strong elite, as a hole is seldom in all four."""

    def __init__(self, snapshot: Snapshot, earn: Earn) -> None:
        self._snapshot, self._spec, self._earn = snapshot, snapshot.spec, earn
        self._stored = {each.role: each for each in snapshot.archive.counters()}
        self._searches: dict[Cell, CounterSearch] = {}
        self._busy: set[Cell | None] = set()  # cells in their first generation, and None while the epoch is being ended

    def breed(self) -> Activity | None:
        """A generation of counters, for an elite that has had the fewest."""
        free = [cell for cell in self._row() if cell not in self._busy]
        cell = min(free, key=lambda each: sum(e.battles for e in self._search(each).kept), default=None)
        return self._generation(cell) if cell else None

    def end_epoch_if_due(self, racing: bool) -> Activity | None:
        """A race that is under way gets some time to finish, since the next epoch would call it off."""
        length = EPOCH_SAMPLES[min(self._spec.league_age, len(EPOCH_SAMPLES) - 1)] + racing * _GRACE
        due = self._snapshot.overview.samples >= length
        return self._end_epoch() if due and None not in self._busy and self._finalists() else None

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
        for took, member in self._takings([cell]):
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
        self._earn("counters", (search.news(search.kept[0]) - before) / len(self._spec.block) / len(self._row() or [0]))
        leaders = [StoredCounter(genome=e.genome.to_json(), battles=e.battles, share=e.share) for e in search.leaders()]
        snapshot.archive.keep_counters(Counters(role=cell.role, epoch=snapshot.epoch.number, leaders=leaders))

    def _finalists(self) -> list[tuple[Cell, Counter]]:
        """The greatest news on each mover, whichever elite it is about."""
        found = [(cell, each) for cell in self._row() for each in self._search(cell).leaders()]
        found.sort(key=lambda pair: -self._searches[pair[0]].news(pair[1]))
        movers = [counter.mover for _, counter in found]
        return [each for at, each in enumerate(found) if movers.index(movers[at]) == at][:COUNTERS]

    def _takings(self, cells: list[Cell]) -> list[tuple[float, PanelMember]]:
        """The most that each member takes from one of these cells' elites."""
        row = [self._snapshot.elites[cell].standing.by_opponent for cell in cells]
        return [(1 - min(each[at] or 0 for each in row), self._spec.panel[at]) for at in self._spec.block]

    def _end_epoch(self) -> Activity:
        """All its battles are asked for at once, so that even a short soak gets through them."""
        snapshot, spec, finalists = self._snapshot, self._spec, self._finalists()
        sitting = [(took, member) for took, member in self._takings(self._row()) if member.kind == "counter"]
        counters, champions = (
            [child_of([], each.genome, cell, "counter") for cell, each in finalists],
            self._champions(),
        )
        targets = {each: snapshot.elite(each.cell).persona for each in counters}
        fresh = {e: Series([snapshot.bout(e.persona, targets[e]) for _ in range(_FRESH_BATTLES)]) for e in counters}
        neutral = {e: Series(offer_bouts(e.persona, spec.rounds, spec.setup)) for e in (*counters, *champions)}
        self._busy.add(None)
        try:  # a counter gets its number from its first samples
            yield [*fresh.values(), *neutral.values(), *(snapshot.sampling(e, Job.STYLE, spec.jury) for e in counters)]
        finally:
            self._busy.discard(None)

        def member(entrant: Entrant, **about: Any) -> PanelMember:
            offered = offers_from([result for _, result in sorted(neutral[entrant].results.items())])
            return PanelMember(genome=entrant.genome.to_json(), offered=offered, persona=entrant.id, **about)

        newcomers = []
        for each in counters:
            took = fmean(fresh[each].shares)
            reason = f"a counter on the {each.genome['mover']} mover, which took {took:.0%} from {targets[each].name}"
            newcomers.append(member(each, name=f"Counter #{each.id}", kind="counter", reason=reason, took=took))
        recruits = _seated(sitting, newcomers)
        recruits += [
            member(each, name=each.persona.name, kind="champion", reason=why) for each, why in champions.items()
        ]
        staying = [each for each in spec.panel if each.kind in ("fixed", "bot")]
        panel = [*staying, *{each.persona: each for each in recruits}.values(), *spec.panel[len(spec.block) :]]
        following = spec.model_copy(update={"panel": panel, "league_age": spec.league_age + 1})
        with suppress(Conflict):  # another learner was first
            snapshot.archive.start_epoch(NewEpoch(previous=snapshot.epoch.number, spec=following))
        self._busy.add(None)

    def _champions(self) -> dict[Entrant, str]:
        """This epoch's, and one drawn from all the earlier ones."""
        snapshot = self._snapshot
        epochs = snapshot.archive.league().epochs
        hall = list({e.champion.id: (e.champion, e.epoch) for e in epochs if e.champion}.values())
        *earlier, latest = sorted(hall, key=lambda each: each[1])
        chosen = [latest, *(earlier[index] for index in snapshot.rng.permutation(len(earlier)))][:CHAMPIONS]
        return {snapshot.entrant(each): f"the champion of epoch {n}" for each, n in chosen if snapshot.can_run(each)}

    def _row(self) -> list[Cell]:
        return [cell for cell in self._snapshot.elites if cell.skill == Skill.STRONG]


def _seated(sitting: list[tuple[float, PanelMember]], newcomers: list[PanelMember]) -> list[PanelMember]:
    """Guards against forgetting, whose holes have closed the most; then of each mover the counter that takes most."""
    guards = [member for _, member in sorted(sitting, key=lambda each: each[0] - each[1].took)][:_GUARDS]
    ranked = [member for _, member in sorted([*sitting, *((e.took, e) for e in newcomers)], key=lambda e: -e[0])]
    best = {member.mover: member for member in reversed(ranked)}.values()
    return [*guards, *(each for each in ranked if each in best and each not in guards)][:COUNTERS]

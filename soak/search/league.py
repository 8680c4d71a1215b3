"""Breeds counters to the strong elites, and starts the next epoch with them once this one has stopped paying."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice
from statistics import fmean
from typing import Literal

from archive_server.bodies import NewEpoch
from archive_server.epoch_spec import PanelMember
from archive_server.errors import Conflict
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.roles import CELLS, Cell
from personas.skills import Skill
from soak.epochs import offer_bouts, offers_from
from soak.opponents.bout import Bout, Opponent
from soak.search import progress
from soak.search.activity import Activity, Entrant, Match, Request
from soak.search.counters import Counter, CounterSearch, on_every_mover
from soak.search.snapshot import Snapshot
from soak.search.styles import StyleSearch, strong_child

COUNTERS = 6  # on a panel, with the guards
CHAMPIONS = 2
_GUARDS = 2
_FINALISTS = 7
_FRESH_BATTLES = 12  # of a finalist, against the elite that it was bred to beat
_PATIENCE = 2500  # samples in which the strong row must gain; it doubles with each epoch, as the gains shrink
_MOST_DOUBLINGS = 3
_LONGEST_EPOCH = 4  # times the patience
_GAIN = 0.007
_USUAL = 0.25  # any mover can be bred to take about this much from a sound elite
_HOLE = 0.1  # a counter that takes this much more than is known of its mover has found one,
_PROOF_OF_HOLE = 24  # after this many battles, as its first few were picked for their luck
_DUELS_AT_ONCE = 200
_STRONG = [cell for cell in CELLS if cell.skill == Skill.STRONG]


class League:
    """Lives for the whole soak."""

    def __init__(self, snapshot: Snapshot, learner: str) -> None:
        self._snapshot, self._learner = snapshot, learner
        self._searches: dict[Cell, CounterSearch] = {}  # one for each elite, as a hole is seldom in all four
        self._turns = cycle(_STRONG)

    def enter_epoch(self, styles: StyleSearch) -> None:
        self._styles = styles
        self._earlier = [counter.genome for _, counter in self._finalists()]
        self._searches = {}
        self._checkpoint: tuple[int, float] | None = None
        self._busy = False

    def breed(self) -> Activity | None:
        """A generation of counters, if the strong row is there to be countered."""
        snapshot, row = self._snapshot, self._row()
        if not row or (len(row) < len(_STRONG) and snapshot.overview.samples < _PATIENCE):
            return None
        cell = next(each for each in self._turns if each in row)
        target, search = snapshot.elite(cell).persona, self._searches.get(cell)
        if search is None:
            self._searches[cell] = CounterSearch(target, self._starts(target), snapshot.mutator, self._bout)
        elif not search.leaders():  # its first generation is under way
            return None
        elif search.target != target:
            search.turn_to(target)
        return self._generation(cell)

    def _starts(self, target: Persona) -> list[Genome]:
        sitting = [Genome.from_json(each.genome) for each in self._snapshot.spec.panel if each.kind == "counter"]
        styles = [each.genome for each in self._styles.best_of_each_mover()]
        return [*self._earlier, *sitting, *styles, *on_every_mover(target.genome)]

    def _generation(self, cell: Cell) -> Activity:
        searches, search = self._searches, self._searches[cell]
        search.known = known = dict.fromkeys(GENES["mover"].choices, _USUAL)
        for took, member in self._takings([cell]):
            if member.mover:
                known[member.mover] = max(known.get(member.mover, 0), took)
        try:
            yield from search.generation()
        finally:
            if not search.leaders():  # a battle crashed
                del searches[cell]

    def measure_champions(self) -> Activity:
        archive = self._snapshot.archive
        duels = list(islice(progress.missing_duels(archive.league(), progress.BATTLES), _DUELS_AT_ONCE))
        yield from progress.fight_duels(archive, duels, self._snapshot.rng, self._learner)

    def review(self) -> Activity | None:
        """Now and then: the end of the epoch, or else a new champion's benchmark."""
        snapshot = self._snapshot
        if self._busy or not self._row() or not any(search.leaders() for search in self._searches.values()):
            return None
        samples, score = snapshot.overview.samples, fmean(snapshot.elites[cell].standing.mean for cell in self._row())
        patience = _PATIENCE * 2 ** min(snapshot.spec.league_age, _MOST_DOUBLINGS)
        since, before = self._checkpoint = self._checkpoint or (samples, score)
        if samples >= max(_PATIENCE, patience / 2) and self._has_hole():
            return self._end_epoch()
        overdue = samples > _LONGEST_EPOCH * patience
        if samples < since + (_PATIENCE / 2 if overdue else patience):
            return None
        self._checkpoint = samples, score
        return self._end_epoch() if overdue or score - before < _GAIN else self.measure_champions()

    def _has_hole(self) -> bool:
        """A proven one, and large enough for a seat. Then the next panel would pay better, whatever this one pays."""
        takings = [took for took, _ in self._sitting()]
        return any(
            search.news(each) > _HOLE
            and each.battles >= _PROOF_OF_HOLE
            and sum(took > each.floor for took in takings) < COUNTERS - _GUARDS
            for search, each in self._finalists()
        )

    def _sitting(self) -> list[tuple[float, PanelMember]]:
        return [(took, member) for took, member in self._takings(self._row()) if member.kind == "counter"]

    def _finalists(self) -> list[tuple[CounterSearch, Counter]]:
        """The greatest news on each mover, whichever elite it is about."""
        found = [(search, each) for search in self._searches.values() for each in search.leaders()]
        best: dict[str, tuple[CounterSearch, Counter]] = {}
        for search, counter in sorted(found, key=lambda pair: -pair[0].news(pair[1])):
            best.setdefault(counter.mover, (search, counter))
        return list(best.values())[:_FINALISTS]

    def _takings(self, cells: list[Cell]) -> list[tuple[float, PanelMember]]:
        """The most that each member takes from one of these cells' elites."""
        snapshot = self._snapshot
        row = [snapshot.elites[cell].standing.by_opponent for cell in cells]
        return [(1 - min(each[at] or 0 for each in row), member) for at, member in enumerate(snapshot.spec.panel)]

    def _end_epoch(self) -> Activity:
        snapshot, spec = self._snapshot, self._snapshot.spec
        self._busy = True
        try:
            counters = yield from self._counters()
            panel = [*spec.role_tellers, *spec.bots, *counters, *(yield from self._champions())]
            panel = list({member.persona or -place: member for place, member in enumerate(panel)}.values())
            following = spec.model_copy(update={"panel": panel, "league_age": spec.league_age + 1})
            with suppress(Conflict):  # another learner was first
                snapshot.archive.start_epoch(NewEpoch(previous=snapshot.epoch.number, spec=following))
        finally:
            self._busy = False

    def _counters(self) -> Generator[Request, None, list[PanelMember]]:
        """Guards, whose holes have closed the most, and those that take most: one of each mover, unless it is news."""
        sitting = self._sitting()
        finalists = [(strong_child([], each.genome, "counter"), search) for search, each in self._finalists()]
        targets = [search.target for _, search in finalists]
        matches = [
            [Match(self._bout(entrant.persona, target)) for _ in range(_FRESH_BATTLES)]
            for (entrant, _), target in zip(finalists, targets, strict=True)
        ]
        yield [match for own in matches for match in own]
        yield from self._styles.offer([entrant for entrant, _ in finalists])  # which also gives each its number
        newcomers, news = [], []
        for (entrant, search), target, own in zip(finalists, targets, matches, strict=True):
            took, mover = fmean(match.result.share for match in own), str(entrant.genome["mover"])
            reason = f"a counter on the {mover} mover, which took {took:.0%} from {target.name:.100}"
            entrant.persona = replace(entrant.persona, name=f"Counter #{entrant.id}")
            member = yield from self._member(entrant, "counter", reason, took)
            newcomers.append((took, member))
            if took - search.known[mover] > _HOLE / 2:
                news.append(member)
        ranked = [member for _, member in sorted(newcomers + sitting, key=lambda each: -each[0])]
        guards = [member for _, member in sorted(sitting, key=lambda each: each[0] - each[1].took)][:_GUARDS]
        eligible = [*news, *{member.mover: member for member in reversed(ranked)}.values()]
        return [*guards, *(each for each in ranked if each in eligible and each not in guards)][:COUNTERS]

    def _champions(self) -> Generator[Request, None, list[PanelMember]]:
        """This epoch's, and one drawn from all the earlier ones."""
        snapshot, members = self._snapshot, []
        hall = {each.champion.id: each for each in snapshot.archive.league().epochs if each.champion}
        *earlier, latest = sorted(hall.values(), key=lambda each: each.epoch)
        for each in [latest, *(earlier[index] for index in snapshot.rng.permutation(len(earlier)))][:CHAMPIONS]:
            if not (each.champion and snapshot.can_run(each.champion)):
                continue
            reason = f"the champion of epoch {each.epoch}"
            members.append((yield from self._member(snapshot.entrant(each.champion), "champion", reason)))
        return members

    def _member(
        self, entrant: Entrant, kind: Literal["counter", "champion"], reason: str, took: float = 0
    ) -> Generator[Request, None, PanelMember]:
        spec, persona = self._snapshot.spec, entrant.persona
        matches = [Match(bout) for bout in offer_bouts(persona, spec.rounds, spec.setup)]
        yield matches
        offered = offers_from([match.result for match in matches])
        return PanelMember(
            name=persona.name,
            genome=persona.genome.to_json(),
            offered=offered,
            kind=kind,
            persona=entrant.id,
            reason=reason,
            took=took,
        )

    def _row(self) -> list[Cell]:
        return [cell for cell in _STRONG if cell in self._snapshot.elites]

    def _bout(self, first: Persona, second: Opponent) -> Bout:
        spec = self._snapshot.spec
        return Bout(first, second, spec.rounds, self._snapshot.seed(), spec.setup)

"""Breeds counters to the strong elites, and starts the next epoch with them once this one has stopped paying."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import Literal

from archive_server.bodies import NewEpoch
from archive_server.epoch_spec import PanelMember
from archive_server.errors import Conflict
from personas.persona import Persona
from personas.roles import CELLS
from personas.skills import Skill
from soak.epochs import offer_bouts, offers_from
from soak.opponents.bout import Opponent, bout_between
from soak.search import progress
from soak.search.activity import Activity, Entrant, Match, Request
from soak.search.counters import CounterSearch, on_every_mover
from soak.search.snapshot import Snapshot
from soak.search.styles import StyleSearch, strong_child
from soak.workers import Bout

COUNTERS = 6  # on a panel, at most one of each mover
CHAMPIONS = 2
_FINALISTS = 7
_FRESH_BATTLES = 4  # of a finalist, against each strong elite
_PATIENCE = 2500  # samples in which the strong row must gain; it doubles with each epoch, as the gains shrink
_MOST_DOUBLINGS = 3
_LONGEST_EPOCH = 4  # times the patience
_GAIN = 0.007
_HOLE = 0.4  # a counter that takes this much has found one,
_NEWS = 0.15  # if that is this much more than any member on its mover takes
_DUELS_AT_ONCE = 200
_STRONG = [cell for cell in CELLS if cell.skill == Skill.STRONG]


class League:
    """Lives for the whole soak."""

    def __init__(self, snapshot: Snapshot, learner: str) -> None:
        self._snapshot, self._learner = snapshot, learner
        self._search: CounterSearch | None = None

    def enter_epoch(self, styles: StyleSearch) -> None:
        self._styles = styles
        self._earlier = [each.genome for each in self._search.leaders()] if self._search else []
        self._search = None
        self._checkpoint: tuple[int, float] | None = None
        self._busy = False

    def breed(self) -> Activity | None:
        """A generation of counters, if the strong row is there to be countered."""
        snapshot, targets = self._snapshot, self._targets()
        if self._search and self._search.leaders() and targets:
            self._search.targets = targets
            return self._search.generation()
        filling = len(targets) < len(_STRONG) and snapshot.overview.samples < _PATIENCE
        if self._search or filling or not targets:
            return None
        starts = [*self._earlier, *(each.genome for each in self._styles.best_of_each_mover())]
        starts += on_every_mover(snapshot.mutator.pick(targets).genome)
        self._search = CounterSearch(targets, starts, snapshot.mutator, self._bout)
        return self._open(self._search)

    def _open(self, search: CounterSearch) -> Activity:
        try:
            yield from search.generation()
        finally:
            if self._search is search and not search.leaders():  # a battle crashed
                self._search = None

    def measure_champions(self) -> Activity:
        archive = self._snapshot.archive
        duels = list(islice(progress.missing_duels(archive.league(), progress.BATTLES), _DUELS_AT_ONCE))
        yield from progress.fight_duels(archive, duels, self._snapshot.rng, self._learner)

    def review(self) -> Activity | None:
        """Now and then: the end of the epoch, or else a new champion's benchmark."""
        snapshot = self._snapshot
        scores = [snapshot.elites[cell].standing.mean for cell in _STRONG if cell in snapshot.elites]
        if self._busy or not scores or not (self._search and self._search.leaders()):
            return None
        samples, score = snapshot.overview.samples, fmean(scores)
        patience = _PATIENCE * 2 ** min(snapshot.spec.league_age, _MOST_DOUBLINGS)
        since, before = self._checkpoint = self._checkpoint or (samples, score)
        overdue = samples > _LONGEST_EPOCH * patience
        if samples < since + (_PATIENCE / 2 if overdue else patience):
            return None
        self._checkpoint = samples, score
        return self._end_epoch() if overdue or score - before < _GAIN or self._has_hole() else self.measure_champions()

    def _has_hole(self) -> bool:
        """Then the next panel would pay better than this one, whatever this one still pays."""
        assert self._search
        takings = self._takings()
        for counter in self._search.leaders():
            alike = [took for took, member in takings if _mover_of(member) == counter.genome["mover"]]
            if counter.floor > max(_HOLE, max(alike, default=0) + _NEWS):
                return True
        return False

    def _takings(self) -> list[tuple[float, PanelMember]]:
        """Each member's share against the strong row."""
        snapshot = self._snapshot
        row = [snapshot.elites[cell].standing.by_opponent for cell in _STRONG if cell in snapshot.elites]
        return [(1 - fmean(each[at] or 0 for each in row), member) for at, member in enumerate(snapshot.spec.panel)]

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
        """Those that take most from the strong row today, and the one that took most when it joined, as a guard."""
        assert self._search
        targets = self._targets()
        finalists = [strong_child([], each.genome, "counter") for each in self._search.leaders()[:_FINALISTS]]
        matches = [[Match(self._bout(each.persona, t)) for t in targets * _FRESH_BATTLES] for each in finalists]
        yield [match for own in matches for match in own]
        yield from self._styles.offer(finalists)  # which also gives each its number
        newcomers = []
        for entrant, own in zip(finalists, matches, strict=True):
            took, mover = fmean(match.result.share for match in own), entrant.genome["mover"]
            reason = f"a counter on the {mover} mover, which took {took:.0%} from the strong elites"
            entrant.persona = replace(entrant.persona, name=f"Counter #{entrant.id}")
            newcomers.append((took, (yield from self._member(entrant, "counter", reason, took))))
        sitting = [(took, member) for took, member in self._takings() if member.kind == "counter"]
        ranked = [member for _, member in sorted(newcomers + sitting, key=lambda each: -each[0])]
        guards = sorted((member for _, member in sitting), key=lambda member: -member.took)[:1]
        best = {_mover_of(member): member for member in reversed(ranked)}
        return [*guards, *(each for each in ranked if each in best.values() and each not in guards)][:COUNTERS]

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

    def _targets(self) -> list[Persona]:
        return [self._snapshot.elite(cell).persona for cell in _STRONG if cell in self._snapshot.elites]

    def _bout(self, first: Persona, second: Opponent) -> Bout:
        spec = self._snapshot.spec
        return bout_between(first, second, spec.rounds, self._snapshot.seed(), spec.setup)


def _mover_of(member: PanelMember) -> str | None:
    return None if member.is_bot else member.genome["genes"]["mover"]

"""Starts the next epoch, with the strong row and its best counters on the panel, when the archive's clock says so."""

import math
from collections.abc import Iterable
from contextlib import suppress
from statistics import fmean
from typing import Any

from archive_server.bodies import NewEpoch
from archive_server.epoch_spec import EpochSpec, PanelMember
from archive_server.errors import Conflict
from archive_server.models import Job, NewPersona
from archive_server.race import next_step
from soak.epochs import offer_bouts, offers_from
from soak.search.activity import Activity, Contender, Series, child_of
from soak.search.holes import Holes, seated
from soak.search.snapshot import Snapshot

RECRUITS_WEIGHT = 3  # beside a stock opponent, most of which are beaten whatever a child changes
HOLES_WEIGHT = 6  # any more, and the row gives up strength against surfers to rout a counter that it beats already
EPOCH_SAMPLES = (2500, 5000, 10_000, 20_000)  # by the league's age: gains shrink, and take longer to find
_FRESH_BATTLES = 12  # of a finalist, against the elite that it was bred to beat


def with_recruits(spec: EpochSpec, recruits: list[PanelMember]) -> EpochSpec:
    """The next epoch's. The outside bots that a user chose count, together, as much as all the recruits."""
    recruits = list({each.persona: each for each in recruits}.values())
    staying = [each for each in spec.panel if each.kind in ("fixed", "bot")]
    weight = math.ceil(sum(each.weight for each in recruits) / max(sum(each.is_bot for each in staying), 1))
    staying = [each.model_copy(update={"weight": weight}) if each.is_bot else each for each in staying]
    panel = [*staying, *recruits, *spec.panel[len(spec.block) :]]
    return spec.model_copy(update={"panel": panel, "league_age": spec.league_age + 1})


class League:
    """Lives for one epoch."""

    def __init__(self, snapshot: Snapshot, holes: Holes) -> None:
        self._snapshot, self._spec, self._holes, self._ending = snapshot, snapshot.spec, holes, False

    def end_epoch_if_due(self) -> Activity | None:
        due = self._snapshot.overview.samples >= EPOCH_SAMPLES[min(self._spec.league_age, len(EPOCH_SAMPLES) - 1)]
        return self._end_epoch() if due and not self._ending and self._holes.finalists() else None

    def _end_epoch(self) -> Activity:
        """All its battles are asked for at once, so that even a short soak gets through them."""
        snapshot, spec, finalists = self._snapshot, self._spec, self._holes.finalists()
        takings = [(took, each) for took, each in self._holes.takings(snapshot.strong_row) if each.kind == "counter"]
        counters = [child_of([], each.genome, cell, "counter") for cell, each in finalists]
        champions = self._champions()
        targets = {each: snapshot.elite(each.cell).persona for each in counters}
        fresh = {e: Series([snapshot.bout(e.persona, targets[e]) for _ in range(_FRESH_BATTLES)]) for e in counters}
        neutral = self._offers([*counters, *champions])
        self._ending = True
        try:  # a counter gets its number from its first samples
            yield [*fresh.values(), *neutral.values(), *(snapshot.sampling(e, Job.STYLE, spec.jury) for e in counters)]
            while {snapshot.elite(cell).id for cell in snapshot.strong_row} - {each.id for each in champions}:
                neutral |= self._offers(champions := self._champions())  # a race has been won meanwhile
                yield [neutral[each] for each in champions]
        finally:
            self._ending = False

        def member(contender: Contender, **about: Any) -> PanelMember:
            offered = offers_from([result for _, result in sorted(neutral[contender].results.items())])
            genome = contender.genome.to_json()
            return PanelMember(genome=genome, offered=offered, persona=contender.id, weight=RECRUITS_WEIGHT, **about)

        for each in counters:
            took = fmean(fresh[each].shares)
            reason = f"a counter on the {each.genome['mover']} mover, which took {took:.0%} from {targets[each].name}"
            takings.append((took, member(each, name=f"Counter #{each.id}", kind="counter", reason=reason, took=took)))
        recruits = self._seated([each for _, each in sorted(takings, key=lambda pair: -pair[0])])
        recruits += [
            member(each, name=each.persona.name, kind="champion", reason=why) for each, why in champions.items()
        ]
        following = NewEpoch(
            previous=snapshot.epoch.number, spec=with_recruits(spec, recruits), candidates=self._ahead()
        )
        with suppress(Conflict):  # another learner was first
            snapshot.archive.start_epoch(following)
        self._ending = True

    def _offers(self, recruits: Iterable[Contender]) -> dict[Contender, Series]:
        return {each: Series(offer_bouts(each.persona, self._spec.rounds, self._spec.setup)) for each in recruits}

    def _seated(self, ranked: list[PanelMember]) -> list[PanelMember]:
        """The first shows the widest hole, unless it has the row's own mover, and takes half by being much the same."""
        movers = {self._snapshot.elite(cell).genome["mover"] for cell in self._snapshot.strong_row}
        hole = next((each for each in ranked if each.mover not in movers), None)
        return [
            each.model_copy(update={"weight": HOLES_WEIGHT if each is hole else RECRUITS_WEIGHT})
            for each in seated(ranked, lambda each: each.mover)
        ]

    def _ahead(self) -> list[NewPersona]:
        """The challengers that lead in a race which is cut short. They race again on the next panel."""
        snapshot = self._snapshot
        return [
            NewPersona(
                genome=snapshot.contender(each.persona).genome.to_json(), skill=each.cell.skill, target=each.cell.role
            )
            for each in snapshot.challengers
            if (elite := snapshot.elites.get(each.cell))
            and each.standing.mean > elite.standing.mean
            and next_step(self._spec, each.cell, each.standing, elite.standing)
        ]

    def _champions(self) -> dict[Contender, str]:
        """The strong row, whose four ways to play stand for other strong bots, and one of the earlier champions."""
        snapshot = self._snapshot
        row = [snapshot.elite(cell) for cell in snapshot.strong_row]
        chosen = {each: f"the strong {each.cell.role} of epoch {snapshot.epoch.number}" for each in row}
        hall = {e.champion.id: (e.champion, e.epoch) for e in snapshot.archive.league().epochs if e.champion}
        retired = [hall[id] for id in sorted(hall.keys() - {each.id for each in row})]
        if retired := [(each, epoch) for each, epoch in retired if snapshot.can_run(each)]:
            drawn, epoch = retired[snapshot.rng.integers(len(retired))]
            chosen[snapshot.contender(drawn)] = f"the champion of epoch {epoch}"
        return chosen

"""Starts the next epoch, with the best counters and champions on its panel, when the archive's clock says so."""

from contextlib import suppress
from statistics import fmean
from typing import Any

from archive_server.bodies import NewEpoch
from archive_server.epoch_spec import PanelMember
from archive_server.errors import Conflict
from archive_server.models import Job
from soak.epochs import offer_bouts, offers_from
from soak.search.activity import Activity, Contender, Series, child_of
from soak.search.counters import best_of_each_mover
from soak.search.holes import COUNTERS, Holes
from soak.search.snapshot import Snapshot

CHAMPIONS = 2  # on a panel
EPOCH_SAMPLES = (2500, 5000, 10_000, 20_000)  # by the league's age: gains shrink, and take longer to find
_FRESH_BATTLES = 12  # of a finalist, against the elite that it was bred to beat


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
        neutral = {e: Series(offer_bouts(e.persona, spec.rounds, spec.setup)) for e in (*counters, *champions)}
        self._ending = True
        try:  # a counter gets its number from its first samples
            yield [*fresh.values(), *neutral.values(), *(snapshot.sampling(e, Job.STYLE, spec.jury) for e in counters)]
        finally:
            self._ending = False

        def member(contender: Contender, **about: Any) -> PanelMember:
            offered = offers_from([result for _, result in sorted(neutral[contender].results.items())])
            return PanelMember(genome=contender.genome.to_json(), offered=offered, persona=contender.id, **about)

        for each in counters:
            took = fmean(fresh[each].shares)
            reason = f"a counter on the {each.genome['mover']} mover, which took {took:.0%} from {targets[each].name}"
            takings.append((took, member(each, name=f"Counter #{each.id}", kind="counter", reason=reason, took=took)))
        ranked = [each for _, each in sorted(takings, key=lambda pair: -pair[0])]
        recruits = best_of_each_mover(ranked, lambda each: each.mover)[:COUNTERS]
        recruits += [
            member(each, name=each.persona.name, kind="champion", reason=why) for each, why in champions.items()
        ]
        staying = [each for each in spec.panel if each.kind in ("fixed", "bot")]
        panel = [*staying, *{each.persona: each for each in recruits}.values(), *spec.panel[len(spec.block) :]]
        following = spec.model_copy(update={"panel": panel, "league_age": spec.league_age + 1})
        with suppress(Conflict):  # another learner was first
            snapshot.archive.start_epoch(NewEpoch(previous=snapshot.epoch.number, spec=following))
        self._ending = True

    def _champions(self) -> dict[Contender, str]:
        """This epoch's, and one drawn from all the earlier ones."""
        snapshot = self._snapshot
        epochs = snapshot.archive.league().epochs
        hall = list({e.champion.id: (e.champion, e.epoch) for e in epochs if e.champion}.values())
        *earlier, latest = sorted(hall, key=lambda each: each[1])
        chosen = [latest, *(earlier[index] for index in snapshot.rng.permutation(len(earlier)))][:CHAMPIONS]
        return {snapshot.contender(each): f"the champion of epoch {n}" for each, n in chosen if snapshot.can_run(each)}

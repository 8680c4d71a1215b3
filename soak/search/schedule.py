"""Shares a learner's battles among the parts of the search."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from soak import verdict
from soak.opponents.bout import Bout
from soak.search.activity import Activity, Series
from soak.search.evidence import cost_of
from soak.search.grid import Grid
from soak.search.holes import Holes
from soak.search.league import League
from soak.search.snapshot import Snapshot

FLOORS = {"grid": 0.55, "map": 0.25, "counters": 0.1}  # of the battles for new children; the rest follow the gain
_CLOSING = {"verdict": 0.6, "shown": 0.4}  # of a soak's last battles
_LATELY = 600  # CPU seconds of battles, over which a gain fades to 1/e
_LATELY_ON_A_LADDER = 7200  # where one race takes longer than that
_WORTH_A_SOAK = 0.003  # of score, lately


class Turns:
    """Whose turn it is, by what each has spent of its share. One that has nothing to offer saves up no turns."""

    def __init__(self, price: Callable[[Bout], float]) -> None:
        self._price = price
        self._owed: dict[str, float] = defaultdict(float)

    def take(
        self, shares: Mapping[str, float], makers: Mapping[str, Callable[[], Activity | None]]
    ) -> tuple[str, Activity] | None:
        names = sorted((name for name in makers if shares[name]), key=self._owed.__getitem__)
        for place, name in enumerate(names):
            if activity := makers[name]():
                self._owed.update(dict.fromkeys(names[:place], self._owed[name]))
                return name, self._charged(name, shares[name], activity)
        return None

    def _charged(self, name: str, share: float, activity: Activity) -> Activity:
        for request in activity:
            self._owed[name] += sum(self._price(bout) for each in request for bout in each.bouts) / share
            yield request


class Earnings:
    """What each part has lately gained, in the strong row's score or its equal, and the CPU that it spent on that."""

    def __init__(self) -> None:
        self._gained: dict[str, float] = dict.fromkeys(FLOORS, 0.0)
        self._spent: dict[str, float] = dict.fromkeys(FLOORS, 1.0)
        self._seconds, self.lately = 0.0, _LATELY

    def earn(self, part: str, gain: float) -> None:
        self._gained[part] += max(gain, 0)

    def spending(self, part: str, activity: Activity) -> Activity:
        for request in activity:
            yield request
            fought = [(each.bouts[place], result) for each in request for place, result in each.results.items()]
            seconds = sum(cost_of(r.turns, None if bout.replays else r.cpu_seconds) for bout, r in fought)
            self._spent[part] += seconds
            self._seconds += seconds
            for sums in (self._gained, self._spent):
                sums.update({name: each * (1 - 1 / self.lately) ** seconds for name, each in sums.items()})

    @property
    def shares(self) -> dict[str, float]:
        rates = {part: (self._gained[part] + 1e-9) / self._spent[part] for part in FLOORS}
        free = (1 - sum(FLOORS.values())) / sum(rates.values())
        return {part: FLOORS[part] + free * rates[part] for part in FLOORS}

    @property
    def nothing_pays(self) -> bool:
        return self._seconds > 2 * self.lately and sum(self._gained.values()) < _WORTH_A_SOAK


class Schedule:
    """A `watched` learner fights one battle at a time, in a browser, so it keeps to the grid."""

    def __init__(self, snapshot: Snapshot, learner: str, *, watched: bool, fixed_panel: bool) -> None:
        self.earnings, self.races_first = Earnings(), False
        self._snapshot, self._learner, self._watched, self._fixed_panel = snapshot, learner, watched, fixed_panel
        # The parts share battles and not CPU, so that quick ones take next to nothing from a slow ladder.
        self._jobs, self._parts = Turns(lambda bout: bout.cost), Turns(lambda _: 1)
        self._closing = False
        self._judged: int | None = None  # the champion that the verdict's battles were planned for

    def enter_epoch(self) -> None:
        snapshot, spec = self._snapshot, self._snapshot.spec
        self._grid, self._league = Grid(snapshot), None
        self.earnings.lately = _LATELY_ON_A_LADDER if spec.ladder else _LATELY
        self._children: dict[str, Callable[[], Activity | None]] = {"grid": self._grid.probe}
        self._duels: Iterator[Activity] = iter(())
        if spec.styles and spec.jury and not self._watched:
            from soak.search.styles import StyleSearch  # pyribs takes two seconds to import

            self._children["map"] = StyleSearch(snapshot, spec.styles, self.earnings.earn).next_activity
            if spec.league and not self._fixed_panel:
                holes = Holes(snapshot, self.earnings.earn)
                self._league, self._children["counters"] = League(snapshot, holes), holes.breed
                if spec.league_age:
                    self._plan_duels()

    def close(self, battles: int) -> None:
        """The soak ends in about so many battles, which go to its verdict and to the scores shown."""
        champion = self._snapshot.overview.champion
        if not self._closing or champion != self._judged:
            self._closing, self._judged = True, champion
            self._plan_duels(int(_CLOSING["verdict"] * battles))

    def _plan_duels(self, for_verdict: int | None = None) -> None:
        verdict.enter_starter(archive := self._snapshot.archive)
        pairings = verdict.missing_pairings(archive, for_verdict=for_verdict or 0)[:for_verdict]
        self._duels = map(self._duel, verdict.planned(archive, pairings, self._snapshot.rng))

    def _duel(self, duel: verdict.PlannedDuel) -> Activity:
        yield [series := Series([duel.bout])]
        duel.post(self._snapshot.archive, series.shares[0], self._learner)

    def next_activity(self) -> Activity:
        grid, snapshot = self._grid, self._snapshot
        if errand := grid.urgent() or (grid.promotion() if self._closing else next(self._duels, None)):
            return errand
        if self._closing:  # in turns, since the verdict's battles are slow, and could take all the time that is left
            turn = self._parts.take(_CLOSING, {"verdict": lambda: next(self._duels, None), "shown": grid.hold_out})
            return turn[1] if turn else grid.probe()
        if self.races_first and (race := self._race()):
            return race
        if self._league and (ending := self._league.end_epoch_if_due()):
            return ending
        settings = snapshot.overview.settings
        shares = {"child": settings.mutate_share, "race": settings.candidate_share, "elite": settings.elite_share}
        job = self._jobs.take(shares, {"child": self._child, "race": self._race, "elite": grid.recheck})
        return job[1] if job else self._child()

    def _race(self) -> Activity | None:
        race = self._grid.race()
        return race and self.earnings.spending("grid", race)

    def _child(self) -> Activity:
        turn = self._parts.take(self.earnings.shares, self._children)
        assert turn, "the grid always has a probe to fight"
        return self.earnings.spending(*turn)

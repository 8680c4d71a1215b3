"""Shares a learner's battles among the parts of the search."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from archive_server.models import Job, Settings
from personas.roles import CELLS
from personas.skills import Skill
from soak.search.activity import Activity, Heat
from soak.search.evidence import ProbeEvidence
from soak.search.grid import Grid
from soak.search.league import League
from soak.search.snapshot import Snapshot
from soak.search.styles import StyleSearch
from soak.search.tuning import Tuner

# Of the battles for new children. Those of the map and of counters are the cheap ones.
SHARES = {"strategy": 0.54, "styles": 0.22, "counters": 0.21, "mutator": 0.03}
# The battles that a soak needs to settle a new epoch's scores.
_SETTLING_BATTLES = 5000


class Split:
    """Whose turn it is. One that has nothing to offer saves up no turns."""

    def __init__(self, shares: Mapping[str, float]) -> None:
        self._shares = {name: share for name, share in shares.items() if share}
        self._spent: Counter[str] = Counter()

    def in_turn(self) -> Iterator[str]:
        names = sorted(self._shares, key=lambda name: self._spent[name] / self._shares[name])
        for place, name in enumerate(names):
            for passed in names[:place]:
                self._spent[passed] = round(self._spent[name] / self._shares[name] * self._shares[passed])
            yield name

    def charged(self, name: str, activity: Activity, *, races: bool = True) -> Activity:
        for request in activity:
            for each in request:
                if not isinstance(each, Heat):
                    self._spent[name] += 1
                elif races or each.job != Job.RACE:
                    self._spent[name] += len(each.opponents)
            yield request


class Schedule:
    """A `watched` learner fights one battle at a time, in a browser, so it keeps to races and re-checks."""

    def __init__(self, snapshot: Snapshot, learner: str, *, watched: bool, fixed_panel: bool) -> None:
        self.battles_left = float("inf")
        self.closing = False  # the soak is about to end: sharpen the scores shown, and start nothing long
        self._snapshot, self._watched, self._fixed_panel = snapshot, watched, fixed_panel
        edges = {skill: ProbeEvidence(figures=1) for skill in Skill}
        self._tuners = {cell: Tuner(cell, snapshot, edges[cell.skill]) for cell in CELLS}
        self._league = League(snapshot, learner)
        self._children = Split({"mutator": 1} if watched else SHARES)
        self._settings: Settings | None = None
        self._parted = False

    def enter_epoch(self) -> None:
        spec = self._snapshot.spec
        self._grid = Grid(self._snapshot)
        self._styles = (
            StyleSearch(self._snapshot, spec.styles) if spec.styles and spec.jury and not self._watched else None
        )
        self._in_league = spec.league and not self._fixed_panel and self._styles is not None
        if self._styles:
            self._league.enter_epoch(self._styles)
        self._arrived = False

    def next_activity(self) -> Activity:
        grid, snapshot = self._grid, self._snapshot
        if urgent := (self._styles.newcomers() if self._styles else None) or grid.urgent():
            return urgent
        if self._in_league and (errand := self._league_errand()):
            return errand
        if self.closing and snapshot.elites:
            return grid.recheck(held_out_only=True)
        settings = snapshot.overview.settings
        if settings != self._settings:
            split = {
                "mutate": settings.mutate_share,
                "candidate": settings.candidate_share,
                "elite": settings.elite_share,
            }
            self._settings, self._jobs = settings, Split(split)
        job = next(self._jobs.in_turn())
        recheck = (
            grid.second_chance()
            if job == "candidate"
            else grid.recheck()
            if job == "elite" and snapshot.elites
            else None
        )
        # A job with nobody to re-check gives its turn to a new child.
        return self._jobs.charged(job, recheck or self._child(), races=False)

    def _league_errand(self) -> Activity | None:
        if (self.closing and not self._parted) or (self._snapshot.spec.league_age and not self._arrived):
            self._parted, self._arrived = self.closing, True
            return self._league.measure_champions()
        return self._league.review() if self.battles_left > _SETTLING_BATTLES else None

    def _child(self) -> Activity:
        makers: dict[str, Callable[[], Activity | None]] = {
            "strategy": self._tune,
            "styles": lambda: self._styles.next_activity() if self._styles else None,
            "counters": lambda: self._league.breed() if self._in_league else None,
            "mutator": lambda: self._grid.mutant() if self._snapshot.elites else None,
        }
        for name in self._children.in_turn():
            if activity := makers[name]():
                return self._children.charged(name, activity)
        return self._grid.mutant()

    def _tune(self) -> Activity | None:
        if not self._snapshot.elites:
            return None
        return self._tuners[self._grid.cell_in_turn("strategy")].next_activity(self._grid)

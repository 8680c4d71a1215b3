"""Fills the twelve cells and defends them. Each step follows from the archive, so a stop loses no race."""

from archive_server.models import Entry, Job, Standing
from archive_server.race import Step, has_missed_role, lead_of, lead_wanted, next_step
from archive_server.scorecard import LEAST_PAIRS
from personas.genome import Genome
from personas.roles import CELLS, Cell
from personas.skills import Skill
from soak.search.activity import Activity, Sampling, child_of
from soak.search.snapshot import Snapshot
from soak.search.tuning import Tuning

_ODDS = 14  # of a strong cell's turn beside a handicapped one's, and on a ladder of the champion's beside the others'
_FOUNDING_BLOCKS = 40  # an empty cell has a strong one's odds for this long: it may be out of reach
_PROBE_BATTLES = 3
_HANDICAPPED_LEADS = 3  # that a centre must promise in such a cell, whose elite is there to be beaten


class Grid:
    """Lives for one epoch."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._spec, self._tuning = snapshot, snapshot.spec, Tuning(snapshot)
        self._busy: set[Cell | int] = set()  # cells with a race under way, and carried personas
        self._probes_raced: dict[Cell, int] = {}
        self._sampling = snapshot.sampling

    def urgent(self) -> Activity | None:
        """Carried personas are scored first, and then empty cells are filled, and the strong row put on the ladder."""
        snapshot = self._snapshot
        carried = [each for each in snapshot.overview.carried if snapshot.can_run(each.persona)]
        for entry in carried:
            if entry.persona.id not in self._busy:
                return self._first_score(entry)
        for cell in (each for each in CELLS if each not in self._busy):
            elite = snapshot.elites.get(cell)
            if elite and self._spec.breeds_on_ladder(cell) and _ladder_battles(elite.standing) < LEAST_PAIRS:
                return self._occupying(
                    cell, self._sampling(snapshot.elite(cell), Job.ELITE, self._next_bots(elite.standing))
                )
            if not elite and all(each.cell != cell for each in carried) and (activity := self._race_for(cell)):
                return activity
        return None

    def race(self) -> Activity | None:
        """Only the first cell in turn may race on a ladder, or the others would get every turn that it leaves."""
        cells = [each for each in self._in_turn() if each in self._snapshot.elites]
        waiting = list(filter(self._spec.breeds_on_ladder, cells))[1:]
        free = (each for each in cells if each not in self._busy and each not in waiting)
        return next(filter(None, map(self._race_for, free)), None)

    def promotion(self) -> Activity | None:
        """The held-out block that is all that a race's winner lacks."""
        for entry in (each for each in self._snapshot.challengers if each.cell not in self._busy):
            elite = self._snapshot.elites.get(entry.cell)
            if elite and next_step(self._spec, entry.cell, entry.standing, elite.standing) == Step.HOLD_OUT:
                return self._step(entry, Step.HOLD_OUT, elite)
        return None

    def recheck(self) -> Activity | None:
        """Selecting blocks wear off an elite's luck; held-out ones sharpen the score shown."""
        snapshot = self._snapshot
        cell = next((each for each in self._in_turn() if each in snapshot.elites), None)
        if cell is None:
            return None
        elite, standing = snapshot.elite(cell), snapshot.elites[cell].standing
        held_out = standing.held_out_blocks < standing.blocks
        if self._spec.breeds_on_ladder(cell) and _ladder_battles(standing) < standing.samples:
            return self._occupying(elite.id, self._sampling(elite, Job.ELITE, self._next_bots(standing)))
        return self._occupying(elite.id, self._sampling(elite, Job.ELITE, self._spec.block, held_out=held_out))

    def hold_out(self) -> Activity | None:
        """A block for the elite whose shown score rests on the fewest."""
        elites = self._snapshot.elites
        if not elites:
            return None
        cell = min(elites, key=lambda e: (elites[e].persona.id in self._busy, elites[e].standing.held_out_blocks))
        elite = self._snapshot.elite(cell)
        return self._occupying(elite.id, self._sampling(elite, Job.ELITE, self._spec.block, held_out=True))

    def probe(self) -> Activity:
        """A batch meets the same opponents on the same seeds, by which it is known again in the archive."""
        snapshot = self._snapshot
        cell, parent = next(((cell, each) for cell in self._in_turn() if (each := self._parent(cell))), (None, None))
        if not (cell and parent):  # nobody has been scored yet, and the workers may as well help with that
            yield [self._founding(self._in_turn()[0])]
            return
        tuner, parents = self._tuning.tuner(cell, parent), [snapshot.contender(parent.persona, cell)]
        drawn = tuner.draw_opponents(_PROBE_BATTLES * snapshot.overview.settings.blocks_per_child)
        alike = [[at for at, member in enumerate(self._spec.panel) if member.likeness == each] for each in drawn]
        opponents, seeds = [int(snapshot.rng.choice(each)) for each in alike], [snapshot.seed() for _ in drawn]
        probes = [child_of(parents, Genome(values), cell, "probe") for values in tuner.ask()]
        yield [self._sampling(each, Job.PROBE, opponents, seeds=seeds) for each in probes]

    def _first_score(self, entry: Entry) -> Activity:
        """An incumbent's held-out block comes first, so that it has its cell back as soon as it has a score.

        One that a user has just added has to race, and is held out only against the jury, which puts it on the map.
        """
        contender, spec = self._snapshot.contender(entry.persona, entry.cell), self._spec
        added = entry.persona.emitter != "starter" and max(entry.persona.epoch, 1) == self._snapshot.epoch.number
        held_out = not (added or entry.standing.held_out_blocks)
        on_jury = [self._sampling(contender, Job.STYLE, spec.jury, held_out=True)] * added
        return self._occupying(
            contender.id, self._sampling(contender, Job.CANDIDATE, spec.block, held_out=held_out), *on_jury
        )

    def _race_for(self, cell: Cell) -> Activity | None:
        """A close race takes longest of all, so it gives way to a centre that promises more."""
        spec, elite = self._spec, self._snapshot.elites.get(cell)
        for entry in self._contenders(cell):
            if step := next_step(spec, cell, entry.standing, elite.standing if elite else None):
                is_close = elite and lead_of(entry.standing, elite.standing) < lead_wanted(spec, cell)
                is_known = entry.standing.blocks >= spec.rules.min_blocks and step != Step.HOLD_OUT
                newer = is_close and is_known and self._new_race(cell)
                return newer or self._step(entry, step, elite)
        return self._new_race(cell)

    def _new_race(self, cell: Cell) -> Activity | None:
        snapshot, parent = self._snapshot, self._parent(cell)
        if parent is None:
            return self._occupying(cell, self._founding(cell))
        if self._probes_raced.get(cell, 0) == (probes := self._tuning.probes(cell)):
            return None
        self._probes_raced[cell] = probes
        tuner, last = self._tuning.tuner(cell, parent), snapshot.youngest_child(parent)
        # It must promise a lead on the elite, and on the last challenger unless that one missed the role.
        promise = tuner.promise(tuner.centre)
        if last and not has_missed_role(self._spec, cell, last.standing):
            promise -= max(tuner.promise(self._tuning.start(last)), 0)
        leads = _HANDICAPPED_LEADS if cell.skill != Skill.STRONG else 1
        if cell in snapshot.elites and promise < leads * lead_wanted(self._spec, cell):
            return None
        child = child_of([snapshot.contender(parent.persona, cell)], Genome(tuner.centre), cell, "centre")
        return self._occupying(cell, self._sampling(child, Job.MUTATE, self._first_blocks()))

    def _step(self, entry: Entry, step: Step, elite: Entry | None) -> Activity:
        """The elite is measured as long as its challenger is, since the race needs both."""
        own, contender = entry.standing, self._snapshot.contender(entry.persona, entry.cell)
        opponents = self._next_bots(own) if step == Step.LADDER else self._spec.block
        samplings = [self._sampling(contender, Job.CANDIDATE, opponents, held_out=step == Step.HOLD_OUT)]
        lacking = [at for at in opponents if elite and _battles(elite.standing, at) <= _battles(own, at)]
        if lacking and step != Step.HOLD_OUT:
            samplings.append(self._sampling(self._snapshot.elite(entry.cell), Job.RACE, lacking))
        yield from self._occupying(entry.cell, *samplings)

    def _parent(self, cell: Cell) -> Entry | None:
        """The elite. For an empty cell it is the best that has stood in or just outside it, to be brought inside."""
        snapshot = self._snapshot
        near = self._contenders(cell) + [e for e in snapshot.challengers if (e.persona.target, e.persona.skill) == cell]
        return snapshot.elites.get(cell) or max(near, key=lambda each: each.standing.mean, default=None)

    def _contenders(self, cell: Cell) -> list[Entry]:
        """Without the centres that have given way to a newer one."""
        snapshot, holders = self._snapshot, {each.persona.id for each in self._snapshot.elites.values()}
        others = [e for e in snapshot.overview.cells[CELLS.index(cell)].candidates if e.persona.emitter != "centre"]
        scored = [each for each in (*snapshot.challengers, *others) if each.cell == cell and each.standing.blocks]
        return [each for each in scored if each.persona.id not in holders and snapshot.can_run(each.persona)]

    def _in_turn(self) -> list[Cell]:
        """In a random order, in which each comes first by its odds."""
        snapshot, odds = self._snapshot, []
        for state in snapshot.overview.cells:
            founding = state.cell not in snapshot.elites and state.samples < _FOUNDING_BLOCKS * len(self._spec.block)
            leading = bool(self._spec.ladder) and state.cell == snapshot.champion
            odds.append(_ODDS ** ((founding or state.skill == Skill.STRONG) + leading))
        return [CELLS[each] for each in (snapshot.rng.exponential(size=len(odds)) / odds).argsort()]

    def _next_bots(self, standing: Standing) -> list[int]:
        """Everyone walks the ladder in one order, so that any two have met the same bots."""
        return sorted(self._snapshot.ladder, key=lambda at: _battles(standing, at))[:LEAST_PAIRS]

    def _founding(self, cell: Cell) -> Sampling:
        founder = child_of([], self._snapshot.breeding.founder(cell.role), cell, "founder")
        return self._sampling(founder, Job.MUTATE, self._first_blocks())

    def _first_blocks(self) -> list[int]:
        return [*self._spec.block] * self._snapshot.overview.settings.blocks_per_child

    def _occupying(self, what: Cell | int, *samplings: Sampling) -> Activity:
        self._busy.add(what)
        try:
            yield samplings
        finally:
            self._busy.discard(what)
            self._snapshot.stale = True


def _battles(standing: Standing, opponent: int) -> int:
    """Selecting ones."""
    return standing.blocks if opponent < len(standing.by_opponent) else standing.ladder.get(opponent, [0])[0]


def _ladder_battles(standing: Standing) -> int:
    return sum(battles for battles, _, _ in standing.ladder.values())

"""Gives each cell a tuner, with its role as the limits. They are told only what is read back from the archive."""

from collections import Counter

import numpy as np

from archive_server.models import Entry
from archive_server.probes import ProbeBattle
from personas.genome import Genome
from personas.roles import CELLS, Behaviour, Cell, role_of
from personas.skills import Skill
from soak.search.evidence import options_of, result_of, weights_of
from soak.search.snapshot import Snapshot
from soak.tuner import Result, Tuner

_PROBES_RECALLED = 12_000
_DEEP_ENOUGH = 1.2  # times each of the role's limits, or a centre would often fall short of one by chance
_FOR_OUTSIDE_BOTS = ("shield", "power_steps")  # without such bots, only the costs of these would show


class Tuning:
    """Lives for one epoch. What the four strong cells' probes show together is a hint to every cell's own tuner."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._spec = snapshot, snapshot.spec
        self._space = snapshot.breeding.space_without(() if self._spec.bots else _FOR_OUTSIDE_BOTS)
        self._pooled, *tuners = (Tuner(self._space, {"nobody yet": 1}, seed=snapshot.rng) for _ in (None, *CELLS))
        self._tuners = dict(zip(CELLS, tuners, strict=True))
        self._probes: Counter[Cell] = Counter()
        self._last_sample, self._read_at = 0, -1

    def probes(self, cell: Cell) -> int:
        self._read()
        return self._probes[cell]

    def tuner(self, cell: Cell, parent: Entry) -> Tuner:
        """Aimed at a child of `parent` that is well inside the role."""
        self._read()
        snapshot, spec, tuner = self._snapshot, self._spec, self._tuners[cell]
        child = snapshot.youngest_child(parent)
        # The next child will be most like the last, so a near miss is made up for.
        latest = child if child and child.standing.role == cell.role else parent
        standing = latest.standing
        in_role = standing.in_role if standing.role == cell.role else 1 - standing.in_role
        room = (np.array(self._depths(cell, standing.preference, in_role)) - _DEEP_ENOUGH).round(2).tolist()
        tellers = Counter(each.likeness for each in spec.role_tellers)
        figures = [self._score_weights(cell), *[tellers] * len(room)]
        if spec.breeds_on_ladder(cell):  # the score on the panel is one more limit, which keeps probes off bad moves
            room.append(round(snapshot.rules.far_weaker / 2 + standing.mean - parent.standing.mean, 3))
            figures.append(weights_of(spec, spec.block))
        weights = {name: [each[name] for each in figures] for figure in figures for name in figure}
        # An empty cell has no elite to race, so nothing would catch a centre that had chased noise.
        tuner.aim(weights, self.start(parent), room, self.start(latest), only_sure=cell not in snapshot.elites)
        tuner.reach = 2 * snapshot.overview.settings.mutation_size
        if champion := snapshot.champion:
            self._pooled.aim(self._score_weights(champion), self.start(snapshot.elites[champion]))
            tuner.hint = self._pooled.model.curves
        return tuner

    def start(self, entry: Entry) -> Genome:
        return self._snapshot.breeding.start_from(self._snapshot.contender(entry.persona).genome)

    def _score_weights(self, cell: Cell) -> Counter[str]:
        return weights_of(self._spec, self._snapshot.ladder if self._spec.breeds_on_ladder(cell) else self._spec.block)

    def _read(self) -> None:
        snapshot = self._snapshot
        if self._read_at == snapshot.overview.samples:
            return
        found = snapshot.archive.probes(limit=_PROBES_RECALLED, after=self._last_sample)
        self._last_sample, self._read_at = found.last_sample, snapshot.overview.samples
        for probe in found.probes:
            if (options := options_of(probe, self._space)) is not None:
                self._probes[probe.cell] += 1
                self._tuners[probe.cell].tell_options(options, *(self._result(probe.cell, e) for e in probe.battles))
                if probe.cell.skill == Skill.STRONG:
                    self._pooled.tell_options(options, *map(result_of, probe.battles))

    def _result(self, cell: Cell, battle: ProbeBattle) -> Result:
        depths = self._depths(cell, battle.preference, role_of(battle.preference, cell.role) == cell.role)
        return result_of(battle, *depths, *[battle.score] * self._spec.breeds_on_ladder(cell))

    def _depths(self, cell: Cell, preference: Behaviour, in_role: float) -> list[float]:
        """Each as a multiple of what the rules ask."""
        rules = self._snapshot.rules
        asked = np.maximum((rules.distance_margin, rules.power_margin, rules.in_role), 0.01)
        return np.divide((*preference.depth_in(cell.role), in_role), asked).tolist()

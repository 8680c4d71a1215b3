"""Gives each cell a tuner, with its role as the limits. They are told only what is read back from the archive."""

from bisect import bisect
from collections import defaultdict

import numpy as np

from archive_server.models import Entry
from archive_server.probes import ProbeBattle
from personas.brain.state import PARTS
from personas.genome import Genome
from personas.roles import CELLS, Behaviour, Cell, role_of
from personas.skills import Skill
from soak.search.evidence import options_of, result_of, weights_of
from soak.search.snapshot import Snapshot
from soak.tuner import Result, Tuner
from soak.tuner.model import Curves

_PROBES_RECALLED = 12_000
_DEEP_ENOUGH = 1.15  # times each of the role's limits, or a centre would often fall short of one by chance
_AFTER_STRAY, _LEAST_STRIDE = 0.35, 0.07  # of its longest move, and of a gene's range
_HOLE_WEIGHT = 3  # of a counter on another mover, beside any other opponent
_WORTH_OF_EDGE = 0.4  # in score, in an even match
_TACTICAL_PARTS = [part.name for part in PARTS if part.tactical]


class Tuning:
    """Lives for one epoch. What the four strong cells' probes show together is a hint to every cell's own tuner.

    A battle's edge rests on thousands of shots, where its score rests on ten rounds. So for genes that aim or dodge the
    hint comes from the edge. It comes from the score in a ladder's long battles, and in a crowd's.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._space = snapshot, snapshot.breeding.space
        self._tuners = {cell: self._new_tuner() for cell in CELLS}
        self._scores, self._edges = self._new_tuner(), self._new_tuner()
        all_by_score = bool(snapshot.spec.ladder) or snapshot.breeding.melee
        self._by_score = np.array([gene.part in _TACTICAL_PARTS or all_by_score for gene in self._space.genes])
        self._probes: dict[Cell, list[int]] = defaultdict(list)  # for each battle that scores, its probe's id
        self._last_sample = 0
        self._read_at: int | None = None

    def battles_since(self, cell: Cell, persona: int) -> int:
        self._read()
        return len(self._probes[cell]) - bisect(self._probes[cell], persona)

    def tuner(self, cell: Cell, parent: Entry) -> Tuner:
        """Aimed at a child of `parent` that is well inside the role."""
        self._read()
        snapshot, spec, tuner = self._snapshot, self._snapshot.spec, self._tuners[cell]
        children = [each for each in snapshot.challengers if each.persona.parents == [parent.persona.id]]
        child = max(children, key=lambda each: each.persona.id, default=None)
        # The next child will be most like the last, so a near miss is made up for.
        latest = child if child and child.standing.role == cell.role else parent
        stride = self._stride(parent, child, strayed=latest is parent) if child else 1
        start, standing = self._start(parent), latest.standing
        in_role = standing.in_role if standing.role == cell.role else 1 - standing.in_role
        room = (np.array(self._depths(cell, standing.preference, in_role)) - _DEEP_ENOUGH).round(2).tolist()
        figures = [self._score_weights(cell, start), *[weights_of(spec.role_tellers)] * len(room)]
        if spec.breeds_on_ladder(cell):  # the score on the panel is one more limit, which keeps probes off bad moves
            room.append(round(snapshot.rules.far_weaker / 2 + standing.mean - parent.standing.mean, 3))
            figures.append(weights_of(spec.panel[at] for at in spec.block))
        names = dict.fromkeys(name for each in figures for name in each)
        weights = {name: [each.get(name, 0) for each in figures] for name in names}
        tuner.aim(weights, start, room, self._start(latest), stride)
        tuner.reach, tuner.hint = 2 * snapshot.overview.settings.mutation_size, self._hint()
        return tuner

    def _stride(self, parent: Entry, child: Entry, strayed: bool) -> float:
        """A child that landed in another role went further than the curves hold, so the next goes less far."""
        start, end = (self._space.encode(self._start(each)) for each in (parent, child))
        longest = float(self._space.moves_from(start)[np.arange(len(end)), end].max())
        return max(longest * (_AFTER_STRAY if strayed else 2), _LEAST_STRIDE)

    def _hint(self) -> Curves | None:
        snapshot, cell = self._snapshot, self._snapshot.champion
        if cell is None:
            return None
        champion, start = snapshot.elites[cell], self._start(snapshot.elites[cell])
        weights = self._score_weights(cell, start)
        self._scores.aim(weights, start)
        if self._by_score.all():
            return self._scores.model.curves
        if start != self._edges.start:
            # The score hardly follows the edge in a match that is a foregone conclusion.
            scores = dict(
                zip((each.likeness for each in snapshot.spec.panel), champion.standing.by_opponent, strict=True)
            )
            worths = {name: weights[name] * max(4 * (s or 0) * (1 - (s or 0)), 1e-3) for name, s in scores.items()}
            self._edges.aim(worths, start)
            self._worth_of_edge = _WORTH_OF_EDGE * sum(worths.values()) / sum(weights.values())
        return self._scores.model.curves.where(self._by_score, self._edges.model.curves, self._worth_of_edge)

    def _score_weights(self, cell: Cell, start: Genome) -> dict[str, float]:
        spec = self._snapshot.spec
        members = self._snapshot.ladder if spec.breeds_on_ladder(cell) else spec.block
        return weights_of(
            (spec.panel[at] for at in members),
            lambda each: _HOLE_WEIGHT if each.kind == "counter" and each.mover != start["mover"] else 1,
        )

    def _read(self) -> None:
        snapshot = self._snapshot
        if self._read_at == snapshot.overview.samples:
            return
        found = snapshot.archive.probes(limit=_PROBES_RECALLED, after=self._last_sample)
        self._last_sample, self._read_at = found.last_sample, snapshot.overview.samples
        for probe in found.probes:
            if (options := options_of(probe, self._space)) is not None:
                cell, battles = probe.cell, probe.battles
                is_slow = snapshot.spec.breeds_on_ladder(cell)
                self._probes[cell] += [probe.id for each in battles if each.cpu_seconds or not is_slow]
                self._tuners[cell].tell_options(options, *(self._result(cell, each) for each in battles))
                if cell.skill == Skill.STRONG:
                    self._scores.tell_options(options, *(result_of(each, each.score) for each in battles))
                    self._edges.tell_options(options, *(result_of(each, each.edge) for each in battles))
        for ids in self._probes.values():
            ids.sort()

    def _result(self, cell: Cell, battle: ProbeBattle) -> Result:
        depths = self._depths(cell, battle.preference, role_of(battle.preference, cell.role) == cell.role)
        return result_of(battle, battle.score, *depths, *[battle.score] * self._snapshot.spec.breeds_on_ladder(cell))

    def _depths(self, cell: Cell, preference: Behaviour, in_role: float) -> list[float]:
        """Each as a multiple of what the rules ask."""
        rules = self._snapshot.rules
        asked = (rules.distance_margin, rules.power_margin, rules.in_role)
        return [
            own / max(each, 0.01) for own, each in zip((*preference.depth_in(cell.role), in_role), asked, strict=True)
        ]

    def _start(self, entry: Entry) -> Genome:
        return self._snapshot.breeding.start_from(self._snapshot.contender(entry.persona).genome)

    def _new_tuner(self) -> Tuner:
        return Tuner(self._space, {"nobody yet": 1}, seed=self._snapshot.rng)

"""Derives standings and elites from samples, in commit order, inside the transaction that holds them.

A cell is judged whenever one of its contenders completes a block. Nothing here depends on how samples were batched, so
replaying an epoch's samples gives the same elites.
"""

import json
import time
from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from statistics import fmean

from archive_server import race, registry
from archive_server.epoch_spec import EpochSpec
from archive_server.floor_rules import FloorRules
from archive_server.models import MAX_EXACT_INTEGER, Standing, StoredPersona
from archive_server.promotion import Tier
from archive_server.scorecard import Scorecard
from archive_server.sql import Connection, all_rows, one_value
from archive_server.tallies import StoredSample, counted_samples, is_worth_keeping, load_scorecards, save_scorecard
from personas.roles import Cell, Role
from personas.skills import Skill

_SAMPLES_AT_ONCE = 5000

_BLOCKS_OF_PATIENCE = 20  # for each so many that a cell's heirs have fought in vain, it takes one that is weaker again

_CHALLENGERS = """
SELECT persona FROM standings
WHERE epoch = :epoch AND role = :role AND skill = :skill AND tier = :eligible
  AND persona NOT IN (SELECT elite FROM cells WHERE epoch = :epoch AND elite IS NOT NULL)
ORDER BY floor DESC, tiebreak DESC
"""
_INCUMBENTS = """
SELECT persona, seeds.role FROM seeds JOIN personas ON id = persona WHERE seeds.epoch = :epoch AND (
    emitter = 'starter'
    OR EXISTS (SELECT 1 FROM cells WHERE cells.epoch < :epoch AND (elite, cells.role) = (id, seeds.role)))
"""
_CLAIMANTS = """
SELECT persona, mean, blocks FROM standings
WHERE epoch = :epoch AND skill = :skill AND blocks AND (role = :role OR persona IN (SELECT value FROM json_each(:own)))
ORDER BY mean DESC
"""


def elites_of(db: Connection, epoch: int) -> dict[Cell, int]:
    rows = all_rows(db, "SELECT role, skill, elite FROM cells WHERE epoch = ? AND elite IS NOT NULL", [epoch])
    return {Cell(Role(role), Skill(skill)): elite for role, skill, elite in rows}


def sample_count(db: Connection, epoch: int) -> int:
    return one_value(db, "SELECT coalesce(sum(samples), 0) FROM cells WHERE epoch = ?", [epoch])


def log_event(
    db: Connection,
    epoch: int,
    kind: str,
    reason: str,
    *,
    cell: Cell | None = None,
    persona: int | None = None,
    score: float | None = None,
) -> None:
    db.execute(
        "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (epoch, time.time(), sample_count(db, epoch), kind, *(cell or (None, None)), persona, score, reason),
    )


class Ledger:
    """Lives for one transaction."""

    def __init__(self, db: Connection, epoch: int, spec: EpochSpec, elites: dict[Cell, int]) -> None:
        self._db, self._epoch, self._spec = db, epoch, spec
        self.elites = elites
        self._quiet = False
        self._counted = MAX_EXACT_INTEGER  # the last sample that the tables reflect
        self._personas: dict[int, StoredPersona] = {}
        self._cards: dict[int, Scorecard] = {}
        self._standings: dict[int, Standing] = {}
        self._unsaved: set[int] = set()
        self._unsaved_counts: dict[Cell, int] = {}

    def load(self, personas: Iterable[int]) -> None:
        found = registry.personas_by_id(self._db, (each for each in personas if each not in self._personas))
        if found:
            self._personas |= found
            self._cards |= load_scorecards(self._db, self._epoch, self._spec, found.values(), self._counted)

    def standing(self, persona: int) -> Standing:
        if persona not in self._standings:
            self._standings[persona] = self._cards[persona].standing()
        return self._standings[persona]

    def name(self, persona: int) -> str:
        return self._personas[persona].name

    def take_samples_after(self, last: int, until: int = MAX_EXACT_INTEGER) -> None:
        """Counts the samples with a greater id, but for those of learners that are set aside."""
        self._counted = last
        while samples := counted_samples(self._db, "id > ? AND id <= ?", (self._counted, until), _SAMPLES_AT_ONCE):
            self.load(sample.persona for sample in samples)
            for sample in samples:
                self._take(sample)
            self._save()
            self._counted = samples[-1].id
            if len(samples) < _SAMPLES_AT_ONCE:
                return
            for cache in (self._personas, self._cards, self._standings):
                cache.clear()

    def recompute(self, reason: str) -> None:
        """Starts over from the epoch's samples. The log keeps its past, and gains the net changes."""
        before, self.elites = self.elites, {}
        for table in ("tallies", "standings"):
            self._db.execute(f"DELETE FROM {table} WHERE epoch = ?", [self._epoch])
        self._db.execute("UPDATE cells SET samples = 0, elite = NULL, shown = NULL WHERE epoch = ?", [self._epoch])
        ((first, last),) = all_rows(self._db, "SELECT min(id), max(id) FROM samples WHERE epoch = ?", [self._epoch])
        if first is not None:
            self._quiet = True
            self.take_samples_after(first - 1, last)
            self._quiet = False
        self.load([*before.values(), *self.elites.values()])
        for cell in sorted(before.keys() | self.elites.keys()):
            old, new = before.get(cell), self.elites.get(cell)
            if old != new:
                self._log("demotion", cell, old, reason)
                self._log("promotion", cell, new, reason)
            self._record_shown(cell)

    def _take(self, sample: StoredSample) -> None:
        persona, card = sample.persona, self._cards[sample.persona]
        completed_block = card.add(sample)
        self._standings.pop(persona, None)
        self._unsaved.add(persona)
        target = Cell(card.target, card.skill)
        self._unsaved_counts[target] = self._unsaved_counts.get(target, 0) + 1
        if not completed_block or not card.held_out:
            return
        standing = self.standing(persona)
        if held := next((cell for cell, elite in self.elites.items() if elite == persona), None):
            self._save()
            if reason := self._spec.rules.reason_to_demote(standing, held.role):
                self._vacate(held, reason)
            elif sample.held_out:
                self._record_shown(held)
            self._contest(held)
        if persona not in self.elites.values() and self._tier(persona) == Tier.ELIGIBLE:
            self._save()
            self._contest(Cell(standing.role, card.skill))

    def _vacate(self, cell: Cell, reason: str) -> None:
        self._db.execute(
            "UPDATE cells SET elite = NULL WHERE epoch = ? AND role = ? AND skill = ?", (self._epoch, *cell)
        )
        self._log("demotion", cell, self.elites.pop(cell), reason)
        self._record_shown(cell)

    @cached_property
    def _incumbents(self) -> dict[int, Role]:
        """The starters and earlier elites that the epoch began with. Under the floor rules they had no privilege."""
        if isinstance(self._spec.rules, FloorRules):
            return {}
        return {persona: Role(role) for persona, role in all_rows(self._db, _INCUMBENTS, {"epoch": self._epoch})}

    def _tier(self, persona: int) -> Tier:
        return self._spec.rules.tier_of(self.standing(persona), self._incumbents.get(persona))

    def _may_succeed(self, persona: int, cell: Cell) -> bool:
        """An empty cell waits for one that is not far weaker than the best that has stood in or just outside it."""
        rules, own = self._spec.rules, [each for each, role in self._incumbents.items() if role == cell.role]
        if isinstance(rules, FloorRules) or persona in own:
            return True
        (best, bar, _), *rest = all_rows(
            self._db, _CLAIMANTS, {"epoch": self._epoch, "own": json.dumps(own), **cell._asdict()}
        )
        tried = sum(blocks for heir, _, blocks in rest if heir > best)
        return self.standing(persona).mean >= bar - rules.far_weaker * (1 + tried // _BLOCKS_OF_PATIENCE)

    def _takes(self, persona: int, cell: Cell) -> bool:
        elite = self.elites.get(cell)
        self.load(filter(None, (persona, elite)))
        if elite is None:
            return self._may_succeed(persona, cell)
        return race.verdict(self._spec, cell, self.standing(persona), self.standing(elite)) == race.RaceResult.BETTER

    def _contest(self, cell: Cell) -> None:
        eligible = all_rows(self._db, _CHALLENGERS, {"epoch": self._epoch, "eligible": Tier.ELIGIBLE, **cell._asdict()})
        new = next((persona for (persona,) in eligible if self._takes(persona, cell)), None)
        if new is None:
            return
        old, self.elites[cell] = self.elites.get(cell), new
        self._db.execute(
            "UPDATE cells SET elite = ? WHERE epoch = ? AND role = ? AND skill = ?", (new, self._epoch, *cell)
        )
        if old is None:
            self._log("promotion", cell, new, f"took the empty cell, selected on {self._evidence(new)}")
        else:
            evidence = f"selected on {self._evidence(new)} against {self._evidence(old)}"
            evidence += f"; the shown score goes from {self._shown(old)} to {self._shown(new)}"
            self._log("demotion", cell, old, f"beaten by {self.name(new)}: {evidence}")
            self._log("promotion", cell, new, f"beat {self.name(old)}: {evidence}")
        self._record_shown(cell)

    def _evidence(self, persona: int) -> str:
        standing = self.standing(persona)
        ladder = [total / battles for battles, total, _ in standing.ladder.values()]
        on_ladder = f" and {fmean(ladder):.1%} on {len(ladder)} of the ladder's bots" if ladder else ""
        return f"{standing.mean:.1%} over {standing.blocks} blocks{on_ladder}"

    def _shown(self, persona: int) -> str:
        shown = self.standing(persona).shown
        assert shown, "every elite has one"
        return f"{shown.mean:.1%} ({shown.samples} held-out battles)"

    def _log(self, kind: str, cell: Cell, persona: int | None, reason: str) -> None:
        if persona and not self._quiet:
            shown = self.standing(persona).shown
            score = shown.mean if shown else None
            log_event(self._db, self._epoch, kind, reason, cell=cell, persona=persona, score=score)

    def _record_shown(self, cell: Cell) -> None:
        elite = self.elites.get(cell)
        shown = self.standing(elite).shown if elite else None
        mean, low, high = (shown.mean, shown.low, shown.high) if shown else (None, None, None)
        self._db.execute(
            "UPDATE cells SET shown = ? WHERE epoch = ? AND role = ? AND skill = ?", (mean, self._epoch, *cell)
        )
        if not self._quiet:
            self._db.execute(
                """INSERT INTO history SELECT NULL, epoch, ?, sum(samples), ?, ?, ?, ?, ?, ?, total(shown), count(elite)
                   FROM cells WHERE epoch = ?""",
                (time.time(), *cell, elite, mean, low, high, self._epoch),
            )

    def _save(self) -> None:
        epoch, rules = self._epoch, self._spec.rules
        standings, names = [], []
        for number in self._unsaved:
            persona, card, standing = self._personas[number], self._cards[number], self.standing(number)
            if not is_worth_keeping(standing):
                continue
            save_scorecard(self._db, epoch, number, card)
            rank = (self._tier(number), rules.floor_of(standing))
            figures = attrgetter("samples", "blocks", "mean", "tiebreak", "distance", "power")(standing)
            standings.append((epoch, number, standing.role, persona.skill, *rank, *figures))
            if (
                standing.blocks
                and (name := registry.name_of(Cell(standing.role, persona.skill), number)) != persona.name
            ):
                names.append((name, number))
                self._personas[number] = persona.model_copy(update={"name": name})
        counts = [(count, epoch, *cell) for cell, count in self._unsaved_counts.items()]
        self._unsaved, self._unsaved_counts = set(), {}
        for sql, rows in (
            ("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", standings),
            ("UPDATE personas SET name = ? WHERE id = ?", names),
            ("UPDATE cells SET samples = samples + ? WHERE epoch = ? AND role = ? AND skill = ?", counts),
        ):
            if rows:
                self._db.executemany(sql, rows)

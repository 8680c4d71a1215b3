"""The style map: in each niche of measured behaviour, the strong persona with the best floor against a small jury.

The jury stays on a league's panels, so a persona's record carries on from epoch to epoch. Its niche follows its pooled
measures and a niche's holder is looked up afresh, so a lucky persona loses its niche when it is re-checked.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field
from pydantic_core import from_json, to_json

from archive_server import registry
from archive_server.database import Connection, all_rows, one_row
from archive_server.epoch_spec import EpochSpec, StyleSpec
from archive_server.models import Job, Model, Score, StoredPersona
from archive_server.scorecard import Scores, mean_score, objective_first, shown_score
from personas.game.measures import mean_measures
from personas.skills import Skill

_SAMPLES_MEASURED = 60
_COLUMNS = "persona, opponent, held_out, share, survival, measures"
_OFFERED = f"""job != '{Job.PROBE}' AND measures IS NOT NULL AND (SELECT NOT set_aside FROM learners WHERE id = learner)
               AND (SELECT skill FROM personas WHERE id = persona) = '{Skill.STRONG}'"""


class StyleStanding(Model):
    """What a persona's samples against the jury say of it."""

    niche: int
    measures: dict[str, float]
    blocks: int
    held_out_blocks: int
    mean: float = Field(description="Over selecting samples.")
    floor: float = Field(description="The mean less the map's doubt. The best floor holds the niche.")
    shown: Score | None = Field(description="Over held-out samples. Every holder has one.")
    current: bool = Field(description="False if it was scored under other conditions, and waits to be again.")


class StyleEntry(Model):
    persona: StoredPersona
    standing: StyleStanding


class StyleMap(Model):
    spec: StyleSpec | None
    personas: list[StyleEntry] = Field(description="Each filled niche's holder.")

    @property
    def qd_score(self) -> float:
        return sum(each.standing.shown.mean for each in self.personas if each.standing.shown)


@dataclass
class _Record:
    """Running sums of one persona, under an epoch's `style_conditions`."""

    conditions: str
    jurors: int
    selecting: dict[int, Scores] = field(default_factory=dict)  # by place in the jury
    held_out: dict[int, Scores] = field(default_factory=dict)
    measures: dict[str, list[float]] = field(default_factory=dict)  # for each, a count and a sum

    @classmethod
    def parse(cls, conditions: str, text: str) -> "_Record":
        jurors, *parts, measures = from_json(text)
        selecting, held_out = ({int(place): Scores(*sums) for place, sums in part.items()} for part in parts)
        return cls(conditions, jurors, selecting, held_out, measures)

    def dump(self) -> str:
        parts = [
            {place: (sums.samples, sums.score, sums.spread) for place, sums in part.items()}
            for part in (self.selecting, self.held_out)
        ]
        return to_json([self.jurors, *parts, self.measures]).decode()

    def add(self, place: int, held_out: bool, score: float, measures: dict[str, float]) -> None:
        (self.held_out if held_out else self.selecting).setdefault(place, Scores()).add_score(score)
        for name, value in measures.items():
            count, total = self.measures.get(name, (0, 0))
            self.measures[name] = [count + 1, round(total + value, 4)]

    @property
    def mean_measures(self) -> dict[str, float]:
        return {name: total / count for name, (count, total) in self.measures.items()}

    def standing(self, spec: StyleSpec, conditions: str) -> StyleStanding:
        blocks, held_out_blocks = (
            min(sums.samples for sums in part.values()) if len(part) == self.jurors else 0
            for part in (self.selecting, self.held_out)
        )
        measures, mean = self.mean_measures, mean_score(self.selecting)
        return StyleStanding(
            niche=spec.niche(measures),
            measures=measures,
            blocks=blocks,
            held_out_blocks=held_out_blocks,
            mean=mean,
            floor=mean - spec.doubt / math.sqrt(max(blocks, 1)),
            shown=shown_score(self.selecting, self.held_out) if held_out_blocks else None,
            current=self.conditions == conditions,
        )


def take_samples_after(db: Connection, spec: EpochSpec, last: int) -> None:
    _take(db, spec, "id > ?", [last])


def standings(db: Connection, spec: EpochSpec, personas: list[int]) -> dict[int, StyleStanding]:
    if spec.styles is None or not personas:
        return {}
    conditions = spec.style_conditions
    return {id: record.standing(spec.styles, conditions) for id, record in _records(db, conditions, personas).items()}


def recount(db: Connection, specs: Mapping[int, EpochSpec], learner: int) -> None:
    """Starts over, from the samples of these epochs, for each persona that the learner has fought."""
    theirs = "SELECT DISTINCT persona FROM samples WHERE learner = ?"
    personas = json.dumps([persona for (persona,) in all_rows(db, theirs, [learner])])
    db.execute("DELETE FROM styles WHERE persona IN (SELECT value FROM json_each(?))", [personas])
    for epoch, spec in specs.items():
        _take(db, spec, "epoch = ? AND persona IN (SELECT value FROM json_each(?))", [epoch, personas])


def rebin(db: Connection, spec: StyleSpec) -> None:
    """For new axes. The measures are all stored, so nobody has to fight again."""
    rows = all_rows(db, "SELECT persona, conditions, record FROM styles WHERE niche IS NOT NULL")
    niches = [(_Record.parse(own, text).standing(spec, own).niche, persona) for persona, own, text in rows]
    db.executemany("UPDATE styles SET niche = ? WHERE persona = ?", niches)


def report(db: Connection, spec: EpochSpec | None) -> StyleMap:
    if spec is None or spec.styles is None:
        return StyleMap(spec=None, personas=[])
    best = "SELECT persona, max(floor) FROM styles WHERE niche IS NOT NULL GROUP BY niche"
    rows = all_rows(db, f"SELECT persona, conditions, record FROM ({best}) JOIN styles USING (persona) ORDER BY niche")
    personas = registry.personas_by_id(db, (row["persona"] for row in rows))
    conditions = spec.style_conditions
    entries = [
        StyleEntry(persona=personas[persona], standing=_Record.parse(own, text).standing(spec.styles, conditions))
        for persona, own, text in rows
    ]
    return StyleMap(spec=spec.styles, personas=entries)


def measures_of(db: Connection, persona: int, epoch: int | None) -> dict[str, float]:
    """Those that place it on the map; else those of some of its samples in the epoch."""
    if row := one_row(db, "SELECT conditions, record FROM styles WHERE persona = ? AND niche IS NOT NULL", [persona]):
        return _Record.parse(*row).mean_measures
    latest = f"""SELECT measures FROM samples WHERE id IN (
                     SELECT id FROM samples WHERE epoch = ? AND persona = ? ORDER BY +id DESC LIMIT {_SAMPLES_MEASURED})
                 AND (SELECT NOT set_aside FROM learners WHERE id = learner)"""
    return mean_measures([json.loads(text) for (text,) in all_rows(db, latest, (epoch, persona)) if text])


def _records(db: Connection, conditions: str, personas: list[int]) -> dict[int, _Record]:
    query = "SELECT persona, record FROM styles WHERE conditions = ? AND persona IN (SELECT value FROM json_each(?))"
    return {id: _Record.parse(conditions, text) for id, text in all_rows(db, query, (conditions, json.dumps(personas)))}


def _take(db: Connection, spec: EpochSpec, which: str, parameters: list[Any]) -> None:
    if spec.styles is None:
        return
    styles, jury, conditions = spec.styles, spec.jury, spec.style_conditions
    jurors = ", ".join(map(str, jury))
    query = f"SELECT {_COLUMNS} FROM samples WHERE {which} AND +opponent IN ({jurors}) AND {_OFFERED} ORDER BY id"
    samples = all_rows(db, query, parameters)
    ids = list(dict.fromkeys(sample["persona"] for sample in samples))
    records = {persona: _Record(conditions, len(jury)) for persona in ids} | _records(db, conditions, ids)
    for persona, opponent, held_out, share, survival, measures in samples:
        score = objective_first(spec, share, survival)[0]
        records[persona].add(jury.index(opponent), held_out, score, from_json(measures))
    rows = []
    for persona, record in records.items():
        own = record.standing(styles, conditions)
        # Only the existence of a held-out block counts, never its score.
        rows.append(
            (persona, conditions, own.niche if own.blocks and own.held_out_blocks else None, own.floor, record.dump())
        )
    db.executemany("INSERT OR REPLACE INTO styles VALUES (?, ?, ?, ?, ?)", rows)

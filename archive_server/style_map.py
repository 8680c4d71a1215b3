"""The style map: in each niche of measured behaviour, the strong persona with the best floor against a small jury.

The jury stays on a league's panels, so a persona's record carries on from epoch to epoch. Its niche follows its pooled
measures and a niche's holder is looked up afresh, so a lucky persona loses its niche when it is re-checked.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field
from pydantic_core import from_json

from archive_server import registry
from archive_server.epoch_spec import EpochSpec, StyleSpec
from archive_server.measures import MeasureCodec
from archive_server.models import Job, Model, Score, StoredPersona
from archive_server.packing import packed, unpacked
from archive_server.scorecard import Scores, mean_score, objective_first, shown_score
from archive_server.sql import Connection, Row, all_rows, one_row
from archive_server.tallies import COUNTED
from personas.game.measures import mean_measures
from personas.skills import Skill

_SAMPLES_MEASURED = 60
_AMONG = "persona IN (SELECT value FROM json_each(?))"
_COLUMNS = "persona, opponent, held_out, share, survival, measures"
_OFFERED = f"""job != '{Job.PROBE}' AND measures IS NOT NULL AND {COUNTED}
               AND (SELECT skill FROM personas WHERE id = persona) = '{Skill.STRONG}'"""
# What records are deflated against, so it never changes.
_DICTIONARY = b"""[4,{"0":[1,0.,0.0],"1":[1,0.,0.0],"2":[1,0.,0.0],"3":[1,0.,0.0]},{},{"distance":[4,],"power":[4,],\
"speed":[4,],"reversals":[4,],"radial":[4,],"wall_distance":[4,],"stopped":[4,0.],"direction_entropy":[4,],\
"autocorrelation":[4,"""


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
    def competent(self) -> float:
        return self.spec.competent if self.spec else StyleSpec.model_fields["competent"].default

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
    def parse(cls, conditions: str, blob: bytes) -> "_Record":
        jurors, *parts, measures = unpacked(blob, _DICTIONARY)
        selecting, held_out = ({int(place): Scores(*sums) for place, sums in part.items()} for part in parts)
        return cls(conditions, jurors, selecting, held_out, measures)

    def dump(self) -> bytes:
        parts = [
            {place: (sums.samples, sums.score, sums.spread) for place, sums in part.items()}
            for part in (self.selecting, self.held_out)
        ]
        return packed([self.jurors, *parts, self.measures], _DICTIONARY)

    def add(self, place: int, held_out: bool, score: float, measures: dict[str, float]) -> None:
        (self.held_out if held_out else self.selecting).setdefault(place, Scores()).add_score(score)
        for name, value in measures.items():
            count, total = self.measures.get(name, (0, 0))
            self.measures[name] = [count + 1, round(total + value, 4)]

    def remove(self, later: "_Record") -> None:
        """Takes out the samples that both hold."""
        for own, theirs in ((self.selecting, later.selecting), (self.held_out, later.held_out)):
            for place in own.keys() & theirs.keys():
                if (rest := own.pop(place).without(theirs[place])).samples:
                    own[place] = rest
        for name in self.measures.keys() & later.measures.keys():
            (count, total), (fewer, less) = self.measures[name], later.measures[name]
            self.measures[name] = [count - fewer, round(total - less, 4)]
        self.measures = {name: sums for name, sums in self.measures.items() if sums[0] > 0}

    @property
    def samples(self) -> int:
        return sum(sums.samples for part in (self.selecting, self.held_out) for sums in part.values())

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
    if spec.styles:
        samples = _offered(db, spec, "id > ?", [last])
        records = _records(db, list({sample["persona"] for sample in samples}))
        _count(db, spec, samples, records)
        _save(db, spec.styles, records)


def standings(db: Connection, spec: EpochSpec, personas: list[int]) -> dict[int, StyleStanding]:
    if spec.styles is None or not personas:
        return {}
    conditions = spec.style_conditions
    return {
        id: record.standing(spec.styles, conditions)
        for id, record in _records(db, personas).items()
        if record.conditions == conditions
    }


@contextmanager
def recounting(db: Connection, specs: Mapping[int, EpochSpec], learner: int) -> Iterator[None]:
    """Around a change in whether a learner counts. `specs` are those of every epoch that still has its samples.

    A record may go back to pruned epochs. That part is what is left without the samples that are still there.
    """
    personas = [id for (id,) in all_rows(db, "SELECT DISTINCT persona FROM samples WHERE learner = ?", [learner])]

    def count_into(records: dict[int, _Record]) -> dict[int, _Record]:
        for epoch, spec in specs.items():
            _count(db, spec, _offered(db, spec, f"epoch = ? AND {_AMONG}", [epoch, json.dumps(personas)]), records)
        return records

    pruned = _records(db, personas) if min(specs) > 1 else {}
    for persona, later in count_into({}).items() if pruned else ():
        if persona in pruned and pruned[persona].conditions == later.conditions:
            pruned[persona].remove(later)
    yield
    db.execute(f"DELETE FROM styles WHERE {_AMONG}", [json.dumps(personas)])
    if styles := next((spec.styles for spec in reversed(list(specs.values())) if spec.styles), None):
        _save(db, styles, {id: record for id, record in count_into(pruned).items() if record.samples})


def lacks_samples(db: Connection, epoch: int, spec: EpochSpec, personas: list[int]) -> bool:
    """Whether the record of one of them holds fewer than this epoch alone has given it."""
    offered = _offered(db, spec, f"epoch = ? AND {_AMONG}", [epoch, json.dumps(personas)])
    held = Counter({persona: record.samples for persona, record in _records(db, personas).items()})
    return bool(Counter(sample["persona"] for sample in offered) - held)


def deflated_record(text: str) -> bytes:
    return packed(from_json(text), _DICTIONARY)


def rebin(db: Connection, spec: StyleSpec) -> None:
    """For new axes. The measures are all stored, so nobody has to fight again."""
    rows = all_rows(db, "SELECT persona, conditions, record FROM styles WHERE niche IS NOT NULL")
    niches = [(_Record.parse(own, record).standing(spec, own).niche, persona) for persona, own, record in rows]
    db.executemany("UPDATE styles SET niche = ? WHERE persona = ?", niches)


def report(db: Connection, spec: EpochSpec | None) -> StyleMap:
    if spec is None or spec.styles is None:
        return StyleMap(spec=None, personas=[])
    best = "SELECT persona, max(floor) FROM styles WHERE niche IS NOT NULL GROUP BY niche"
    rows = all_rows(db, f"SELECT persona, conditions, record FROM ({best}) JOIN styles USING (persona) ORDER BY niche")
    personas = registry.personas_by_id(db, (row["persona"] for row in rows))
    conditions = spec.style_conditions
    entries = [
        StyleEntry(persona=personas[persona], standing=_Record.parse(own, record).standing(spec.styles, conditions))
        for persona, own, record in rows
    ]
    return StyleMap(spec=spec.styles, personas=entries)


def standing_on_map(db: Connection, spec: EpochSpec, persona: int) -> StyleStanding | None:
    """The map's score needs only the jury, so a persona may have one without a whole block."""
    record = _records(db, [persona]).get(persona)
    return record.standing(spec.styles, spec.style_conditions) if record and spec.styles else None


def measures_of(db: Connection, persona: int, epoch: int | None) -> dict[str, float]:
    """Those that place it on the map; else those of some of its samples in the epoch."""
    if row := one_row(db, "SELECT conditions, record FROM styles WHERE persona = ? AND niche IS NOT NULL", [persona]):
        return _Record.parse(*row).mean_measures
    latest = f"""SELECT measures FROM samples WHERE id IN (
                     SELECT id FROM samples WHERE epoch = ? AND persona = ? ORDER BY +id DESC LIMIT {_SAMPLES_MEASURED})
                 AND {COUNTED}"""
    codec = MeasureCodec(db)
    return mean_measures([codec.unpack(column) for (column,) in all_rows(db, latest, (epoch, persona))])


def _records(db: Connection, personas: list[int]) -> dict[int, _Record]:
    rows = all_rows(db, f"SELECT persona, conditions, record FROM styles WHERE {_AMONG}", [json.dumps(personas)])
    return {persona: _Record.parse(conditions, record) for persona, conditions, record in rows}


def _offered(db: Connection, spec: EpochSpec, which: str, parameters: list[Any]) -> list[Row]:
    jurors = ", ".join(map(str, spec.jury))
    query = f"SELECT {_COLUMNS} FROM samples WHERE {which} AND +opponent IN ({jurors}) AND {_OFFERED} ORDER BY id"
    return all_rows(db, query, parameters)


def _count(db: Connection, spec: EpochSpec, samples: list[Row], records: dict[int, _Record]) -> None:
    """A record that was made under other conditions starts again."""
    jury, conditions, codec = spec.jury, spec.style_conditions, MeasureCodec(db)
    for persona, opponent, held_out, share, survival, measures in samples:
        if persona not in records or records[persona].conditions != conditions:
            records[persona] = _Record(conditions, len(jury))
        score = objective_first(spec, share, survival)[0]
        records[persona].add(jury.index(opponent), held_out, score, codec.unpack(measures))


def _save(db: Connection, spec: StyleSpec, records: dict[int, _Record]) -> None:
    rows = []
    for persona, record in records.items():
        own = record.standing(spec, record.conditions)
        # Only the existence of a held-out block counts, never its score.
        niche = own.niche if own.blocks and own.held_out_blocks else None
        rows.append((persona, record.conditions, niche, own.floor, record.dump()))
    db.executemany("INSERT OR REPLACE INTO styles VALUES (?, ?, ?, ?, ?)", rows)

"""Scorecards in the file.

Most personas are probes or hopeless children, and fight a handful of battles. Their sums would take more room than
their samples, so they have no rows in `tallies` or `standings`, and are counted from their samples when wanted.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import NamedTuple

from archive_server.epoch_spec import EpochSpec
from archive_server.models import MAX_EXACT_INTEGER, Standing, StoredPersona
from archive_server.scorecard import Scorecard, Sums
from archive_server.sql import Connection, all_rows, one_value

FEW_SAMPLES = 32
COUNTED = "(SELECT NOT set_aside FROM learners WHERE id = learner)"  # a condition on a sample

_sums_as_row = attrgetter(*(field.name for field in fields(Sums)))


class StoredSample(NamedTuple):
    id: int
    persona: int
    opponent: int
    held_out: bool
    share: float
    survival: float
    distance: float
    power: float


def counted_samples(
    db: Connection, condition: str, parameters: Iterable[object], limit: int = -1
) -> list[StoredSample]:
    """In commit order, without those of learners that are set aside."""
    sql = f"SELECT {', '.join(StoredSample._fields)} FROM samples WHERE {condition} AND {COUNTED} ORDER BY id LIMIT ?"
    return [StoredSample(*row) for row in all_rows(db, sql, [*parameters, limit])]


def sample_ids(db: Connection, epoch: int) -> range:
    """They form one unbroken range, which is found without reading it."""
    first, last = (one_value(db, f"SELECT {end}(id) FROM samples") for end in ("min", "max"))
    ids = range(first, last + 1) if first else range(0)

    def epoch_of(id: int) -> int:
        return one_value(db, "SELECT epoch FROM samples WHERE id >= ? ORDER BY id LIMIT 1", [id])

    return ids[bisect_left(ids, epoch, key=epoch_of) : bisect_right(ids, epoch, key=epoch_of)]


def load_scorecards(
    db: Connection, epoch: int, spec: EpochSpec, personas: Iterable[StoredPersona], until: int = MAX_EXACT_INTEGER
) -> dict[int, Scorecard]:
    """`until` is the id of the last sample that has been counted."""
    cards = {persona.id: Scorecard(spec, persona.skill, persona.target) for persona in personas}
    among = "epoch = ? AND persona IN (SELECT value FROM json_each(?))"
    rows = all_rows(db, f"SELECT * FROM tallies WHERE {among}", (epoch, json.dumps(list(cards))))
    for _, persona, opponent, held_out, *sums in rows:
        cards[persona].part(held_out)[opponent] = Sums(*sums)
    if rest := [persona for persona, card in cards.items() if not card.opponents()]:
        for sample in counted_samples(db, f"{among} AND +id <= ?", (epoch, json.dumps(rest), until)):
            cards[sample.persona].add(sample)
    return cards


def is_worth_keeping(standing: Standing) -> bool:
    return bool(standing.blocks or standing.held_out_blocks or standing.samples > FEW_SAMPLES)


def save_scorecard(db: Connection, epoch: int, persona: int, card: Scorecard) -> None:
    rows = [(epoch, persona, each, held, *_sums_as_row(card.part(held)[each])) for each, held in card.unsaved]
    db.executemany("INSERT OR REPLACE INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    card.unsaved.clear()


def epochs_fought_in(db: Connection, persona: int) -> list[int]:
    """Oldest first."""
    rows = all_rows(
        db,
        f"""SELECT number FROM epochs
            WHERE EXISTS (SELECT 1 FROM standings WHERE epoch = number AND persona = :persona)
               OR EXISTS (SELECT 1 FROM samples WHERE epoch = number AND persona = :persona AND {COUNTED})
            ORDER BY number""",
        {"persona": persona},
    )
    return [number for (number,) in rows]

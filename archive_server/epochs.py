"""Epochs: reading their specifications, and beginning the next."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pydantic_core import from_json, to_json

from archive_server import league, registry, style_map
from archive_server.bodies import NewEpoch
from archive_server.epoch_spec import Epoch, EpochSpec
from archive_server.errors import Conflict, NotFound
from archive_server.ledger import log_event, sample_count
from archive_server.models import NewPersona
from archive_server.packing import packed, unpacked
from archive_server.sql import Connection, all_rows, one_row, one_value
from personas.roles import CELLS
from personas.version import BEHAVIOUR_VERSION

# What the outgoing epoch was given passes on if it was never scored or its cell never filled, so nobody is lost.
_CARRY = """
INSERT OR IGNORE INTO seeds (epoch, persona, role)
SELECT :epoch, elite, role FROM cells WHERE epoch = :epoch - 1 AND elite IS NOT NULL
UNION ALL
SELECT :epoch, persona, seeds.role FROM seeds JOIN personas ON id = persona
LEFT JOIN cells ON (cells.epoch, cells.role, cells.skill) = (seeds.epoch, seeds.role, personas.skill)
WHERE seeds.epoch = :epoch - 1 AND (elite IS NULL OR NOT EXISTS (
    SELECT 1 FROM standings WHERE (standings.epoch, standings.persona) = (seeds.epoch, seeds.persona) AND blocks))
"""
_GIVE = "INSERT INTO seeds VALUES (?, ?, ?, TRUE) ON CONFLICT DO UPDATE SET given = TRUE"


def current_epoch(db: Connection) -> int:
    """0 before the first."""
    return one_value(db, "SELECT coalesce(max(number), 0) FROM epochs")


def spec_of(db: Connection, epoch: int) -> EpochSpec:
    row = one_row(db, "SELECT spec, genomes FROM epochs WHERE number = ?", [epoch])
    if row is None:
        raise NotFound(f"there is no epoch {epoch}" if epoch else "there is no epoch yet; run `personas soak`")
    return _joined(*row)


def archive_game(db: Connection) -> str:
    """An archive is for one game."""
    return spec_of(db, epoch).game if (epoch := current_epoch(db)) else "duel"


def described(db: Connection, number: int) -> Epoch:
    spec = spec_of(db, number)
    ((started, pruned),) = all_rows(db, "SELECT started, pruned FROM epochs WHERE number = ?", [number])
    return Epoch(number=number, started=started, samples=sample_count(db, number), pruned=pruned, spec=spec)


def start(db: Connection, new: NewEpoch) -> int:
    """Begins it, if the epoch that it replaces is still current. Returns its number."""
    spec, previous = new.spec, current_epoch(db)
    if spec.behaviour_version > BEHAVIOUR_VERSION:
        raise Conflict(
            f"the server runs behaviour version {BEHAVIOUR_VERSION}, not {spec.behaviour_version}; upgrade it first"
        )
    for opponent in spec.panel:
        if opponent.genome:
            registry.checked(opponent.genome)
    outgoing = spec_of(db, previous) if previous else None
    if previous == new.previous + 1 and outgoing == spec:  # the same request again, or its twin
        return previous
    if previous != new.previous:
        raise Conflict(f"the archive is in epoch {previous}, not {new.previous}; another may have just begun")
    if outgoing and spec.game != outgoing.game:
        raise Conflict(another_game(outgoing.game, spec.game))
    if outgoing and spec.behaviour_version < outgoing.behaviour_version:
        raise Conflict(
            f"the archive is at behaviour version {outgoing.behaviour_version}, "
            f"and this is {spec.behaviour_version}; upgrade Personas"
        )
    return begin(db, spec, new.candidates)


def another_game(own: str, wanted: str) -> str:
    return f"an archive is for one game, and this one's is {own}: give --archive {wanted}.db, or another new file"


def begin(db: Connection, spec: EpochSpec, candidates: Sequence[NewPersona] = ()) -> int:
    epoch = current_epoch(db) + 1
    columns = (epoch, time.time(), *split(spec.model_dump(mode="json")))
    db.execute("INSERT INTO epochs (number, started, spec, genomes) VALUES (?, ?, ?, ?)", columns)
    spec = spec_of(db, epoch)  # a copied model was never validated, and one that cannot be read must not be committed
    db.executemany("INSERT INTO cells (epoch, role, skill) VALUES (?, ?, ?)", [(epoch, *cell) for cell in CELLS])
    carry_into(db, epoch)
    for candidate in candidates:
        enter(db, candidate, "soak", epoch)
    summary = f"{len(spec.panel)} opponents, {spec.rounds} rounds, objective {spec.objective}"
    log_event(db, epoch, "epoch", f"epoch {epoch} began: {summary}")
    if epoch > 1:
        old = spec_of(db, epoch - 1)
        league.log_panel_changes(db, epoch, old, spec)
        if spec.styles and spec.styles != old.styles:
            style_map.rebin(db, spec.styles)
    return epoch


def carry_into(db: Connection, epoch: int) -> None:
    """Works out afresh whom the epoch inherits from the one before."""
    given = all_rows(
        db,
        "SELECT seeds.epoch, id, target FROM seeds JOIN personas ON id = persona WHERE seeds.epoch = ? AND given",
        [epoch],
    )
    db.execute("DELETE FROM seeds WHERE epoch = ?", [epoch])
    db.execute(_CARRY, {"epoch": epoch})
    db.executemany(_GIVE, map(tuple, given))


def enter(db: Connection, candidate: NewPersona, finder: str, epoch: int) -> int:
    """Stores it, to be scored before anything new is bred."""
    persona = registry.register(db, candidate, finder, epoch)
    db.execute(_GIVE, (epoch, persona, candidate.target))
    return persona


def split(spec: dict[str, Any]) -> tuple[str, bytes]:
    """The columns `spec` and `genomes`. The panel's genomes are nine tenths of it, and no query looks into them."""
    genomes = [member.pop("genome") for member in spec["panel"]]
    return to_json(spec).decode(), packed(genomes)


@lru_cache(64)
def _joined(text: str, genomes: bytes) -> EpochSpec:
    spec = from_json(text)
    for member, genome in zip(spec["panel"], unpacked(genomes), strict=True):
        member["genome"] = genome
    return EpochSpec.model_validate(spec)

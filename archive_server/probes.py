"""The latest probes: personas that were fought only to learn what each gene is worth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from pydantic import Field

from archive_server import registry
from archive_server.epoch_spec import EpochSpec
from archive_server.epochs import current_epoch, spec_of
from archive_server.floor_rules import FloorRules
from archive_server.measures import MeasureCodec
from archive_server.models import GenomeJson, Job, Model, Objective
from archive_server.scorecard import objective_first
from archive_server.sql import Connection, all_rows, one_value
from archive_server.tallies import COUNTED
from personas.roles import Behaviour, Cell, Role
from personas.skills import Skill

_SAMPLES_SEARCHED = 200_000
_USUAL_BATTLES = 3  # of a probe
_OLD_BATCH = 64  # up to 0.2.0 a batch shared no seed, so probes that were bred at about one time stand in for it

# The probes of 0.1.0 have the emitter `cma` and the job `mutate`. Today's children of that emitter have neither job.
_LATEST = f"""
SELECT persona, target, skill, samples.epoch, opponent, seed, share, survival, distance, power, turns, measures
FROM samples CROSS JOIN personas ON personas.id = persona
WHERE samples.id > :after AND (job = '{Job.PROBE}' OR (job = '{Job.MUTATE}' AND emitter = 'cma')) AND {COUNTED}
  AND (:role IS NULL OR (target, skill) = (:role, :skill))
ORDER BY samples.id DESC LIMIT :battles
"""
_conditions = attrgetter("behaviour_version", "objective", "rounds", "setup")


class ProbeBattle(NamedTuple):
    epoch: int
    opponent: str  # `PanelMember.likeness`
    batch: int
    score: float
    preference: Behaviour
    turns: int
    cpu_seconds: float | None  # against an outside bot


@dataclass
class Probe:
    """No `Model`: checking every gene of thousands would take longer than using them."""

    id: int
    cell: Cell
    genome: GenomeJson
    battles: list[ProbeBattle]


class Probes(Model):
    behaviour_version: int | None
    objective: Objective
    probes: list[Probe] = Field(description="Oldest first.")
    last_sample: int = Field(description="As `after`, it asks for only the battles that have come since.")


def latest(db: Connection, cell: Cell | None, limit: int, after: int) -> Probes:
    """For as far back as the conditions were those of the cell's newest; for all cells, those of the current epoch."""
    last, codec = one_value(db, "SELECT coalesce(max(id), 0) FROM samples"), MeasureCodec(db)
    specs: Callable[[int], EpochSpec] = cache(lambda epoch: spec_of(db, epoch))
    role, skill = cell or (None, None)
    found: dict[int, Probe] = {}
    newest = specs(current_epoch(db)) if cell is None else None
    wanted = {"after": max(after, last - _SAMPLES_SEARCHED), "battles": _USUAL_BATTLES * limit}
    for row in all_rows(db, _LATEST, wanted | {"role": role, "skill": skill}):
        persona, role, skill, epoch, opponent, seed, share, survival, distance, power, turns, packed = row
        spec = specs(epoch)
        newest = newest or spec
        if _conditions(spec) != _conditions(newest) or (persona not in found and len(found) == limit):
            break
        member, batch = spec.panel[opponent], persona // _OLD_BATCH if isinstance(spec.rules, FloorRules) else seed
        preference = Behaviour(distance, power).minus(member.offered[skill])
        figures = objective_first(spec, share, survival)[0], preference, turns, codec.unpack(packed).get("cpu_seconds")
        probe = found.setdefault(persona, Probe(persona, Cell(Role(role), Skill(skill)), {}, []))
        probe.battles.append(ProbeBattle(epoch, member.likeness, batch, *figures))
    for probe, genome in zip(found.values(), registry.genomes_of(db, found), strict=True):
        probe.genome = genome
    return Probes(
        behaviour_version=newest.behaviour_version if newest else None,
        objective=newest.objective if newest else "share",
        probes=list(reversed(found.values())),
        last_sample=last,
    )

"""A cell's latest probes: personas that were fought only to learn what each gene is worth."""

from collections.abc import Callable
from itertools import takewhile
from operator import attrgetter

from pydantic_core import from_json

from archive_server import registry
from archive_server.database import Connection, all_rows
from archive_server.epoch_spec import EpochSpec
from archive_server.models import Job, Probe, Probes
from personas.roles import Cell

# The probes of 0.1.0 have the emitter `cma` and the job `mutate`. Today's children of that emitter have neither job.
_LATEST = f"""
SELECT personas.id, parent, personas.epoch, json_group_array(json_array(opponent, share, survival))
FROM personas CROSS JOIN samples ON (samples.epoch, persona) = (personas.epoch, personas.id)
WHERE emitter IN ('probe', 'cma') AND target = ? AND skill = ? AND job IN ('{Job.PROBE}', '{Job.MUTATE}')
  AND learner NOT IN (SELECT id FROM learners WHERE set_aside)
GROUP BY personas.id ORDER BY personas.id DESC LIMIT ?
"""
_conditions = attrgetter("behaviour_version", "objective", "rounds", "setup")


def latest(db: Connection, cell: Cell, limit: int, spec_of: Callable[[int], EpochSpec]) -> Probes:
    """Newest first, for as far back as the conditions were those of the newest."""
    rows = all_rows(db, _LATEST, (*cell, limit))
    if not rows:
        return Probes(behaviour_version=None, objective="share", probes=[])
    spec = spec_of(rows[0]["epoch"])
    rows = list(takewhile(lambda row: _conditions(spec_of(row["epoch"])) == _conditions(spec), rows))
    genomes = registry.genomes_of(db, (row["id"] for row in rows))
    score = 1 if spec.objective == "share" else 2
    probes = [
        Probe(
            id=id,
            parent=parent,
            epoch=epoch,
            genes=genome["genes"],
            scores=sorted((sample[0], sample[score]) for sample in from_json(samples)),
        )
        for (id, parent, epoch, samples), genome in zip(rows, genomes, strict=True)
    ]
    return Probes(behaviour_version=spec.behaviour_version, objective=spec.objective, probes=probes)

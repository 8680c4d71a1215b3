"""The few steps of a persona's descent that gained most."""

import json
from itertools import pairwise

from archive_server import elites, registry
from archive_server.epochs import current_epoch
from archive_server.routes import Query
from archive_server.sql import Connection, all_rows
from archive_server.store import Store
from archive_server.views.rows import Json
from personas.genome import GENES, Genome

_STEPS = 4
_CHANGES = 4
# First parents, less those that lost their race: a step up from one of them would only undo its step down.
_PROVEN_LINE = """
WITH RECURSIVE line AS (
    SELECT id, parent, epoch, skill FROM personas WHERE id = :persona
    UNION ALL
    SELECT older.id, older.parent, older.epoch, older.skill FROM line JOIN personas AS older ON older.id = line.parent
    WHERE older.skill = line.skill LIMIT 2000)
SELECT id, epoch FROM line
WHERE id = :persona OR parent IS NULL
   OR EXISTS (SELECT 1 FROM tallies WHERE epoch = line.epoch AND persona = id AND held_out)
ORDER BY id DESC
"""
_GAINS = """
SELECT own.epoch, own.persona, older.persona FROM json_each(?) AS step
CROSS JOIN standings AS own ON (own.epoch, own.persona) = (json_extract(value, '$[0]'), json_extract(value, '$[1]'))
CROSS JOIN standings AS older ON (older.epoch, older.persona) = (own.epoch, json_extract(value, '$[2]'))
WHERE own.blocks AND older.blocks AND own.mean > older.mean ORDER BY own.mean - older.mean DESC LIMIT ?
"""


def milestones(store: Store, query: Query) -> list[Json]:
    """They are chosen by selecting scores, and shown by held-out ones."""
    with store.reading() as db:
        persona = registry.find(db, query.get("who", ""), current_epoch(db))
        line = all_rows(db, _PROVEN_LINE, {"persona": persona.id})
        steps = [(own["epoch"], own["id"], older["id"]) for own, older in pairwise(line)]
        return [_milestone(db, *step) for step in all_rows(db, _GAINS, (json.dumps(steps), _STEPS))]


def _milestone(db: Connection, epoch: int, persona: int, ancestor: int) -> Json:
    entries = elites.entries(db, epoch, [persona, ancestor])
    old, new = (registry.genome_of(db, each) for each in (ancestor, persona))
    active = {gene.name for gene in Genome.for_display(new).active_genes(melee=True)}
    changes = [change for change in registry.changes(old, new) if change.gene in active]
    changes.sort(key=lambda change: -GENES[change.gene].gap(change.old, change.new))
    return {
        "epoch": epoch,
        "persona": entries[persona].persona,
        "ancestor": entries[ancestor].persona,
        "before": entries[ancestor].standing.shown,
        "after": entries[persona].standing.shown,
        "changes": changes[:_CHANGES],
        "changed": len(changes),
    }

"""The few steps of a persona's descent that gained most."""

from itertools import pairwise

from archive_server import registry, reports
from archive_server.database import Connection, all_rows, one_value
from archive_server.routes import Query
from archive_server.store import Store, current_epoch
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
_GAIN = """
SELECT own.mean - older.mean FROM standings AS own JOIN standings AS older USING (epoch)
WHERE epoch = ? AND own.persona = ? AND older.persona = ? AND own.blocks AND older.blocks
"""


def milestones(store: Store, query: Query) -> list[Json]:
    """They are chosen by selecting scores, and shown by held-out ones."""
    with store.reading() as db:
        persona = registry.find(db, query.get("who", ""), current_epoch(db))
        line = all_rows(db, _PROVEN_LINE, {"persona": persona.id})
        steps = [(own["epoch"], own["id"], older["id"]) for own, older in pairwise(line)]
        gains = sorted(((one_value(db, _GAIN, step) or 0, step) for step in steps), reverse=True)
        return [_milestone(store, db, *step) for gain, step in gains[:_STEPS] if gain > 0]


def _milestone(store: Store, db: Connection, epoch: int, persona: int, ancestor: int) -> Json:
    entries = reports.entries(db, epoch, store.spec(db, epoch), [persona, ancestor])
    old, new = (registry.genome_of(db, each) for each in (ancestor, persona))
    active = {gene.name for gene in Genome.for_display(new).active_genes()}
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

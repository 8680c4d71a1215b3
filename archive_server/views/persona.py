"""One persona: its profile, its genes beside its parent's and the defaults, and its latest battles."""

from dataclasses import asdict

from archive_server import registry, reports
from archive_server.routes import Query
from archive_server.store import Store, current_epoch
from archive_server.views.activity import samples
from archive_server.views.rows import Json
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.persona_file import to_document

_LATEST_SAMPLES = 10


def dossier(store: Store, query: Query) -> Json:
    profile = store.profile(query.get("who", ""))
    genome = Genome.from_json(profile.genome)
    persona = profile.persona
    role = profile.standing.role if profile.standing else persona.target
    active = {gene.name for gene in genome.active_genes()}
    with store.reading() as db:
        return {
            "profile": profile,
            "file": to_document(Persona(genome, persona.skill, persona.name, role)),
            "current_epoch": current_epoch(db),
            "objective": store.spec(db, profile.epoch).objective if profile.epoch else None,
            "parents": list(registry.personas_by_id(db, persona.parents).values()),
            "pin": reports.pinned(db),
            "genes": [asdict(gene) | {"value": genome[name], "active": name in active} for name, gene in GENES.items()],
            "samples": samples(
                store,
                db,
                "SELECT id FROM samples WHERE epoch = ? AND persona = ? ORDER BY +id DESC LIMIT ?",
                (profile.epoch, persona.id, _LATEST_SAMPLES),
            ),
        }

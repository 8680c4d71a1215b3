"""One persona: its profile, its genes beside its parent's and the defaults, and its latest battles."""

from dataclasses import asdict

from starlette.requests import Request

from archive_server import registry, reports
from archive_server.store import Store, current_epoch
from archive_server.views.activity import samples
from archive_server.views.rows import Json
from personas.genome import GENES, Genome

_LATEST_SAMPLES = 10


async def dossier(store: Store, request: Request) -> Json:
    profile = await store.profile(request.query_params.get("who", ""))
    genome = Genome.from_json(profile.genome)
    active = {gene.name for gene in genome.active_genes()}
    async with store.reading() as db:
        return {
            "profile": profile,
            "current_epoch": await current_epoch(db),
            "objective": (await store.spec(db, profile.epoch)).objective if profile.epoch else None,
            "parents": list((await registry.personas_by_id(db, profile.persona.parents)).values()),
            "pin": await reports.pinned(db),
            "genes": [asdict(gene) | {"value": genome[name], "active": name in active} for name, gene in GENES.items()],
            "samples": await samples(
                store,
                db,
                "SELECT id FROM samples WHERE epoch = ? AND persona = ? ORDER BY +id DESC LIMIT ?",
                (profile.epoch, profile.persona.id, _LATEST_SAMPLES),
            ),
        }

"""One persona: its profile, its genes beside its parent's and the defaults, and its latest battles."""

from dataclasses import asdict

from archive_server import registry, reports, style_map
from archive_server.elites import holders
from archive_server.epochs import current_epoch, spec_of
from archive_server.routes import Query, whole_number
from archive_server.sql import one_value
from archive_server.store import Store
from archive_server.tallies import epochs_fought_in
from archive_server.views.activity import samples
from archive_server.views.rows import Json
from personas.game.measures import CROWD_MEASURES, MEASURES, in_words
from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.persona_file import to_document

_LATEST_SAMPLES = 10


def dossier(store: Store, query: Query) -> Json:
    """In the epoch asked for, or else in the last one that it fought in."""
    asked = whole_number(query, "epoch", 0)
    with store.reading() as db:
        current = current_epoch(db)
        persona = registry.find(db, query.get("who", ""), asked or current)
        fought_in = epochs_fought_in(db, persona.id)
        epoch = asked or max(fought_in, default=None)
        spec = spec_of(db, epoch) if epoch else None
        profile = reports.profile(db, persona, epoch if epoch in fought_in else None)
        genome = Genome.for_display(profile.genome)
        role = profile.standing.role if profile.standing else persona.target
        grid = asked or current
        held = [scored_in for elite, scored_in in holders(db, grid).values() if elite == persona.id]
        return {
            "profile": profile.model_copy(update={"elite": bool(held)}),
            "lacks": genome.lacks,
            "is_waiting": bool(held) and grid not in held,
            "recruits": len(spec.panel) - len(spec.role_tellers) if spec else 0,
            "on_map": style_map.standing_on_map(db, spec_of(db, current), persona.id) if current else None,
            "description": in_words(profile.measures) or None,
            "measure_help": {name: each.help for name, each in (MEASURES | CROWD_MEASURES).items()},
            "file": to_document(Persona(genome, persona.skill, persona.name, role)),
            "epoch": epoch,
            "current_epoch": current,
            "fought_in": fought_in,
            "pruned": bool(one_value(db, "SELECT pruned FROM epochs WHERE number = ?", [epoch or persona.epoch])),
            "objective": spec.objective if spec else None,
            "parents": list(registry.personas_by_id(db, persona.parents).values()),
            "pin": reports.pinned(db),
            "genes": gene_rows(genome),
            "samples": samples(
                db,
                "SELECT id FROM samples WHERE epoch = ? AND persona = ? ORDER BY +id DESC LIMIT ?",
                (epoch, persona.id, _LATEST_SAMPLES),
            ),
        }


def gene_rows(genome: Genome) -> list[Json]:
    active = {gene.name for gene in genome.active_genes(genome.has_melee_genes)}
    return [asdict(gene) | {"value": genome[name], "active": name in active} for name, gene in GENES.items()]

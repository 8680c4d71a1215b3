"""Why a cell's elite wins: its genes that matter, and the steps of its descent that did."""

from archive_server.errors import NotFound
from archive_server.registry import require_cell
from archive_server.routes import DEFAULT_PROBES, Query
from archive_server.store import Store
from archive_server.views.milestones import milestones
from archive_server.views.rows import Json
from personas.genome import GENES, Genome
from personas.version import BEHAVIOUR_VERSION
from soak.lab.importance import importance, latest_epoch, leading_cell, opponent_weights


def why_it_wins(store: Store, query: Query) -> Json:
    cell = str(require_cell(query["cell"]) if "cell" in query else leading_cell(store.overview()))
    try:
        elite = store.profile(cell)
    except NotFound:
        return {"cell": cell, "elite": None}
    probes = store.probes(cell, DEFAULT_PROBES)
    spec = store.epoch(latest_epoch(probes.probes)).spec
    opponents = opponent_weights(spec, require_cell(cell))
    found = importance(probes.probes, Genome.from_json(elite.genome), opponents, spec.game != "duel")
    return vars(found) | {
        "cell": cell,
        "elite": elite.persona,
        "objective": probes.objective,
        "other_behaviour": probes.behaviour_version not in (None, BEHAVIOUR_VERSION),
        "genes": [vars(each) | {"help": GENES[each.name].help, "unit": GENES[each.name].unit} for each in found.genes],
        "milestones": milestones(store, {"who": str(elite.persona.id)}),
    }

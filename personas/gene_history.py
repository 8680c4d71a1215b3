"""What lets genes be added while every stored genome keeps its identity and its behaviour.

Every complete genome has the original genes. An added gene has a value *before*: the one at which a brain fights as it
did before the gene existed. That value never changes, whatever becomes of the default.
"""

import json
from importlib.resources import files

_HISTORY = json.loads((files("personas") / "gene_history.json").read_bytes())

ORIGINAL_GENES: frozenset[str] = frozenset(_HISTORY["original"])
VALUES_BEFORE: dict[str, float | int | str] = _HISTORY["added"]

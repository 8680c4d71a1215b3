"""A genome: a value for every gene."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from personas.brain.state import PARTS, active_parts
from personas.errors import PersonasError, suggestion
from personas.genes import Gene, Value

GENOME_SCHEMA = 1
MAX_FILE_BYTES = 1 << 20

GENES: dict[str, Gene] = {gene.name: gene for part in PARTS for gene in part.genes}
_DEFAULTS = {name: gene.default for name, gene in GENES.items()}


def find_gene(name: object) -> Gene:
    word = str(name).strip().casefold().replace("-", "_")
    if word not in GENES:
        raise PersonasError(f"unknown gene {name!r:.60}{suggestion(word[:60], GENES)}")
    return GENES[word]


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) is not value and found[name] != value:
            raise PersonasError(f"{name!r:.60} is given twice, with different values")
    return found


class Genome(Mapping[str, Value]):
    """Immutable and always legal: values are clamped, and missing genes take their defaults."""

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        genes = [(GENES.get(name) or find_gene(name), value) for name, value in (values or {}).items()]
        self._values = _DEFAULTS | _without_repeats((gene.name, gene.clamp(value)) for gene, value in genes)

    @classmethod
    def from_json(cls, document: object) -> "Genome":
        if not isinstance(document, dict) or not isinstance(document.get("genes"), dict):
            raise PersonasError(f'a genome must look like {{"schema": {GENOME_SCHEMA}, "genes": {{"power": 2.0}}}}')
        schema = document.get("schema", GENOME_SCHEMA)
        if isinstance(schema, bool) or not isinstance(schema, int | float) or schema < 1 or schema % 1:
            raise PersonasError(f"a genome's schema must be a whole number from 1, not {schema!r:.40}")
        if schema > GENOME_SCHEMA:
            raise PersonasError(
                f"the genome has schema {schema}, and this release reads {GENOME_SCHEMA}: upgrade Personas"
            )
        return cls(document["genes"])

    @classmethod
    def load(cls, path: str | Path) -> "Genome":
        try:
            with open(path, "rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
            if len(content) > MAX_FILE_BYTES:
                raise PersonasError(f"a genome file holds at most {MAX_FILE_BYTES:,} bytes")
            return cls.from_json(json.loads(content, object_pairs_hook=_without_repeats))
        except OSError as error:
            raise PersonasError(f"{path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise PersonasError(f"{path} is not a JSON genome: {error}") from None
        except PersonasError as error:
            raise PersonasError(f"{path}: {error}") from None

    def to_json(self) -> dict[str, Any]:
        return {"schema": GENOME_SCHEMA, "genes": dict(self._values)}

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(json.dumps(self.to_json(), sort_keys=True).encode()).hexdigest()[:16]

    def replace(self, changes: Mapping[str, Any]) -> "Genome":
        changed = Genome(changes)
        changed._values = self._values | {name: changed[name] for name in (find_gene(key).name for key in changes)}
        return changed

    def with_settings(self, settings: Iterable[str]) -> "Genome":
        """With typed `GENE=VALUE` settings applied."""
        changes = []
        for setting in settings:
            name, equals, text = setting.partition("=")
            if not equals:
                raise PersonasError(f"a setting must look like GENE=VALUE, not {setting!r:.60}")
            gene = find_gene(name)
            changes.append((gene.name, gene.parse(text)))
        return self.replace(_without_repeats(changes))

    def active_genes(self) -> list[Gene]:
        """The genes that can affect a battle, given the gun, the mover and the switches."""
        genes = [gene for part in active_parts(self) for gene in part.genes]
        return [gene for gene in genes if all(self[name] == wanted for name, wanted in gene.needs.items())]

    def diff(self, other: "Genome") -> dict[str, tuple[Value, Value]]:
        return {name: (value, other[name]) for name, value in self._values.items() if value != other[name]}

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Genome) and self._values == other._values

    def __hash__(self) -> int:
        return hash(tuple(self._values.values()))

    def __repr__(self) -> str:
        return f"Genome({ {name: value for name, value in self._values.items() if value != _DEFAULTS[name]} })"


# What a match "offers" is measured with this genome, so changing it moves every role border.
NEUTRAL = Genome(
    {
        "gun": "guess-factor",
        "mover": "orbit",
        "distance": 400,
        "power": 1.7,
        "power_boost": 0,
        "power_taper": 0,
        "power_confidence": 0,
        "power_low_energy": 10,
        "thrift": "off",
        "orbit_lean": 1.2,
    }
)

"""A genome: a value for every gene."""

import hashlib
import json
import pickle
from collections.abc import Iterable, Iterator, Mapping, ValuesView
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any

from personas.brain.state import PARTS, USER_GENES, USER_SWITCHES, active_parts
from personas.brain.user_parts import USER_HASHES
from personas.errors import PersonasError, suggestion
from personas.gene_history import ORIGINAL_GENES, VALUES_BEFORE
from personas.genes import Gene, Value
from personas.part_files import VARIABLE

GENOME_SCHEMA = 1

GENES: dict[str, Gene] = {gene.name: gene for part in PARTS for gene in part.genes}
_DEFAULTS = {name: gene.default for name, gene in GENES.items()}
# A gene that is still being tried out is not in the history yet, and its default stands in.
_BEFORE = {
    name: gene.clamp(VALUES_BEFORE.get(name, gene.default))
    for name, gene in GENES.items()
    if name not in ORIGINAL_GENES and name not in USER_GENES
}
_OF_USERS = {*USER_GENES, *USER_SWITCHES}
_CHOICES = [name for name, gene in GENES.items() if gene.choices]
_choices_of = itemgetter(*_CHOICES)


class MissingPart(PersonasError):
    """A genome runs a user's part that is not loaded, or not as it was."""


def _require(parts: object, any_version: bool = False) -> None:
    if not isinstance(parts, dict):
        raise PersonasError('a genome\'s "parts" must look like {"echo": "HASH"}')
    for name, version in parts.items():
        needed = f"the persona needs the part {name!r:.60} (hash {version!s:.40})"
        if name not in USER_HASHES:
            raise MissingPart(f"{needed}, which is not loaded: name its file with --parts or {VARIABLE}")
        if version != USER_HASHES[name] and not any_version:
            raise MissingPart(
                f"{needed}, and the one loaded has been edited (hash {USER_HASHES[name]}): load that version, or "
                "save its genes with `personas show ID --json` and use that file"
            )


def find_gene(name: object) -> Gene:
    word = str(name).strip().casefold().replace("-", "_")
    if word not in GENES:
        raise PersonasError(f"unknown gene {name!r:.60}{suggestion(word[:60], GENES)}")
    return GENES[word]


def without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) is not value and found[name] != value:
            raise PersonasError(f"{name!r:.60} is given twice, with different values")
    return found


def _legal(values: Mapping[str, Any]) -> dict[str, Value]:
    """Nearly every value is legal as it stands, and this is on the path of every post and every stored probe."""
    if values.keys() <= GENES.keys():
        legal: dict[str, Any] = dict(values)
        for name, value in legal.items():
            gene = GENES[name]
            is_its_kind = type(value) is type(gene.default)
            if not is_its_kind or not (value in gene.choices if gene.choices else gene.low <= value <= gene.high):
                legal[name] = gene.clamp(value)
            elif not value:
                legal[name] = abs(value)  # which takes the sign off a zero
        return legal
    genes = [(find_gene(name), value) for name, value in values.items()]
    return without_repeats((gene.name, gene.clamp(value)) for gene, value in genes)


@lru_cache(maxsize=1024)
def _active_genes(choices: tuple[Value, ...]) -> dict[str, Gene]:
    chosen = dict(zip(_CHOICES, choices, strict=True))
    genes = [gene for part in active_parts(chosen) for gene in part.genes]
    return {gene.name: gene for gene in genes if gene.needs.items() <= chosen.items()}


@lru_cache(maxsize=1024)
def _user_parts(choices: tuple[Value, ...]) -> dict[str, str]:
    parts = active_parts(dict(zip(_CHOICES, choices, strict=True)))
    return {part.name: USER_HASHES[part.name] for part in parts if part.name in USER_HASHES}


class Genome(Mapping[str, Value]):
    """Immutable and always legal: values are clamped, and missing genes take their defaults."""

    lacks: str | None = None  # why one that is only `for_display` cannot fight

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        self._values = _DEFAULTS | _legal(values or {})

    @classmethod
    def from_json(cls, document: object, any_version: bool = False) -> "Genome":
        """A genome that was written out stays as it was, whatever genes came later. A short one changes the default.

        The user's parts that it runs must be loaded, and unless `any_version` will do, as they were then.
        """
        if not isinstance(document, dict) or not isinstance(document.get("genes"), dict):
            raise PersonasError(f'a genome must look like {{"schema": {GENOME_SCHEMA}, "genes": {{"power": 2.0}}}}')
        schema = document.get("schema", GENOME_SCHEMA)
        if isinstance(schema, bool) or not isinstance(schema, int | float) or schema < 1 or schema % 1:
            raise PersonasError(f"a genome's schema must be a whole number from 1, not {schema!r:.40}")
        if schema > GENOME_SCHEMA:
            raise PersonasError(
                f"the genome has schema {schema}, and this release reads {GENOME_SCHEMA}: upgrade Personas"
            )
        _require(document.get("parts", {}), any_version)
        genome, given = cls(), _legal(document["genes"])
        written_out = 2 * len(given) > len(ORIGINAL_GENES)
        genome._values |= _BEFORE | given if written_out else given
        return genome

    @classmethod
    def for_display(cls, document: dict[str, Any]) -> "Genome":
        """A stored genome, even one that needs a part that is not here."""
        try:
            return cls.from_json(document)
        except MissingPart as missing:
            genome = cls._as_stored(document)
            genome.lacks, genome.parts = str(missing), document["parts"]
            return genome

    @classmethod
    def unchecked(cls, document: dict[str, Any]) -> "Genome":
        """A stored genome, for a reader of thousands that checks each value as it first meets it."""
        _require(document.get("parts", {}))
        if not document["genes"].keys() <= GENES.keys():
            raise PersonasError("the genome has genes that this release lacks")
        return cls._as_stored(document)

    @classmethod
    def _as_stored(cls, document: dict[str, Any]) -> "Genome":
        genome = cls.__new__(cls)
        genome._values = _DEFAULTS | _BEFORE | document["genes"]
        return genome

    @cached_property
    def parts(self) -> dict[str, str]:
        """The hash of each user's gun or mover that it runs."""
        return _user_parts(_choices_of(self._values)) if USER_HASHES else {}

    def to_json(self) -> dict[str, Any]:
        """An added gene is left out unless it matters, so an install that lacks it can read those who never used it."""
        return self._without_idle(_BEFORE.keys() | _OF_USERS)

    def written_out(self) -> dict[str, Any]:
        """With every built-in gene, for people to edit."""
        return self._without_idle(_OF_USERS)

    def _without_idle(self, names: set[str]) -> dict[str, Any]:
        genes = self._values.copy()
        for name in names - self._identity.keys():
            del genes[name]
        return {"schema": GENOME_SCHEMA, **({"parts": self.parts} if self.parts else {}), "genes": genes}

    @cached_property
    def _identity(self) -> dict[str, Value]:
        values = self._values
        return {name: values[name] for name in _active_genes(_choices_of(values)) if values[name] != _BEFORE.get(name)}

    @cached_property
    def hash(self) -> str:
        """The same for genomes that differ only in idle genes, in every release."""
        identity = [self._identity, self.parts] if self.parts else self._identity
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]

    def replace(self, changes: Mapping[str, Any]) -> "Genome":
        changed = Genome()
        changed._values = self._values | _legal(changes)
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
        return self.replace(without_repeats(changes))

    @property
    def has_melee_genes(self) -> bool:
        return self._values["melee"] == "on"

    def with_melee_genes_of(self, other: "Genome") -> "Genome":
        return self.replace({name: other[name] for name, gene in GENES.items() if gene.melee})

    def active_genes(self, melee: bool = False) -> list[Gene]:
        """The genes that can affect a duel, or a battle of more, given the gun, the mover and the switches."""
        return [gene for gene in _active_genes(_choices_of(self._values)).values() if melee or not gene.melee]

    def diff(self, other: "Genome") -> dict[str, tuple[Value, Value]]:
        return {name: (value, other[name]) for name, value in self._values.items() if value != other[name]}

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def values(self) -> ValuesView[Value]:
        """In the order of `GENES`."""
        return self._values.values()

    def __reduce__(self) -> tuple[Any, ...]:
        # A soak sends the same few genomes to its workers again and again.
        return _unpickled, (self._pickled, self.parts)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Genome) and self._values == other._values

    def __hash__(self) -> int:
        return hash(tuple(self._values.values()))

    def __repr__(self) -> str:
        return f"Genome({ {name: value for name, value in self._values.items() if value != _DEFAULTS[name]} })"


def _unpickled(values: bytes, parts: dict[str, str]) -> Genome:
    _require(parts)  # a worker may have been started without them, or after an edit
    genome = Genome()
    genome._values |= pickle.loads(values)
    return genome

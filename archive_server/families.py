"""Stores a genome in about a hundred bytes, and exactly.

Relatives share most of their genes' values, and probes draw theirs from a few levels. So a family lists each gene's
values once, and a member has one byte for each gene: its value's place in that list from 1, or 0 for none.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count
from typing import Any

from pydantic_core import from_json, to_json

from archive_server.models import GeneValue, GenomeJson
from archive_server.packing import packed, unpacked
from archive_server.sql import Connection, one_row, one_value

_MOST_VALUES = 5000  # in a family, since its lists are written again whenever they grow
_MOST_CODES = 255
_BARE = -zlib.MAX_WBITS  # deflate with no header
_REST = ""  # stored as if it were a gene: the JSON of a genome's other keys, such as its schema


@dataclass
class _Family:
    id: int
    codes: dict[str, dict[GeneValue, int]]
    has_grown: bool = False

    @property
    def is_full(self) -> bool:
        sizes = list(map(len, self.codes.values()))
        return sum(sizes) >= _MOST_VALUES or max(sizes) >= _MOST_CODES

    def admit(self, genome: GenomeJson) -> bytes:
        genes = genome["genes"] | {_REST: to_json(genome | {"genes": None}).decode()}
        for name, value in genes.items():
            if value not in (codes := self.codes.setdefault(name, {})):
                codes[value], self.has_grown = len(codes) + 1, True
        places = bytes([codes.get(genes.get(name), 0) for name, codes in self.codes.items()])
        return zlib.compress(places, wbits=_BARE)


class Families:
    """Lives for one transaction, which calls `save` if it has added any genome."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._dictionary: bytes = one_value(db, "SELECT value FROM meta WHERE name = 'genome_dictionary'")
        self._open: dict[int, _Family] = {}

    def genomes(self, rows: Iterable[tuple[int | None, bytes]]) -> list[GenomeJson]:
        """From the columns `family` and `genome` of personas."""
        values = cache(self._values)
        return [_member(values(family), blob) if family else unpacked(blob, self._dictionary) for family, blob in rows]

    def add(self, genome: GenomeJson, parent: int | None) -> tuple[int, bytes]:
        """Returns those two columns. It joins its parent's family, and when that is full the parent founds another."""
        if not self._dictionary:
            self._dictionary = to_json(genome)
            self._db.execute("INSERT INTO meta VALUES ('genome_dictionary', ?)", [self._dictionary])
        row = one_row(
            self._db,
            """SELECT coalesce((SELECT max(id) FROM families WHERE founder = :parent), family), family, genome
               FROM personas WHERE id = :parent""",
            {"parent": parent},
        )
        if row is None:
            family = self._found(None, genome)
        elif (family := self._family(row[0])).is_full:
            self.save()
            family = self._found(parent, *self.genomes([(row["family"], row["genome"])]))
        return family.id, family.admit(genome)

    def save(self) -> None:
        for family in self._open.values():
            if family.has_grown:
                blob = packed({name: list(codes) for name, codes in family.codes.items()}, self._dictionary)
                self._db.execute("UPDATE families SET genes = ? WHERE id = ?", (blob, family.id))
        self._open.clear()

    def _values(self, family: int) -> dict[str, list[GeneValue]]:
        return _parsed(one_value(self._db, "SELECT genes FROM families WHERE id = ?", [family]), self._dictionary)

    def _family(self, id: int) -> _Family:
        if id not in self._open:
            codes = {name: dict(zip(values, count(1))) for name, values in self._values(id).items()}
            self._open[id] = _Family(id, codes)
        return self._open[id]

    def _found(self, founder: int | None, genome: GenomeJson) -> _Family:
        id = one_value(self._db, "INSERT INTO families VALUES (NULL, ?, x'') RETURNING id", [founder])
        self._open[id] = _Family(id, {})
        self._open[id].admit(genome)
        return self._open[id]


_parsed = lru_cache(128)(unpacked)


def _member(family: dict[str, list[Any]], blob: bytes) -> GenomeJson:
    """The genes that the family has gained since come last, and it has no code for them."""
    pairs = zip(family.items(), zlib.decompress(blob, _BARE), strict=False)
    genes = {name: values[code - 1] for (name, values), code in pairs if code}
    return from_json(genes.pop(_REST)) | {"genes": genes}

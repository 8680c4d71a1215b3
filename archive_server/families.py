"""Stores a genome in about a hundred bytes, and exactly.

Relatives share most of their genes' values, and probes draw theirs from a few levels. So a family lists each gene's
values once, and a member has one byte for each gene: its value's place in that list from 1, or 0 for none.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from pydantic_core import to_json

from archive_server.database import Connection, one_row, one_value
from archive_server.models import GeneValue, GenomeJson
from archive_server.packing import packed, unpacked

_MOST_VALUES = 5000  # in a family, since its lists are written again whenever they grow
_MOST_CODES = 255
_BARE = -zlib.MAX_WBITS  # deflate with no header


@dataclass
class _Family:
    id: int
    schema: int
    codes: dict[str, dict[GeneValue, int]]
    has_grown: bool = False

    def has_room_for(self, genome: GenomeJson) -> bool:
        sizes = list(map(len, self.codes.values()))
        return genome["schema"] == self.schema and sum(sizes) < _MOST_VALUES and max(sizes) < _MOST_CODES

    def admit(self, genome: GenomeJson) -> bytes:
        genes = genome["genes"]
        for name, value in genes.items():
            if value not in (codes := self.codes.setdefault(name, {})):
                codes[value], self.has_grown = len(codes) + 1, True
        places = bytes(codes[genes[name]] if name in genes else 0 for name, codes in self.codes.items())
        return zlib.compress(places, wbits=_BARE)


class Families:
    """Lives for one transaction, which calls `save` if it has added any genome."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._dictionary: bytes = one_value(db, "SELECT value FROM meta WHERE name = 'genome_dictionary'")
        self._open: dict[int, _Family] = {}

    def genomes(self, rows: Iterable[tuple[int | None, bytes]]) -> list[GenomeJson]:
        """From the columns `family` and `genome` of personas."""
        listed = lru_cache(None)(self._listed)
        return [_member(listed(family), blob) if family else unpacked(blob, self._dictionary) for family, blob in rows]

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
        elif not (family := self._family(row[0])).has_room_for(genome):
            self.save()
            family = self._found(parent, self.genomes([row[1:]])[0] | {"schema": genome["schema"]})
        return family.id, family.admit(genome)

    def save(self) -> None:
        for family in self._open.values():
            if family.has_grown:
                lists = {"schema": family.schema, "genes": {name: list(each) for name, each in family.codes.items()}}
                blob = packed(lists, self._dictionary)
                self._db.execute("UPDATE families SET genes = ? WHERE id = ?", (blob, family.id))
        self._open.clear()

    def _listed(self, family: int) -> GenomeJson:
        return _parsed(one_value(self._db, "SELECT genes FROM families WHERE id = ?", [family]), self._dictionary)

    def _family(self, id: int) -> _Family:
        if id not in self._open:
            listed = self._listed(id)
            codes = {name: {each: at for at, each in enumerate(own, 1)} for name, own in listed["genes"].items()}
            self._open[id] = _Family(id, listed["schema"], codes)
        return self._open[id]

    def _found(self, founder: int | None, genome: GenomeJson) -> _Family:
        id = one_value(self._db, "INSERT INTO families VALUES (NULL, ?, x'') RETURNING id", [founder])
        self._open[id] = _Family(id, genome["schema"], {})
        self._open[id].admit(genome)
        return self._open[id]


_parsed = lru_cache(128)(unpacked)


def _member(family: GenomeJson, blob: bytes) -> GenomeJson:
    """The genes that the family has gained since come last, and it has no code for them."""
    pairs = zip(family["genes"].items(), zlib.decompress(blob, _BARE), strict=False)
    return {"schema": family["schema"], "genes": {name: values[code - 1] for (name, values), code in pairs if code}}

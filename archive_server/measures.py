"""Stores a sample's measures in two or three bytes each, to three decimals, as they are measured.

The column holds varints: the id of its list of names, then each value in thousandths, with the sign as its lowest bit.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from archive_server.sql import Connection, one_value

_THOUSAND = 1000
_MORE = 0x80


class MeasureCodec:
    """Lives for one transaction."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._id_of, self._names_of = cache(self._id), cache(self._names)

    def pack(self, measures: Mapping[str, float]) -> bytes | None:
        if not measures:
            return None
        values = (2 * abs(round(value * _THOUSAND)) + (value < 0) for value in measures.values())
        return _varints([self._id_of(tuple(measures)), *values])

    def unpack(self, column: bytes | str | None) -> dict[str, float]:
        if not isinstance(column, bytes):  # a file of schema 2 that has only been read
            return json.loads(column or "{}")
        names, *values = _numbers(column)
        figures = ((-(value >> 1) if value & 1 else value >> 1) / _THOUSAND for value in values)
        return dict(zip(self._names_of(names), figures, strict=True))

    def _id(self, names: tuple[str, ...]) -> int:
        text = " ".join(names)
        known = one_value(self._db, "SELECT id FROM measure_names WHERE names = ?", [text])
        return known or one_value(self._db, "INSERT INTO measure_names VALUES (NULL, ?) RETURNING id", [text])

    def _names(self, id: int) -> list[str]:
        return one_value(self._db, "SELECT names FROM measure_names WHERE id = ?", [id]).split()


def _varints(numbers: Iterable[int]) -> bytes:
    """Seven bits to a byte, lowest first. The eighth says that more follow."""
    written = bytearray()
    for number in numbers:
        while number >= _MORE:
            number, low = divmod(number, _MORE)
            written.append(_MORE | low)
        written.append(number)
    return bytes(written)


def _numbers(varints: bytes) -> Iterator[int]:
    number, place = 0, 1
    for byte in varints:
        if byte < _MORE:
            yield number + byte * place
            number, place = 0, 1
        else:
            number, place = number + (byte - _MORE) * place, place * _MORE

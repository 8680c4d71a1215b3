"""JSON that is stored deflated. A dictionary of similar text makes it cost little more than its differences."""

import zlib
from typing import Any

from pydantic_core import from_json, to_json


def packed(value: object, dictionary: bytes = b"") -> bytes:
    packer = zlib.compressobj(zdict=dictionary)
    return packer.compress(to_json(value)) + packer.flush()


def unpacked(blob: bytes, dictionary: bytes = b"") -> Any:
    return from_json(zlib.decompressobj(zdict=dictionary).decompress(blob))

"""A stored genome is JSON, deflated against the archive's first, so it costs little more than its differences."""

import zlib

from pydantic_core import from_json, to_json

from archive_server.models import GenomeJson


def packed(genome: GenomeJson, dictionary: bytes) -> bytes:
    packer = zlib.compressobj(zdict=dictionary)
    return packer.compress(to_json(genome)) + packer.flush()


def unpacked(blob: bytes, dictionary: bytes) -> GenomeJson:
    return from_json(zlib.decompressobj(zdict=dictionary).decompress(blob))

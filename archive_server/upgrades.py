"""What the migrations cannot do in SQL."""

import json
import sqlite3
from collections.abc import Iterator

from archive_server.epochs import split
from archive_server.families import Families
from archive_server.measures import MeasureCodec
from archive_server.models import GenomeJson
from archive_server.packing import packed, unpacked
from archive_server.style_map import deflated_record
from personas.errors import PersonasError
from personas.gene_history import ORIGINAL_GENES


def add_functions(db: sqlite3.Connection) -> None:
    for_schema_2 = (genome_hash, genome_without_idle_additions, spec_without_idle_additions)
    for function in (*for_schema_2, spec_column, deflated_record):
        db.create_function(function.__name__, -1, function, deterministic=True)


def compact(db: sqlite3.Connection) -> None:
    """Brings the rows of schemas 1 and 2 down to today's size. They read the same without it."""
    codec, families = MeasureCodec(db), Families(db)
    for id, text in _in_pages(db, "SELECT id, measures FROM samples WHERE typeof(measures) = 'text'"):
        db.execute("UPDATE samples SET measures = ? WHERE id = ?", (codec.pack(codec.unpack(text)), id))
    for id, parent, blob in _in_pages(db, "SELECT id, parent, genome FROM personas WHERE family IS NULL"):
        columns = families.add(families.genomes([(None, blob)])[0], parent)
        db.execute("UPDATE personas SET (family, genome) = (?, ?) WHERE id = ?", (*columns, id))
    families.save()


def _in_pages(db: sqlite3.Connection, select: str) -> Iterator[sqlite3.Row]:
    """A table may not be changed under an open cursor."""
    last = 0
    while rows := db.execute(f"{select} AND id > ? ORDER BY id LIMIT 5000", [last]).fetchall():
        yield from rows
        last = rows[-1][0]


def spec_column(text: str, place: int) -> str | bytes:
    return split(json.loads(text))[place]


def genome_hash(blob: bytes, dictionary: bytes) -> str | None:
    """None for a genome that needs a part that this install lacks."""
    from personas.genome import Genome  # loads numba, which an archive with no personas does without

    try:
        return Genome.from_json(unpacked(blob, dictionary)).hash
    except PersonasError:
        return None


def genome_without_idle_additions(blob: bytes, dictionary: bytes) -> bytes:
    genome = unpacked(blob, dictionary)
    trimmed = _without_idle_additions(genome)
    return blob if trimmed is genome else packed(trimmed, dictionary)


def spec_without_idle_additions(text: str) -> str:
    spec = json.loads(text)
    for member in spec["panel"]:
        member["genome"] = _without_idle_additions(member["genome"])
    return json.dumps(spec)


def _without_idle_additions(genome: GenomeJson) -> GenomeJson:
    """0.1.0 wrote the genes of a user's own gun or mover into every genome, even those that never ran it."""
    from personas.genome import GENES, Genome

    genes = genome["genes"]
    if genes.keys() <= ORIGINAL_GENES:
        return genome
    unknown = genes.keys() - GENES.keys()
    if any(genes[name] == "on" and name.startswith(f"{genes['gun']}_") for name in unknown):
        return genome  # its rack or blend holds a gun that this install lacks
    try:
        return Genome.from_json(genome | {"genes": {name: genes[name] for name in genes.keys() - unknown}}).to_json()
    except PersonasError:
        return genome

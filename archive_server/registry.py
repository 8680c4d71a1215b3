"""Personas and their genomes: storing them, finding them, and tracing their descent."""

import json
import re
import time
from collections.abc import Iterable

from archive_server.errors import ArchiveError, NotFound
from archive_server.families import Families
from archive_server.models import Ancestor, GeneChange, GenomeJson, Lineage, NewPersona, StoredPersona
from archive_server.sql import Connection, Row, all_rows, one_value
from personas.errors import PersonasError, suggestion
from personas.gene_history import VALUES_BEFORE
from personas.roles import CELLS, Cell

_COLUMNS = "id, name, skill, target, parent, other_parent, generation, emitter, finder, gun, mover, epoch, created"
_NAME = re.compile(r"(?:([a-z]+[-_ ][a-z]+)\s*(?:#|[- ])\s*|#\s*)?([0-9]{1,15})")


def name_of(cell: Cell, persona: int) -> str:
    return f"{cell.title} #{persona}"


def cell_named(text: str) -> Cell | None:
    spelled = re.sub(r"[-_\s]+", "-", text.strip().casefold())
    return next((cell for cell in CELLS if str(cell) == spelled), None)


def require_cell(text: str) -> Cell:
    if cell := cell_named(text):
        return cell
    raise NotFound(f"there is no cell {text[:80]!r}{suggestion(text[:80], map(str, CELLS))}")


def is_persona_name(text: str) -> bool:
    """Whether the text has the form of an id (14, #14) or a name (Tank-Strong #14)."""
    return _NAME.fullmatch(text.strip().casefold()) is not None


def checked(genome: GenomeJson) -> tuple[GenomeJson, str]:
    """The genome complete and within its ranges, and its hash."""
    from personas.genome import Genome  # loads numba, which readers of the archive do without

    try:
        clamped = Genome.from_json(genome)
    except PersonasError as error:
        raise ArchiveError(str(error)) from error
    return clamped.to_json(), clamped.hash


def register(db: Connection, persona: int | NewPersona, finder: str, epoch: int) -> int:
    """The id of a persona, which is stored if it is new."""
    return persona_by_id(db, register_all(db, [persona], finder, epoch)[0]).id


def register_all(db: Connection, personas: Iterable[int | NewPersona], finder: str, epoch: int) -> list[int]:
    """Ids are passed through unchecked."""
    families = Families(db)
    ids = [each if isinstance(each, int) else _register(db, families, each, finder, epoch) for each in personas]
    families.save()
    return ids


def _register(db: Connection, families: Families, persona: NewPersona, finder: str, epoch: int) -> int:
    genome, digest = checked(persona.genome)
    known, newest = all_rows(
        db,
        "SELECT max(id) FROM personas WHERE hash = ? AND skill = ? UNION ALL SELECT max(id) FROM personas",
        (digest, persona.skill),
    )
    if known[0]:
        return known[0]
    parents = personas_by_id(db, persona.parents)
    number = (newest[0] or 0) + 1
    db.execute(
        f"INSERT INTO personas ({_COLUMNS}, hash, family, genome) VALUES ({', '.join('?' * 16)})",
        (
            number,
            name_of(Cell(persona.target, persona.skill), number),
            persona.skill,
            persona.target,
            *[*parents, None, None][:2],
            max((parent.generation + 1 for parent in parents.values()), default=0),
            persona.emitter,
            finder,
            genome["genes"]["gun"],
            genome["genes"]["mover"],
            epoch,
            time.time(),
            digest,
            *families.add(genome, next(iter(parents), None)),
        ),
    )
    return number


def persona_by_id(db: Connection, persona: int) -> StoredPersona:
    return personas_by_id(db, [persona])[persona]


def personas_by_id(db: Connection, ids: Iterable[int]) -> dict[int, StoredPersona]:
    """In the order asked for."""
    wanted = list(dict.fromkeys(ids))
    if not wanted:
        return {}
    rows = all_rows(
        db, f"SELECT {_COLUMNS} FROM personas WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(wanted)]
    )
    found = {row["id"]: _persona(row) for row in rows}
    for persona in wanted:
        if persona not in found:
            newest = one_value(db, "SELECT max(id) FROM personas")
            known = f"ids run from 1 to {newest}" if newest else "the archive has none yet"
            raise NotFound(f"there is no persona #{persona}; {known}")
    return {persona: found[persona] for persona in wanted}


def genome_of(db: Connection, persona: int) -> GenomeJson:
    """With the added genes that its row leaves out."""
    genome = genomes_of(db, [persona])[0]
    return genome | {"genes": genome["genes"] | VALUES_BEFORE | genome["genes"]}


def genomes_of(db: Connection, ids: Iterable[int]) -> list[GenomeJson]:
    """As they were stored, in the order asked for."""
    sql = "SELECT family, genome FROM json_each(?) AS wanted CROSS JOIN personas ON personas.id = wanted.value"
    return Families(db).genomes(db.execute(sql, [json.dumps(list(ids))]))


def outgoing_elites(db: Connection, epoch: int) -> dict[Cell, tuple[int, int]]:
    """Each cell's latest elite of those that were carried into this epoch, and the epoch in which it last held it."""
    rows = all_rows(
        db,
        """SELECT role, skill, elite, max(epoch) FROM cells
           WHERE epoch < :epoch AND elite IN (SELECT persona FROM seeds WHERE epoch = :epoch) GROUP BY role, skill""",
        {"epoch": epoch},
    )
    return {Cell(role, skill): (elite, held) for role, skill, elite, held in rows}


def find(db: Connection, who: str, epoch: int) -> StoredPersona:
    """By id, by name, or as a cell's elite."""
    if cell := cell_named(who):
        elite = one_value(db, "SELECT elite FROM cells WHERE epoch = ? AND role = ? AND skill = ?", (epoch, *cell))
        elite = elite or outgoing_elites(db, epoch).get(cell, [None])[0]
        if elite is None:
            raise NotFound(f"{cell} has no elite yet; run `personas soak`")
        return persona_by_id(db, elite)
    match = _NAME.fullmatch(who.strip().casefold())
    if not match:
        raise NotFound(f"there is no persona or cell {who[:80]!r}{suggestion(who[:80], map(str, CELLS))}")
    persona = persona_by_id(db, int(match[2]))
    if match[1]:
        cell = cell_named(match[1])
        born = Cell(persona.target, persona.skill)
        if not cell or (cell != born and name_of(cell, persona.id) != persona.name):
            raise NotFound(f"there is no persona {who.strip()!r}; did you mean {persona.name!r}?")
    return persona


def lineage(db: Connection, persona: int, limit: int, skip: int) -> Lineage:
    rows = all_rows(
        db,
        f"""WITH RECURSIVE line(member) AS (
                VALUES (:persona)
                UNION
                SELECT CASE second WHEN 0 THEN parent ELSE other_parent END AS ancestor
                FROM line JOIN personas ON id = member, (SELECT 0 AS second UNION ALL SELECT 1)
                WHERE ancestor IS NOT NULL ORDER BY 1 DESC LIMIT :skip + :limit + 1)
            SELECT {_COLUMNS} FROM line JOIN personas ON id = member ORDER BY id DESC LIMIT -1 OFFSET :skip""",
        {"persona": persona, "limit": limit, "skip": skip},
    )
    ids = list({id for row in rows[:limit] for id in (row["id"], row["parent"]) if id})
    genomes = dict(zip(ids, genomes_of(db, ids), strict=True))
    ancestors = [
        Ancestor(persona=_persona(row), changes=changes(genomes.get(row["parent"]), genomes[row["id"]]))
        for row in rows[:limit]
    ]
    return Lineage(ancestors=ancestors, complete=len(rows) <= limit)


def changes(parent: GenomeJson | None, child: GenomeJson) -> list[GeneChange]:
    if parent is None:
        return []
    old, new = VALUES_BEFORE | parent["genes"], VALUES_BEFORE | child["genes"]
    return [
        GeneChange(gene=gene, old=old[gene], new=new[gene]) for gene in new if old.get(gene, new[gene]) != new[gene]
    ]


def _persona(row: Row) -> StoredPersona:
    fields = {name: row[name] for name in _PLAIN_FIELDS}
    return StoredPersona(**fields, parents=[parent for parent in (row["parent"], row["other_parent"]) if parent])


_PLAIN_FIELDS = [name for name in StoredPersona.model_fields if name != "parents"]

"""Persona files. People edit them, so what would be dropped or clamped is refused by name."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from personas.errors import PersonasError, suggestion
from personas.files import drafting
from personas.genome import GENES, GENOME_SCHEMA, Genome, find_gene, without_repeats
from personas.persona import Persona
from personas.roles import Role
from personas.skills import Skill, parse_skill

MAX_FILE_BYTES = 1 << 20
_KEYS = ("schema", "name", "skill", "role", "comment", "parts", "genes")


def to_document(persona: Persona) -> dict[str, Any]:
    about = {"name": persona.name, "skill": persona.skill, "role": persona.role}
    return {"schema": GENOME_SCHEMA, **about, **persona.genome.written_out()}


def from_document(document: object, defaults: Mapping[str, Any] = {}) -> Persona:
    """From a persona file's contents, or from a report that holds them under "genome", as `show --json` prints."""
    fields = _fields(document)
    if "genome" in fields and "genes" not in fields:
        fields = _from_report(fields)
    genome = Genome.from_json(fields, any_version=True)
    for key in fields:
        if key in GENES:
            raise PersonasError(f'the gene {key} belongs inside "genes"')
        if key not in _KEYS:
            raise PersonasError(f"unknown key {key!r:.60}{suggestion(key[:60], [*_KEYS, *GENES])}")
    for gene, value in fields["genes"].items():
        find_gene(gene).parse(str(value))
    about = {"name": "persona", "skill": Skill.STRONG, "role": None, **defaults, **fields}
    return Persona(genome, about["skill"], str(about["name"]), _role(about["role"]))


def load(path: str | Path, defaults: Mapping[str, Any] = {}) -> Persona:
    """`defaults` stand in for a name, skill or role that the file does not give; else it lends its own name."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise PersonasError(f"a persona file holds at most {MAX_FILE_BYTES:,} bytes")
        return from_document(
            json.loads(content, object_pairs_hook=without_repeats), {"name": Path(path).stem, **defaults}
        )
    except OSError as error:
        raise PersonasError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise PersonasError(f"{path} is not a JSON persona: {error}") from None
    except PersonasError as error:
        raise PersonasError(f"{path}: {error}") from None


def as_persona(side: object) -> Persona:
    match side:
        case Persona():
            return side
        case Genome():
            return Persona(side)
        case dict():
            return from_document(side)
        case str() | Path():
            return load(side)
    raise PersonasError(f"a side is a Persona, a Genome, a persona file's path or its contents, not {side!r:.40}")


def to_text(persona: Persona) -> str:
    return json.dumps(to_document(persona), indent=2) + "\n"


def save(persona: object, path: str | Path, *, overwrite: bool = False) -> None:
    with drafting(Path(path), lambda _: overwrite) as draft:
        draft.write_text(to_text(as_persona(persona)), encoding="utf-8")


def _fields(document: object) -> dict[str, Any]:
    pairs = document.items() if isinstance(document, dict) else ()
    return without_repeats((str(key).strip().casefold().replace("-", "_"), value) for key, value in pairs)


def _from_report(report: dict[str, Any]) -> dict[str, Any]:
    """A report repeats some of what its persona says. If the two differ, one was edited, and neither may be dropped."""
    fields = {key: report[key] for key in ("name", "skill", "role") if key in report} | _fields(report["genome"])
    genome = Genome.from_json(fields, any_version=True)
    if "skill" in report and parse_skill(report["skill"]) != parse_skill(fields["skill"]):
        raise PersonasError('"skill" is given twice, with different values')
    for key in report.keys() & GENES.keys():
        if report[key] != genome[key]:
            raise PersonasError(f'the gene {key} belongs inside "genes"')
    return fields


def _role(word: object) -> Role | None:
    try:
        return None if word is None else Role(str(word).strip().casefold())
    except ValueError:
        raise PersonasError(f"the role must be one of {', '.join(Role)}, not {word!r:.40}") from None

"""What is wrong with how a part is declared, in words for its author."""

import re
from collections.abc import Container, Iterator, Mapping
from math import isfinite

import numpy as np

from personas.genes.gene import Gene
from personas.genes.part import Part

_MOST_STATE = 16 << 20  # bytes
_WORD = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_GENE_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")


def faults_of(part: Part, genes: Mapping[str, Gene], reserved: Container[str]) -> Iterator[str]:
    """`genes` are those of the whole brain."""
    if not _WORD.fullmatch(part.name):
        yield f"a part's name is lower-case words joined by hyphens, not {part.name!r}"
    if part.key in reserved:
        yield f"every brain has a field {part.key}, so the part needs another name"
    if part.state is not None and not _is_state(part.state):
        yield f"the state of {part.name} must be a record(...) of numbers, flags, and arrays and records of those"
    if part.state is not None and part.state.itemsize > _MOST_STATE:
        yield f"the state of {part.name} takes {part.state.itemsize:,} bytes, and the limit is {_MOST_STATE:,}"
    if part.state is None and (part.start or part.report):
        yield f"{part.name} has `start` or `report`, and no state to give it"
    for gene in part.genes:
        yield from (f"the gene {gene.name} {fault}" for fault in _gene_faults(gene, genes))
    for name in part.may_use:
        if name not in genes or not genes[name].is_switch:
            yield f"{part.name} names {name!r} in `may_use`, which is no toggle"
    for name in (*part.costly, *part.idle):
        if name not in genes:
            yield f"{part.name} names {name!r} in `costly` or `idle`, which is no gene"


def _is_state(kind: object) -> bool:
    if not isinstance(kind, np.dtype) or not kind.names:
        return False
    return all(kind[name].base.kind in "biuf" or _is_state(kind[name].base) for name in kind.names)


def _gene_faults(gene: Gene, genes: Mapping[str, Gene]) -> Iterator[str]:
    if not _GENE_NAME.fullmatch(gene.name):
        yield "needs a name of lower-case words joined by underscores"
    if gene.choices:
        if isinstance(gene.choices, str) or len(set(gene.choices)) < max(2, len(gene.choices)):
            yield "needs two different choices or more"
        elif not all(isinstance(each, str) and _WORD.fullmatch(each) for each in gene.choices):
            yield "needs choices that are lower-case words joined by hyphens"
        elif gene.default not in gene.choices:
            yield f"must be {gene.span}, and its default is {gene.default!r}"
    elif not (isfinite(gene.high - gene.low) and gene.low < gene.high):
        yield f"needs a low below its high, not {gene.low:g} and {gene.high:g}"
    elif gene.clamp(gene.default) != gene.default:
        yield f"must be {gene.span}, and its default is {gene.default}"
    for name, value in gene.needs.items():
        if name not in genes or value not in genes[name].choices:
            yield f"needs {name}={value}, which is no choice of any gene"

"""`python -m tests.personas.record_genes` enters each new gene in the history, with its default as its value before."""

import json
from pathlib import Path

import personas
from personas.gene_history import ORIGINAL_GENES, VALUES_BEFORE
from personas.genome import GENES


def unrecorded():
    return {name: gene.default for name, gene in GENES.items() if name not in ORIGINAL_GENES | VALUES_BEFORE.keys()}


if __name__ == "__main__":
    path = Path(personas.__file__).with_name("gene_history.json")
    start = path.read_text().partition('"added"')[0]
    added = json.dumps(VALUES_BEFORE | unrecorded(), indent=2, sort_keys=True).replace("\n", "\n  ")
    path.write_text(f'{start}"added": {added}\n}}\n')
    print(json.dumps(unrecorded(), indent=2))

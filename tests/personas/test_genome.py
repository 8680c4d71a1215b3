import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personas.brain.state import PARTS
from personas.errors import PersonasError
from personas.genome import GENES, Genome
from tests.personas.genomes import random_genome

NUMERIC = [name for name, gene in GENES.items() if not gene.choices]


def test_the_default_genome_is_pinned():
    """A change here changes battles: raise the behaviour version with it."""
    assert Genome().hash == "8224b4573fca8be9"


def test_each_gene_is_declared_once_and_in_full():
    assert sum(len(part.genes) for part in PARTS) == len(GENES)
    for gene in GENES.values():
        assert gene.help and gene.clamp(gene.default) == gene.default
        assert all(value in GENES[name].choices for name, value in gene.needs.items())


@given(st.sampled_from(NUMERIC), st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**400), 10**400))
def test_any_number_is_clamped(name, value):
    gene, genome = GENES[name], Genome({name: value})
    assert gene.low <= genome[name] <= gene.high
    assert isinstance(genome[name], int) == gene.integer
    assert set(genome.diff(Genome())) <= {name}


@given(st.randoms(use_true_random=True))
def test_a_genome_survives_json_and_pickling(rng):
    genome = random_genome(rng)
    stored = Genome.from_json(json.loads(json.dumps(genome.to_json())))
    assert all(stored[gene.name] == genome[gene.name] for gene in genome.active_genes())
    assert stored.hash == genome.hash
    assert pickle.loads(pickle.dumps(genome)) == genome


def test_the_hash_follows_the_content():
    assert Genome({"power": 2}).hash == Genome({"power": 2.0}).hash != Genome({"power": 2.01}).hash
    assert Genome({"power_boost": -0.0}).hash == Genome({"power_boost": 0}).hash


def test_a_typed_value_is_told_its_range():
    assert Genome().with_settings([" Power = 2.5 ", "mover=HEAT"]) == Genome({"power": 2.5, "mover": "heat"})
    for setting in "power=9", "power=nan", "power=heavy", "power=":
        with pytest.raises(PersonasError, match=r"from 0\.1 to 3"):
            Genome().with_settings([setting])
    with pytest.raises(PersonasError, match="whole number"):
        Genome().with_settings(["surf_waves=1.5"])


def test_only_the_parts_in_use_have_active_genes():
    def active(**genes):
        return {gene.name for gene in Genome(genes).active_genes()}

    assert "knn_width" in active(gun="knn") - active(gun="linear")
    assert "neural_width" in active(gun="rack", rack_neural="on") - active(gun="rack", rack_neural="off")
    assert "heat_core" in active(mover="strafe") & active(mover="heat") - active(mover="surf")
    assert "lead_gain_0" in active(gun="pattern", lead_gain="table") - active(gun="pattern")

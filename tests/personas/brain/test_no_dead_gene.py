import random

import pytest

from personas.brain.state import active_parts
from personas.genome import GENES, Genome
from soak.lab.invariants import gene_matters, sparring_digest
from tests.personas.genomes import GUNS, MOVERS, random_genome


def host_for(gene, rng):
    """A genome in which the gene is active. Some genes matter only in rare fights, so most hosts are random."""
    while True:
        fixed = {"gun": rng.choice(GUNS), "mover": rng.choice(MOVERS), **gene.needs}
        genome = Genome(fixed) if rng.random() < 0.3 else random_genome(rng, **fixed)
        if gene.part in (part.name for part in active_parts(genome)):
            assert gene in genome.active_genes()
            return genome


@pytest.mark.parametrize("name", [name for name, gene in GENES.items() if not gene.melee])
def test_an_active_gene_changes_some_battle(name):
    gene, rng = GENES[name], random.Random(name)
    assert gene_matters(gene, lambda: host_for(gene, rng))


@pytest.mark.parametrize("seed", range(40))
def test_inactive_genes_change_nothing(seed):
    rng = random.Random(seed)
    genome = random_genome(rng)
    active = {gene.name: genome[gene.name] for gene in genome.active_genes()}
    assert sparring_digest(random_genome(rng, **active), seed) == sparring_digest(genome, seed)

import random

import pytest

from personas.brain.state import active_parts
from personas.game.battle import fight
from personas.genome import GENES, Genome
from personas.persona import Persona
from soak.opponents.stock import OPPONENTS
from tests.personas.genomes import GUNS, MOVERS, random_genome

TRIES = 400
SPARRING = [OPPONENTS[name] for name in ("orbiter", "brawler", "sentry", "rammer", "matcher", "oscillator")]


def host_for(gene, rng):
    """A genome in which the gene is active. Some genes matter only in rare fights, so most hosts are random."""
    while True:
        fixed = {"gun": rng.choice(GUNS), "mover": rng.choice(MOVERS), **gene.needs}
        genome = Genome(fixed) if rng.random() < 0.3 else random_genome(rng, **fixed)
        if gene.part in (part.name for part in active_parts(genome)):
            return genome


def digest(genome, attempt):
    rounds = 30 if attempt % 8 == 7 else 3
    return fight(Persona(genome), SPARRING[attempt % len(SPARRING)], rounds=rounds, seed=attempt).digest


@pytest.mark.parametrize("name", GENES)
def test_an_active_gene_changes_some_battle(name):
    gene, rng = GENES[name], random.Random(name)
    ends = (gene.choices[0], gene.choices[-1]) if gene.choices else (gene.low, gene.high)

    def matters(attempt):
        host = host_for(gene, rng)
        assert gene in host.active_genes()
        return len({digest(host.replace({name: end}), attempt) for end in ends}) == 2

    assert any(matters(attempt) for attempt in range(TRIES))


@pytest.mark.parametrize("seed", range(40))
def test_inactive_genes_change_nothing(seed):
    rng = random.Random(seed)
    genome = random_genome(rng)
    active = {gene.name: genome[gene.name] for gene in genome.active_genes()}
    assert digest(random_genome(rng, **active), seed) == digest(genome, seed)

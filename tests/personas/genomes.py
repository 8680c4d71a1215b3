"""Genomes for tests."""

from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.skills import Skill

GUNS = GENES["gun"].choices
MOVERS = GENES["mover"].choices
FIXED_POWER = {"power_boost": 0, "power_taper": 0, "power_confidence": 0, "power_low_energy": 1, "thrift": "off"}


def persona(skill=Skill.STRONG, **genes):
    return Persona(Genome(genes), skill)


def random_value(gene, rng):
    """Faults live at the ends of a range, so half of the draws land there."""
    if gene.choices:
        return rng.choice(gene.choices)
    return rng.choice([gene.low, gene.high, rng.uniform(gene.low, gene.high), rng.uniform(gene.low, gene.high)])


def random_genome(rng, **fixed):
    return Genome({name: random_value(gene, rng) for name, gene in GENES.items()} | fixed)

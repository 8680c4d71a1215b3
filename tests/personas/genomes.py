"""Genomes for tests."""

from personas.genome import GENES, Genome
from personas.persona import Persona
from personas.skills import Skill
from soak.lab.invariants import random_genome as random_genome
from soak.lab.invariants import random_value as random_value

GUNS = GENES["gun"].choices
MOVERS = GENES["mover"].choices
FIXED_POWER = {"power_boost": 0, "power_taper": 0, "power_confidence": 0, "power_low_energy": 1, "thrift": "off"}


def persona(skill=Skill.STRONG, **genes):
    return Persona(Genome(genes), skill)

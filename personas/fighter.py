"""One side of a battle."""

from dataclasses import dataclass

from personas.genome import Genome
from personas.skills import Skill


@dataclass(frozen=True)
class Fighter:
    genome: Genome
    skill: Skill = Skill.STRONG
    name: str = "default"

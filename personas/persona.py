"""A persona: a genome at a skill."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from personas.errors import PersonasError
from personas.genome import Genome
from personas.roles import Role
from personas.skills import Skill, parse_skill


@dataclass(frozen=True)
class Persona:
    genome: Genome
    skill: Skill | float = Skill.STRONG
    name: str = "default"
    role: Role | None = None  # as last measured; it colours the tank, and has no part in a battle

    def __post_init__(self) -> None:
        object.__setattr__(self, "skill", parse_skill(self.skill))

    @property
    def identity(self) -> tuple[str, Skill | float]:
        """Two personas with one identity fight alike."""
        return self.genome.hash, self.skill

    @property
    def grid_skill(self) -> Skill:
        """The skill, for an archive, which holds only the named ones."""
        if not isinstance(self.skill, Skill):
            raise PersonasError(f"{self.name} has skill {self.skill}, and an archive holds only {', '.join(Skill)}")
        return self.skill

    def adjusted(self, settings: Iterable[str] | None = None, skill: Skill | float | str | None = None) -> Self:
        """With typed `GENE=VALUE` settings applied, and at another skill."""
        genome = self.genome.with_settings(settings or [])
        return replace(self, genome=genome, skill=self.skill if skill is None else parse_skill(skill))

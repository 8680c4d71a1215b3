"""Who flies a bot."""

from dataclasses import dataclass
from typing import Any, Self

from personas.errors import PersonasError
from personas.fighter import Fighter
from personas.genome import Genome
from personas.roles import Role
from personas.skills import Skill


@dataclass(frozen=True)
class Pilot:
    """A fighter with its role, which only colours the tank. An unmeasured genome has none."""

    fighter: Fighter
    role: Role | None = None

    def to_json(self) -> dict[str, Any]:
        fighter = self.fighter
        return {"name": fighter.name, "skill": fighter.skill, "role": self.role, "genome": fighter.genome.to_json()}

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        try:
            fighter = Fighter(Genome.from_json(stored["genome"]), _choice(Skill, stored["skill"]), str(stored["name"]))
            return cls(fighter, _choice(Role, stored["role"]) if stored.get("role") else None)
        except (KeyError, TypeError):
            raise PersonasError("a persona needs a name, a skill and a genome") from None


def _choice(kind: type[Skill] | type[Role], word: object) -> Any:
    try:
        return kind(str(word).strip().lower())
    except ValueError:
        raise PersonasError(f"the {kind.__name__.lower()} must be one of {', '.join(kind)}, not {word!r}") from None

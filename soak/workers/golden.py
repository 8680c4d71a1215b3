"""The golden battle, by which a worker proves that it fights as everyone else does."""

import hashlib

from personas.game.battle import fight
from personas.genes import Value
from personas.genome import Genome
from personas.persona import Persona
from personas.skills import Skill
from soak.opponents.stock import PANEL, UNSEEN, opponent

# No stock opponent has these parts.
_VARIANTS: tuple[dict[str, Value], ...] = (
    {"mover": "pursue", "power_by_crowding": 0.4, "aim_jitter": 1},
    {"mover": "mirror", "horizon": "on"},
    {"mover": "stop-and-go", "shield": "on"},
    {"gun": "blend", "blend_anti_mirror": "on", "mover": "surf"},
    {"mover": "minimum-risk", "risk_corner_liking": 1, "distance_by_lead": -0.5},
    {"mover": "surf", "evade": "on", "evade_approach": 0.5, "evade_range": 600},
)
GOLDEN_OPPONENTS = (*PANEL, *UNSEEN, *(Persona(opponent("matcher").genome.replace(genes)) for genes in _VARIANTS))


def golden_digest() -> str:
    """The hash of a short battle against every opponent, which between them use every part, at each skill in turn."""
    skills = list(Skill)
    digests = [
        fight(Persona(Genome(), skills[-1 - number % len(skills)]), enemy, rounds=1, seed=number).digest
        for number, enemy in enumerate(GOLDEN_OPPONENTS)
    ]
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16]

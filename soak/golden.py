"""The golden battle, by which a worker proves that it fights as everyone else does."""

import hashlib

from personas.game.battle import fight
from personas.genome import Genome
from personas.persona import Persona
from personas.skills import Skill
from soak.opponents.stock import PANEL, UNSEEN


def golden_digest() -> str:
    """The hash of a short battle against every opponent, which between them use every part, at each skill in turn."""
    skills = list(Skill)
    digests = [
        fight(Persona(Genome(), skills[-1 - number % len(skills)]), opponent, rounds=1, seed=number).digest
        for number, opponent in enumerate(PANEL + UNSEEN)
    ]
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16]

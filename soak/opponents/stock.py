"""The stock opponents, and the neutral genome. Each is complete data, so that tuning the default moves no yardstick."""

import json
from importlib.resources import files

from personas.errors import PersonasError, suggestion
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import Behaviour

_STOCK = json.loads((files("soak.opponents") / "stock.json").read_bytes())


def _group(name: str) -> tuple[Persona, ...]:
    return tuple(
        Persona(Genome.from_json(each["genome"]), name=each["name"]) for each in _STOCK if each["group"] == name
    )


# What a match "offers" is measured with this genome, so changing it moves every role border.
NEUTRAL = _group("neutral")[0].genome
# They learn nothing, and dodge nothing.
SIMPLE = _group("simple")
PANEL = SIMPLE + _group("panel")
# Evolution never meets these either.
UNSEEN = _group("unseen")
# Frozen, hard, and never selected on: one scale of progress across epochs.
BENCHMARK = (*_group("benchmark"), *(each for each in UNSEEN if each.name == "fencer"))
OPPONENTS = {persona.name: persona for persona in PANEL + UNSEEN + BENCHMARK}


def opponent(name: str) -> Persona:
    word = name.strip().casefold()
    if word not in OPPONENTS:
        raise PersonasError(f"unknown opponent {name!r}{suggestion(word, OPPONENTS)}")
    return OPPONENTS[word]


def believed_preference(genome: Genome) -> Behaviour:
    """How a genome should differ from the neutral one, by its genes alone."""
    return Behaviour(*(float(genome[name]) - float(NEUTRAL[name]) for name in Behaviour._fields))

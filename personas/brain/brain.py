"""The Python handle on a brain."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from personas.brain.beliefs import BrainView, view_of
from personas.brain.state import BRAIN, PARTS, active_parts
from personas.brain.think import think
from personas.brain.user_parts import link_user_parts
from personas.game.setup import Setup
from personas.genes import Part
from personas.genome import GENES, Genome
from personas.jit import Array, Record, allocate, by_attribute, entry
from personas.maths import RADIANS
from personas.persona import Persona
from personas.skills import handicap_at


@entry
def _think(brains: Array) -> None:
    think(brains[0])


@lru_cache(maxsize=256)
def _express(genome: Genome) -> tuple[list[Part], dict[str, Any]]:
    """The parts that a genome runs, and the fields of BRAIN that it fixes."""
    link_user_parts(BRAIN)
    active = active_parts(genome)
    return active, {
        "genes": tuple(
            gene.choices.index(str(genome[name])) if gene.choices else genome[name] for name, gene in GENES.items()
        ),
        "uses": tuple(part in active for part in PARTS),
    }


class Brain:
    """One bot's mind for one battle. Fill in `senses` and call `think` on every tick, a round's last one too."""

    def __init__(self, persona: Persona, setup: Setup, seed: int, array: Array | None = None) -> None:
        """`array` is its zeroed place among the brains of a battle."""
        self.persona = persona
        self.array = allocate(BRAIN) if array is None else array
        handicap = handicap_at(persona.skill)
        self._parts, expressed = _express(persona.genome)
        fields = expressed | {
            "setup": setup.fields,
            "dice": (seed,),
            "warning": handicap.warning,
            "aim_noise": handicap.aim_noise * RADIANS,
            "planning_interval": handicap.planning_interval,
        }
        for name, value in fields.items():
            self.array[name][0] = value
        brain = self.array[0]
        for part in self._parts:
            if part.start:
                part.start(brain[part.key], persona.genome)
        for flag in "adjust_gun_for_body_turn", "adjust_radar_for_body_turn", "adjust_radar_for_gun_turn":
            brain["intent"][flag] = True

    def introduce(self, bot: int, teammates: Sequence[int]) -> None:
        """Tells it its own id and its teammates', before the battle."""
        senses = self.array[0]["senses"]
        senses["bot"], senses["teammate_count"] = bot, len(teammates)
        senses["teammates"][: len(teammates)] = teammates

    @cached_property
    def senses(self) -> Record:
        return by_attribute(self.array["senses"])

    @cached_property
    def _intent(self) -> Record:
        return by_attribute(self.array["intent"])

    def think(self) -> Record:
        """This turn's intent. The same record is overwritten next turn."""
        _think(self.array)
        return self._intent

    def view(self) -> BrainView:
        return view_of(self.array[0], self._parts)

    def report(self) -> dict[str, float]:
        """The figures that its parts keep of their own work."""
        reports = [part.report(self.array[0][part.key]) for part in self._parts if part.report]
        return {name: value for report in reports for name, value in report.items()}

"""Our own waves: one for every turn, whether or not a bullet rides it, for the learning guns to learn from."""

from personas.brain.waves import WAVE
from personas.genes import Part
from personas.jit import Record, kernel, record

SLOTS = 256  # a power of two, and more turns than a bullet takes to cross the radar's range

SHOTS = Part(
    name="shots",
    help="Follows a wave from every turn to the enemy.",
    state=record(
        oldest="i8",  # serials, as for threats
        next="i8",
        fired_turn="i8",
        due=("i8", SLOTS),  # the first turn on which each could arrive
        waves=(WAVE, SLOTS),
    ),
)


@kernel
def turns_to_cool(brain: Record) -> float:
    """A hair less, so that rounding never makes a whole number of turns one more."""
    return brain.senses.gun_heat / brain.setup.gun_cooling - 1e-9

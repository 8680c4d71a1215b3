"""Our own waves: one for every turn, whether or not a bullet rides it, for the learning guns to learn from."""

from typing import Any

import numpy as np

from personas.brain.waves import WAVE
from personas.genes import Part
from personas.jit import Array, Record, kernel, record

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


def notes_of(**fields: Any) -> tuple[np.dtype, int]:
    """State for a gun that keeps something of each aim, until its wave arrives."""
    # `awaited` is the wave's serial plus one, so that zeroed memory awaits none.
    return record(awaited="i8", **fields), SLOTS


@kernel
def note_on(notes: Array, wave: Record) -> Record:
    return notes[wave.serial & (SLOTS - 1)]


@kernel
def keep_note(brain: Record, note: Record, wave: Record) -> None:
    """Unless the wave is never sent: the ruler asks for many aims besides."""
    if wave.serial < brain.shots.next:
        note.awaited = wave.serial + 1

"""The segmented GuessFactor gun."""

import numpy as np

from personas.brain.learning.profile import BINS, BUMP, PROFILE, add_bump, add_scaled, clear, peak, shape_bump
from personas.brain.shots import SHOTS
from personas.brain.waves import ACCELERATION, FLIGHT, LATERAL, ROOM_AHEAD, lead_for
from personas.genes import Gun, number, whole
from personas.jit import Array, Record, kernel, record
from personas.maths import bin_of

_MOST_SLICES = 5
_ACCELERATION_SLICES = 3
_BACKGROUND = 0.02  # the unsegmented profile only matters while a segment is nearly empty
_BUMP_WIDTH = 0.12

_SEGMENT = record(visits=PROFILE, weight="f8")


@kernel
def _segment(brain: Record, wave: Record) -> Record:
    genes, features = brain.genes, wave.features
    return brain.guess_factor.segments[
        bin_of(features[FLIGHT], 0.1, 0.8, genes.guess_factor_ranges),
        bin_of(features[LATERAL], 0.0, 1.0, genes.guess_factor_speeds),
        bin_of(features[ROOM_AHEAD], 0.2, 1.1, genes.guess_factor_walls),
        bin_of(features[ACCELERATION], 0.0, 1.0, genes.guess_factor_accelerations),
    ]


@kernel
def _visit(segment: Record, bump: Record, wave: Record, weight: float, memory: float) -> None:
    """Keeps a rolling mean of the visits."""
    segment.weight = min(segment.weight + weight, memory)
    share = min(1.0, weight / segment.weight)
    kept = np.float32(1.0 - share)
    for index in range(BINS):
        segment.visits[index] *= kept
    add_bump(segment.visits, bump, wave.factor, share)


@kernel
def _learn(brain: Record, wave: Record) -> None:
    gun, genes = brain.guess_factor, brain.genes
    if gun.overall.weight == 0.0:
        shape_bump(gun.bump, _BUMP_WIDTH * genes.guess_factor_width)
    weight = 1.0 if wave.real else genes.guess_factor_virtual_weight
    if weight > 0.0:
        _visit(_segment(brain, wave), gun.bump, wave, weight, genes.guess_factor_memory)
        _visit(gun.overall, gun.bump, wave, weight, genes.guess_factor_memory)


@kernel
def _aim(brain: Record, wave: Record) -> float:
    gun = brain.guess_factor
    clear(gun.profile)
    add_scaled(gun.profile, _segment(brain, wave).visits, 1.0)
    add_scaled(gun.profile, gun.overall.visits, _BACKGROUND)
    return lead_for(wave, peak(gun.profile, -1.0, 1.0))


@kernel
def _opine(brain: Record, profile: Array) -> None:
    add_scaled(profile, brain.guess_factor.profile, 1.0)


GUESS_FACTOR = Gun(
    name="guess-factor",
    help="Counts where the enemy went, by range, speed, walls and acceleration, and fires at the commonest place.",
    genes=(
        whole("guess_factor_ranges", 3, 1, _MOST_SLICES, "", "Segments by flight time."),
        whole("guess_factor_speeds", 4, 1, _MOST_SLICES, "", "Segments by sideways speed."),
        whole("guess_factor_walls", 3, 1, _MOST_SLICES, "", "Segments by the room ahead."),
        whole("guess_factor_accelerations", 3, 1, _ACCELERATION_SLICES, "", "Segments by acceleration."),
        number("guess_factor_memory", 150, 2, 600, "shots", "How many shots a segment's counts last."),
        number("guess_factor_virtual_weight", 0.3, 0, 1, "", "What a wave with no bullet counts for."),
        number("guess_factor_width", 1, 0.4, 3, "", "How far each visit spreads."),
    ),
    state=record(
        profile=PROFILE,
        bump=BUMP,
        overall=_SEGMENT,
        segments=(_SEGMENT, (_MOST_SLICES, _MOST_SLICES, _MOST_SLICES, _ACCELERATION_SLICES)),
    ),
    uses=(SHOTS,),
    aim=_aim,
    opine=_opine,
    learn=_learn,
)

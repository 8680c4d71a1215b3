"""Profiles: a weight for each slice of the guess factors."""

import numpy as np

from personas.jit import Array, inlined, kernel
from personas.maths import bin_of, clamp

BINS = 96
EDGE = 1.2  # the first and last bins end here, a little beyond the largest escape
BINS_PER_FACTOR = BINS / (2 * EDGE)
PROFILE = ("f4", BINS)
BUMP = ("f4", 2 * BINS)
_FAINTEST = 0.01


@kernel
def factor_bin(factor: float) -> int:
    return bin_of(factor, -EDGE, EDGE, BINS)


@inlined
def bin_factor(index: int) -> float:
    """The factor at a bin's middle."""
    return (index + 0.5) * (1 / BINS_PER_FACTOR) - EDGE


@kernel
def weight_below(sums: Array, factor: float) -> float:
    """`sums` holds a profile's weight below each of its bins, and then its total."""
    place = clamp((factor + EDGE) * BINS_PER_FACTOR, 0.0, BINS - 1e-9)
    index = np.uint64(place)  # unsigned, to spare the test for a negative index
    return sums[index] + (place - index) * (sums[index + np.uint64(1)] - sums[index])


@kernel
def clear(profile: Array) -> None:
    for index in range(BINS):
        profile[index] = 0.0


@kernel
def shape_bump(bump: Array, width: float) -> None:
    """A hill of about unit area with long tails, centred on index BINS."""
    step = np.float32(1.0 / (width * BINS_PER_FACTOR))
    height = step * np.float32(2 / np.pi)
    for index in range(2 * BINS):
        offset = np.float32(np.int32(index - BINS)) * step
        fall = np.float32(1.0) + offset * offset
        bump[index] = height / (fall * fall)


@inlined
def add_scaled(profile: Array, other: Array, weight: float) -> None:
    scale = np.float32(weight)
    for index in range(BINS):
        profile[index] += scale * other[index]


@inlined
def add_bump(profile: Array, bump: Array, factor: float, weight: float) -> None:
    scale, start = np.float32(weight), np.uint64(BINS - factor_bin(factor))
    for index in range(BINS):
        # An unsigned index spares the test for a negative one, which would keep this loop off the vector units.
        profile[index] += scale * bump[start + np.uint64(index)]


@kernel
def reach_of(bump: Array) -> int:
    """In bins: how far from its middle a bump is worth adding."""
    faintest, reach = np.float32(_FAINTEST) * bump[BINS], np.int32(0)
    for offset in range(BINS):
        reach = np.int32(reach + (bump[BINS + offset] >= faintest))
    return int(np.int64(reach))


@kernel
def normalise(profile: Array, sharpen: bool) -> None:
    """To unit area. A gun fires at its peak, so a profile of visits is squared to make one of shots."""
    if sharpen:
        for index in range(BINS):
            profile[index] *= profile[index]
    total = 1e-20
    for index in range(0, BINS, 4):
        total += (profile[index] + profile[index + 1]) + (profile[index + 2] + profile[index + 3])
    scale = np.float32(1.0 / total)
    for index in range(BINS):
        profile[index] *= scale


@kernel
def peak(profile: Array, low: float, high: float) -> float:
    """The factor from low to high with the most weight; zero where nothing beats it."""
    best, most = 0.0, profile[factor_bin(0.0)]
    for index in range(factor_bin(low), factor_bin(high) + 1):
        if profile[index] > most:
            best, most = bin_factor(index), profile[index]
    return best

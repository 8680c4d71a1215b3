"""A memory of situations and their guess factors, searched for those nearest to a new one.

Features are stored weighted, as bytes, a column each, so that the search runs on vector units and gives the
same answer everywhere. Memories are dealt into LANES lanes in turn and only each lane's nearest is a candidate, which
needs no sorting and loses few of the true nearest.
"""

import numpy as np

from personas.brain.learning.profile import BINS, VOTES, add_smoothed, clear, factor_bin
from personas.brain.simd import LANES, keep_nearest
from personas.brain.waves import FEATURES, MAX_FEATURE_WEIGHT
from personas.jit import Array, Record, kernel, record

_FAR = 4095  # more than twelve features can differ by
_UNIT = 255.0 / MAX_FEATURE_WEIGHT
_NO_CANDIDATE = _FAR << 16

SEARCH = record(query=("u1", FEATURES), keys=("i4", LANES), distances=("i2", LANES), chosen=("u1", LANES), votes=VOTES)
Pages = Array


def memory_of(capacity: int, features: int = FEATURES) -> np.dtype:
    """The capacity is a power of two. Only the first `features` are kept and searched."""
    page = record(features=("u1", (features, LANES)), bins=("u1", LANES))
    return record(stored="i8", pages=(page, capacity // LANES))


@kernel
def remember(pages: Pages, stored: int, wave: Record, weights: Array, factor: float) -> int:
    """Overwrites the oldest memory when full. Returns the new count of all that were ever stored."""
    page, lane = pages[(stored // LANES) & (len(pages) - 1)], stored % LANES
    for feature in range(len(page.features)):
        page.features[feature, lane] = int(wave.features[feature] * weights[feature] * _UNIT)
    page.bins[lane] = factor_bin(factor)
    return stored + 1


@kernel
def _cutoff(distances: Array, wanted: int) -> int:
    """The least distance that more than `wanted` candidates lie within, to a sixteenth."""
    low, high = 0, _FAR // 2
    while high - low > 1 + low // 16:
        middle = (low + high) // 2
        limit, within = np.int16(middle), np.int16(0)
        for lane in range(LANES):
            within = np.int16(within + (distances[lane] <= limit))
        low, high = (low, middle) if within > wanted else (middle, high)
    return high


@kernel
def find(search: Record, pages: Pages, stored: int, wave: Record, weights: Array, depth: int) -> None:
    """Finds the candidates among about the latest `depth` memories."""
    for feature in range(FEATURES):
        search.query[feature] = int(wave.features[feature] * weights[feature] * _UNIT)
    for lane in range(LANES):
        search.keys[lane] = _NO_CANDIDATE
    newest = stored // LANES
    last = len(pages) - 1
    keep_nearest(search.keys, search.query, pages[newest & last].features, 0, stored % LANES)
    for back in range(1, min(newest, last, depth // LANES + 1) + 1):
        keep_nearest(search.keys, search.query, pages[(newest - back) & last].features, back, LANES)
    for lane in range(LANES):  # at half the width, `_cutoff` counts twice as many lanes at a time
        search.distances[lane] = search.keys[lane] >> 16


@kernel
def add_nearest(
    profile: Array, bump: Array, search: Record, pages: Pages, stored: int, wanted: int, half_life: float
) -> None:
    """Adds a bump for each of the `wanted` nearest candidates, less for the far and the old."""
    cutoff = _cutoff(search.distances, min(wanted, stored - 1)) + 2
    if stored <= wanted:
        cutoff += cutoff // 4
    # Gathering first, without branches, spares the processor a coin toss for each lane.
    count, limit = 0, cutoff << 16
    for lane in range(LANES):
        search.chosen[count] = lane
        count += search.keys[lane] < limit
    clear(search.votes[BINS:])
    per_cutoff, per_half_life, newest = 1.0 / cutoff, 1.0 / half_life, stored // LANES
    for index in range(count):
        lane = search.chosen[index]
        page = newest - (search.keys[lane] & 0xFFFF)
        age = (stored - 1 - page * LANES - lane) * per_half_life
        nearness = 1.0 - (search.keys[lane] >> 16) * per_cutoff
        search.votes[BINS + pages[page & (len(pages) - 1)].bins[lane]] += nearness * nearness / (1.0 + age * age)
    add_smoothed(profile, bump, search.votes)

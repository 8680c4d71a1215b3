"""A memory of situations and their guess factors, searched for those nearest to a new one.

Features are stored weighted, as 16-bit integers, a column each, so that the search runs on vector units and gives the
same answer everywhere. Memories are dealt into LANES lanes in turn and only each lane's nearest is a candidate, which
needs no sorting and loses few of the true nearest.
"""

import numpy as np

from personas.brain.profile import add_bump
from personas.brain.waves import FEATURES
from personas.jit import Array, Record, kernel, record

LANES = 128
_FAR = 32767
_UNIT = 256.0  # twelve features at the largest weight stay below _FAR
_NO_CANDIDATE = _FAR << 16

_PAGE = record(features=("i2", (FEATURES, LANES)), factors=("f4", LANES))
SEARCH = record(query=("i2", FEATURES), distances=("i2", LANES), keys=("i4", LANES))
Pages = Array


def memory_of(capacity: int) -> np.dtype:
    return record(stored="i8", pages=(_PAGE, capacity // LANES))


@kernel
def remember(pages: Pages, stored: int, wave: Record, weights: Array, factor: float) -> int:
    """Overwrites the oldest memory when full. Returns the new count of all that were ever stored."""
    page, lane = pages[(stored // LANES) % len(pages)], stored % LANES
    for feature in range(FEATURES):
        page.features[feature, lane] = int(wave.features[feature] * weights[feature] * _UNIT)
    page.factors[lane] = factor
    return stored + 1


@kernel
def _search_page(search: Record, page: Record, filled: int, pages_back: int) -> None:
    query, features, distances, keys = search.query, page.features, search.distances, search.keys
    for lane in range(LANES):
        total = np.int16(0)
        for feature in range(FEATURES):
            mine, theirs = query[feature], features[feature, lane]
            total = np.int16(total + (max(mine, theirs) - min(mine, theirs)))
        distances[lane] = total
    for lane in range(filled):
        keys[lane] = min(keys[lane], np.int32((distances[lane] << 16) | pages_back))


@kernel
def _cutoff(keys: Array, wanted: int) -> int:
    """The least distance that more than `wanted` candidates lie within, or _FAR."""
    low, high = 0, _FAR
    while high - low > 1 + low // 32:
        middle = (low + high) // 2
        limit, within = np.int32((middle + 1) << 16), np.int32(0)
        for lane in range(LANES):
            within = np.int32(within + (keys[lane] < limit))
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
    for back in range(min(newest + 1, len(pages), depth // LANES + 2)):
        _search_page(search, pages[(newest - back) % len(pages)], LANES if back else stored % LANES, back)


@kernel
def add_nearest(
    profile: Array, bump: Array, search: Record, pages: Pages, stored: int, wanted: int, half_life: float
) -> float:
    """Adds a bump for each of the `wanted` nearest candidates, less for the far and the old. Returns their weight."""
    cutoff = _cutoff(search.keys, wanted)
    if cutoff == _FAR:
        cutoff = 0
        for lane in range(LANES):
            if search.keys[lane] != _NO_CANDIDATE:
                cutoff = max(cutoff, (search.keys[lane] >> 16) * 5 // 4)
    cutoff += 8
    total = 0.0
    for lane in range(LANES):
        distance = search.keys[lane] >> 16
        if distance < min(cutoff, _FAR):
            page = stored // LANES - (search.keys[lane] & 0xFFFF)
            age = (stored - 1 - page * LANES - lane) / half_life
            nearness = 1.0 - distance / cutoff
            weight = nearness * nearness / (1.0 + age * age)
            add_bump(profile, bump, pages[page % len(pages)].factors[lane], weight)
            total += weight
    return total

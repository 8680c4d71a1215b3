"""A memory of situations and their guess factors, searched for those nearest to a new one.

Features are stored weighted, as bytes, a column each, so that the search runs on vector units and gives the
same answer everywhere. Memories are dealt into LANES lanes in turn and only each lane's nearest is a candidate, which
needs no sorting and loses few of the true nearest. One memory in every lane makes a page.
"""

from collections.abc import Mapping
from math import fsum

import numpy as np

from personas.brain.learning.profile import BINS, clear, factor_bin, reach_of
from personas.brain.simd import FAR, LANES, add_smoothed, keep_nearest
from personas.brain.waves import FEATURE_HELP, FEATURES, MAX_FEATURE_WEIGHT
from personas.genes import Value
from personas.jit import Array, Record, inlined, kernel, record

MOST_KEPT = 128 * LANES


def situations(most_kept: int) -> np.dtype:
    return record(
        stored="i8",  # all that ever were
        capacity="i8",
        rows="i8",  # the features that have any weight
        features=("i8", FEATURES),
        weights=("f8", FEATURES),
        bins=("u1", most_kept),
        columns=("u1", most_kept * FEATURES),
    )


# A duel's are all of one size, so that the search is compiled once. What is never written takes no room.
SITUATIONS = situations(MOST_KEPT)
SEARCH = record(
    distances=("u1", LANES),
    pages_back=("u1", LANES),
    chosen=("u1", LANES),
    votes=("f4", 3 * BINS),
    query=("u1", FEATURES),
    sums=("i4", LANES),
)


def weights_in(genome: Mapping[str, Value], prefix: str) -> dict[str, Value]:
    """The values of a set of `weight_genes`, by feature."""
    return {feature: genome.get(f"{prefix}_weight_{feature}", 0.0) for feature in FEATURE_HELP}


def prepare(memory: Record, capacity: int, weights: Mapping[str, Value]) -> None:
    """Before a battle. The capacity is a power of two, from LANES to MOST_KEPT."""
    used = {index: float(weights[feature]) for index, feature in enumerate(FEATURE_HELP) if weights.get(feature)}
    # Each feature fits in a byte, and FAR is at least half of the most that two situations can differ by.
    unit = FAR / max(MAX_FEATURE_WEIGHT, fsum(used.values()) / 2)
    memory["capacity"], memory["rows"] = capacity, len(used)
    memory["features"][: len(used)], memory["weights"][: len(used)] = (
        list(used),
        [unit * each for each in used.values()],
    )


@kernel
def _byte(memory: Record, wave: Record, row: int) -> int:
    return int(wave.features[memory.features[row]] * memory.weights[row])


@kernel
def _page_start(memory: Record, page: int) -> int:
    return (page * LANES & memory.capacity - 1) * memory.rows


@kernel
def remember(memory: Record, wave: Record, factor: float) -> None:
    """Overwrites the oldest memory when full."""
    first = _page_start(memory, memory.stored // LANES) + memory.stored % LANES
    for row in range(memory.rows):
        memory.columns[first + row * LANES] = _byte(memory, wave, row)
    memory.bins[memory.stored & memory.capacity - 1] = factor_bin(factor)
    memory.stored += 1


@kernel
def _cutoff(distances: Array, wanted: int) -> int:
    """The least distance that more than `wanted` candidates lie within."""
    cutoff, step = 0, (FAR + 1) // 2
    while step:
        limit, within = np.uint8(cutoff + step), np.uint8(0)
        for lane in range(LANES):
            within = np.uint8(within + (distances[lane] < limit))
        cutoff += 0 if within > wanted else step
        step //= 2
    return cutoff


@kernel
def find(search: Record, memory: Record, wave: Record, depth: int) -> None:
    """Finds the candidates among about the latest `depth` memories."""
    for row in range(memory.rows):
        search.query[row] = _byte(memory, wave, row)
    for lane in range(LANES):
        search.distances[lane] = FAR
    newest = memory.stored // LANES
    for back in range(min(newest, memory.capacity // LANES - 1, depth // LANES + 1) + 1):
        start = _page_start(memory, newest - back)
        keep_nearest(
            search.distances, search.pages_back, search.query, memory.columns, search.sums, start, memory.rows, back
        )
        for lane in range(memory.stored % LANES, 0 if back else LANES):  # the newest page is not full yet
            search.distances[lane] = FAR


@inlined
def gather(search: Record, memory: Record, wanted: int) -> tuple[int, int]:
    """Puts the lanes of about `wanted` nearest candidates in `chosen`. Gives their count, and a distance beyond all."""
    cutoff = _cutoff(search.distances, min(wanted, memory.stored - 1)) + 2
    if memory.stored <= wanted:
        cutoff += cutoff // 4
    # Gathering first, without branches, spares the processor a coin toss for each lane.
    count, limit = 0, min(cutoff, FAR)
    for lane in range(LANES):
        search.chosen[count] = lane
        count += search.distances[lane] < limit
    return count, cutoff


@kernel
def add_nearest(profile: Array, bump: Array, search: Record, memory: Record, wanted: int, half_life: float) -> None:
    """Adds a bump for each of the `wanted` nearest candidates, less for the far and the old."""
    count, cutoff = gather(search, memory, wanted)
    clear(search.votes[BINS:])
    per_cutoff, per_half_life, one = np.float32(1.0 / cutoff), np.float32(1.0 / half_life), np.float32(1.0)
    latest, last_place, newest_lane = memory.stored - 1, memory.capacity - 1, memory.stored % LANES - 1
    for index in range(count):
        lane = search.chosen[index]
        older = search.pages_back[lane] * LANES + newest_lane - lane
        age, nearness = np.float32(older) * per_half_life, one - np.float32(search.distances[lane]) * per_cutoff
        place = np.uint64((latest - older) & last_place)  # unsigned, to spare the test for a negative index
        search.votes[BINS + memory.bins[place]] += nearness * nearness / (one + age * age)
    add_smoothed(profile, bump, search.votes, reach_of(bump))

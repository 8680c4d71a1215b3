import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from personas.brain.learning.neighbours import SEARCH, SITUATIONS, add_nearest, find, prepare, remember
from personas.brain.learning.profile import BINS, BUMP, PROFILE, factor_bin, shape_bump
from personas.brain.simd import LANES, add_smoothed, keep_nearest
from personas.brain.waves import FEATURES, FLIGHT, WAVE
from personas.jit import allocate, entry, record

SEEDS = st.integers(0, 2**32)
compiled_keep_nearest = entry(lambda a, b, c, d, e, start, rows, tag: keep_nearest(a, b, c, d, e, start, rows, tag))
compiled_add_smoothed = entry(lambda profile, bump, votes, reach: add_smoothed(profile, bump, votes, reach))


@given(SEEDS, st.integers(0, FEATURES), st.sampled_from([30, 256]))
def test_the_vector_search_equals_the_plain_one(seed, rows, spread):
    rng = np.random.default_rng(seed)
    query, columns = (rng.integers(0, spread, size, np.uint8) for size in (FEATURES, (FEATURES + 1) * LANES))
    plain = rng.integers(0, 256, (2, LANES), np.uint8)
    vector, sums = plain.copy(), np.zeros(LANES, np.int32)
    keep_nearest(*plain, query, columns, sums, LANES, rows, 7)
    compiled_keep_nearest(*vector, query, columns, sums, LANES, rows, 7)
    assert np.array_equal(vector, plain) and not sums.any()


@given(SEEDS, st.integers(1, BINS))
def test_the_vector_smoothing_equals_the_plain_one(seed, reach):
    plain, bump, votes = (np.random.default_rng(seed + rows).random(rows * BINS, np.float32) for rows in (1, 2, 3))
    vector = plain.copy()
    add_smoothed(plain, bump, votes, reach)
    compiled_add_smoothed(vector, bump, votes, reach)
    assert np.array_equal(vector, plain)


@entry
def recall(benches, flights, factors, asked):
    bench = benches[0]
    for index in range(len(flights)):
        bench.wave.features[FLIGHT] = flights[index]
        remember(bench.memory, bench.wave, factors[index])
    bench.wave.features[FLIGHT] = asked
    shape_bump(bench.bump, 0.03)
    find(bench.search, bench.memory, bench.wave, 10**6)
    add_nearest(bench.profile, bench.bump, bench.search, bench.memory, 1, 1e9)


@given(st.integers(1, 2000), st.integers(0, 2000))
def test_the_one_alike_situation_is_recalled_while_it_is_kept(stored, place):
    bench = allocate(record(memory=SITUATIONS, search=SEARCH, wave=WAVE, bump=BUMP, profile=PROFILE))
    prepare(bench[0]["memory"], 4 * LANES, {"flight": 10})
    alike = np.arange(stored) == place % stored
    recall(bench, np.where(alike, 0.9, 0.1), np.where(alike, 0.51, -0.51), 0.9)
    is_kept = place % stored // LANES > stored // LANES - 4
    assert (bench["profile"][0, factor_bin(0.51)] > 0) == is_kept

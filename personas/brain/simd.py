"""The two hottest loops of the neighbour search, in vector instructions because the compiler does not find them.

Each is written twice, with the same bits: in plain Python, and in LLVM's code. LLVM splits the wide vectors to
suit the processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from personas.brain.learning.profile import BINS
from personas.jit import Array, compiled_as, kernel

LANES = 128
FAR = 255  # distances are bytes, and go no higher
_STRETCH = 32  # of a profile's bins: as many as the registers hold with room to spare


def _vector_at(builder: Any, data: Any, index: Any, width: int) -> Any:
    return builder.bitcast(builder.gep(data, [index]), ir.VectorType(data.type.pointee, width).as_pointer())


def _load(builder: Any, data: Any, index: Any, width: int) -> Any:
    return builder.load(_vector_at(builder, data, index, width), align=1)


def _spread(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, width)(None))


def _data(context: Any, builder: Any, called: Any, values: Any) -> list[Any]:
    """Of the arguments that are arrays."""
    arrays = [(kind, value) for kind, value in zip(called.args, values, strict=True) if isinstance(kind, types.Array)]
    return [context.make_array(kind)(context, builder, value).data for kind, value in arrays]


def _emit_keep_nearest(context: Any, builder: Any, called: Any, values: Any) -> None:
    (distances, tags, query, columns, _), (start, rows, tag) = _data(context, builder, called, values), values[5:]
    row_type, zero = ir.VectorType(ir.IntType(8), LANES), cgutils.intp_t(0)
    add = ir.FunctionType(row_type, [row_type, row_type])
    add_up_to_far = cgutils.get_or_insert_function(builder.module, add, f"llvm.uadd.sat.v{LANES}i8")
    total = cgutils.alloca_once_value(builder, row_type(None))
    with cgutils.for_range(builder, rows) as row:
        mine = _spread(builder, builder.load(builder.gep(query, [row.index])), LANES)
        theirs = _load(builder, columns, builder.add(start, builder.mul(row.index, start.type(LANES))), LANES)
        above = builder.icmp_unsigned(">", mine, theirs)
        gap = builder.sub(builder.select(above, mine, theirs), builder.select(above, theirs, mine))
        builder.store(builder.call(add_up_to_far, [builder.load(total), gap]), total)
    old, old_tags = _load(builder, distances, zero, LANES), _load(builder, tags, zero, LANES)
    new, new_tags = builder.load(total), _spread(builder, builder.trunc(tag, row_type.element), LANES)
    nearer = builder.icmp_unsigned("<", new, old)
    builder.store(builder.select(nearer, new, old), _vector_at(builder, distances, zero, LANES), align=1)
    builder.store(builder.select(nearer, new_tags, old_tags), _vector_at(builder, tags, zero, LANES), align=1)


@kernel
def _nearest_ends(
    distances: Array, tags: Array, query: Array, columns: Array, sums: Array, start: int, rows: int, tag: int
) -> None:
    for row in range(rows):
        _ = distances[LANES - 1], tags[LANES - 1], query[row], columns[start], columns[start + (row + 1) * LANES - 1]


@compiled_as(_emit_keep_nearest, ends=_nearest_ends)
def keep_nearest(
    distances: Array, tags: Array, query: Array, columns: Array, sums: Array, start: int, rows: int, tag: int
) -> None:
    """Takes the Manhattan distance, and the tag, for each lane that is nearer in the rows that lie from `start`.

    `sums` is zero before and after. It lets the inner loop run along a row, which is what Java does quickly.
    """
    for row in range(rows):
        first, mine = start + row * LANES, np.int32(query[row])
        for lane in range(LANES):
            sums[lane] += abs(np.int32(np.int32(columns[first + lane]) - mine))
    for lane in range(LANES):
        if sums[lane] < distances[lane]:
            distances[lane], tags[lane] = sums[lane], tag
        sums[lane] = 0


def _emit_add_smoothed(context: Any, builder: Any, called: Any, values: Any) -> None:
    (profile, bump, votes), reach, whole = _data(context, builder, called, values), values[3], cgutils.intp_t

    def height(offset: Any) -> Any:
        return _spread(builder, builder.load(builder.gep(bump, [builder.add(whole(BINS), offset)])), _STRETCH)

    with cgutils.for_range_slice(builder, whole(0), whole(BINS), whole(_STRETCH)) as (first, _):
        middle = builder.add(first, whole(BINS))
        centre = builder.fmul(height(whole(0)), _load(builder, votes, middle, _STRETCH))
        total = cgutils.alloca_once_value(builder, builder.fadd(_load(builder, profile, first, _STRETCH), centre))
        with cgutils.for_range(builder, reach, start=whole(1)) as offset:
            below, above = builder.sub(middle, offset.index), builder.add(middle, offset.index)
            both = builder.fadd(_load(builder, votes, below, _STRETCH), _load(builder, votes, above, _STRETCH))
            builder.store(builder.fadd(builder.load(total), builder.fmul(height(offset.index), both)), total)
        builder.store(builder.load(total), _vector_at(builder, profile, first, _STRETCH), align=1)


@kernel
def _smoothed_ends(profile: Array, bump: Array, votes: Array, reach: int) -> None:
    furthest = max(reach - 1, 0)
    _ = profile[BINS - 1], bump[BINS + furthest], votes[BINS - furthest], votes[2 * BINS - 1 + furthest]


@compiled_as(_emit_add_smoothed, ends=_smoothed_ends)
def add_smoothed(profile: Array, bump: Array, votes: Array, reach: int) -> None:
    """Adds a bump, cut off at `reach`, for each bin of `votes`, which has BINS empty bins on either side."""
    for index in range(BINS):
        profile[index] += bump[BINS] * votes[BINS + index]
    for offset in range(1, reach):
        height = bump[BINS + offset]
        for index in range(BINS):
            profile[index] += height * (votes[BINS + index - offset] + votes[BINS + index + offset])

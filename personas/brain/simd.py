"""The inner loop of the neighbour search, written in vector instructions because the compiler does not find them."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from personas.jit import Array, compiled_as

LANES = 128
_WIDTH = 32  # lanes at a time; LLVM splits or joins them to suit the processor


def _emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
    keys, query, features = (
        context.make_array(kind)(context, builder, value).data
        for kind, value in zip(signature.args[:3], values, strict=False)
    )
    bytes_, shorts, words = (ir.VectorType(ir.IntType(bits), _WIDTH) for bits in (8, 16, 32))

    def spread(value: Any, vector: Any) -> Any:
        first = builder.insert_element(vector(ir.Undefined), value, cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, words([0] * _WIDTH))

    def at(data: Any, index: Any, vector: Any) -> Any:
        return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())

    tag, filled = (spread(builder.trunc(value, cgutils.int32_t), words) for value in values[3:])
    full = builder.icmp_signed("==", filled, words([LANES] * _WIDTH))  # lets the compiler drop the test of each lane
    rows = range(signature.args[2].shape[0])
    wanted = [spread(builder.load(builder.gep(query, [cgutils.intp_t(row)])), bytes_) for row in rows]
    with cgutils.for_range_slice(builder, *map(cgutils.intp_t, (0, LANES, _WIDTH))) as (lane, _):
        total = shorts([0] * _WIDTH)
        for row, mine in enumerate(wanted):
            theirs = builder.load(at(features, builder.add(lane, lane.type(row * LANES)), bytes_), align=1)
            above = builder.icmp_unsigned(">", mine, theirs)
            gap = builder.sub(builder.select(above, mine, theirs), builder.select(above, theirs, mine))
            total = builder.add(total, builder.zext(gap, shorts))
        new = builder.or_(builder.shl(builder.zext(total, words), words([16] * _WIDTH)), tag)
        old = builder.load(at(keys, lane, words), align=1)
        numbers = builder.add(spread(builder.trunc(lane, cgutils.int32_t), words), words(list(range(_WIDTH))))
        in_use = builder.or_(full, builder.icmp_signed("<", numbers, filled))
        better = builder.and_(in_use, builder.icmp_signed("<", new, old))
        builder.store(builder.select(better, new, old), at(keys, lane, words), align=1)


@compiled_as(_emit)
def keep_nearest(keys: Array, query: Array, features: Array, tag: int, filled: int) -> None:
    """Lowers each of the first `filled` keys to (Manhattan distance << 16 | tag).

    `features` is a field of a record, so that its number of rows is known when compiling.
    """
    for lane in range(filled):
        distance = 0
        for row in range(len(features)):
            distance += abs(int(features[row, lane]) - int(query[row]))
        keys[lane] = min(keys[lane], distance << 16 | tag)

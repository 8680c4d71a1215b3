"""How kernels are declared, and the records that they work on."""

import mmap
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from personas.kernel_cache import KernelCache

# One element of a NumPy structured array, with its fields as attributes. Kernels take it by reference.
Record: TypeAlias = Any
Array: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

# Without numba's runtime a kernel cannot allocate, and counts no references.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compiled into whichever entry calls it. Called from Python, it runs as plain Python."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A kernel that is always merged into its callers: for small ones in the hottest loops."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def entry(function: Function) -> Function:
    """Compiled code that Python calls. Pass it records as the arrays that `allocate` returns."""
    dispatcher = njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def switch(cases: Sequence[Callable[..., Any]]) -> Callable[[int, Record, Any], Any]:
    """A kernel that calls `cases[index](record, argument)`, which numba cannot do by itself in cached code."""

    def choose(index: int, record: Record, argument: Any) -> Any:
        return cases[index](record, argument)

    @intrinsic
    def jump(typing: Any, index: Any, record: Any, argument: Any) -> Any:
        callees = [typing.resolve_value_type(case) for case in cases]
        signatures = [callee.get_call_type(typing, (record, argument), {}) for callee in callees]
        returned = signatures[0].return_type

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            result = cgutils.alloca_once(builder, context.get_value_type(returned), zfill=True)
            for number, (callee, signature) in enumerate(zip(callees, signatures, strict=True)):
                with builder.if_then(builder.icmp_signed("==", values[0], values[0].type(number))):
                    value = context.get_function(callee, signature)(builder, values[1:])
                    builder.store(context.cast(builder, value, signature.return_type, returned), result)
            return builder.load(result)

        return returned(types.int64, record, argument), generate

    @overload(choose, inline="always", strict=False)
    def _compiled(index: Any, record: Any, argument: Any) -> Any:
        return lambda index, record, argument: jump(index, record, argument)

    return choose


def record(**fields: Any) -> np.dtype:
    """A record type. A field is a type, or a (type, shape) pair for a sub-array."""
    return np.dtype(list(fields.items()), align=True)


def allocate(dtype: np.dtype) -> Array:
    """One zeroed record, as the array that entries take."""
    # Fresh pages are zeroed only when touched, so the parts that a genome does not use cost nothing.
    return np.frombuffer(mmap.mmap(-1, dtype.itemsize, access=mmap.ACCESS_COPY), dtype)


def by_attribute(array: Array) -> Record:
    """The array's record with its fields as attributes: handy, but slower than keys. NumPy's own hide `round`."""
    return array.view(np.recarray)[0]

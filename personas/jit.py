"""How kernels are declared, and the records that they work on."""

import mmap
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import config, types
from numba.core import cgutils
from numba.extending import as_numba_type

from personas.kernel_compiler import compile_entry, register, register_kernel
from personas.kernel_interpreter import interpreted

# One element of a NumPy structured array, with its fields as attributes. Kernels take it by reference.
Record: TypeAlias = Any
Array: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiled into whichever entry calls it. Called from Python, it runs as plain Python."""
    register_kernel(function)
    return function


def inlined(function: Function) -> Function:
    """A kernel that is always merged into its callers: for small ones in the hottest loops."""
    vars(function)["inlined"] = True
    return kernel(function)


def entry(function: Function) -> Function:
    """Compiled code that Python calls. Pass it records as the arrays that `allocate` returns."""
    return cast(Function, interpreted(function) if config.DISABLE_JIT else compile_entry(function))


def compiled_as(emit: Callable[..., Any], returned: Any = types.void) -> Callable[[Function], Function]:
    """For a function that compiled code replaces with the LLVM code that `emit` writes, which gives the same bits."""

    def declare(function: Function) -> Function:
        vars(function)["emit"] = emit  # for the cache to see
        register(function, lambda *arguments: returned, emit)
        return function

    return declare


def switch(cases: Sequence[Callable[..., Any]], returns: type | None = None) -> Callable[[int, Record, Any], Any]:
    """A kernel that calls `cases[index](record, argument)`, which numba cannot do by itself in cached code."""
    cases, returned = tuple(cases), as_numba_type(returns) if returns else types.void

    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        result = cgutils.alloca_once(builder, context.get_value_type(returned), zfill=True)
        for number, case in enumerate(cases):
            callee = context.typing_context.resolve_value_type(case)
            signature = callee.get_call_type(context.typing_context, called.args[1:], {})
            with builder.if_then(builder.icmp_signed("==", values[0], values[0].type(number))):
                value = context.get_function(callee, signature)(builder, values[1:])
                builder.store(context.cast(builder, value, signature.return_type, returned), result)
        return builder.load(result)

    @compiled_as(emit, returned)
    def choose(index: int, record: Record, argument: Any) -> Any:
        return cases[index](record, argument)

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

"""How kernels are declared, and the records that they work on."""

import mmap
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import config, types
from numba.core import cgutils
from numba.extending import as_numba_type

from personas.kernel_compiler import compile_entry, register, register_kernel
from personas.kernel_guard import GUARDED
from personas.kernel_interpreter import interpreted
from personas.kernel_links import LateKernels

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


def _call(function: Callable[..., Any], context: Any, builder: Any, kinds: Any, values: Any) -> tuple[Any, Any]:
    """Writes a call of a kernel, and gives its value and that value's type."""
    callee = context.typing_context.resolve_value_type(function)
    signature = callee.get_call_type(context.typing_context, kinds, {})
    return context.get_function(callee, signature)(builder, values), signature.return_type


def compiled_as(
    emit: Callable[..., Any], returned: Any = types.void, ends: Callable[..., Any] | None = None
) -> Callable[[Function], Function]:
    """For a function that compiled code replaces with the LLVM code that `emit` writes, which gives the same bits.

    That code has no guards. The kernel `ends` stands in for them, by reading the furthest elements that it would.
    """

    def emit_guarded(context: Any, builder: Any, called: Any, values: Any) -> Any:
        if ends and GUARDED.get():
            _call(ends, context, builder, called.args, values)
        return emit(context, builder, called, values)

    def declare(function: Function) -> Function:
        vars(function).update(emit=emit, ends=ends)  # for the cache to see
        register(function, lambda *arguments: returned, emit_guarded)
        return function

    return declare


class _Cases(list[Callable[..., Any]]):
    def __repr__(self) -> str:
        """The cache must not see the late ones. It sees the others through `emit`."""
        return "cases"


def switch(
    early: Sequence[Callable[..., Any]], returns: type | None = None, late: LateKernels | None = None
) -> Callable[[int, Record, Any], Any]:
    """A kernel that calls `cases[index](record, argument)`, which numba cannot do by itself in cached code.

    The cases are the `early` ones, which are compiled into it, and then the `late` ones.
    """
    early, returned = tuple(early), as_numba_type(returns) if returns else types.void
    cases = _Cases([*early, *(late.kernels if late else ())])

    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        result, index = cgutils.alloca_once(builder, context.get_value_type(returned), zfill=True), values[0]
        for number, case in enumerate(early):
            with builder.if_then(builder.icmp_signed("==", index, index.type(number))):
                value, kind = _call(case, context, builder, called.args[1:], values[1:])
                builder.store(context.cast(builder, value, kind, returned), result)
        if late:
            with cgutils.if_unlikely(builder, builder.icmp_signed(">=", index, index.type(len(early)))):
                place = builder.sub(index, index.type(len(early)))
                builder.store(late.call(context, builder, place, returned, called.args[1:], values[1:]), result)
        return builder.load(result)

    @compiled_as(emit, returned)
    def choose(index: int, record: Record, argument: Any) -> Any:
        value = cases[index](record, argument)
        return returns(value) if returns else None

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

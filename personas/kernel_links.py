"""Kernels that entries call through a table of addresses, so that an entry need not be compiled again for them."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils

from personas.kernel_compiler import compile_guarded


class LateKernels:
    """Each takes a record and then an `argument` of that type. They must be linked before they are called."""

    def __init__(self, name: str, argument: Any, kernels: Sequence[Callable[..., Any]]) -> None:
        self.name, self._argument, self.kernels = name, argument, kernels
        self._symbol, self._addresses = f"personas_late_{name}", (ctypes.c_void_p * len(kernels))()
        self._compiled: list[Any] = []  # which keeps their code alive
        llvm.add_symbol(self._symbol, ctypes.addressof(self._addresses))

    def __repr__(self) -> str:
        """All that compiled code takes from it."""
        return f"{self._symbol}({self._argument})"

    def link(self, place: int, caller: Callable[..., Any], record: Any) -> None:
        """`caller` calls the kernel at that place, and returns just the type that the switch does."""
        compiled = compile_guarded(caller, (record, self._argument))
        self._compiled.append(compiled)
        self._addresses[place] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)

    def call(self, context: Any, builder: Any, place: Any, returned: Any, kinds: Any, values: Any) -> Any:
        assert kinds[1] == self._argument, f"{self.name} is given {kinds[1]}"
        module, convention = builder.module, context.call_conv
        table = module.globals.get(self._symbol) or ir.GlobalVariable(module, cgutils.voidptr_t, self._symbol)
        address = builder.load(builder.gep(table, [place]))
        callee = builder.bitcast(address, convention.get_function_type(returned, kinds).as_pointer())
        status, value = convention.call_function(builder, callee, returned, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

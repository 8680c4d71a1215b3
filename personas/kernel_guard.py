"""Users' kernels are compiled with guards, and so is every kernel of ours that they call.

An index out of range, or a loop that never ends, then stops the battle and names its line.
"""

import math
import operator
import re
from contextvars import ContextVar
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, errors, ir, lowering, typed_passes
from numba.core.compiler_machinery import register_pass

from personas.part_files import MODULES, PartError, Place

GUARDED = ContextVar("guarded", default=False)  # whether that is how kernels are being compiled just now

_MOST_BRANCHES = 200_000_000  # in one call of one kernel: some tenths of a second
_BY_THE_SYSTEM = (
    "acos acosh asin asinh atan atan2 atanh cos cosh erf exp expm1 hypot log log10 log1p log2 pow sin sinh "
)
_BY_THE_SYSTEM += "tan tanh arccos arcsin arctan arctan2 power"
_UNREPEATABLE = {getattr(home, name) for home in (math, np) for name in _BY_THE_SYSTEM.split() if hasattr(home, name)}


def is_users(function: Any) -> bool:
    return function.__code__.co_filename in MODULES


def _subscript(step: Any) -> tuple[Any, Any, Any]:
    """What a step takes an element of, its index's variable, and the index itself if it is a constant."""
    if isinstance(step, ir.SetItem | ir.StaticSetItem):
        whole, access = step.target, step
    elif isinstance(step, ir.Assign) and getattr(step.value, "op", "") in ("getitem", "static_getitem"):
        whole, access = step.value.value, step.value
    else:
        return None, None, None
    return (whole, access.index, None) if isinstance(access.index, ir.Var) else (whole, access.index_var, access.index)


class _Lower(lowering.Lower):
    def pre_lower(self) -> None:
        super().pre_lower()
        self._is_users = is_users(self.func_ir.func_id.func)

    def lower_inst(self, step: Any) -> None:
        if GUARDED.get():
            self.builder.users_place = Place(self.loc.filename, self.loc.line) if self._is_users else None
            self._check_index(*_subscript(step))
            if self._is_users:
                self._check_call(step)
                if isinstance(step, ir.Branch | ir.Jump):
                    self._count_branch()
        super().lower_inst(step)

    def _fail_if(self, condition: Any, fault: str) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.return_exception(PartError, (f"{Place(self.loc.filename, self.loc.line)}: {fault}",))

    def _check_index(self, whole: Any, index: Any, constant: Any) -> None:
        """A negative index counts from the end only where it is written out. A computed one is a slip."""
        kind = self.typeof(whole.name) if whole and index else None
        if not isinstance(kind, types.Array | types.UniTuple):
            return
        builder, given = self.builder, self.typeof(index.name)
        sizes = [cgutils.intp_t(len(kind))] if isinstance(kind, types.UniTuple) else self._shape(whole)
        indexes = [(given, self.loadvar(index.name))]
        if isinstance(given, types.BaseTuple):
            indexes = list(zip(given, cgutils.unpack_tuple(builder, indexes[0][1], len(given)), strict=True))
        for (each, value), size in zip(indexes, sizes, strict=False):
            if isinstance(each, types.Integer):
                at = self.context.cast(builder, value, each, types.intp)
                if constant is not None or isinstance(each, types.Literal):
                    at = builder.select(cgutils.is_neg_int(builder, at), builder.add(at, size), at)
                self._fail_if(builder.icmp_unsigned(">=", at, size), "an index is out of range")

    def _shape(self, array: Any) -> list[Any]:
        kind = self.typeof(array.name)
        shape = self.context.make_array(kind)(self.context, self.builder, self.loadvar(array.name)).shape
        return list(cgutils.unpack_tuple(self.builder, shape, kind.ndim))

    def _check_call(self, step: Any) -> None:
        if not (isinstance(step, ir.Assign) and isinstance(value := step.value, ir.Expr)):
            return
        if value.op == "call":
            callee: Any = getattr(self.typeof(value.func.name), "typing_key", None)
            home = type(getattr(callee, "__self__", None)).__module__
            if callee in _UNREPEATABLE or callee is pow or "random" in home:
                self._refuse(callee.__name__, "personas.maths and personas.dice")
        is_power = value.op in ("binop", "inplace_binop") and value.fn in (operator.pow, operator.ipow)
        if is_power and not isinstance(self.typeof(value.rhs.name), types.Integer):
            self._refuse("a fractional power", "a whole exponent, math.sqrt or personas.maths")

    def _refuse(self, what: str, others: str) -> None:
        place = Place(self.loc.filename, self.loc.line)
        raise PartError(f"{place}: with {what}, a seed would no longer give the same battle everywhere; use {others}")

    def _count_branch(self) -> None:
        if not hasattr(self, "_branches"):
            self._branches = cgutils.alloca_once(self.builder, cgutils.intp_t)
            with self.builder.goto_entry_block():
                self.builder.store(cgutils.intp_t(0), self._branches)
        count = self.builder.add(self.builder.load(self._branches), cgutils.intp_t(1))
        self.builder.store(count, self._branches)
        self._fail_if(self.builder.icmp_unsigned(">", count, count.type(_MOST_BRANCHES)), "this loop does not end")


@register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(typed_passes.BaseNativeLowering):
    _name = "guarded_lowering"
    lowering_class = _Lower


def pass_on_failure(context: Any, builder: Any, status: Any, callee: Any) -> None:
    """When a kernel of ours fails, the line that helps is the user's call of it."""
    if (place := getattr(builder, "users_place", None)) and not is_users(callee):
        fault = f"{place}: with what it is given here, {callee.__name__} takes an index out of range"
        context.call_conv.return_user_exc(builder, PartError, (fault,))
    else:
        context.call_conv.return_status_propagate(builder, status)


def explained(error: Exception, function: Any) -> PartError:
    """numba's pages about a user's kernel that it cannot compile, as one line."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    lines = re.findall(rf"{re.escape(function.__code__.co_filename)}(?: \(|\", line )(\d+)", text)
    place = getattr(error, "loc", None)
    line = place.line if place and place.filename == function.__code__.co_filename else next(iter(lines), None)
    return PartError(
        f"{Place(function.__code__.co_filename, line or function.__code__.co_firstlineno)}: {_cause(text)}"
    )


def _cause(text: str) -> str:
    if found := re.search(r"Untyped global name '(\w+)'.*<class '(\w+)'>", text):
        hint = "put @kernel on it" if found[2] == "function" else "a kernel knows numbers, tuples and NumPy arrays"
        return f"a kernel cannot use the {found[2]} {found[1]}; {hint}"
    if re.search(r"NRT|Only accept returning of array|>>> (zeros|ones|empty|full|array|arange)\(", text):
        return "a kernel cannot allocate; keep the array in the part's state"
    if found := re.search(r"MisfitCall: (.*)", text):
        return found[1]
    if found := re.search(r">>> (\w+)\((.*)\)", text):
        return f"{found[1]} cannot take ({_short(found[2])})"
    said = (line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in "))
    return _short(next(said, "it cannot be compiled"))


def _short(text: str) -> str:
    """A record's type runs to pages."""
    while (shorter := re.sub(r"\([^()]*\[type=[^()]*\)|(?<=nestedarray)\([^()]*(\([^()]*\))?\)", "", text)) != text:
        text = shorter
    return text[:300]


class MisfitCall(errors.TypingError):
    """A kernel does not fit its arguments. numba then reports the caller's line."""

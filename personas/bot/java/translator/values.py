"""The types of kernels' values, and expressions as Java text.

A number's type is numba's. In Java every whole number is a `long`, except where it is stored in a field or an array.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import reduce
from math import inf, isnan
from typing import Any, TypeAlias

import numpy as np
from numba import from_dtype, typeof, types
from numba.core.registry import cpu_target

Type: TypeAlias = Any
_KEYWORDS = """abstract boolean byte case catch char const default do double enum extends false final float goto
    implements instanceof int interface long native new null package private protected public short static strictfp
    super switch synchronized this throw throws transient true void volatile assert break class continue else finally
    for if import return try while yield clone equals finalize notify wait"""
_SMALL = 1 << 24  # sums of constants below this and of loop counters stay within an `int`


class Untranslatable(Exception):
    """A kernel does something that has no translation."""


@dataclass(frozen=True)
class RecordOf:
    dtype: np.dtype


@dataclass(frozen=True)
class ArrayOf:
    item: Type
    sliced: bool = False  # Java has no slices, so this is an array and the index that it starts from


@dataclass(frozen=True)
class TupleOf:
    """In Java, an array of the one type that holds all of its items."""

    items: tuple[Type, ...]

    @property
    def item(self) -> Type:
        return unify(*self.items)


class Rank(IntEnum):
    """Java's precedence."""

    CHOICE, OR, AND, BIT_OR, BIT_XOR, BIT_AND, EQUAL, ORDER, SHIFT, SUM, PRODUCT, UNARY, ATOM = range(13)


@dataclass(frozen=True)
class Value:
    code: str
    type: Type
    rank: int = Rank.ATOM
    known: Any = None  # the value, if it is the same on every run
    narrow: bool = False  # Java takes it for an `int`
    items: tuple["Value", ...] = ()  # of a tuple that is written out
    start: "Value | None" = None  # of a slice
    storage: str = ""  # the field or element that it is read from

    def within(self, rank: int) -> str:
        return self.code if self.rank >= rank else f"({self.code})"


def camel_case(name: str) -> str:
    first, *rest = name.strip("_").split("_")
    joined = first + "".join(word.title() if word[:1].isalpha() else f"_{word}" for word in rest) or "unused"
    return f"{joined}_" if joined in _KEYWORDS.split() else joined


def is_whole(kind: Type) -> bool:
    return isinstance(kind, types.Integer)


def is_number(kind: Type) -> bool:
    return isinstance(kind, types.Integer | types.Float | types.Boolean)


def type_of(dtype: np.dtype) -> Type:
    if dtype.subdtype:
        return reduce(lambda item, _: ArrayOf(item), dtype.shape, type_of(dtype.base))
    return RecordOf(dtype) if dtype.names is not None else from_dtype(dtype)


def unify(*kinds: Type) -> Type:
    """The type that numba gives to a variable that may have any of these."""
    if len(set(kinds)) == 1:
        return kinds[0]
    if all(map(is_number, kinds)):
        return cpu_target.typing_context.unify_types(*kinds)
    if all(isinstance(kind, TupleOf) and len(kind.items) == len(kinds[0].items) for kind in kinds):
        return TupleOf(tuple(map(unify, *(kind.items for kind in kinds))))
    if all(isinstance(kind, ArrayOf) and kind.item == kinds[0].item for kind in kinds):
        return ArrayOf(kinds[0].item, sliced=True)
    raise Untranslatable("one variable or result has types that do not mix")


def primitive(kind: Type, stored: bool = False) -> str:
    if is_whole(kind):
        return {8: "byte", 16: "short", 32: "int", 64: "long"}[kind.bitwidth if stored else 64]
    return {types.boolean: "boolean", types.float32: "float", types.float64: "double", types.none: "void"}[kind]


def literal(number: Any) -> Value:
    kind = typeof(number)
    if kind == types.boolean:
        return Value(str(number).lower(), kind, known=bool(number))
    if is_whole(kind):
        number = int(number)
        small = abs(number) < _SMALL
        code = str(number) if small else f"{number}L" if number < 0 else f"0x{number:X}L"
        return Value(code, kind, Rank.UNARY if number < 0 else Rank.ATOM, number, small)
    box = primitive(kind).title()
    names = {inf: f"{box}.POSITIVE_INFINITY", -inf: f"{box}.NEGATIVE_INFINITY"}
    code = f"{box}.NaN" if isnan(number) else names.get(number, str(number) + "f" * (kind == types.float32))
    return Value(code, kind, Rank.UNARY if code.startswith("-") else Rank.ATOM, number)


def cast(value: Value, java_type: str) -> str:
    return f"({java_type}) {value.within(Rank.UNARY)}"


def as_int(value: Value) -> Value:
    return value if value.narrow else Value(cast(value, "int"), types.int64, Rank.UNARY, narrow=True)


def as_long(value: Value) -> Value:
    if not value.narrow:
        return value
    code = f"{value.code}L" if value.code.isdecimal() else cast(value, "long")
    return replace(value, code=code, rank=Rank.UNARY, narrow=False)


def loaded(code: str, kind: Type) -> Value:
    """What a field or an element holds."""
    if not is_whole(kind) or kind.bitwidth == 64:
        return Value(code, kind, storage=code)
    if kind.signed:
        return Value(code, kind, narrow=True, storage=code)
    narrow = kind.bitwidth < 32
    return Value(f"{code} & 0x{kind.maxval:X}{'' if narrow else 'L'}", kind, Rank.BIT_AND, narrow=narrow, storage=code)


def stored(value: Value, kind: Type) -> str:
    """The value as a field or an element takes it."""
    if is_whole(kind) and kind.bitwidth < 64 and value.type != kind:
        return cast(convert(value, types.int64), primitive(kind, stored=True))
    value = convert(value, kind)
    return cast(value, primitive(kind, stored=True)) if is_whole(kind) and kind.bitwidth < 64 else value.code


def convert(value: Value, kind: Type) -> Value:
    """The value as another type of number. Java's own widening is not relied on, as its rules are not numba's."""
    source = value.type
    if source == kind:
        return value
    if not (is_number(source) and is_number(kind)):
        raise Untranslatable("a number is needed here")
    if kind == types.boolean:
        known = None if value.known is None else bool(value.known)
        return Value(f"{value.within(Rank.SHIFT)} != 0", kind, Rank.EQUAL, known)
    if source == types.boolean:
        one, zero = (literal(np.dtype(kind.name).type(number)) for number in (1, 0))
        return Value(f"{value.within(Rank.OR)} ? {one.code} : {zero.code}", kind, Rank.CHOICE, narrow=one.narrow)
    if value.known is not None and value.code[0].isdecimal() and value.rank == Rank.ATOM:
        return literal(np.array(value.known).astype(kind.name)[()])
    if is_whole(kind) and is_whole(source) and (kind.bitwidth == 64 or _holds(kind, source)):
        return replace(as_long(value) if source == types.int32 else value, type=kind)
    if is_whole(kind) and kind.bitwidth < 64:
        narrowed = loaded(cast(convert(value, types.int64), primitive(kind, stored=True)), kind)
        return replace(narrowed, rank=min(narrowed.rank, Rank.UNARY))
    if source == types.uint64 and not value.narrow:
        return Value(f"{primitive(kind)}OfUnsigned({value.code})", kind)
    return Value(cast(value, primitive(kind)), kind, Rank.UNARY)


def _holds(kind: Type, other: Type) -> bool:
    return bool(kind.minval <= other.minval and other.maxval <= kind.maxval)

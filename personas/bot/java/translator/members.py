"""The members of one Java class: its constants, records and fields, and a place for its methods.

Until the class is written, code refers to a member by its number, as «12». That shows which are reached, and lets each
keep its plain name unless another one that is reached has it too.
"""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from personas.bot.java.translator.layout import INDENT
from personas.bot.java.translator.values import (
    ArrayOf,
    RecordOf,
    TupleOf,
    Type,
    Untranslatable,
    Value,
    camel_case,
    convert,
    is_number,
    literal,
    loaded,
    primitive,
    type_of,
)

Kernel = Callable[..., Any]
Fixed = Mapping[tuple[np.dtype, str], tuple[str, Any]]
MARK = re.compile(r"«(\d+)»")
_LONGEST_LITERAL = 128  # numbers; a longer table is read from text, as Java limits the code that initialises a class


@dataclass(eq=False)
class Member:
    kind: str
    name: str
    group: str  # the module that it comes from, or a field's class
    mark: str
    text: str = ""
    origin: Any = None  # what it was made from
    line: int = 0
    parameters: str = ""  # their Java types, by which methods may share a name
    result: Type = None


class Members(ABC):
    """`fixed` gives the values of fields that never change, and `constants` replaces global ones, by name."""

    def __init__(self, fixed: Fixed, constants: Mapping[str, Any]) -> None:
        self._fixed, self._constants = fixed, constants
        self.members: list[Member] = []
        self._by_key: dict[Any, Member] = {}
        self.record_names: dict[np.dtype, str] = {}  # after the first field that holds one

    def _member(self, key: Any, kind: str, name: str, group: str) -> Member:
        if key not in self._by_key:
            self._by_key[key] = Member(kind, name, group, f"«{len(self.members)}»", origin=key)
            self.members.append(self._by_key[key])
        return self._by_key[key]

    def calls(self, code: str) -> bool:
        """Whether the code calls a kernel that is given a record or an array, which it may read or change."""
        return any(self.members[int(number)].kind == "method" for number in MARK.findall(code))

    def is_fixed(self, kind: Type) -> bool:
        """A record whose fields are all fixed does not exist in Java."""
        return isinstance(kind, RecordOf) and all((kind.dtype, name) in self._fixed for name in kind.dtype.names or ())

    def parts(self, name: str, kind: Type) -> list[tuple[str, str]]:
        """The names and types of the Java variables that stand for one of ours."""
        start = [(f"{name}Start", "long")] if isinstance(kind, ArrayOf) and kind.sliced else []
        return [] if self.is_fixed(kind) else [(name, self.java_type(kind)), *start]

    def java_type(self, kind: Type, stored: bool = False) -> str:
        if isinstance(kind, ArrayOf | TupleOf):
            return self.java_type(kind.item, stored=isinstance(kind, ArrayOf)) + "[]"
        return self.class_of(kind.dtype).mark if isinstance(kind, RecordOf) else primitive(kind, stored)

    def coerce(self, value: Value, kind: Type) -> Value:
        if value.type == kind or is_number(kind):
            return convert(value, kind)
        if isinstance(kind, ArrayOf):
            return replace(value, type=kind, start=value.start or literal(0))
        if value.items:
            return self.tuple_of([self.coerce(*pair) for pair in zip(value.items, kind.items, strict=True)])
        if self.java_type(kind) != self.java_type(value.type):
            raise Untranslatable("a tuple that changes its type")
        return replace(value, type=kind)

    def tuple_of(self, items: list[Value]) -> Value:
        kind = TupleOf(tuple(item.type for item in items))
        try:
            codes = ", ".join(self.coerce(item, kind.item).code for item in items)
        except Untranslatable:  # such a tuple can still be unpacked
            return Value("", kind, items=tuple(items))
        return Value(f"new {self.java_type(kind)} {{{codes}}}", kind, rank=0, items=tuple(items))

    def constant(self, name: str, value: Any, module: str, kind: str = "constant") -> Value:
        value = self._constants.get(name, value)
        written = self._written_out(value)
        member = self._member((kind, name, written.code), kind, name.strip("_").upper(), module)
        java_type = "int" if written.narrow else self.java_type(written.type)
        member.text = f"static final {java_type} {member.mark} = {written.code.removeprefix(f'new {java_type} ')};"
        return Value(member.mark, written.type, known=written.known, narrow=written.narrow)

    def _written_out(self, value: Any, large: bool = False) -> Value:
        if isinstance(value, tuple):
            return self.tuple_of([self._written_out(item) for item in value])
        if isinstance(value, bool | int | float | np.number | np.bool_):
            return literal(value)
        if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
            raise Untranslatable(f"a constant {type(value).__name__}")
        kind = type_of(np.dtype((value.dtype, value.shape)))
        large = large or (value.size > _LONGEST_LITERAL and value.dtype.kind != "b")
        if value.ndim > 1:
            rows = ",\n".join(self._written_out(row, large).code for row in value)
            return Value(f"new {self.java_type(kind)} {{\n{textwrap.indent(rows, INDENT)}\n}}", kind)
        if value.dtype.kind == "u":
            value = value.view(f"i{value.itemsize}")
        if large:
            words = " ".join(map(str, value)).replace("inf", "Infinity").replace("nan", "NaN")
            lines = ",\n".join(f'{INDENT}"{line}"' for line in textwrap.wrap(words, 100, break_on_hyphens=False))
            return Value(f"{primitive(kind.item, stored=True)}sOf(\n{lines})", kind)
        codes = (
            str(number) if value.dtype.kind == "i" and value.itemsize < 8 else literal(number).code for number in value
        )
        return Value(f"new {self.java_type(kind)} {{{', '.join(codes)}}}", kind)

    def field(self, owner: Value, name: str) -> Value:
        dtype = owner.type.dtype
        if name not in dtype.names:
            raise Untranslatable(f"the record has no field {name}")
        if (dtype, name) in self._fixed:
            return self.constant(*self._fixed[dtype, name], module="genes", kind="fixed")
        kind = type_of(dtype[name])
        if self.is_fixed(kind):
            return Value("", kind)
        if dtype[name].base.names is not None:
            self.record_names.setdefault(
                dtype[name].base, re.sub("ies$", "y", name).removesuffix("s") if dtype[name].shape else name
            )
        member = self._member((dtype, name), "field", camel_case(name), self.class_of(dtype).mark)
        member.text = self.java_type(kind, stored=True)
        return loaded(f"{owner.code}.{member.mark}", kind)

    def copy(self, target: Value, source: Value) -> str:
        """Assigning a record copies its fields."""
        return f"{target.code}.{self.copier(target.type.dtype).mark}({source.code});"

    def copier(self, dtype: np.dtype) -> Member:
        return self._member((dtype, "="), "copier", "set", self.class_of(dtype).mark)

    def class_of(self, dtype: np.dtype) -> Member:
        return self._member(RecordOf(dtype), "class", "", "")

    @abstractmethod
    def call(self, function: Kernel, arguments: list[Value], name: str) -> Value:
        """A call of a kernel, which the caller knows by that name."""

"""Kernels as the methods of one Java class, each translated when it is first called."""

import inspect
from collections.abc import Collection, Mapping
from typing import Any

from numba import types
from numba.extending import as_numba_type

from personas.bot.java.translator.expressions import closure_of
from personas.bot.java.translator.layout import Statement, lines_of
from personas.bot.java.translator.members import Fixed, Kernel, Members
from personas.bot.java.translator.statements import Method
from personas.bot.java.translator.values import Type, Value, as_int, camel_case, convert, is_number, literal


class Program(Members):
    """A switch leaves out its `idle` cases."""

    def __init__(self, fixed: Fixed, constants: Mapping[str, Any] | None = None, idle: Collection[Kernel] = ()) -> None:
        super().__init__(fixed, constants or {})
        self._idle = idle

    def call(self, function: Kernel, arguments: list[Value], name: str) -> Value:
        if cases := (closure := closure_of(function)).get("cases"):
            result = as_numba_type(closure["returns"]) if closure["returns"] else types.none
            return self._switch(cases, result, arguments, name)
        kinds = tuple(argument.type for argument in arguments)
        # A function is given only numbers, so nothing that it does can be seen but its result.
        kind = "function" if all(map(is_number, kinds)) else "method"
        member = self._member((function, kinds), kind, camel_case(function.__name__), function.__module__)
        if not member.text:
            method = Method(self, function, kinds)
            member.text, member.result = method.text(member.mark), method.result
            member.line = function.__code__.co_firstlineno
            member.parameters = " ".join(java_type for kind in kinds for _, java_type in self.parts("", kind))
        if member.text.endswith("{\n}"):
            return Value("", member.result)
        return Value(f"{member.mark}({self._listed(arguments)})", member.result)

    def _listed(self, arguments: list[Value]) -> str:
        parts = (part for value in arguments if not self.is_fixed(value.type) for part in (value, value.start))
        return ", ".join(part.code for part in parts if part)

    def _switch(self, cases: list[Kernel], result: Type, arguments: list[Value], name: str) -> Value:
        index, *rest = arguments

        def case_call(number: int, given: list[Value]) -> Value:
            value = self.call(cases[number], given, "")
            return Value(value.code, result) if result == types.none else self.coerce(value, result)

        if index.known is not None:
            return case_call(index.known, rest)
        parameters = [
            Value(word, value.type, start=value.start and Value(f"{word}Start", types.int64))
            for word, value in zip(map(camel_case, inspect.signature(cases[0]).parameters), rest, strict=True)
        ]
        called = {number: case_call(number, parameters) for number, case in enumerate(cases) if case not in self._idle}
        key = (id(cases), *(value.type for value in rest))
        member = self._member(key, "method", camel_case(name), cases[0].__module__.rpartition(".")[0])
        chosen = [
            Statement(
                f"case {number}: " + (f"{value.code}; break;" if result == types.none else f"return {value.code};")
            )
            for number, value in called.items()
            if value.code
        ]
        if not chosen and result == types.none:
            return Value("", result)
        if result != types.none:
            chosen.append(Statement(f"default: return {convert(literal(0), result).code};"))
        typed = (
            f"{java_type} {word}" for value in parameters for word, java_type in self.parts(value.code, value.type)
        )
        head = f"static {self.java_type(result)} {member.mark}(int index, {', '.join(typed)})"
        member.text = "\n".join(lines_of([Statement(head, [Statement("switch (index)", chosen)])]))
        return Value(f"{member.mark}({self._listed([as_int(index), *rest])})", result)

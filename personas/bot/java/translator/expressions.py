"""A kernel's expressions as Java."""

import ast
import builtins
import inspect
from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import Any

from numba import types

from personas.bot.java.translator.members import Members
from personas.bot.java.translator.operations import binary, connect, deny, library_call, negate
from personas.bot.java.translator.values import (
    ArrayOf,
    Rank,
    RecordOf,
    TupleOf,
    Type,
    Untranslatable,
    Value,
    as_int,
    camel_case,
    convert,
    is_whole,
    literal,
    loaded,
    unify,
)

_LOCAL = object()


def closure_of(function: Callable[..., Any]) -> dict[str, Any]:
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    return dict(zip(function.__code__.co_freevars, cells, strict=True))


class Expressions:
    def __init__(self, program: Members, function: Callable[..., Any]) -> None:
        self.program, self.function = program, function
        self.globals = ChainMap(closure_of(function), function.__globals__, vars(builtins))
        self.line = 0
        # numba types a variable anew at each assignment. Java declares it once, with a type that holds them all.
        self.now: dict[str, Type] = {}
        self.declared: dict[str, Type] = {}
        self.counters: dict[str, str] = {}  # loop variables that are a Java `int`

    def evaluate(self, node: ast.expr) -> Value:
        self.line = node.lineno
        if (outside := self.outside(node)) is not _LOCAL:
            name = node.id if isinstance(node, ast.Name) else ast.unparse(node).rpartition(".")[2]
            return self.program.constant(name, outside, self.function.__module__)
        match node:
            case ast.Constant(bool() | int() | float() as number):
                return literal(number)
            case ast.Name(name):
                return self.variable(name)
            case ast.Tuple(items):
                return self.program.tuple_of([self.evaluate(item) for item in items])
            case ast.Subscript(ast.Attribute(array, "shape"), ast.Constant(int(axis))):
                return self._length(self.evaluate(array), axis)
            case ast.Attribute() | ast.Subscript():
                return self.place(node)
            case ast.BinOp(left, symbol, right):
                return binary(symbol, self.evaluate(left), self.evaluate(right))
            case ast.UnaryOp(ast.Not(), operand):
                return deny(self.condition(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return negate(self.evaluate(operand))
            case ast.BoolOp(symbol, operands):
                return self._first_that_decides([self.evaluate(item) for item in operands], isinstance(symbol, ast.And))
            case ast.Compare():
                return self._compare(node)
            case ast.IfExp(test, one, other):
                return self._choose(self.condition(test), self.evaluate(one), self.evaluate(other))
            case ast.Call(callee, arguments, keywords) if (function := self.outside(callee)) is not _LOCAL:
                values = [self.evaluate(argument) for argument in arguments]
                function = getattr(function, "py_func", function)
                if inspect.isfunction(function):
                    values = self._with_the_rest(function, values, keywords)
                    return self.program.call(function, values, ast.unparse(callee).rpartition(".")[2])
                if not keywords:
                    return self._length(values[0], 0) if function is len else library_call(function, values)
        raise Untranslatable(f"`{ast.unparse(node)}`")

    def _with_the_rest(self, function: Any, values: list[Value], keywords: list[ast.keyword]) -> list[Value]:
        """The arguments that are given by name, or left to their defaults."""
        named = {each.arg: self.evaluate(each.value) for each in keywords}
        if len(named) > 1 and any(self.program.calls(value.code) for value in named.values()):
            raise Untranslatable("a call among arguments that are given by name")  # Java might make it out of turn
        rest = list(inspect.signature(function).parameters.values())[len(values) :]
        return values + [named.get(each.name) or literal(each.default) for each in rest]

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            return connect([self.condition(item) for item in node.values], isinstance(node.op, ast.And))
        return convert(self.evaluate(node), types.boolean)

    def outside(self, node: ast.expr) -> Any:
        """What a global name, or a module's attribute, stands for."""
        match node:
            case ast.Name(name) if name not in self.function.__code__.co_varnames and name in self.globals:
                return self.globals[name]
            case ast.Attribute(owner, name) if isinstance(module := self.outside(owner), ModuleType):
                return getattr(module, name)
        return _LOCAL

    def variable(self, name: str) -> Value:
        if name in self.counters:
            return Value(self.counters[name], types.int64, narrow=True)
        if name not in self.now:
            raise Untranslatable(f"{name} is read before it is set")
        kind, java = self.declared[name], camel_case(name)
        if is_whole(kind) and is_whole(self.now[name]):
            return Value(java, self.now[name])
        start = Value(f"{java}Start", types.int64) if isinstance(kind, ArrayOf) and kind.sliced else None
        return self.program.coerce(Value(java, kind, start=start), kind if start else self.now[name])

    def temporary(self, stem: str, kind: Type) -> str:
        """A new variable's name."""
        names = (f"{stem}{number if number > 1 else ''}" for number in range(1, 1000))
        taken = {camel_case(name) for name in (*self.function.__code__.co_varnames, *self.declared)}
        name = next(name for name in names if camel_case(name) not in taken)
        self.now[name] = self.declared[name] = kind
        return name

    def place(self, node: ast.expr) -> Value:
        """A field or an element."""
        if isinstance(node, ast.Attribute):
            owner = self.evaluate(node.value)
            if not isinstance(owner.type, RecordOf):
                raise Untranslatable(f"`{ast.unparse(node)}`")
            return self.program.field(owner, node.attr)
        if not isinstance(node, ast.Subscript):
            raise Untranslatable(f"an assignment to `{ast.unparse(node)}`")
        whole = self.evaluate(node.value)
        if isinstance(node.slice, ast.Slice) and not node.slice.step and isinstance(whole.type, ArrayOf):
            start = self._index(whole, self.evaluate(node.slice.lower) if node.slice.lower else literal(0))
            return Value(whole.code, replace(whole.type, sliced=True), start=start)
        index = self.evaluate(node.slice)
        for part in self.items(index) if isinstance(index.type, TupleOf) else [index]:
            whole = self.element(whole, part)
        return whole

    def element(self, whole: Value, index: Value) -> Value:
        if not isinstance(whole.type, ArrayOf | TupleOf) or not is_whole(index.type):
            raise Untranslatable("only arrays and tuples take an index, which is a whole number")
        code = f"{whole.within(Rank.ATOM)}[{as_int(self._index(whole, index)).code}]"
        if isinstance(whole.type, ArrayOf):
            return loaded(code, whole.type.item)
        item = Value(code, whole.type.item)
        return item if index.known is None else self.program.coerce(item, whole.type.items[index.known])

    def items(self, value: Value) -> list[Value]:
        """A tuple's items, to be used in order."""
        if value.items:
            return list(value.items)
        first, value = self._once(value)
        return [self.element(value if at else first, literal(at)) for at in range(len(value.type.items))]

    def _index(self, whole: Value, index: Value) -> Value:
        if index.known is not None and index.known < 0:
            return binary(ast.Sub(), self._length(whole, 0), literal(-index.known))
        return binary(ast.Add(), whole.start, convert(index, types.int64)) if whole.start else index

    def _length(self, whole: Value, axis: int) -> Value:
        if whole.start:
            raise Untranslatable("the length of a slice")
        return Value(f"{whole.within(Rank.ATOM)}{'[0]' * axis}.length", types.int64, narrow=True)

    def _once(self, value: Value) -> tuple[Value, Value]:
        """For a value that is needed twice: its first use, and its later ones."""
        if not self.program.calls(value.code):
            return value, value
        name = self.temporary("held", value.type)
        return Value(f"({name} = {value.code})", value.type), Value(name, value.type)

    def _compare(self, node: ast.Compare) -> Value:
        left, tests = self.evaluate(node.left), []
        for symbol, operand in zip(node.ops, node.comparators, strict=True):
            later = right = self.evaluate(operand)
            if isinstance(symbol, ast.In | ast.NotIn) and isinstance(right.type, TupleOf):
                first, left = self._once(left)
                equal = [binary(ast.Eq(), left if at else first, item) for at, item in enumerate(self.items(right))]
                found = connect(equal, all_=False)
                tests.append(found if isinstance(symbol, ast.In) else deny(found))
                continue
            if operand is not node.comparators[-1]:
                right, later = self._once(right)
            tests.append(binary(symbol, left, right))
            left = later
        return connect(tests, all_=True)

    def _choose(self, test: Value, one: Value, other: Value) -> Value:
        kind = unify(one.type, other.type)
        one, other = self.program.coerce(one, kind), self.program.coerce(other, kind)
        if test.known is not None:
            return one if test.known else other
        if one.start:
            raise Untranslatable("a choice between slices")
        code = f"{test.within(Rank.OR)} ? {one.within(Rank.OR)} : {other.code}"
        return Value(code, kind, Rank.CHOICE, narrow=one.narrow and other.narrow)

    def _first_that_decides(self, values: list[Value], all_: bool) -> Value:
        if all(value.type == types.boolean for value in values):
            return connect(values, all_)
        first, again = self._once(values[0])
        rest = values[1] if len(values) == 2 else self._first_that_decides(values[1:], all_)
        return self._choose(convert(first, types.boolean), *((rest, again) if all_ else (again, rest)))

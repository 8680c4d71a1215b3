"""A kernel, for one list of argument types, as a Java method."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types

from personas.bot.java.translator.expressions import Expressions
from personas.bot.java.translator.layout import Statement, declare, leaves, lines_of, mentions
from personas.bot.java.translator.members import Members
from personas.bot.java.translator.operations import OPERATORS, binary, deny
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
    is_number,
    is_whole,
    literal,
    loaded,
    stored,
    unify,
)
from personas.errors import PersonasError

Types = dict[str, Type]


class UntranslatableKernel(PersonasError):
    """Says which kernel, and where."""


@cache
def _source(function: Callable[..., Any]) -> tuple[ast.FunctionDef, list[str]]:
    lines = inspect.getsourcelines(function)[0]
    tree = ast.parse(textwrap.dedent("".join(lines))).body[0]
    assert isinstance(tree, ast.FunctionDef)
    return tree, lines


def _harmless(remark: str) -> str:
    """Java reads escapes even in comments, and before release 18 reads files in the machine's own encoding."""
    return remark.replace("\\", "/").replace("*/", "* /").encode("ascii", "replace").decode()


def _merge(*paths: Types) -> Types:
    names = dict.fromkeys(name for path in paths for name in path)
    return {name: unify(*(path[name] for path in paths if name in path)) for name in names}


class Method(Expressions):
    """Translates again and again, until the types of the variables and of the result stop widening."""

    def __init__(self, program: Members, function: Callable[..., Any], arguments: tuple[Type, ...]) -> None:
        super().__init__(program, function)
        self._tree, self._lines = _source(function)
        self._parameters = dict(zip((argument.arg for argument in self._tree.args.args), arguments, strict=True))
        self._looped: dict[ast.stmt, Types] = {}  # the types with which each loop goes round again
        self._jumps: list[Types] = []  # the types at each `break` and `continue` of the present loop
        self._results: list[Type] = []
        self.result: Type = types.none
        try:
            self._body = self._settle()
        except Untranslatable as error:
            where = f"{inspect.getsourcefile(function)}, line {function.__code__.co_firstlineno + self.line - 1}"
            raise UntranslatableKernel(f"{function.__name__} ({where}) has no Java translation: {error}") from None

    def text(self, name: str) -> str:
        parameters = []
        for parameter, kind in self._parameters.items():
            java = camel_case(parameter)
            if self.program.java_type(kind) != self.program.java_type(self.declared[parameter]):
                self._body[:0] = self._assign_variable(parameter, Value(f"{java}Given", kind))
                java += "Given"
            parameters += [f"{java_type} {part}" for part, java_type in self.program.parts(java, kind)]
        for variable, kind in self.declared.items():
            for part, java_type in self.program.parts(camel_case(variable), kind):
                if f"{java_type} {part}" not in parameters:
                    declare(self._body, part, java_type)
        head = f"static {self.program.java_type(self.result)} {name}({', '.join(parameters)})"
        remark = [f" * {line}".rstrip() for line in _harmless(ast.get_docstring(self._tree) or "").splitlines()]
        remark = [f"/**{remark[0][2:]} */"] if len(remark) == 1 else ["/**", *remark, " */"] if remark else []
        return "\n".join([*remark, *lines_of([Statement(head, self._body)])])

    def _settle(self) -> list[Statement]:
        self.declared = dict(self._parameters)
        while True:
            own = self.function.__code__.co_varnames
            self.declared = {name: kind for name, kind in self.declared.items() if name in own}
            before = dict(self.declared), dict(self._looped), self.result
            self.now, self._results = dict(self._parameters), []
            body = self._block(self._tree.body[ast.get_docstring(self._tree) is not None :])[0]
            self.result = unify(*self._results or [types.none])
            if before == ({n: kind for n, kind in self.declared.items() if n in own}, self._looped, self.result):
                return body

    def _block(self, nodes: list[ast.stmt]) -> tuple[list[Statement], bool]:
        """Its statements, and whether numba thinks that its end can be reached.

        Code that the fixed values rule out is still typed, since it has a say in the types of the rest.
        """
        block: list[Statement] = []
        for node in nodes:
            self.line = node.lineno
            statements, goes_on = self._statement(node)
            if statements and not leaves(block):
                block += self._remarks(node) + statements
            if not goes_on:
                return block, False
        return block, True

    def _remarks(self, node: ast.stmt) -> list[Statement]:
        first = node.lineno - 1
        while self._lines[first - 1].lstrip().startswith("#"):
            first -= 1
        return [Statement("//" + _harmless(line.strip()[1:])) for line in self._lines[first : node.lineno - 1]]

    def _statement(self, node: ast.stmt) -> tuple[list[Statement], bool]:
        match node:
            case ast.Pass():
                return [], True
            case ast.Expr(ast.Call() as call):
                code = self.evaluate(call).code
                return [Statement(f"{code};")] if code else [], True
            case ast.Assign(targets, value):
                return self._assign_all(targets, self.evaluate(value)), True
            case ast.AnnAssign(target, _, ast.expr() as value):
                return self._assign(target, self.evaluate(value)), True
            case ast.AugAssign(target, symbol, value):
                return self._update(target, symbol, self.evaluate(value)), True
            case ast.If(test, body, otherwise):
                return self._branch(self.condition(test), body, otherwise)
            case ast.While(orelse=[]) | ast.For(orelse=[]):
                return self._loop(node), True
            case ast.Break() | ast.Continue():
                self._jumps.append(dict(self.now))
                return [Statement(f"{ast.unparse(node)};")], False
            case ast.Return(None):
                return [Statement("return;")], False
            case ast.Return(ast.expr() as result):
                found = self.evaluate(result)
                self._results.append(found.type)
                if found.start:
                    raise Untranslatable("returning a slice")
                if found.type == types.none:
                    return [Statement(f"{found.code};"), Statement("return;")], False
                kind = found.type if self.result == types.none else unify(self.result, found.type)
                return [Statement(f"return {self.program.coerce(found, kind).code};")], False
        raise Untranslatable(f"`{ast.unparse(node).splitlines()[0]}`")

    def _branch(self, test: Value, body: list[ast.stmt], otherwise: list[ast.stmt]) -> tuple[list[Statement], bool]:
        before, blocks, ends = self.now, [], []
        for nodes in body, otherwise:
            self.now = dict(before)
            block, goes_on = self._block(nodes)
            blocks.append(block)
            ends += [self.now] * goes_on
        self.now = _merge(*ends)
        if test.known is not None:
            return blocks[not test.known], bool(ends)
        if not any(blocks) and not self.program.calls(test.code):
            return [], bool(ends)
        if not blocks[0]:
            test, blocks = deny(test), blocks[::-1]
        return [Statement(f"if ({test.code})", blocks[0])] + [Statement("else", blocks[1])] * bool(blocks[1]), bool(
            ends
        )

    def _loop(self, node: ast.While | ast.For) -> list[Statement]:
        outer = self._jumps, dict(self.counters)
        if isinstance(node, ast.For):
            head, item = self._loop_head(node)
        entry = _merge(self.now, self._looped.get(node, {}))
        self.now, self._jumps = dict(entry), []
        if isinstance(node, ast.For):
            first = self._assign(node.target, item) if item else []
        else:
            test = self.condition(node.test)
            head, first = f"while ({test.code})", []
        body, goes_on = self._block(node.body)
        self.now = _merge(entry, *self._jumps, *[self.now] * goes_on)
        self._looped[node] = {
            name: kind for name, kind in self.now.items() if name in self.function.__code__.co_varnames
        }
        self._jumps, self.counters = outer
        return [] if head == "while (false)" else [Statement(head, first + body)]

    def _loop_head(self, node: ast.For) -> tuple[str, Value | None]:
        """The head, and the value that the body must first give to the loop's target."""
        stem = camel_case(node.target.id) if isinstance(node.target, ast.Name) else "item"
        if not (isinstance(node.iter, ast.Call) and self.outside(node.iter.func) is range):
            items = self.evaluate(node.iter)
            if not isinstance(items.type, ArrayOf | TupleOf) or items.start:
                raise Untranslatable(f"a loop over `{ast.unparse(node.iter)}`")
            kind, in_array = items.type.item, isinstance(items.type, ArrayOf)
            name = self._loop_variable(f"each{stem.title()}")
            head = f"for ({self.program.java_type(kind, stored=in_array)} {name} : {items.code})"
            return head, loaded(name, kind) if in_array else Value(name, kind)
        bounds = [self.evaluate(argument) for argument in node.iter.args]
        start, stop, step = [literal(0), *bounds, literal(1)] if len(bounds) == 1 else [*bounds, literal(1)][:3]
        if not step.known:
            raise Untranslatable("a range whose step is not a constant")
        # numba counts in the type that the bounds share, and in 32 bits if they all fit.
        kind = unify(*(bound.type for bound in bounds))
        kind = kind if kind in (types.int64, types.uint64) else types.int32
        plain = kind == types.int64 and self._only_counts(node)
        name = stem if plain and stem != "unused" else self._loop_variable("count" if plain else f"each{stem.title()}")
        if plain:
            self.counters[ast.unparse(node.target)] = name
        setting, end = f"int {name} = {as_int(start).code}", as_int(stop)
        if stop.known is None:  # Python reads it once
            end = Value(self._loop_variable(f"{name}End"), types.int64)
            setting += f", {end.code} = {as_int(stop).code}"
        test = f"{name} {'<' if step.known > 0 else '>'} {end.within(Rank.SHIFT)}"
        advance = {1: "++", -1: "--"}.get(step.known, f" += {step.code}")
        return f"for ({setting}; {test}; {name}{advance})", None if plain else Value(name, kind, narrow=True)

    def _loop_variable(self, stem: str) -> str:
        """A name that no variable and no enclosing loop has."""
        taken = {*self.counters.values(), *map(camel_case, self.function.__code__.co_varnames)}
        name = next(name for name in (stem, *(f"{stem}{number}" for number in range(2, 99))) if name not in taken)
        self.counters[f"<{name}>"] = name
        return name

    def _only_counts(self, loop: ast.For) -> bool:
        """Whether the loop's variable is set only by loops over ranges, and read only inside them."""
        name = ast.unparse(loop.target)
        uses = {node for node in ast.walk(self._tree) if isinstance(node, ast.Name) and node.id == name}
        for node in ast.walk(self._tree):
            if isinstance(node, ast.For) and node.target in uses and ast.unparse(node.iter).startswith("range("):
                inside = uses.intersection(inner for statement in node.body for inner in ast.walk(statement))
                uses -= {node.target, *(use for use in inside if isinstance(use.ctx, ast.Load))}
                if name != "_" and any(isinstance(use.ctx, ast.Store) for use in inside):
                    return False
        return (name == "_" or not uses) and name not in self._parameters

    def _assign_all(self, targets: list[ast.expr], value: Value) -> list[Statement]:
        before: list[Statement] = []
        if len(targets) > 1 and value.known is None:
            before, value = self._hold(value, "value")
        return before + [statement for target in targets for statement in self._assign(target, value)]

    def _hold(self, value: Value, stem: str) -> tuple[list[Statement], Value]:
        name = self.temporary(stem, value.type)
        return self._assign_variable(name, value), self.variable(name)

    def _assign(self, target: ast.expr, value: Value) -> list[Statement]:
        if isinstance(target, ast.Name):
            return self._assign_variable(target.id, value)
        if isinstance(target, ast.Tuple):
            return self._unpack(target.elts, value)
        place = self.place(target)
        before: list[Statement] = []
        if not place.storage or isinstance(place.type, ArrayOf):
            raise Untranslatable(f"an assignment to `{ast.unparse(target)}`")
        if "[" in place.code and self.program.calls(value.code):  # Python finds the value before the place
            before, value = self._hold(value, "value")
        if isinstance(place.type, RecordOf):
            return [*before, Statement(self.program.copy(place, value))]
        return [*before, Statement(f"{place.storage} = {stored(value, place.type)};")]

    def _assign_variable(self, name: str, value: Value) -> list[Statement]:
        self.now[name] = value.type
        kinds = self.declared.get(name, value.type), value.type
        self.declared[name] = kind = types.int64 if all(map(is_whole, kinds)) else unify(*kinds)
        value = self.program.coerce(value, kind)
        parts = zip(self.program.parts(camel_case(name), kind), (value, value.start), strict=False)
        return [
            Statement(f"{java} = {part.code};", sets="" if mentions(part.code, java) else java)
            for (java, _), part in parts
            if part
        ]

    def _unpack(self, targets: list[ast.expr], value: Value) -> list[Statement]:
        if not isinstance(value.type, TupleOf) or len(targets) != len(value.type.items):
            raise Untranslatable("only a tuple of the same length can be unpacked")
        before: list[Statement] = []
        if not value.items and not value.code.isidentifier():
            before, value = self._hold(value, "found")
        values = self.items(value)
        # A value is held if an assignment before its own could change it, and so is any call that must precede it.
        changed = [any(self._changes(t, item) for t in targets[:at]) for at, item in enumerate(values)]
        for at, item in enumerate(values):
            if changed[at] or (any(changed[at:]) and any(self.program.calls(other.code) for other in values)):
                held, values[at] = self._hold(item, "next")
                before += held
        return before + [part for pair in zip(targets, values, strict=True) for part in self._assign(*pair)]

    def _changes(self, target: ast.expr, value: Value) -> bool:
        if isinstance(target, ast.Name):
            return mentions(f"{value.code} {value.start.code if value.start else ''}", camel_case(target.id))
        if isinstance(target, ast.Tuple):
            return any(self._changes(part, value) for part in target.elts)
        place = self.place(target)
        if value.known is not None or value.code.isidentifier():
            return False
        if self.program.calls(value.code) or not is_number(place.type):
            return True
        return (
            "[" in value.code if isinstance(target, ast.Subscript) else place.storage.rpartition(".")[2] in value.code
        )

    def _update(self, target: ast.expr, symbol: ast.operator, value: Value) -> list[Statement]:
        before: list[Statement] = []
        if isinstance(target, ast.Subscript) and self.program.calls(self.evaluate(target.slice).code):
            # The index is found once, though the element is both read and written.
            before, index = self._hold(self.evaluate(target.slice), "index")
            target = ast.Subscript(target.value, ast.Name(index.code, lineno=self.line), lineno=self.line)
        old = self.evaluate(target)
        new = binary(symbol, old, value)
        assigned, sign = self._assign(target, new), OPERATORS[type(symbol)][1]
        name = camel_case(target.id) if isinstance(target, ast.Name) else old.storage
        # Java's `a += b` casts the sum back to the type of `a`, as storing it does.
        if old.code == name and new.code.startswith(f"{name} {sign} "):
            operand = new.code.removeprefix(f"{name} {sign} ")
            assigned = [Statement(f"{name} {sign}= {value.code if operand == f'({value.code})' else operand};")]
        elif self.program.calls(old.code):
            raise Untranslatable("this update would repeat a call")
        return before + assigned

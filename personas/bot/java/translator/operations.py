"""Operators and library functions. numba says which types each one takes and gives, without compiling anything."""

import ast
import math
import operator
from collections.abc import Callable
from dataclasses import replace
from functools import cache, reduce
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.core.registry import cpu_target

from personas.bot.java.translator.values import (
    Rank,
    Type,
    Untranslatable,
    Value,
    as_long,
    convert,
    is_number,
    is_whole,
    literal,
    primitive,
    unify,
)

OPERATORS: dict[type, tuple[Callable[[Any, Any], Any], str, int]] = {
    ast.Add: (operator.add, "+", Rank.SUM),
    ast.Sub: (operator.sub, "-", Rank.SUM),
    ast.Mult: (operator.mul, "*", Rank.PRODUCT),
    ast.Div: (operator.truediv, "/", Rank.PRODUCT),
    ast.FloorDiv: (operator.floordiv, "Math.floorDiv", Rank.ATOM),
    ast.Mod: (operator.mod, "Math.floorMod", Rank.ATOM),
    ast.Pow: (operator.pow, "raised", Rank.ATOM),
    ast.LShift: (operator.lshift, "<<", Rank.SHIFT),
    ast.RShift: (operator.rshift, ">>", Rank.SHIFT),
    ast.BitAnd: (operator.and_, "&", Rank.BIT_AND),
    ast.BitOr: (operator.or_, "|", Rank.BIT_OR),
    ast.BitXor: (operator.xor, "^", Rank.BIT_XOR),
    ast.Eq: (operator.eq, "==", Rank.EQUAL),
    ast.NotEq: (operator.ne, "!=", Rank.EQUAL),
    ast.Lt: (operator.lt, "<", Rank.ORDER),
    ast.LtE: (operator.le, "<=", Rank.ORDER),
    ast.Gt: (operator.gt, ">", Rank.ORDER),
    ast.GtE: (operator.ge, ">=", Rank.ORDER),
}
_UNSIGNED = {">>": ">>>", "Math.floorDiv": "Long.divideUnsigned", "Math.floorMod": "Long.remainderUnsigned"}
_ON_FRACTIONS = {"Math.floorDiv": "quotientOf", "Math.floorMod": "remainderOf"}
_MOST_EXPONENT = 0x10000  # beyond it numba no longer multiplies, and asks the system
_MATH = {
    **dict.fromkeys([math.sqrt, np.sqrt], "sqrt"),
    **dict.fromkeys([math.floor, np.floor], "floor"),
    **dict.fromkeys([math.ceil, np.ceil], "ceil"),
    **dict.fromkeys([round, np.rint], "rint"),
    math.copysign: "copySign",
    abs: "abs",
}


@cache
def _signature(function: Any, *kinds: Type) -> Any:
    context = cpu_target.typing_context
    context.refresh()
    if not all(map(is_number, kinds)):
        raise Untranslatable(f"{function.__name__} works only on numbers")
    if found := context.resolve_function_type(context.resolve_value_type(function), kinds, {}):
        return found
    raise Untranslatable(f"{function.__name__} does not take {kinds}")


def binary(symbol: ast.AST, left: Value, right: Value) -> Value:
    known = left.known is not None and right.known is not None
    if isinstance(symbol, ast.Pow):
        return literal(left.known**right.known) if known else _power(left, right)
    if type(symbol) not in OPERATORS:
        raise Untranslatable(f"the operator {type(symbol).__name__}")
    function, java, rank = OPERATORS[type(symbol)]
    signature = _signature(function, left.type, right.type)
    result, whole = signature.return_type, is_whole(signature.return_type)
    operands = (result, result) if whole or java == "/" else signature.args
    one, other = convert(left, operands[0]), convert(right, operands[1])
    # Java widens an operand by itself if the other is a double.
    if left.type == types.float64 and right.type not in (types.uint64, types.boolean) and other.known is None:
        other = right
    elif right.type == types.float64 and left.type not in (types.uint64, types.boolean) and one.known is None:
        one = left
    if operands[0] == types.uint64:
        java = _UNSIGNED.get(java, java)
        if rank == Rank.ORDER:
            one, other = Value(f"Long.compareUnsigned({one.code}, {other.code})", types.int64), literal(0)
    if whole and (rank == Rank.SHIFT or (java == "*" and other.narrow)):
        one = as_long(one)
    value = function(left.known, right.known) if known and result in (types.boolean, types.int64) else None
    if rank == Rank.ATOM:
        if not whole:
            return Value(f"{_ON_FRACTIONS[java]}({convert(left, result).code}, {convert(right, result).code})", result)
        return Value(f"{java}({as_long(one).code}, {as_long(other).code})", result, known=value)
    # Few people remember how the bitwise operators rank.
    least = (Rank.UNARY,) * 2 if Rank.BIT_OR <= rank <= Rank.BIT_AND or rank == Rank.SHIFT else (rank, rank + 1)
    code = f"{one.within(least[0])} {java} {other.within(least[1])}"
    return Value(code, result, rank, value, narrow=whole and one.narrow and other.narrow)


def _power(base: Value, exponent: Value) -> Value:
    if exponent.known is None or not is_whole(exponent.type) or not 0 <= exponent.known <= _MOST_EXPONENT:
        raise Untranslatable("a power whose exponent is not a constant whole number, from 0 up")
    kind = _signature(operator.pow, base.type, exponent.type).return_type
    return Value(f"raised({as_long(convert(base, kind)).code}, {exponent.known})", kind)


def negate(value: Value) -> Value:
    value = convert(value, _signature(operator.neg, value.type).return_type)
    known = None if value.known is None else -value.known
    return Value(f"-{value.within(Rank.ATOM)}", value.type, Rank.UNARY, known, value.narrow)


def deny(value: Value) -> Value:
    value = convert(value, types.boolean)
    if value.known is not None:
        return literal(not value.known)
    return Value(f"!{value.within(Rank.UNARY)}", types.boolean, Rank.UNARY)


def connect(values: list[Value], all_: bool) -> Value:
    """`and` or `or` of conditions, without those that are settled."""
    kept = []
    for value in (convert(value, types.boolean) for value in values):
        if value.known is None:
            kept.append(value)
        elif value.known != all_:
            if not any("(" in earlier.code for earlier in kept):  # a call may do more than answer
                return literal(value.known)
            kept.append(literal(value.known))
            break
    if len(kept) < 2:
        return kept[0] if kept else literal(all_)
    code = (" && " if all_ else " || ").join(value.within(Rank.BIT_OR) for value in kept)
    return Value(code, types.boolean, Rank.AND if all_ else Rank.OR)


def _extreme(name: str, one: Value, other: Value) -> Value:
    kind = unify(one.type, other.type)
    one, other = convert(one, kind), convert(other, kind)
    if kind == types.uint64:
        name += "Unsigned"
    return Value(f"{name}({one.code}, {other.code})", kind)


def library_call(function: Any, arguments: list[Value]) -> Value:
    if function in (min, max) and len(arguments) > 1:
        return reduce(lambda one, other: _extreme(function.__name__, one, other), arguments)
    if isinstance(function, type) and issubclass(function, np.number | np.bool_):
        return convert(arguments[0], from_dtype(np.dtype(function)))
    if function is int and arguments[0].type != types.uint64:
        return convert(
            arguments[0], types.int64
        )  # numba keeps a narrow type, which an intrinsic's twin does not expect
    if function not in (int, float, bool, *_MATH) or (function is round and len(arguments) > 1):
        raise Untranslatable(f"a call of {getattr(function, '__name__', function)}")
    signature = _signature(function, *(argument.type for argument in arguments))
    result = signature.return_type
    if function not in _MATH or (function is abs and is_whole(result) and not result.signed):
        return convert(arguments[0], result)
    if function is round and is_whole(arguments[0].type):
        return convert(arguments[0], result)
    exact = function in (abs, math.copysign)  # Java has these for each type, and the rest only for doubles
    codes = [convert(argument, result if exact else types.float64).code for argument in arguments]
    called = Value(f"Math.{_MATH[function]}({', '.join(codes)})", result if exact else types.float64)
    return replace(convert(called, result), narrow=function is abs and arguments[0].narrow)


def _library() -> dict[str, str]:
    methods = {}
    for name, sign in ("min", "<"), ("max", ">"):
        # Java's own differ from Python's on NaN and on zeros of both signs.
        methods[name] = "\n".join(
            f"static {kind} {name}({kind} a, {kind} b) {{ return b {sign} a ? b : a; }}"
            for kind in map(primitive, (types.int64, types.float32, types.float64))
        )
        methods[f"{name}Unsigned"] = (
            f"static long {name}Unsigned(long a, long b) {{ return Long.compareUnsigned(b, a) {sign} 0 ? b : a; }}"
        )
    for kind in "float", "double":
        methods[f"{kind}OfUnsigned"] = (
            f"static {kind} {kind}OfUnsigned(long a) {{ return a >= 0 ? a : 2 * ({kind}) ((a >>> 1) | (a & 1)); }}"
        )
    methods["raised"] = "\n".join(map(_raised, ("long", "float", "double")))
    methods["remainderOf"] = "\n".join(map(_remainder, ("float", "double")))
    methods["quotientOf"] = "\n".join(map(_quotient, ("float", "double")))
    for kind, parser in ("float", "Float.parseFloat"), ("double", "Double.parseDouble"), ("long", "Long.parseLong"):
        methods[f"{kind}sOf"] = _table_reader(kind, parser)
    return methods | {
        f"{kind}sOf": _table_reader(kind, f"({kind}) Long.parseLong") for kind in ("byte", "short", "int")
    }


def _raised(kind: str) -> str:
    """By squaring, which rounds as numba does."""
    return f"""static {kind} raised({kind} base, int exponent) {{
    {kind} product = 1;
    for (; exponent != 0; exponent >>= 1, base *= base) {{
        product *= (exponent & 1) == 0 ? 1 : base;
    }}
    return product;
}}"""


def _remainder(kind: str) -> str:
    """Python's has the sign of the divisor, and Java's that of the dividend."""
    return f"""static {kind} remainderOf({kind} a, {kind} b) {{
    {kind} rest = a % b;
    return rest == 0 ? Math.copySign(rest, b) : (rest < 0) == (b < 0) ? rest : rest + b;
}}"""


def _quotient(kind: str) -> str:
    return f"""static {kind} quotientOf({kind} a, {kind} b) {{
    {kind} rest = a % b, nearly = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
    {kind} whole = ({kind}) Math.floor(nearly);
    return b == 0 ? a / b : nearly == 0 ? 0 * a / b : nearly - whole > 0.5 ? whole + 1 : whole;
}}"""


def _table_reader(kind: str, parser: str) -> str:
    return f"""static {kind}[] {kind}sOf(String... lines) {{
    String[] words = String.join(" ", lines).split(" ");
    {kind}[] table = new {kind}[words.length];
    for (int index = 0; index < words.length; index++) {{
        table[index] = {parser}(words[index]);
    }}
    return table;
}}"""


LIBRARY = _library()  # the Java methods that translations may call, by name

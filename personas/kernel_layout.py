"""Records whose fields get their places only when an entry is linked.

Nearly every kernel takes the whole brain. With its layout compiled in, one new gene would outdate them all.
"""

from collections.abc import Collection, Iterable
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.np import arrayobj

_names: dict[Any, str] = {}  # by numba's type
_fields: dict[str, tuple[int, Any]] = {}  # the offset and the type, by the symbol that stands for the offset


def _laid_out(fields: dict[str, Any], late: Collection[str], room: int) -> np.dtype:
    early = np.dtype([field for field in fields.items() if field[0] not in late], align=True)
    placed = np.dtype(
        [*((name, fields[name]) for name in early.names or ()), *((n, fields[n]) for n in late)], align=True
    )
    size = max(early.itemsize + room, placed.itemsize)
    assert placed.fields is not None
    offsets = [placed.fields[name][1] for name in fields]
    layout = {"names": list(fields), "formats": list(fields.values()), "offsets": offsets, "itemsize": size + -size % 8}
    return np.dtype(layout, align=True)  # type: ignore[call-overload]


def extensible(name: str, late: Collection[str] = (), room: int = 0, /, **fields: Any) -> np.dtype:
    """Like `jit.record`, for one that gains and loses fields as parts are written. No other may have its name.

    The `late` fields lie behind the others. While they fit in `room` bytes, nothing else moves, not even the end, so
    machine code that was made without them stays good.
    """
    dtype = _laid_out(fields, late, room)
    kind = numba.from_dtype(dtype)
    _names[kind] = name
    _fields.update({f"{name}:{field}": (kind.offset(field), kind.typeof(field)) for field in kind.fields})

    def with_late_offset(builder: Any, field: str) -> Any:
        symbol, module = f"{name}:{field}", builder.module
        offset = module.globals.get(symbol) or ir.GlobalVariable(module, ir.IntType(64), symbol)
        offset.global_constant = True
        return SimpleNamespace(offset=lambda _: builder.load(offset), typeof=kind.typeof, aligned=True)

    @lower_getattr_generic(kind)
    def read(context: Any, builder: Any, _: Any, record: Any, field: str) -> Any:
        return arrayobj.record_getattr(context, builder, with_late_offset(builder, field), record, field)

    @lower_setattr_generic(kind)
    def write(context: Any, builder: Any, assigned: Any, values: Any, field: str) -> None:
        late = SimpleNamespace(args=(with_late_offset(builder, field), assigned.args[1]))
        arrayobj.record_setattr(context, builder, late, values, field)

    return dtype


def type_name(kind: Any) -> str:
    """All that a translation depends on in a type."""
    return str(_names.get(kind, kind.name))


def entry_type_name(kind: Any) -> str:
    """With the `layout_of` the fields that it uses, all that an entry's machine code depends on in a type."""
    name = str(kind.name)
    for record in reversed(_names):  # the outermost first
        name = name.replace(record.name, f"{_names[record]} of {record.size} bytes")
    return name


def holds_extensible(kind: Any) -> bool:
    return any(record.name in kind.name for record in _names)


def fields_used(module: Any) -> set[tuple[str, str]]:
    return {(each.name, type_name(_fields[each.name][1])) for each in module.global_variables if each.name in _fields}


def still_exist(fields: set[tuple[str, str]]) -> bool:
    return all(symbol in _fields and type_name(_fields[symbol][1]) == kind for symbol, kind in fields)


def layout_of(symbols: Iterable[str]) -> dict[str, tuple[int, str]]:
    """The offset and the whole type of those of the fields that still exist."""
    return {name: (_fields[name][0], entry_type_name(_fields[name][1])) for name in symbols if name in _fields}


def link_offsets(module: Any) -> list[str]:
    symbols = [symbol for symbol, _ in sorted(fields_used(module))]
    module.link_in(llvm.parse_assembly("".join(f'@"{name}" = constant i64 {_fields[name][0]}\n' for name in symbols)))
    for symbol in symbols:
        module.get_global_variable(symbol).linkage = "internal"
    return symbols

"""Runs kernels as plain Python when NUMBA_DISABLE_JIT=1, so that a debugger can step through the very same battle."""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


class _Single(np.float32):
    """Beside a Python number NumPy keeps single precision, where compiled code widens to double."""


def _widening(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(one: Any, other: Any) -> Any:
        if isinstance(one, np.float32) and isinstance(other, np.float32):
            return _shown(operation(np.float32(one.item()), np.float32(other.item())))
        return operation(np.float64(one), np.float64(other))

    return apply


for _name in "add", "sub", "mul", "truediv", "lt", "le", "gt", "ge":
    _apply = _widening(getattr(operator, _name))
    setattr(_Single, f"__{_name}__", _apply)
    setattr(_Single, f"__r{_name}__", lambda self, other, apply=_apply: apply(other, self))


class _Data:
    """An array or a record, as a kernel sees it: a record's fields are its only attributes."""

    def __init__(self, data: Any) -> None:
        vars(self)["_data"] = data

    def __getitem__(self, key: Any) -> Any:
        return _shown(self._data[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        self._data[key] = value._data if isinstance(value, _Data) else value

    def __getattr__(self, name: str) -> Any:
        if name not in self.__dir__():
            raise AttributeError(f"the record has no field {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> tuple[str, ...]:
        return self._data.dtype.names or ()

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return repr(self._data)


def _shown(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.void):
        return _Data(value)
    if isinstance(value, np.float32):
        return _Single(value)
    # Compiled code reckons in 64 bits, so a byte or a flag must not overflow here.
    return value.item() if isinstance(value, np.bool | np.integer) and not isinstance(value, np.uint64) else value


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*map(_shown, arguments))

    return call

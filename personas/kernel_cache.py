"""A disk cache for compiled kernels that is never stale.

numba checks only the file that defines a function, so it keeps serving a caller whose callee was edited. Here a kernel
is filed under a hash of its code and of every value and kernel that it names, however indirectly. How those were
imported makes no difference, and an edit to anything else costs no compile.
"""

import contextlib
import dis
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from personas import part_files

_KEPT_SECONDS = 14 * 24 * 3600  # since the last use, so that checkouts which share a cache do not evict each other
_LIBRARIES = {"builtins", "llvmlite", "math", "numba", "numpy"}  # known by their versions


def cache_folder() -> Path:
    return Path(os.environ.get("PERSONAS_CACHE") or user_cache_path("personas", appauthor=False))


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


def fingerprint(value: Any, names: tuple[str, ...] = (), within: tuple[object, ...] = ()) -> object:
    """All that compiled code can take from a value. `names` are the attributes that it may ask for."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.strides, digest(value.tobytes())
    if isinstance(value, tuple):
        return type(value).__name__, getattr(value, "_fields", ()), [fingerprint(item, names, within) for item in value]
    value = getattr(value, "py_func", value)
    if not isinstance(value, FunctionType | ModuleType | type):
        return repr(value)
    home = value.__name__ if isinstance(value, ModuleType) else value.__module__
    if home.partition(".")[0] in _LIBRARIES or value in within:
        return home, value.__name__
    if isinstance(value, FunctionType):
        return _function_fingerprint(value)
    return [fingerprint(getattr(value, name, None), names, (*within, value)) for name in names]


def _nested(code: CodeType) -> list[CodeType]:
    return [code, *(each for inner in code.co_consts if isinstance(inner, CodeType) for each in _nested(inner))]


@cache
def _function_fingerprint(function: FunctionType) -> str:
    codes = _nested(function.__code__)
    names = tuple(name for code in codes for name in code.co_names)
    steps = [step for code in codes for step in dis.get_instructions(code)]
    values = [function.__globals__.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    values += [function.__defaults__, *vars(function).values()]
    if function.__code__.co_filename in part_files.MODULES:  # its lines are compiled into its error messages
        values += [(code.co_filename, code.co_firstlineno, code.co_linetable) for code in codes]
    return digest(
        function.__module__,
        function.__qualname__,
        [(code.co_code, code.co_argcount, code.co_varnames) for code in codes],
        [constant for code in codes for constant in code.co_consts if not isinstance(constant, CodeType)],
        names,
        [fingerprint(value, names) for value in values],
    )


def load(key: str) -> Any:
    """None if it is missing or damaged."""
    path = cache_folder() / "kernels" / key
    try:
        content = path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return pickle.loads(content[32:]) if content[:32] == hashlib.sha256(content[32:]).digest() else None


def save(key: str, value: object) -> None:
    """A full or read-only disk costs the next start a compile; it must not cost this one its run."""
    folder, content = cache_folder() / "kernels", pickle.dumps(value)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(hashlib.sha256(content).digest() + content)
        os.replace(file.name, folder / key)
        prune(folder)
    except OSError as error:
        _say_once(
            f"The compiled kernels cannot be kept in {folder} ({error.strerror}), so every start compiles them. "
            "Set PERSONAS_CACHE to a folder that can be written."
        )


@cache
def prune(folder: Path) -> None:
    for path in folder.iterdir():
        with contextlib.suppress(OSError):  # another process may be pruning too
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def announce_compile(users: bool) -> None:
    _say_once("Compiling your parts." if users else "Compiling the battle kernels, which takes up to half a minute.")


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)

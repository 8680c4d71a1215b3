"""A disk cache for compiled kernels that is never stale.

numba checks only the file that defines a function, so it keeps serving a caller whose callee was edited. Here the key
is a hash of that file and of every project file that it imports, however indirectly.
"""

import ast
import contextlib
import hashlib
import inspect
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, config
from numba.misc.appdirs import user_cache_dir


def cache_folder() -> Path:
    return Path(os.environ.get("PERSONAS_CACHE") or user_cache_dir("personas", appauthor=False))


def _imported_names(source: bytes) -> Iterator[str]:
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def _read_module(file: Path, root: Path, packages: frozenset[str]) -> tuple[bytes, list[Path]]:
    source = file.read_bytes()
    stems = [root.joinpath(*name.split(".")) for name in _imported_names(source) if name.split(".")[0] in packages]
    paths = [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py")]
    # Matching the listing keeps the class `Brain` from naming brain.py where file names ignore case.
    return source, [path for path in paths if path.is_file() and path.name in os.listdir(path.parent)]


def source_hash(function: Callable[..., Any]) -> str:
    file = Path(inspect.getfile(function))
    module = function.__module__.split(".")
    root = file.parents[len(module) - (file.name != "__init__.py")]
    packages = frozenset({module[0], "personas", "soak"})
    sources: dict[Path, bytes] = {}
    pending = [file]
    while pending:
        path = pending.pop()
        if path not in sources:
            sources[path], imported = _read_module(path, root, packages)
            pending += imported
    digest = hashlib.sha256(repr((numba.__version__, np.__version__, config.BOUNDSCHECK)).encode())
    for path in sorted(sources):
        digest.update(hashlib.sha256(sources[path]).digest())
    return digest.hexdigest()[:20]


class _Locator(caching._CacheLocator):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._hash = source_hash(function)

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":
        return cls(py_func)

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / self._hash)

    def get_source_stamp(self) -> str:
        return self._hash

    def get_disambiguator(self) -> str:
        return "kernel"


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class KernelCache(caching.FunctionCache):
    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            compiled = super().load_overload(sig, target_context)
        except (OSError, EOFError, pickle.UnpicklingError):
            compiled = None
            with contextlib.suppress(OSError):
                self.flush()  # or a damaged index would stop the new code from being saved
        if compiled is None:
            _announce_compile()
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        # A full or read-only disk costs the next start a compile; it must not cost this one its run.
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


@cache
def _announce_compile() -> None:
    print("Compiling the battle kernels, which takes about a minute. Later starts reuse them.", file=sys.stderr)

"""The user's own files of guns and movers: which they are, running them, and placing an error in them.

They are named in the environment, so that worker processes load the same ones. Nothing else ever names one.
"""

import ast
import hashlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from personas.errors import PersonasError

VARIABLE = "PERSONAS_PARTS"

MODULES: dict[str, ModuleType] = {}  # those that were named, and the neighbours that they imported, by file


@dataclass(frozen=True)
class Place:
    file: str
    line: int | None

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class PartError(PersonasError):
    """A mistake in a user's part. It begins with the file and the line."""


def use_parts(*paths: str | Path) -> None:
    """Adds the guns and movers in these files or folders. Call it before anything that needs a genome or a battle."""
    wanted = list(dict.fromkeys([*_named(), *map(_existing, paths)]))
    if load.cache_info().currsize and wanted != _named():
        raise PersonasError(
            f"the brain is already built: name the parts before anything else is used, or in {VARIABLE}"
        )
    os.environ[VARIABLE] = os.pathsep.join(map(str, wanted))


def _named() -> list[Path]:
    paths = filter(str.strip, os.environ.get(VARIABLE, "").split(os.pathsep))
    return list(dict.fromkeys(map(_existing, paths)))


def _existing(name: str | Path) -> Path:
    path = Path(os.path.expanduser(str(name).strip())).resolve()
    if not (str(name).strip() and path.exists()):
        raise PersonasError(f"there is no file or folder of parts {str(name)!r} (from --parts or {VARIABLE})")
    if path.is_file() and path.suffix != ".py":
        raise PersonasError(f"{name} is not a file of parts, whose name ends in .py")
    return path


@cache
def load() -> dict[Path, list[ModuleType]]:
    """The modules of each file or folder that was named."""
    if _named():
        os.environ[VARIABLE] = os.pathsep.join(map(str, _named()))  # a child may run in another folder
    return {
        path: [_run(file) for file in (sorted(path.glob("[!._]*.py")) if path.is_dir() else [path])]
        for path in _named()
    }


def _run(file: Path) -> ModuleType:
    """Under its own name if that is free, so that a neighbour which imports it gets the same module."""
    if str(file) not in MODULES:
        with located(), _importing_from(file.parent):
            found = file.stem.isidentifier() and file.stem not in sys.modules and importlib.util.find_spec(file.stem)
            name = file.stem if found and found.origin == str(file) else f"{file.stem}_part_{len(MODULES)}"
            spec = importlib.util.spec_from_file_location(name, file)
            assert spec
            module = sys.modules[name] = MODULES[str(file)] = importlib.util.module_from_spec(spec)
            exec(compile(_source(str(file)), str(file), "exec", dont_inherit=True), vars(module))
    return MODULES[str(file)]


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Leaves no bytecode there, which would also hide an edit made within the same second."""
    known, setting = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path.pop()
        sys.dont_write_bytecode = setting
        for name in sys.modules.keys() - known:
            file, top = getattr(sys.modules[name], "__file__", None) or "", folder / name.partition(".")[0]
            if top.name != __package__ and file.endswith(".py") and (file == f"{top}.py" or top in Path(file).parents):
                MODULES[file] = sys.modules[name]


@contextmanager
def located() -> Iterator[None]:
    """Turns whatever the user's Python code raises into one line, at the last line of theirs that ran."""
    try:
        yield
    except SyntaxError as error:
        raise PartError(f"{Place(error.filename or next(reversed(MODULES)), error.lineno or 1)}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        folders = {os.path.dirname(file) for file in MODULES}
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if frame.filename in MODULES or os.path.dirname(frame.filename) in folders]
        if not theirs:
            raise
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, ImportError) and "partially initialized module 'personas." in cause:
            cause = "a part cannot import this, which is itself built from the parts"
        raise PartError(f"{Place(theirs[-1].filename, theirs[-1].lineno)}: {cause}") from None


def files_behind(file: str) -> list[str]:
    """The file, and those of the user's that it imports, however indirectly."""
    by_name, files = {module.__name__: path for path, module in MODULES.items()}, [file]
    for each in files:
        package = MODULES[each].__package__
        for node in ast.walk(ast.parse(_source(each))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
            if isinstance(node, ast.ImportFrom):
                home = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                names = [home, *(f"{home}.{name}" for name in names)]
            used = (path for module, path in by_name.items() if any(f"{n}.".startswith(f"{module}.") for n in names))
            files += sorted(set(used) - set(files))
    return files


def bundle(files: Collection[str], folder: str) -> tuple[list[str], dict[str, bytes]]:
    """What another machine needs for the parts that these files declare: the paths to name, and each path's content."""
    named = dict.fromkeys(str(module.__file__) for modules in load().values() for module in modules)
    needed = [file for file in named if not set(files).isdisjoint(files_behind(file))]
    homes = list(dict.fromkeys(Path(file).parent for file in needed))

    def inside(file: str, home: Path) -> str:
        return f"{folder}/{homes.index(home) + 1}/{Path(file).relative_to(home).as_posix()}"

    pairs = [(each, Path(file).parent) for file in needed for each in files_behind(file)]
    contents = {inside(file, home): _source(file) for file, home in pairs if home in Path(file).parents}
    return [inside(file, Path(file).parent) for file in needed], contents


@cache
def _source(file: str) -> bytes:
    """As it was when it was loaded."""
    return Path(file).read_bytes()


def hash_of(file: str) -> str:
    """Of the code, and of the numbers that it may have read from elsewhere. Comments and layout do not count."""
    digest = hashlib.sha256()
    for each in files_behind(file):
        digest.update(ast.unparse(ast.parse(_source(each))).encode())
        digest.update(_numbers(tuple(vars(MODULES[each]).values())))
    return digest.hexdigest()[:12]


def _numbers(value: object) -> bytes:
    if isinstance(value, tuple):
        return b",".join(filter(None, map(_numbers, value)))
    if isinstance(value, int | float):
        return repr(value).encode()
    return value.tobytes() if hasattr(type(value), "tobytes") else b""  # type: ignore[attr-defined]

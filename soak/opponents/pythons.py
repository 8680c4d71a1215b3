"""The Python that a bot runs in. It reads packages that are installed already, and pip changes none of them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from soak.opponents.start_command import PYTHON

_FIND_API = "import importlib.util, sys; importlib.util.find_spec('robocode_tank_royale') and print(sys.prefix)"
_PACKAGES = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
_SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
_QUICK_API = "personas_quick_api"
_MAX_SCRIPT_BYTES = 2**16


def with_python(variables: dict[str, str], workspace: Path) -> dict[str, str]:
    """The environment, with a Python on its PATH that has the official API."""
    variables = variables.copy()
    # A worker's PYTHONPATH names our own libraries, which would hide those of the bot's Python.
    entries = variables.pop("PYTHONPATH", "").split(os.pathsep)
    if foreign := [entry for entry in entries if entry and not _is_our_library(entry)]:
        variables["PYTHONPATH"] = os.pathsep.join(foreign)
    path = variables.get("PATH", os.defpath)
    if _has_other_python_with_api(path, variables.get("PYTHONPATH", "")):
        return variables
    root = workspace / "python"
    (root / "lib64").mkdir(parents=True)  # or venv would insist on a link there, which not every disk allows
    venv.create(root, symlinks=os.name != "nt")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": root, "platbase": root}))
    _read_packages(root, packages, _PACKAGES)
    shutil.copyfile(Path(__file__).with_name("quick_api.py"), packages / f"{_QUICK_API}.py")
    (packages / f"{_QUICK_API}.pth").write_text(f"import {_QUICK_API}; {_QUICK_API}.install({_PACKAGES!a})\n", "ascii")
    return variables | {"PATH": os.pathsep.join([str(root / _SCRIPTS), path]), "VIRTUAL_ENV": str(root)}


def copy_environment(real: Path, copy: Path) -> None:
    """A virtual environment that runs as the user's does, at the cost of copying only its scripts."""
    (copy / _SCRIPTS).mkdir(parents=True)
    shutil.copy2(real / "pyvenv.cfg", copy)
    # `activate` and others name the place where it was made, which in a copied folder is not where it lies.
    name = re.escape(os.fsencode(real.resolve().name))
    made_at = re.compile(rb"""(?:[A-Z]:)?[/\\][^"'=\n]*[/\\]%b(?![\w.-])""" % name)
    for script in filter(Path.is_file, (real / _SCRIPTS).glob("*")):
        if script.name.startswith("pip"):
            continue
        place = Path(shutil.copy2(script, copy / _SCRIPTS, follow_symlinks=False))
        if not place.is_symlink() and place.stat().st_size <= _MAX_SCRIPT_BYTES:
            place.write_bytes(made_at.sub(lambda _: os.fsencode(copy), place.read_bytes()))
    for packages in {*real.glob("lib*/*/site-packages"), *real.glob("Lib/site-packages")}:
        _read_packages(copy, copy / packages.relative_to(real), [str(packages)])


def _read_packages(root: Path, own_packages: Path, others: Iterable[str]) -> None:
    own_packages.mkdir(parents=True, exist_ok=True)
    lines = [f"import site; site.addsitedir({folder!a})\n" for folder in others]
    (own_packages / "personas.pth").write_text("".join(lines), encoding="ascii")
    # Without these, the next pip on the PATH would answer, and that may be ours.
    for name in "pip", "pip3", f"pip3.{sys.version_info.minor}":
        pip = root / _SCRIPTS / name
        pip.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(str(pip.with_name(PYTHON)))} -m pip "$@"\n'))
        pip.chmod(0o755)
        pip.with_name(f"{name}.cmd").write_text('@"%~dp0python" -m pip %*\n', encoding="ascii")


def _is_our_library(entry: str) -> bool:
    """On Windows, the standard library's compiled modules lie beside it, in DLLs."""
    standard, path = Path(sysconfig.get_path("stdlib")), Path(entry)
    return entry in _PACKAGES or path.is_relative_to(standard) or standard.parent in (path, path.parent)


@cache
def _has_other_python_with_api(path: str, python_path: str) -> bool:
    """If so, the user has set it up for their bots, and the official booter would use it too."""
    python = shutil.which(PYTHON, path=path)
    if python is None or Path(python).parent == Path(sys.executable).parent:
        return False
    variables = os.environ | {"PYTHONPATH": python_path}
    found = subprocess.run([python, "-c", _FIND_API], stdin=subprocess.DEVNULL, capture_output=True, env=variables)
    return os.fsdecode(found.stdout).strip() not in ("", sys.prefix)

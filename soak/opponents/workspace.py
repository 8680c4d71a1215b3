"""What one run of a bot has to itself: a copy of its folder, a Python, and an environment without our secrets."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import suppress
from functools import cache
from pathlib import Path

from soak.opponents.folder import PYTHON, BotFolder, contents
from soak.opponents.knobs import as_text

# Start scripts reach out of their folder, as in ../lib or ../../scripts. This many levels around a copy look the same.
_LEVELS = 4
_SECRET_NAME = re.compile(r"SECRET|TOKEN|PASSW|CREDENTIAL|(^|_|API)KEY($|_)|^DASK_|^PERSONAS_(ARCHIVE|STATE)", re.I)
_ADDRESS_WITH_KEY = re.compile(r"[?#&]key=")
_FIND_API = "import importlib.util, sys; importlib.util.find_spec('robocode_tank_royale') and print(sys.prefix)"
_PACKAGES = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]


def copy_folder(folder: Path, workspace: Path) -> Path:
    """A copy of the bot's own files, among links to all that lies around them."""
    copy = workspace / "files"
    copy.mkdir()
    for step in reversed([folder, *folder.parents][:-1][:_LEVELS]):
        with suppress(OSError):  # a parent that may not be listed, or a system without links
            for neighbour in step.parent.iterdir():
                if neighbour != step:
                    (copy / neighbour.name).symlink_to(neighbour)
        copy /= step.name
        copy.mkdir()
    for path, shared in contents(folder):
        target = copy / path.relative_to(folder)
        if shared:
            source = path.resolve()
            inside = path.is_symlink() and source.is_relative_to(folder)
            target.symlink_to(copy / source.relative_to(folder) if inside else source)
        elif path.is_dir():
            target.mkdir()
        else:
            shutil.copy2(path, target)
    return copy


def environment(folder: BotFolder, workspace: Path, server_url: str) -> dict[str, str]:
    variables = {
        name: value
        for name, value in os.environ.items()
        if not _SECRET_NAME.search(name) and not _ADDRESS_WITH_KEY.search(value)
    }
    # A worker's PYTHONPATH names our own libraries, which would hide those of the bot's Python.
    entries = variables.pop("PYTHONPATH", "").split(os.pathsep)
    if foreign := [entry for entry in entries if entry and not _is_our_library(entry)]:
        variables["PYTHONPATH"] = os.pathsep.join(foreign)
    path = variables.get("PATH", os.defpath)
    if not _has_other_python_with_api(path, variables.get("PYTHONPATH", "")):
        scripts = _make_python(workspace / "python")
        variables |= {"PATH": os.pathsep.join([str(scripts), path]), "VIRTUAL_ENV": str(scripts.parent)}
    unproxied = ",".join(filter(None, [variables.get("no_proxy") or variables.get("NO_PROXY"), "127.0.0.1"]))
    settings = {name: as_text(value) for name, value in folder.values.items()}
    return variables | dict(folder.about) | settings | {
        "SERVER_URL": server_url,
        "PYTHONUNBUFFERED": "1",  # a bot that hangs must not take its last words with it
        "no_proxy": unproxied,
    }  # fmt: skip


def _is_our_library(entry: str) -> bool:
    standard = Path(sysconfig.get_path("stdlib"))
    return entry in _PACKAGES or Path(entry).is_relative_to(standard) or Path(entry).parent == standard.parent


@cache
def _has_other_python_with_api(path: str, python_path: str) -> bool:
    """If so, the user has set it up for their bots, and the official booter would use it too."""
    python = shutil.which(PYTHON, path=path)
    if python is None:
        return False
    found = subprocess.run([python, "-c", _FIND_API], capture_output=True, env=os.environ | {"PYTHONPATH": python_path})
    return os.fsdecode(found.stdout).strip() not in ("", sys.prefix)


def _make_python(root: Path) -> Path:
    """A virtual environment that reads our packages, the API among them. pip changes nothing outside it."""
    venv.create(root, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": root, "platbase": root})
    lines = [f"import site; site.addsitedir({folder!a})\n" for folder in _PACKAGES]
    Path(paths["purelib"], "personas.pth").write_text("".join(lines))
    scripts = Path(paths["scripts"])
    # Without these, the next pip on the PATH would answer, and that may be ours.
    for name in "pip", "pip3", f"pip3.{sys.version_info.minor}":
        (scripts / name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(scripts / PYTHON))} -m pip "$@"\n')
        (scripts / name).chmod(0o755)
        (scripts / f"{name}.cmd").write_text('@"%~dp0python" -m pip %*\n')
    return scripts

"""What one run of a bot has to itself: a copy of its files, and an environment without our secrets."""

import filecmp
import os
import re
import shlex
import shutil
import stat
import sys
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from personas.errors import PersonasError
from personas.files import drafting
from personas.kernel_cache import cache_folder, prune
from soak.opponents import pythons
from soak.opponents.bot_files import is_inner_link, walk
from soak.opponents.folder import BotFolder
from soak.opponents.knobs import as_text
from soak.opponents.references import LEVELS, is_installed
from soak.opponents.variables import withheld

_SCRIPT = re.compile(r"\.(sh|bash|command|env)$", re.IGNORECASE)
_WINDOWS_FIRST_LINE = re.compile(rb"\xef\xbb\xbf|[^\n]*\r\n")


def copy_bot(bot: BotFolder, workspace: Path) -> Path:
    """Returns the copy of its folder. Nothing there leads back to the user's files, so the bot cannot change them."""
    files = bot.files
    if changed := files.changed():
        raise PersonasError(
            f"the files of {bot.name} have changed ({changed}), so its results would be of two versions"
        )
    depth = max(LEVELS, *(Path(os.path.relpath(path, bot.path)).parts.count("..") for path in files.paths))
    copy = workspace.joinpath("files", *bot.path.parts[1:][-depth:])

    def place_of(path: Path) -> Path:
        return Path(os.path.normpath(copy / os.path.relpath(path, bot.path)))

    for folder in files.folders:
        place = place_of(folder)
        place.parent.mkdir(parents=True, exist_ok=True)
        if folder.name == "node_modules":
            shutil.copytree(folder, place, symlinks=True, dirs_exist_ok=True)
        elif is_installed(folder):
            pythons.copy_environment(folder, place)
        elif not is_inner_link(folder, bot.path):
            place.mkdir(exist_ok=True)
        elif (target := place_of(folder.resolve())).is_relative_to(workspace):
            place.symlink_to(target, target_is_directory=True)
    for file in files.files:
        if file.digest or file.path.exists():
            _copy_file(file.path, place_of(file.path))
    return copy


def _copy_file(source: Path, copy: Path) -> None:
    """A script also gets back what Windows and zip files take from it: Unix line ends, and the right to run."""
    shutil.copy2(source, copy)
    with copy.open("rb") as file:
        start = file.read(512)
    is_script = _SCRIPT.search(copy.name) or start.removeprefix(BOM_UTF8).startswith(b"#!")
    runs = stat.S_IXUSR if is_script or not copy.suffix else 0
    copy.chmod(copy.stat().st_mode | stat.S_IWUSR | runs)
    if is_script and (_SCRIPT.search(copy.name) or _WINDOWS_FIRST_LINE.match(start)):
        content = copy.read_bytes()
        if b"\0" not in content and (mended := content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")) != content:
            copy.write_bytes(mended)


@contextmanager
def keeping_files(bot: BotFolder) -> Iterator[Path]:
    """One copy for several battles. At the end, what the bot wrote in that folder goes to its real one."""
    with tempfile.TemporaryDirectory(prefix="personas-bot-", ignore_cleanup_errors=True) as workspace:
        copy = copy_bot(bot, Path(workspace).resolve())
        given = {path: path.stat().st_mtime_ns for path in walk(copy)}
        try:
            yield copy
        finally:
            for path in filter(Path.is_file, walk(copy)):
                kept = bot.path / path.relative_to(copy)
                if path.stat().st_mtime_ns != given.get(path) and not (kept.exists() and filecmp.cmp(path, kept)):
                    kept.parent.mkdir(parents=True, exist_ok=True)
                    with drafting(kept, lambda _: True) as draft:
                        shutil.copy2(path, draft)


def environment(bot: BotFolder, copy: Path, workspace: Path, given: dict[str, str]) -> dict[str, str]:
    """The user's variables, then those `given` and the booter's, then its settings."""
    secret = withheld()
    variables = pythons.with_python({name: text for name, text in os.environ.items() if name not in secret}, workspace)
    unproxied = ",".join(filter(None, [variables.get("no_proxy") or variables.get("NO_PROXY"), "127.0.0.1"]))
    variables |= {"PWD": str(copy), "no_proxy": unproxied}
    variables["PYTHONUNBUFFERED"] = "1"  # a bot that hangs must not take its last words with it
    if any(is_installed(folder) for folder in bot.files.folders):
        variables["PYTHONDONTWRITEBYTECODE"] = "1"  # the copy of a virtual environment reads the user's packages
    variables["PATH"] = _compiling_once(bot, variables.get("PATH", os.defpath), workspace)
    variables |= {**given, **bot.about, **{name: as_text(value) for name, value in bot.values.items()}}
    # Windows takes names that differ only in case for one variable.
    return dict({os.path.normcase(name): (name, text) for name, text in variables.items()}.values())


def _compiling_once(bot: BotFolder, path: str, workspace: Path) -> str:
    """The PATH, with `java_source.py` as its `java`. On Windows no script can take a program's place."""
    java = any(file.path.suffix == ".java" for file in bot.files.files) and shutil.which("java", path=path)
    if not java or sys.platform == "win32":
        return path
    script, cache = Path(__file__).with_name("java_source.py"), cache_folder() / "java"
    with suppress(OSError):
        prune(cache)
    command = shlex.join([sys.executable, "-PS", str(script), java, str(cache), bot.files_hash])
    stand_in = workspace / "bin" / "java"
    stand_in.parent.mkdir()
    stand_in.write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
    stand_in.chmod(0o755)
    return os.pathsep.join([str(stand_in.parent), path])

"""Stands in for `java` on a bot's PATH, so that a bot that is started from its source is compiled only once.

    python -S java_source.py JAVA CACHE VERSION ARGUMENT...

Any command but a plain `java [OPTIONS] Name.java` goes to the real `java` as it is, as does a source with errors.
This file is run as a script for every battle, so it imports little, and nothing of the project.
"""

import glob
import hashlib
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

_CLASS_PATH = ("-cp", "-classpath", "--class-path")
_FOR_THE_RUN_ONLY = ("-D", "-X", "-ea", "-server")
_JAVAC = ("-XX:TieredStopAtLevel=1", "-m", "jdk.compiler/com.sun.tools.javac.Main", "-proc:none")
_MAIN = b"\0\4main\1\0\x16([Ljava/lang/String;)V"  # a method's name and type, as a class file's constants


def compiled_command(java: str, cache: Path, version: str, arguments: list[str]) -> list[str] | None:
    options, rest, class_path = [], list(arguments), os.environ.get("CLASSPATH") or "."
    while len(rest) > 1 and (rest[0] in _CLASS_PATH or rest[0].startswith(_FOR_THE_RUN_ONLY)):
        if (option := rest.pop(0)) in _CLASS_PATH:
            class_path = rest.pop(0)
        else:
            options.append(option)
    if not (rest and rest[0].endswith(".java")):
        return None
    source = Path(rest[0])
    classes = cache / _key(java, version, source, class_path)
    if not classes.exists():
        _compile(java, source, class_path, classes)
    os.utime(classes)  # the cache drops what is unused
    mains = [file for file in classes.rglob(f"{source.stem}.class") if _MAIN in file.read_bytes()]
    if len(mains) != 1:
        return None
    main = ".".join(mains[0].relative_to(classes).with_suffix("").parts)
    return [*options, "-cp", f"{classes}{os.pathsep}{class_path}", main, *rest[1:]]


def _key(java: str, version: str, source: Path, class_path: str) -> str:
    """The libraries count too, since a compiler copies their constants."""
    libraries = [Path(file) for entry in class_path.split(os.pathsep) for file in sorted(glob.glob(entry))]
    files = [(each.name, each.stat().st_mtime_ns) for each in (Path(java).resolve(), *libraries) if each.is_file()]
    return hashlib.sha256(repr((version, files, source.name, source.read_bytes())).encode()).hexdigest()[:32]


def _compile(java: str, source: Path, class_path: str, classes: Path) -> None:
    classes.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=classes.parent) as drafts:
        draft = Path(drafts, "classes")
        draft.mkdir()
        # As under `java`, no other source is looked for.
        command = [java, "-cp", class_path, *_JAVAC, "--source-path", str(draft), "-d", str(draft), str(source)]
        subprocess.run(command, check=True, capture_output=True)
        with suppress(OSError):  # another battle was first
            draft.rename(classes)


if __name__ == "__main__":
    real, cache_folder, bot_version, *given = sys.argv[1:]
    with suppress(OSError, subprocess.CalledProcessError):
        given = compiled_command(real, Path(cache_folder), bot_version, given) or given
    os.execv(real, [real, *given])

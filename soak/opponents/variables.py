"""Which of the user's environment variables reach a bot, and which variables its files seem to read."""

import hashlib
import os
import re
import zipfile
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from soak.opponents.bot_files import BotFiles
from soak.opponents.knobs import FILE_NAME
from soak.opponents.references import may_be_code

PASS_VARIABLE = "PERSONAS_PASS"

_MAX_SEARCHED_BYTES = 2**25
_SHOWN_CHARACTERS = 40
_SECRET = re.compile(r"SECRET|PASSW|CREDENTIAL|(TOKEN|(^|_|API)KEY)$|^DASK_|^PERSONAS_(ARCHIVE|STATE)", re.I)
# Such as MAX_TOKENS and SEG_KEY_LEN, which are harmless when they hold a number or a switch.
_PERHAPS_SECRET = re.compile(r"TOKENS?(?![A-Z])|(^|_|API)KEY_", re.I)
_PLAIN_VALUE = re.compile(r"\s*([-+]?\d{0,7}(\.\d*)?(e[-+]?\d+)?|true|false|on|off|yes|no)\s*", re.I)
_ADDRESS_WITH_KEY = re.compile(r"[?#&]key=")
# These describe the machine or the battle. They choose nothing in a bot, and differ from one shell to the next.
_NO_SETTING = re.compile(
    r"(CLASS|LD_LIBRARY_|NODE_)?PATH|(JAVA_)?HOME|(OLD)?PWD|\w+_PROXY|TMP|TEMP|TMPDIR|(LOCAL)?APPDATA|VIRTUAL_ENV"
    r"|_|USER(NAME|PROFILE)?|LOGNAME|HOSTNAME|SHELL|SHLVL|LANG|DISPLAY|OS|TERM|COLUMNS|LINES|\w+_NUM_THREADS"
    r"|(XDG_|LC_|PYTHON|CONDA_|SSH_)\w+|SERVER_(URL|SECRET)|TEAM_(ID|NAME|VERSION)"
    r"|BOT_(BOOTED|NAME|VERSION|AUTHORS|DESCRIPTION|HOMEPAGE|COUNTRY_CODES|GAME_TYPES|PLATFORM|PROG_LANG)",
    re.I,
)
# A name that is merely there may be a constant of the bot's own, so it must stand as a variable's name does.
_READ = re.compile(
    rb"""["'`](\w+)(?=["'`{%$])|(?:\$\{?|%|\$env:|[eE]nv[.{])(\w+)|\{([\w\s,=.]+)\}\s*=\s*process\.env"""
)


def is_secret(name: str, value: str) -> bool:
    perhaps = _PERHAPS_SECRET.search(name) and not _PLAIN_VALUE.fullmatch(value)
    return bool(perhaps or _SECRET.search(name) or _ADDRESS_WITH_KEY.search(value))


def withheld() -> set[str]:
    passed = re.findall(r"\w+", os.environ.get(PASS_VARIABLE, "").casefold())
    return {name for name, value in os.environ.items() if is_secret(name, value) and name.casefold() not in passed}


def withholding(name: str) -> str:
    return f"{name} was withheld from it, since it looks like a secret; set {PASS_VARIABLE}={name} to pass it on"


def may_be_shown(name: str, value: str) -> bool:
    """A path or an address would give away a user's or a host's name."""
    return not is_secret(name, value) and not re.search(r"[/\\@]", value) and len(value) <= _SHOWN_CHARACTERS


def read_from_shell(files: BotFiles, knobs: Container[str]) -> dict[str, str]:
    """The user's variables that the bot seems to take settings from. Each comes with a hash of its value."""
    names = frozenset(name for name in os.environ if name not in knobs and not _NO_SETTING.fullmatch(name))
    return {name: hashlib.sha256(os.fsencode(os.environ[name])).hexdigest() for name in _read(files, names)}


def unread(files: BotFiles, given: Iterable[str]) -> tuple[str, ...]:
    names = frozenset(name for name in given if not _NO_SETTING.fullmatch(name))
    return tuple(sorted(names - _read(files, names)))


@lru_cache(maxsize=1024)
def _read(files: BotFiles, names: frozenset[str]) -> frozenset[str]:
    """Those of the names that its source or its compiled code has, whole or as a prefix and a rest."""
    words: set[bytes] = set()
    found: set[str] = set()
    for file in files.files if names else ():
        for content in _contents(file.path) if file.size <= _MAX_SEARCHED_BYTES else ():
            if b"\0" in content:
                found |= {name for name in names - found if _is_in_binary(name, content)}
            else:
                words.update(re.findall(rb"\w+", b" ".join(map(b" ".join, set(_READ.findall(content))))))
    folded = {word.upper() for word in words}

    def is_in_source(name: bytes) -> bool:
        parts = ((name[: gap.end()], name[gap.end() :]) for gap in re.finditer(b"_", name))
        return name in words or any(prefix in words and rest.upper() in folded for prefix, rest in parts)

    return frozenset(found | {name for name in names if is_in_source(os.fsencode(name))})


def _contents(file: Path) -> Iterator[bytes]:
    with suppress(OSError, zipfile.BadZipFile, zlib.error):
        if not may_be_code(file) or file.name.casefold() == FILE_NAME:
            return
        if file.suffix.casefold() != ".jar":
            yield file.read_bytes()
        elif "bot-api" not in file.name:
            with zipfile.ZipFile(file) as jar:
                yield b"\0".join(jar.read(each) for each in jar.infolist() if each.file_size <= 2**20)


def _is_in_binary(name: str, content: bytes) -> bool:
    """.NET keeps its strings in UTF-16. A very short name is in any large file by chance."""
    spellings = name.encode(errors="replace"), name.encode("utf-16-le", errors="replace")
    return any(spelling in content for spelling in spellings if len(spelling) > 3)

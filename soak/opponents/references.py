"""What a bot's files name outside its folder, found by reading them. A copy of the bot must have these too."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

LEVELS = 4  # above the folder, in which names are looked for

_PROSE = (".md", ".rst", ".log", ".html")
_MAX_SOURCE_BYTES = 2**20
_MAX_SETTINGS_BYTES = 2**16  # a larger file that is no code is data
CODE = re.compile(r"\.(py|java|kt|class|jar|cs|fs|dll|so|[cm]?[jt]s|sh|bash|cmd|bat|rb|lua|pl|go|rs|[ch](pp)?)$", re.I)

_UPWARD_PATH = re.compile(r"(?<![\w.])(?<!\.\.[/\\])(?=(\.\.[/\\][^\"'`\n\r\0<>|;:]{0,250}))")
_PLAIN_NAME = re.compile(r"[\w.*+@-]*")
_WORD = re.compile(r"[\w-]+(?:\.[\w-]+)*")
# Steps up that name no file there, as in PYTHONPATH=.. or Path(__file__).parent.parent.
_DOTS = re.compile(
    r"(?:(?<=[\"'/\\=:;])|(?<=cd )|(?<=-cp )|(?<=dp0))\.\.(?=([/\\]+\.\.){0,9}[/\\]{0,2}([\s\"':;$%{)]|$))"
)
_PARENT = re.compile(r"\.[pP]arent\b|\bdirname\b|\.pardir\b|[gG]etParent|\.parents\[(\d)\]")
_THIS_FILE = re.compile(r"__file__|__filename|import\.meta\.url|argv\[0\]|\$\{?0|BASH_SOURCE")
_THIS_FOLDER = re.compile(r"cwd\(|__dirname|\$\{?PWD|pwd|user\.dir|getAbsolute|toAbsolute|(Current|Base)Directory")
# Where each platform looks by itself, in every folder above a file.
_LOOKED_FOR = {
    re.compile(r"\.[cm]?[jt]s$"): ("node_modules", "package.json", "tsconfig.json"),
    re.compile(r"\.[cf]sproj$"): ("Directory.Build.props", "Directory.Packages.props", "global.json", "NuGet.Config"),
}


def is_installed(folder: Path) -> bool:
    """Whether it holds packages that a tool put there."""
    return folder.name == "node_modules" or (folder / "pyvenv.cfg").is_file()


def is_prose(file: Path) -> bool:
    return file.suffix.casefold() in _PROSE


def may_be_code(file: Path) -> bool:
    is_program = CODE.search(file.name) or file.suffix.casefold() in ("", ".exe")
    return not is_prose(file) and bool(is_program or file.stat().st_size <= _MAX_SETTINGS_BYTES)


@dataclass
class References:
    """A path that is written out is certain. A bare name is a guess, and counts only in a folder stepped up to."""

    folder: Path
    words: set[str] = field(default_factory=set)
    _stepped_up_to: set[Path] = field(default_factory=set)

    def read(self, file: Path) -> Iterator[Path]:
        """The paths that the file writes out. Its words and its steps up are kept for `guesses`."""
        for kind, names in _LOOKED_FOR.items():
            for name in names if kind.search(file.name) else ():
                yield from filter(os.path.exists, (parent / name for parent in file.parents[1 : LEVELS + 1]))
        if not may_be_code(file) or file.stat().st_size > _MAX_SOURCE_BYTES:
            return
        text = file.read_text(encoding="utf-8", errors="replace")
        # A path may be meant from the file, or from the folder that the bot runs in.
        starts = {file.parent, self.folder}
        for written in set(_UPWARD_PATH.findall(text)):
            for start in starts:
                yield from self.follow(start, written)
        if "\0" not in text:
            words = set(_WORD.findall(text))
            self.words |= words | {part for word in words for part in word.split(".")}
            steps = _steps_up(text)
            self._stepped_up_to |= {above for start in starts for above in start.parents[:steps]}

    def follow(self, start: Path, written: str) -> Iterator[Path]:
        """As far as the path exists. A file brings its folder, unless the bot lies in that."""
        path = start
        for part in re.split(r"[/\\]+", written):
            name = part if os.path.exists(path / part) else next(_PLAIN_NAME.finditer(part))[0]
            if "*" in name and path in self.folder.parents:
                yield from filter(Path.is_file, path.glob(re.sub(r"\*+", "*", name)))
            if not name or not os.path.exists(path / name):
                break
            path = path.parent if name == ".." else path / name
            if name != part or is_installed(path):
                break
        if path.is_file() and path.parent not in self.folder.parents:
            path = path.parent
        if path not in self.folder.parents:
            yield path

    def guesses(self) -> Iterator[Path]:
        """What the words so far name in the folders that were stepped up to."""
        own = {file.stem for file in self.folder.iterdir()}  # a copy of a bot names the original, and does not use it
        for above in sorted(self._stepped_up_to & set(self.folder.parents[:-1][:LEVELS])):
            with suppress(OSError):  # a folder that may not be listed
                for path in sorted(above.iterdir()):
                    named = path.name in self.words or (CODE.search(path.name) and path.stem in self.words)
                    if named and path not in self.folder.parents and not (path.name in own and _is_bot(path)):
                        yield path


def _is_bot(folder: Path) -> bool:
    return (folder / f"{folder.name}.json").is_file()


def _steps_up(text: str) -> int:
    """The most that any line takes from the file's own folder."""
    knows_its_place = _THIS_FILE.search(text) or _THIS_FOLDER.search(text)  # or `parent` is a tree's, say

    def steps(line: str) -> int:
        parents = sum(int(index or 0) + 1 for index in _PARENT.findall(line)) if knows_its_place else 0
        return len(_DOTS.findall(line)) + max(parents - bool(_THIS_FILE.search(line)), 0)

    return max(map(steps, text.splitlines() if knows_its_place or ".." in text else []), default=0)

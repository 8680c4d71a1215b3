"""Reads the PATH... of a ladder: other people's bots."""

from collections.abc import Callable, Iterable
from pathlib import Path

from archive_server.locations import path_of
from personas.errors import PersonasError
from soak.opponents.classic.jvm import require_engine
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.folder import BotFolder

MAX_BOTS = 5000
_NOT_BOTS = ("lib", "deps", "__pycache__", "node_modules")

OutsideBot = BotFolder | ClassicRobot


def open_ladder(
    paths: Iterable[str | Path], warn: Callable[[str], None] = lambda line: None, team_size: int = 1
) -> list[OutsideBot]:
    """Each path is a jar, a bot folder, or a folder of those. The bots come by name, and each version once."""
    bots = [bot for path in paths for bot in _bots_at(path_of(path), warn, team_size)]
    if any(isinstance(bot, ClassicRobot) for bot in bots):
        require_engine()
    return sorted({bot.content_hash: bot for bot in reversed(bots)}.values(), key=lambda bot: (bot.name, bot.path))


def is_jar(path: Path) -> bool:
    return path.suffix.casefold() == ".jar" and path.is_file()


def open_bot(path: Path, team_size: int = 1) -> OutsideBot:
    if is_jar(path):
        return ClassicRobot.open(path)
    folder = BotFolder.open(path, teams=True)
    folder.require_team_of(team_size)
    return folder


def _bots_at(path: Path, warn: Callable[[str], None], team_size: int) -> list[OutsideBot]:
    if not path.exists():
        raise PersonasError(f"there is no jar or folder {path}")
    try:
        return [open_bot(path, team_size)]
    except PersonasError:
        # A folder that describes a bot is a bot with a fault, whatever else lies in it.
        if not path.is_dir() or (path / f"{path.resolve().name}.json").exists() or not (inner := _candidates(path)):
            raise
    bots, faults = [], []
    for each in inner:
        try:
            bots.append(open_bot(each, team_size))
        except PersonasError as fault:
            faults.append(fault)
    if not bots:
        raise PersonasError(f"{path} is no bot, and holds none: {faults[0]}")
    for each_fault in faults:
        warn(f"Left out: {each_fault}")
    return bots


def _candidates(folder: Path) -> list[Path]:
    visible = [each for each in sorted(folder.iterdir()) if each.name not in _NOT_BOTS and each.name[0] != "."]
    inner = [each for each in visible if each.is_dir() or is_jar(each)]
    if len(inner) > MAX_BOTS:
        raise PersonasError(f"{folder} holds more than a ladder's limit of {MAX_BOTS:,} bots")
    return inner

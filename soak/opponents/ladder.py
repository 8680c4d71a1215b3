"""Reads the PATH... of a ladder: other people's bots."""

from collections.abc import Callable, Iterable
from pathlib import Path

from archive_server.locations import path_of
from personas.errors import PersonasError
from personas.game.setup import TWIN_DUEL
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
    bot = ClassicRobot.open(path) if is_jar(path) else BotFolder.open(path, teams=True)
    require_team_of(bot, team_size)
    return bot


def require_team_of(bot: OutsideBot, size: int) -> None:
    """For a game. A lone bot fits any, since it can play beside copies of itself."""
    if bot.team and len(bot.team) != size:
        hint = "give --game twin-duel" if len(bot.team) == TWIN_DUEL.team_size else "only `battle` takes it"
        raise PersonasError(f"{bot.path} is a team of {len(bot.team)}, and this game's sides have {size}: {hint}")


def open_jar(path: Path) -> ClassicRobot:
    """A robot's, or that of a team of any size."""
    robot = ClassicRobot.open(path)
    require_engine()
    return robot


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

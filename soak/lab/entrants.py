"""Who takes part in a trial, and what they are called in its report."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from archive_server.locations import path_of
from personas.game.setup import DUEL, Game
from personas.persona import Persona
from soak.opponents import tuned_file
from soak.opponents.bout import Engine, Entrant, Opponent, adjusted, engine_for, version_of
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.folder import BotFolder
from soak.opponents.ladder import is_jar, open_jar, open_ladder
from soak.who import is_name, names_a_folder, resolve_opponent, spelled_out

USUAL_ROUNDS = 10
RUMBLE_ROUNDS = 35

Named = TypeVar("Named", bound=Opponent)


def side_named(who: str, archive: str | Path) -> Entrant:
    """For a command that can fight teams: any WHO, a team's folder or jar, or the file that `tune` wrote for one."""
    if is_name(who) or not who.strip() or not path_of(who).exists():
        return resolve_opponent(who, archive)
    if is_jar(path_of(who)):
        return open_jar(path_of(who))
    return (BotFolder.open if names_a_folder(who) else tuned_file.load)(path_of(who), teams=True)


def opponents_named(
    typed: Iterable[str], archive: str | Path, warn: Callable[[str], None], game: Game = DUEL
) -> list[Entrant]:
    """Each is a WHO, or a folder of bots. An opponent that is named twice counts once."""
    found: list[Entrant] = []
    for each in spelled_out(typed):
        found += open_ladder([each], warn, game.team_size) if names_a_folder(each) else [side_named(each, archive)]
    return distinct(found)


def distinct(entrants: Iterable[Entrant]) -> list[Entrant]:
    return list({version_of(each): each for each in entrants}.values())


def changed(entrant: Entrant, settings: Sequence[str] | None, skill: str | float | None) -> Entrant:
    """With `--set` and `--skill` applied, under a name that says so."""
    if not settings and skill is None:
        return entrant
    variant = adjusted(entrant, settings, skill)
    if not isinstance(variant, Persona):
        return variant
    name = entrant.name if skill is None else f"{entrant.name} at skill {variant.skill}"
    return replace(variant, name=f"{name} with {', '.join(settings)}" if settings else name)


def told_apart(opponents: Sequence[Named]) -> list[Named]:
    """Under names that differ, though two versions of a bot have one name."""
    names = [each.label if isinstance(each, BotFolder) else each.name for each in opponents]
    for mark in (_place, lambda each: f"({version_of(each)[:8]})"):
        shared = Counter(names)
        names = [
            f"{name} {mark(each)}".rstrip() if shared[name] > 1 else name
            for name, each in zip(names, opponents, strict=True)
        ]
    return [replace(each, name=name) for name, each in zip(names, opponents, strict=True)]


def file_of(opponent: Opponent) -> str | None:
    """Without the folders above it, which are never stored."""
    return opponent.path.name if isinstance(opponent, BotFolder | ClassicRobot) else None


def _place(opponent: Opponent) -> str:
    return f"in {file}" if (file := file_of(opponent)) else ""


def listed(opponents: Sequence[Opponent]) -> str:
    return ", ".join(each.name for each in opponents) if len(opponents) <= 3 else f"{len(opponents)} bots"


def rounds_for(subjects: Sequence[Opponent], opponents: Sequence[Opponent], given: int | None) -> int:
    """It also refuses, before anything is fought, a pair that no engine can fight."""
    engines = {engine_for(subject, opponent) for subject in subjects for opponent in opponents}
    return given or (RUMBLE_ROUNDS if Engine.CLASSIC in engines else USUAL_ROUNDS)

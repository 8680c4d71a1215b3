"""Turns single entrants into the sides of a game, so that a trial is the same in all three."""

import math
from collections.abc import Sequence
from itertools import chain, cycle, islice

from personas.game.setup import DUEL, Game
from personas.persona import Persona
from soak.opponents.bout import Entrant, Lineup, Opponent, Team, version_of
from soak.opponents.ladder import OutsideBot, require_team_of

_NAMES_SHOWN = 3
_LEADING_SEATS = 3  # of a persona in its own line-up


def side_in(game: Game, who: Entrant | Team) -> Entrant | Team:
    """In a game of teams, one entrant plays beside copies of itself."""
    if isinstance(who, OutsideBot) and who.team:
        require_team_of(who, game.team_size)
        return who
    return who if game.team_size == 1 or isinstance(who, Team) else Team((who,) * game.team_size, who.name)


def opposition_in(game: Game, opponents: Sequence[Entrant | Team]) -> list[Opponent]:
    """In a melee they are dealt into line-ups, in no telling order, and round again until the last is full."""
    sides, seats = [side_in(game, each) for each in opponents], game.sides - 1
    if seats == 1:
        return list(sides)
    dealt = cycle(sorted(sides, key=version_of))
    return [_lineup(tuple(islice(dealt, seats))) for _ in range(math.ceil(len(sides) / seats))]


def led_by(game: Game, leader: Entrant, company: Sequence[Entrant]) -> Opponent:
    """What a member of a panel stands for. In a melee it is a line-up under its name, which others of `company` fill.

    Stored samples are replayed by this, so it may not change within a behaviour version.
    """
    if game.sides == 2:
        return side_in(game, leader)
    own = version_of(leader)
    ranked = sorted(((version_of(each), each) for each in company), key=lambda each: (each[0] < own, each[0]))
    others = [each for version, each in ranked if version != own and isinstance(each, Persona | type(leader))]
    seats = chain([leader] * (_LEADING_SEATS if isinstance(leader, Persona) else 1), cycle(others or [leader]))
    return Lineup(tuple(islice(seats, game.sides - 1)), f"the {leader.name} line-up")


def _lineup(sides: tuple[Entrant | Team, ...]) -> Lineup:
    names = list(dict.fromkeys(side.name for side in sides))
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return Lineup(sides, ", ".join(names[:_NAMES_SHOWN]) + more)


def in_game(game: Game) -> str:
    """The end of a trial's title."""
    return "" if game is DUEL else f", in a {game.name}"

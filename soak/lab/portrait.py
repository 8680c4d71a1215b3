"""What a persona is like, from a few short battles that are the same every time."""

from personas.game.battle import Battle, fight
from personas.game.measures import mean_measures
from personas.persona import Persona
from soak.epochs import JURY
from soak.opponents.stock import OPPONENTS

_TRACK_OPPONENT = "orbiter"
_TRACK_TURNS = 450
_TURNS_BETWEEN_POINTS = 3
_ROUNDS = 2

Point = tuple[int, int]


def tracks(persona: Persona) -> tuple[list[Point], list[Point]]:
    """Its course and its opponent's, in the first turns of the battle on seed 0."""
    battle = Battle(persona, OPPONENTS[_TRACK_OPPONENT], rounds=1)
    courses: tuple[list[Point], list[Point]] = [], []
    while not battle.over and len(courses[0]) * _TURNS_BETWEEN_POINTS < _TRACK_TURNS:
        battle.advance(_TURNS_BETWEEN_POINTS)
        for course, bot in zip(courses, battle.arena.bots, strict=True):
            course.append((round(float(bot.x)), round(float(bot.y))))
    return courses


def fresh_measures(persona: Persona) -> dict[str, float]:
    """For a persona of which the archive has none."""
    return mean_measures([fight(persona, OPPONENTS[name], rounds=_ROUNDS).sides[0].measures for name in JURY])

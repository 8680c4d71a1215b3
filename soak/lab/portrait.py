"""What a persona is like, from a few short battles that are the same every time."""

from personas.game.battle import Battle, fight
from personas.game.measures import mean_measures
from personas.game.setup import DUEL, Setup
from personas.persona import Persona
from soak.opponents.melee_stock import stock_of
from soak.opponents.stock import OPPONENTS

_TRACK_OPPONENT = "orbiter"
_TRACK_TURNS = 450
_TURNS_BETWEEN_POINTS = 3
_ROUNDS = 2
_CROWD = 4

Point = tuple[int, int]


def tracks(persona: Persona) -> tuple[list[Point], list[Point]]:
    """Its course and its first opponent's, in the first turns of the battle on seed 0."""
    battle = Battle(persona, *_company(persona, _TRACK_OPPONENT), rounds=1, setup=Setup())
    courses: tuple[list[Point], list[Point]] = [], []
    while not battle.over and len(courses[0]) * _TURNS_BETWEEN_POINTS < _TRACK_TURNS:
        battle.advance(_TURNS_BETWEEN_POINTS)
        for course, bot in zip(courses, battle.arena.bots, strict=False):
            course.append((round(float(bot.x)), round(float(bot.y))))
    return courses


def fresh_measures(persona: Persona) -> dict[str, float]:
    """For a persona of which the archive has none."""
    results = (fight(persona, *_company(persona, name), rounds=_ROUNDS) for name in stock_of(DUEL).jury)
    return mean_measures(each.sides[0].measures for each in results)


def _company(persona: Persona, name: str) -> list[Persona]:
    """Melee genes show only in a crowd."""
    return [OPPONENTS[name]] * (_CROWD if persona.genome.has_melee_genes else 1)

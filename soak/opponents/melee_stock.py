"""The stock opponents of melees and twin duels: stock duellists, with melee genes.

A gene that is not named has the value that it had when it was added, so tuning a default moves no yardstick.
"""

from typing import NamedTuple

from personas.game.setup import DUEL, MELEE, TWIN_DUEL, Game
from personas.genome import Genome
from personas.persona import Persona
from soak.opponents.stock import BENCHMARK, NEUTRAL, OPPONENTS, PANEL


def _with(genome: Genome, **genes: float) -> Genome:
    return genome.replace({"melee": "on"} | {f"melee_{name}": value for name, value in genes.items()})


def _fighter(name: str, duellist: str, **genes: float) -> Persona:
    return Persona(_with(OPPONENTS[duellist].genome, **genes), name=name)


_PANEL = (
    _fighter(
        "corner-sitter", "orbiter", corner_liking=1.5, wall_fear=0, restless=0.2, power=2.2, neighbours=8, reach=15
    ),
    _fighter("scavenger", "surfer", scavenge=4, weak_target=3, power=2, neighbours=12, reach=22),
    _fighter("bruiser", "oscillator", hunt=3, crowding=0.3, attention=0.5, power=3, neighbours=8, reach=15),
    _fighter("drifter", "orbiter", dodge=0, whim=1.5, restless=1.2, power=2.2, neighbours=5, reach=15),
    _fighter("dodger", "surfer", dodge=4, hunt=0.5, power=2, neighbours=20, reach=22),
)
_BENCHMARK = (
    _fighter("lurker", "sniper", corner_liking=0.7, attention=5, dodge=2.5, power=2.6, power_taper=0.2, reach=22),
    _fighter("prowler", "hunter", hunt=1.5, dodge=3, radial=1.5, power=2.4, near_target=1.5),
    _fighter("raider", "brawler", hunt=2, scavenge=2, dodge=0.7, whim=0.6, power=3, neighbours=15, reach=15),
)
FIGHTERS = {each.name: each for each in _PANEL + _BENCHMARK}


class Stock(NamedTuple):
    panel: tuple[Persona, ...]
    benchmark: tuple[Persona, ...]  # never selected on
    jury: tuple[str, ...]  # for the style map: members of the panel that are quick to fight, and some that learn
    neutral: Genome


_OF_DUELS = Stock(PANEL, BENCHMARK, ("oscillator", "orbiter", "surfer", "matcher"), NEUTRAL)
# The rumble's melees have duellists too. The neutral genome keeps a middling distance, so that every role has room.
_OF_TWINS = Stock(
    (*_PANEL, *(OPPONENTS[name] for name in ("spinner", "orbiter", "surfer"))),
    (*_BENCHMARK, *(OPPONENTS[name] for name in ("gridlock", "hunter", "marksman"))),
    ("scavenger", "bruiser", "drifter"),
    _with(NEUTRAL, hunt=1.8, power=1.8, power_taper=0.15, low_energy=15),
)
_OF_MELEES = _OF_TWINS._replace(neutral=_with(_OF_TWINS.neutral, hunt=3, attention=1.3))


def stock_of(game: Game) -> Stock:
    return {DUEL: _OF_DUELS, MELEE: _OF_MELEES, TWIN_DUEL: _OF_TWINS}[game]

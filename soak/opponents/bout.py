"""A bout is everything that fixes one battle: who fights whom, for how long, and where. Its entrants choose the engine.

Entrant   one tank: a persona, a bot folder with its settings, or a classic robot's jar
Team      entrants that score together, as those of a team's folder do
Lineup    several sides that are met at once, as in a melee
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from personas.errors import PersonasError
from personas.game.battle import BattleResult, fight
from personas.game.setup import Setup
from personas.genome import Genome
from personas.kernel_cache import digest
from personas.persona import Persona
from soak.opponents.classic.robot import ClassicRobot
from soak.opponents.folder import BotFolder

Entrant = Persona | BotFolder | ClassicRobot


@dataclass(frozen=True)
class Team:
    members: tuple[Entrant, ...]
    name: str

    @property
    def content_hash(self) -> str:
        return digest("team", *map(version_of, self.members))[:16]


@dataclass(frozen=True)
class Lineup:
    sides: tuple[Entrant | Team, ...]
    name: str

    @property
    def content_hash(self) -> str:
        return digest("line-up", *map(version_of, self.sides))[:16]


Opponent = Entrant | Team | Lineup


class Engine(StrEnum):
    ARENA = "arena"  # personas alone, in compiled code
    HOSTED = "hosted"  # the arena, turn by turn, with bots in processes of their own
    CLASSIC = "classic"  # classic Robocode, with our brain in Java


# Usual CPU seconds of one tank for one round. They are fixed, so that no choice depends on a clock.
_SECONDS_PER_ROUND = {Persona: 0.003, BotFolder: 0.3, ClassicRobot: 0.06}
# A battle has run away once it has taken hundreds of times longer than any should.
_RUNAWAY_SECONDS = 30.0
_RUNAWAY_FACTOR = 1000


def sides_of(opponent: Opponent) -> tuple[tuple[Entrant, ...], ...]:
    sides = opponent.sides if isinstance(opponent, Lineup) else (opponent,)
    return tuple(map(_tanks_of, sides))


def _tanks_of(side: Entrant | Team) -> tuple[Entrant, ...]:
    if isinstance(side, Team):
        return tuple(tank for member in side.members for tank in _tanks_of(member))
    return (side,) if isinstance(side, Persona) else side.members


def entrants_of(*opponents: Opponent) -> list[Entrant]:
    return [entrant for opponent in opponents for side in sides_of(opponent) for entrant in side]


def version_of(opponent: Opponent) -> str:
    """A hash that two opponents share only if they fight alike, whatever they are called and wherever they lie."""
    if isinstance(opponent, Persona):
        return hashlib.sha256(" ".join(map(str, opponent.identity)).encode()).hexdigest()[:16]
    return opponent.content_hash


def adjusted(entrant: Entrant, settings: Sequence[str] | None, skill: str | float | None) -> Entrant:
    """With `--set` and `--skill` applied."""
    if not isinstance(entrant, ClassicRobot):
        return entrant.adjusted(settings, skill)
    if settings or skill is not None:
        raise PersonasError(f"{entrant.path} is a classic robot, which has no genes or skill to change")
    return entrant


def engine_for(*opponents: Opponent) -> Engine:
    entrants = entrants_of(*opponents)
    folder = next((each for each in entrants if isinstance(each, BotFolder)), None)
    robot = next((each for each in entrants if isinstance(each, ClassicRobot)), None)
    if folder and robot:
        raise PersonasError(
            f"{robot.name} is a classic robot and {folder.name} a Tank Royale bot, so no engine runs both; "
            "each can fight a persona, or its own kind"
        )
    return Engine.CLASSIC if robot else Engine.HOSTED if folder else Engine.ARENA


@dataclass(frozen=True)
class Bout:
    """A result's `share` is that of `first`."""

    first: Opponent
    second: Opponent
    rounds: int = 10
    seed: int = 0
    setup: Setup = field(default_factory=Setup)
    record: Path | None = None
    most_seconds: float = 0  # of CPU, if given; a classic battle that would take more is cut short

    @property
    def sides(self) -> tuple[tuple[Entrant, ...], ...]:
        return sides_of(self.first) + sides_of(self.second)

    @property
    def entrants(self) -> list[Entrant]:
        return entrants_of(self.first, self.second)

    @property
    def engine(self) -> Engine:
        return engine_for(self.first, self.second)

    @property
    def replays(self) -> bool:
        """Whether the seed fixes every turn. Else it fixes the starts, but not what an outside bot does."""
        return self.engine is Engine.ARENA

    @property
    def cost(self) -> float:
        """The CPU seconds that such a battle usually takes."""
        return self.rounds * sum(_SECONDS_PER_ROUND[type(entrant)] for entrant in self.entrants)

    @property
    def personas(self) -> list[Persona]:
        """The entrants of a bout that replays."""
        personas = [entrant for entrant in self.entrants if isinstance(entrant, Persona)]
        assert self.replays, "an outside bot has no brain of ours"
        return personas

    def fight(self) -> BattleResult:
        sides: list[Any] = [side if len(side) > 1 else side[0] for side in self.sides]  # of its engine's kinds
        conditions: dict[str, Any] = {"rounds": self.rounds, "seed": self.seed, "setup": self.setup}
        if self.engine is Engine.CLASSIC:
            from soak.opponents.classic.engine import fight_classic

            return fight_classic(sides, **conditions, record=self.record, most_seconds=self.most_seconds)
        if self.engine is Engine.HOSTED or self.record:
            from soak.opponents.hosting import fight_hosted

            return fight_hosted(*sides, **conditions, record=self.record)
        return fight(*sides, **conditions)

    def time_limit(self) -> float:
        """The engines have their own limits for a bot that hangs; this only catches what they miss."""
        return _RUNAWAY_SECONDS + _RUNAWAY_FACTOR * self.cost

    def describe(self) -> str:
        """One line, from which a bout that replays can be fought again."""
        first, *others = (" and ".join(map(self._describe, side)) for side in self.sides)
        return f"seed {self.seed}, {self.rounds} rounds, {first} against {', '.join(others)}"

    def _describe(self, entrant: Entrant) -> str:
        if not isinstance(entrant, Persona):
            return str(entrant.path)
        if not self.replays:
            return entrant.name
        genome = entrant.genome.to_json()
        genome["genes"] = {name: entrant.genome[name] for name in entrant.genome.diff(Genome())}
        return f"{entrant.name} ({entrant.skill}) with genome {json.dumps(genome)}"

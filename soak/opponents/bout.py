"""A bout is everything that fixes one battle: who fights whom, for how long, and where. Its entrants choose the engine.

Entrant   one tank: a persona, or a bot folder with its settings
Team      entrants that score together
Lineup    several sides that are met at once, as in a melee
"""

import hashlib
import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from personas.game.battle import BattleResult, fight
from personas.game.setup import Setup
from personas.genome import Genome
from personas.kernel_cache import digest
from personas.persona import Persona
from soak.opponents.folder import BotFolder

Entrant = Persona | BotFolder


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


# Usual CPU seconds of one tank for one round. They are fixed, so that no choice depends on a clock.
_SECONDS_PER_ROUND = {Persona: 0.003, BotFolder: 0.3}
# A battle has run away once it has taken hundreds of times longer than any should.
_RUNAWAY_SECONDS = 30.0
_RUNAWAY_FACTOR = 1000


def sides_of(opponent: Opponent) -> tuple[tuple[Entrant, ...], ...]:
    sides = opponent.sides if isinstance(opponent, Lineup) else (opponent,)
    return tuple(side.members if isinstance(side, Team) else (side,) for side in sides)


def entrants_of(*opponents: Opponent) -> list[Entrant]:
    return [entrant for opponent in opponents for side in sides_of(opponent) for entrant in side]


def version_of(opponent: Opponent) -> str:
    """A hash that two opponents share only if they fight alike, whatever they are called and wherever they lie."""
    if isinstance(opponent, Persona):
        return hashlib.sha256(" ".join(map(str, opponent.identity)).encode()).hexdigest()[:16]
    return opponent.content_hash


def engine_for(*opponents: Opponent) -> Engine:
    return Engine.ARENA if all(isinstance(each, Persona) for each in entrants_of(*opponents)) else Engine.HOSTED


@dataclass(frozen=True)
class Bout:
    """A result's `share` is that of `first`."""

    first: Opponent
    second: Opponent
    rounds: int = 10
    seed: int = 0
    setup: Setup = field(default_factory=Setup)
    record: Path | None = None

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
        if self.replays and not self.record:
            first, second = self.personas
            return fight(first, second, rounds=self.rounds, seed=self.seed, setup=self.setup)
        from soak.opponents.hosting import fight_hosted

        one, other = self.entrants
        return fight_hosted(one, other, rounds=self.rounds, seed=self.seed, setup=self.setup, record=self.record)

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

"""A battle for a worker to fight, between any two opponents."""

from dataclasses import dataclass
from pathlib import Path

from personas.game.battle import BattleResult
from personas.game.setup import Setup
from personas.persona import Persona
from soak.opponents.folder import BotFolder
from soak.workers import Bout

Opponent = Persona | BotFolder

# Hosting has its own limits for a bot that hangs; this only catches what they miss.
_BOT_SECONDS_PER_ROUND = 600.0


@dataclass(frozen=True)
class HostedBout(Bout):
    """A bout with a bot folder on a side. Its seed fixes the starts, but not what the bot does."""

    first: Opponent  # type: ignore[assignment]
    second: Opponent  # type: ignore[assignment]
    record: Path | None = None

    def fight(self) -> BattleResult:
        from soak.opponents.hosting import fight_hosted

        sides = self.first, self.second
        return fight_hosted(*sides, rounds=self.rounds, seed=self.seed, setup=self.setup, record=self.record)

    def time_limit(self) -> float:
        return _BOT_SECONDS_PER_ROUND * self.rounds

    def describe(self) -> str:
        first, second = (side.path if isinstance(side, BotFolder) else side.name for side in (self.first, self.second))
        return f"seed {self.seed}, {self.rounds} rounds, {first} against {second}"


def bout_between(first: Opponent, second: Opponent, rounds: int, seed: int, setup: Setup) -> Bout:
    if isinstance(first, Persona) and isinstance(second, Persona):
        return Bout(first, second, rounds, seed, setup)
    return HostedBout(first, second, rounds, seed, setup)

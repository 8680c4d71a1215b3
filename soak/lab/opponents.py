"""Whom an A/B test's arms fight: personas in the arena, or anyone's bot in its folder."""

from dataclasses import dataclass, field
from pathlib import Path

from personas.game.battle import BattleResult
from personas.persona import Persona
from soak.lab.ab import Opponent
from soak.opponents.folder import BotFolder
from soak.opponents.hosting import fight_hosted
from soak.workers import Bout

# Hosting has its own limits for a bot that hangs; this only catches what they miss.
_BOT_SECONDS_PER_ROUND = 600.0


@dataclass(frozen=True)
class BotBout(Bout):
    """A bout whose second side is a bot folder, which takes the place of `second`."""

    folder: BotFolder = field(kw_only=True)

    def fight(self) -> BattleResult:
        return fight_hosted(self.first, self.folder, rounds=self.rounds, seed=self.seed, setup=self.setup)

    def time_limit(self) -> float:
        return _BOT_SECONDS_PER_ROUND * self.rounds

    def describe(self) -> str:
        return f"seed {self.seed}, {self.rounds} rounds, {self.first.name} against the bot in {self.folder.path}"


def persona_opponent(persona: Persona, rounds: int) -> Opponent:
    return Opponent(persona.name, lambda arm, seed: Bout(arm, persona, rounds, seed))


def bot_opponent(folder: Path, rounds: int) -> Opponent:
    bot = BotFolder.open(folder)
    return Opponent(bot.name, lambda arm, seed: BotBout(arm, arm, rounds, seed, folder=bot))

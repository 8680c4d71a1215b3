"""Plays the server's part in a battle that has an outside bot on either side, or on both."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from personas.game import protocol
from personas.game.arena import messages
from personas.game.battle import Battle, BattleResult
from personas.game.recorder import Recorder
from personas.game.setup import Setup
from personas.persona import Persona
from soak.opponents.conduct import Conduct, warnings
from soak.opponents.folder import BotFolder
from soak.opponents.hosted_bot import HostedBot, Timeouts, booted

_CLASSIC = Setup()


@dataclass(frozen=True)
class HostedResult(BattleResult):
    conduct: tuple[Conduct | None, ...] = ()  # by side; None for a persona

    @property
    def warnings(self) -> list[str]:
        return [line for each in self.conduct if each for line in warnings(each.name, [each])]


def fight_hosted(
    first: Persona | BotFolder | HostedBot,
    second: Persona | BotFolder | HostedBot,
    *,
    rounds: int = 10,
    seed: int = 0,
    setup: Setup = _CLASSIC,
    record: Path | None = None,
    timeouts: Timeouts | None = None,
) -> HostedResult:
    """`fight` for any two opponents. A folder is run from a fresh copy; a bot that fails raises `BotFault`."""
    with ExitStack() as stack:
        sides = [
            stack.enter_context(booted(side, timeouts or Timeouts())) if isinstance(side, BotFolder) else side
            for side in (first, second)
        ]
        first_brain, second_brain = (None if isinstance(side, HostedBot) else side for side in sides)
        battle = Battle(first_brain, second_brain, rounds=rounds, seed=seed, setup=setup)
        bots = {index: side for index, side in enumerate(sides) if isinstance(side, HostedBot)}
        _start_game(battle, bots)
        names = [side.name for side in sides]
        _play(battle, bots, stack.enter_context(Recorder(record, names, setup, rounds)) if record else None)
        conduct = tuple(bots[side].conduct() if side in bots else None for side in range(2))
    return HostedResult(**vars(battle.result()), conduct=conduct)


def _start_game(battle: Battle, bots: dict[int, HostedBot]) -> None:
    names: list[str] = []
    for side, bot in bots.items():
        name = f"{bot.name} {bot.version}".rstrip()
        names.append(f"{name} (2)" if name in names else name)
        with bot.blamed():
            bot.start_game(protocol.game_started(battle.arena, side, names[-1], battle.rounds))


def _play(battle: Battle, bots: dict[int, HostedBot], recorder: Recorder | None) -> None:
    arena = battle.arena
    colours: list[Mapping[str, str]] = [{}, {}]
    while True:
        battle.advance()
        round_over = battle.round_over
        if recorder:
            for side in bots:
                recorder.colours[side] = dict(colours[side]) or recorder.colours[side]
        # Both are told before either is waited for, so that they think at the same time.
        for side, bot in bots.items():
            with bot.blamed():
                bot.send_tick(protocol.bot_tick(arena, side, colours))
        for side, bot in bots.items():
            with bot.blamed():
                if round_over:
                    bot.end_round(messages.bot_results(arena, side), last=battle.over)
                elif (intent := bot.answer()) is not None:  # else its last intent stands
                    arena.set_intent(side, intent)
            colours[side] = bot.colours
        if recorder:
            recorder.write(battle)  # last, so that a battle whose bot has gone is recorded as aborted
        if round_over and battle.over:
            return

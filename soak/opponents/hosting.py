"""Plays the server's part in a battle that has outside bots among its tanks."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from personas.errors import PersonasError
from personas.game import protocol
from personas.game.arena import Arena, messages
from personas.game.battle import Battle, BattleResult
from personas.game.recorder import Recorder, distinct
from personas.game.rules import MAX_BOTS
from personas.game.setup import Setup
from personas.persona import Persona
from soak.opponents.conduct import Conduct, warnings
from soak.opponents.folder import BotFolder
from soak.opponents.hosted_bot import HostedBot, Timeouts, booted, note_prompt_answers

Tank = Persona | BotFolder | HostedBot

_TEAM_MESSAGE_LIMITS = 64, 48 * 1024  # of the server whose messages we speak, and so of the bots' APIs
_TURNS_BETWEEN_VISITS = 50  # to a dead bot


@dataclass(frozen=True)
class HostedResult(BattleResult):
    conduct: tuple[Conduct | None, ...] = ()  # by tank, a team's one after the other; None for a persona

    @property
    def warnings(self) -> list[str]:
        return [line for each in self.conduct if each for line in warnings(each.name, [each])]


def fight_hosted(
    *sides: Tank | Sequence[Tank],
    rounds: int = 10,
    seed: int = 0,
    setup: Setup | None = None,
    record: Path | None = None,
    timeouts: Timeouts | None = None,
) -> HostedResult:
    """`fight` for any sides. A folder is run from a fresh copy; a bot that fails raises `BotFault`."""
    teams = [side if isinstance(side, Sequence) else [side] for side in sides]
    if sum(map(len, teams)) > MAX_BOTS:
        raise PersonasError(f"a battle has at most {MAX_BOTS} bots, not {sum(map(len, teams))}")
    with ExitStack() as stack:
        tanks = _boot(teams, timeouts or Timeouts(), stack)
        bots = {index: tank for index, tank in enumerate(tanks) if isinstance(tank, HostedBot)}
        brains = (None if isinstance(tank, HostedBot) else tank for tank in tanks)
        droids = [index for index, bot in bots.items() if bot.is_droid]
        seated = [list(islice(brains, len(team))) for team in teams]
        battle = Battle(*seated, rounds=rounds, seed=seed, setup=setup, droids=droids)
        battle.arena.team_message_limits = _TEAM_MESSAGE_LIMITS
        _start_game(battle, tanks)
        names = [tank.name for tank in tanks]
        recorder = Recorder(record, names, battle.setup, rounds, battle.arena) if record else None
        _play(battle, bots, recorder and stack.enter_context(recorder))
        conduct = tuple(tank.conduct() if isinstance(tank, HostedBot) else None for tank in tanks)
    return HostedResult(**vars(battle.result()), conduct=conduct)


def _boot(teams: Sequence[Sequence[Tank]], timeouts: Timeouts, stack: ExitStack) -> list[Persona | HostedBot]:
    """One after the other, so that each has the time limit and a core to itself."""
    tanks: list[Persona | HostedBot] = []
    for number, team in enumerate(teams, start=1):
        name = " and ".join(tank.name for tank in team)
        membership = {"TEAM_ID": str(number), "TEAM_NAME": name, "TEAM_VERSION": "1.0"} if len(team) > 1 else {}
        for tank in team:
            if isinstance(tank, BotFolder):
                waiting = [each for each in tanks if isinstance(each, HostedBot)]
                tank = stack.enter_context(booted(tank, timeouts, variables=membership, waiting=waiting))
            if isinstance(tank, HostedBot) and tank.is_droid and not membership:
                raise PersonasError(f"the bot {tank.name} is a droid, which cannot fight without a team")
            tanks.append(tank)
    return tanks


def _start_game(battle: Battle, tanks: Sequence[Persona | HostedBot]) -> None:
    arena = battle.arena
    names = distinct([tank.full_name if isinstance(tank, HostedBot) else tank.name for tank in tanks])
    for index, tank in enumerate(tanks):
        if isinstance(tank, HostedBot):
            team = [{"botId": arena.ids[each], "name": names[each]} for each in arena.sides[arena.side_of[index]]]
            with tank.blamed():
                tank.start_game(protocol.game_started(arena, index, names[index], battle.rounds) | {"botNames": team})


def _play(battle: Battle, bots: Mapping[int, HostedBot], recorder: Recorder | None) -> None:
    arena = battle.arena
    colours: list[Mapping[str, str]] = [{} for _ in arena.ids]
    for tick in count():
        battle.advance()
        round_over = battle.round_over
        if recorder:
            for index in bots:
                recorder.colours[index] = dict(colours[index]) or recorder.colours[index]
        playing = {index: bot for index, bot in bots.items() if protocol.gets_tick(arena, index)}
        # All are told before any is waited for, so that they think at the same time.
        for index, bot in playing.items():
            with bot.blamed():
                bot.send_tick(protocol.bot_tick(arena, index, colours))
        if round_over:
            _end_round(arena, bots, last=battle.over)
        else:
            _take_intents(arena, playing)
        for index, bot in bots.items():
            colours[index] = bot.colours
            if index not in playing and tick % _TURNS_BETWEEN_VISITS == 0:
                bot.keep_alive()
        if recorder:
            recorder.write(battle)  # last, so that a battle whose bot has gone is recorded as aborted
        if round_over and battle.over:
            return


def _take_intents(arena: Arena, playing: Mapping[int, HostedBot]) -> None:
    """A bot that dies on this turn owes no answer, and the last intent of one that skips it stands."""
    living = {index: bot for index, bot in playing.items() if bot.is_alive}
    if len(living) > 1:
        note_prompt_answers(living.values())
    for index, bot in living.items():
        with bot.blamed():
            if (intent := bot.answer()) is not None:
                arena.set_intent(index, intent)


def _end_round(arena: Arena, bots: Mapping[int, HostedBot], *, last: bool) -> None:
    for index, bot in bots.items():
        with bot.blamed():
            bot.end_round(messages.clock(arena), messages.bot_results(arena, index), last=last)

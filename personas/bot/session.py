"""A bot's whole stay on a server: joining, battle after battle, and leaving."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass

from robocode_tank_royale.bot_api import BotInfo

from personas.bot import SERVER_BEHAVIOR_VERSION
from personas.bot.connection import Connection
from personas.bot.scoreboard import Placing, Scoreboard
from personas.bot.tank import Fit, ServerBattle, Tank, unchanged
from personas.brain.brain import Brain
from personas.errors import PersonasError
from personas.game.setup import Setup
from personas.genome import Genome
from personas.persona import Persona

SEED_VARIABLE = "PERSONAS_SEED"


@dataclass(frozen=True)
class Server:
    url: str
    secret: str | None = None
    observe: bool = False
    observer_secret: str | None = None


@dataclass(frozen=True)
class LiveOutcome:
    """A battle's whole rounds. `placing` is None where the server hides the others' names and scores."""

    persona: Persona
    finished: bool
    rounds: int
    rounds_won: int
    score: int
    skipped_turns: int
    placing: Placing | None

    @property
    def opponent(self) -> str | None:
        names = self.placing.opponents if self.placing else ()
        return f"melee: {', '.join(names)}" if len(names) > 1 else names[0] if names else None

    def __str__(self) -> str:
        share = f"{self.placing.share:.1%} of the score" if self.placing else f"{self.score} points"
        return (
            f"{self.persona.name} took {share} against {self.opponent or 'an unnamed opponent'}, and won "
            f"{self.rounds_won} of {self.rounds} rounds{'' if self.finished else ' before the battle was cut short'}; "
            f"skipped turns: {self.skipped_turns}."
        )


def warm_brain() -> None:
    """Compiles or loads all that a turn needs, so that the first one is as quick as any."""
    Brain(Persona(Genome()), Setup(), 0).think()


def _seed_from_environment() -> int | None:
    text = os.environ.get(SEED_VARIABLE, "").strip()
    if text and not (text.isdecimal() and len(text) <= 20 and int(text) < 2**64):
        raise PersonasError(f"{SEED_VARIABLE} must be a whole number from 0 to 2**64 - 1, not {text!r}")
    return int(text) if text else None


class Session:
    """`choose` gives each battle's persona within the seconds that it is told; `report` gets each battle's outcome."""

    def __init__(
        self,
        server: Server,
        info: BotInfo,
        *,
        choose: Callable[[float], Persona],
        report: Callable[[LiveOutcome], None],
        say: Callable[[str], None],
        fit: Fit = unchanged,
    ) -> None:
        self._server, self._report, self._say = server, report, say
        self._tank = Tank(info, server.url, server.secret, choose, _seed_from_environment(), fit)
        self._connection = Connection(self._tank)
        self._scoreboard = Scoreboard(server.url, server.observer_secret, say)
        self._battle: ServerBattle | None = None

    def fly(self, battles: int | None = None) -> None:
        """Returns after that many battles, or if the server closes between two. SIGTERM and SIGHUP act as Ctrl-C."""
        warm_brain()
        gc.collect()
        gc.freeze()  # a full collection of numba's objects would outlast a turn
        try:
            asyncio.run(self._fly(battles))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            gc.unfreeze()

    async def _fly(self, battles: int | None) -> None:
        task = asyncio.current_task()
        assert task is not None
        if sys.platform != "win32":
            for number in signal.SIGTERM, signal.SIGHUP:
                if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                    task.get_loop().add_signal_handler(number, task.cancel)
        await self._connection.open()
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._connection.close)
            stack.push_async_callback(self._scoreboard.close)
            stack.push_async_callback(self._conclude)  # however the session ends, the rounds so far count
            greeted, fought = False, 0
            async for _ in await stack.enter_async_context(aclosing(self._connection.messages())):
                if not greeted and self._connection.greeted:
                    greeted = True
                    self._greet()
                if self._tank.battle is not self._battle:
                    await self._conclude()  # bots are not told of an aborted battle: the next one just starts
                    self._battle = self._tank.battle
                    if self._server.observe:
                        self._scoreboard.watch()
                if self._battle and self._battle.over:
                    self._tank.battle = None
                    await self._conclude()
                    fought += 1
                    if fought == battles:
                        return
            if self._battle:
                raise PersonasError(f"lost the server at {self._server.url}: it closed in mid-battle")
            self._say("The server has closed the connection.")

    def _greet(self) -> None:
        self._say(f"Connected to {self._server.url}; waiting for a battle.")
        theirs = self._connection.behavior_version
        if theirs != SERVER_BEHAVIOR_VERSION:
            self._say(
                f"warning: the server's behaviorVersion is {theirs or 'not given'}, and personas are bred for "
                f"{SERVER_BEHAVIOR_VERSION}: under other rules they may aim and dodge worse."
            )

    async def _conclude(self) -> None:
        battle, self._battle = self._battle, None
        if battle is None or battle.last_round is None:
            return
        results, placing = battle.last_round.results, None
        try:
            placing = await self._scoreboard.placing(battle)
        finally:
            rounds, won, score = battle.last_round.round_number, results.first_places, int(results.total_score)
            self._report(LiveOutcome(battle.persona, battle.over, rounds, won, score, battle.skipped_turns, placing))

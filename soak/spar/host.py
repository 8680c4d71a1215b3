"""Plays the server's part in one battle between a fighter of ours and a guest. No turn is ever skipped."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from personas.fighter import Fighter
from personas.setup import Setup
from soak import wire
from soak.arena import messages
from soak.battle import Battle, BattleResult
from soak.recorder import Recorder
from soak.spar.guest import Guest
from soak.spar.inbound import COLOUR_FIELDS
from soak.spar.link import Misbehaved

GUEST = 1

# The official APIs answer a round's last tick and other clients need not. Waiting for that answer keeps it from
# being taken for the next round's first; a bot that has once stayed silent is waited for only briefly.
_LAST_TICK_SECONDS = 2.0
_SILENT_LAST_TICK_SECONDS = 0.1
_ROUND_START_SECONDS = 0.005


@dataclass(frozen=True)
class Spar:
    result: BattleResult
    bot_name: str
    slow_turns: int  # answers that the official server would not have waited for
    bot_errors: str


class Host:
    def __init__(self, fighter: Fighter, guest: Guest, *, rounds: int, seed: int, setup: Setup) -> None:
        self._battle = Battle(fighter, None, rounds=rounds, seed=seed, setup=setup)
        self._arena = self._battle.arena
        self._names = (fighter.name, guest.name)
        self._guest = guest
        self._rounds = rounds
        self._setup = setup
        self._colours: list[dict[str, str]] = [{}, {}]
        self._last_tick_seconds = _LAST_TICK_SECONDS
        self._slow_turns = 0

    def fight(self, record: Path | None = None) -> Spar:
        with self._guest.blamed(self._when), ExitStack() as stack:
            self._start_game()
            recorder = stack.enter_context(Recorder(record, self._names, self._setup, self._rounds)) if record else None
            while not self._battle.over:
                self._battle.advance()
                if recorder:
                    recorder.colours[GUEST] = self._colours[GUEST] or recorder.colours[GUEST]
                    recorder.write(self._battle)
                self._exchange()
        return Spar(self._battle.result(), self._guest.name, self._slow_turns, self._guest.errors)

    def _when(self) -> str:
        clock = wire.clock(self._arena)
        return (
            "in round {roundNumber}, turn {turnNumber}".format(**clock) if clock["turnNumber"] else "before the battle"
        )

    def _start_game(self) -> None:
        self._guest.send({
            "myId": self._arena.ids[GUEST],
            "teammateIds": [],
            "gameSetup": wire.game_setup(self._setup, self._rounds),
            "type": "GameStartedEventForBot",
        })  # fmt: skip
        self._guest.expect("BotReady")

    def _exchange(self) -> None:
        """Tells the guest of this tick, and takes its answer."""
        tick = wire.bot_tick(self._arena, GUEST, self._colours)
        if tick["turnNumber"] == 1:
            self._guest.send({"roundNumber": tick["roundNumber"], "type": "RoundStartedEvent"})
        # The official APIs now and then answer twice. Taken for this tick's answer, that would put the bot a turn late.
        self._guest.intent(_ROUND_START_SECONDS if tick["turnNumber"] == 1 else 0)
        self._guest.send(tick)
        if self._battle.round_over:
            self._end_round()
            return
        asked = time.perf_counter()
        intent = self._guest.intent(self._guest.turn_timeout)
        if intent is None:
            raise Misbehaved(f"sent no intent within {self._guest.turn_timeout:g} s")
        self._slow_turns += (time.perf_counter() - asked) * 1e6 > wire.TURN_TIMEOUT_MICROSECONDS
        self._arena.set_intent(GUEST, intent)
        self._colours[GUEST] = {field: intent[field] for field in COLOUR_FIELDS if field in intent}

    def _end_round(self) -> None:
        if self._guest.intent(self._last_tick_seconds) is None:
            self._last_tick_seconds = _SILENT_LAST_TICK_SECONDS
        self._colours[GUEST] = {}
        results = messages.bot_results(self._arena, GUEST)
        ending = [wire.clock(self._arena) | {"results": results, "type": "RoundEndedEventForBot"}]
        if self._battle.over:
            ending.append({"numberOfRounds": self._rounds, "results": results, "type": "GameEndedEventForBot"})
        self._guest.send(*ending)

"""A brain at the controls of the official API's bot."""

import os
import secrets
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from robocode_tank_royale.bot_api import BaseBot, BotInfo, Color, GameSetup, events

from personas.bot.colours import ROLE_COLOURS
from personas.bot.drawing import draw
from personas.bot.sensing import sense
from personas.brain.brain import Brain
from personas.game.rules import MAX_BOTS
from personas.game.setup import LIMITS, MELEE, TWIN_DUEL, Game, Setup
from personas.genome import Genome
from personas.persona import Persona

# A message goes by its class's name, and Java's API throws at a name that is no class there.
_Text = type("java.lang.String", (str,), {})

# Gives a genome its melee genes. A bot is not told how many it will fight, but in a duel they are idle.
Fit = Callable[[Game, Genome], Genome]


def unchanged(game: Game, genome: Genome) -> Genome:
    return genome


@dataclass
class ServerBattle:
    """One battle, as far as the bot itself can tell."""

    persona: Persona
    bot_id: int
    team_id: str | None  # as the booter gave it
    last_round: events.RoundEndedEvent | None = None  # its results are cumulative
    skipped_turns: int = 0
    over: bool = False


def nearest_setup(game: GameSetup) -> Setup:
    """The server's setup, within the limits that a brain has room for."""
    values = {
        "width": game.arena_width,
        "height": game.arena_height,
        "gun_cooling": game.gun_cooling_rate,
        "inactivity_turns": game.max_inactivity_turns,
    }
    held: dict[str, Any] = {name: min(max(values[name], low), high) for name, (low, high) in LIMITS.items()}
    return Setup(**held)


class Tank(BaseBot):
    """`choose` is asked for a persona before each battle, and is told how many seconds the server will wait."""

    def __init__(
        self,
        info: BotInfo,
        url: str,
        secret: str | None,
        choose: Callable[[float], Persona],
        seed: int | None,
        fit: Fit = unchanged,
    ) -> None:
        streams = sys.stdout, sys.stderr
        super().__init__(info, url, secret)
        sys.stdout, sys.stderr = streams  # the API would send all that we print, paths included, to every observer
        self.battle: ServerBattle | None = None
        self.answer_due = False
        self._choose, self._fit = choose, fit
        self._seed = seed
        self._brain: Brain

    def on_game_started(self, event: events.GameStartedEvent) -> None:
        persona = self._choose(event.game_setup.ready_timeout / 1e6)
        seed = secrets.randbits(63) if self._seed is None else self._seed
        flown = replace(persona, genome=self._fit(TWIN_DUEL if self.teammate_ids else MELEE, persona.genome))
        self._brain = Brain(flown, nearest_setup(event.game_setup), seed)
        self._brain.introduce(event.my_id, sorted(self.teammate_ids)[:MAX_BOTS])
        self.battle = ServerBattle(persona, event.my_id, os.environ.get("TEAM_ID") if self.teammate_ids else None)
        body, turret, bullet = map(Color.from_hex_color, ROLE_COLOURS[persona.role])
        self.body_color = self.radar_color = body
        self.turret_color = self.gun_color = turret
        self.bullet_color = self.scan_color = bullet

    def on_round_ended(self, event: events.RoundEndedEvent) -> None:
        self.answer_due = False  # a late answer would be taken for the next round's first
        if self.battle:
            self.battle.last_round = event

    def on_game_ended(self, event: events.GameEndedEvent) -> None:
        if self.battle:
            self.battle.over = True

    def take(self, event: events.BotEvent) -> None:
        if self.battle is None:
            return
        if isinstance(event, events.TickEvent):
            self._steer(event)
        elif isinstance(event, events.SkippedTurnEvent):
            self.battle.skipped_turns += 1

    def tell_team(self) -> None:
        """Adds the brain's latest message to the intent that is about to go."""
        message = self._brain.array[0]["message"]
        if message["count"]:
            self.broadcast_team_message(_Text(" ".join(map(repr, message["numbers"][: message["count"]].tolist()))))

    def _steer(self, tick: events.TickEvent) -> None:
        sense(tick, self._brain.senses)
        intent = self._brain.think()
        self.target_speed = float(intent["target_speed"])
        self.turn_rate = float(intent["turn_rate"])
        self.gun_turn_rate = float(intent["gun_turn_rate"])
        self.radar_turn_rate = float(intent["radar_turn_rate"])
        self.set_fire(0.0)  # a refused `set_fire` would leave the last one armed
        self.set_fire(float(intent["firepower"]))
        self.adjust_gun_for_body_turn = bool(intent["adjust_gun_for_body_turn"])
        self.adjust_radar_for_body_turn = bool(intent["adjust_radar_for_body_turn"])
        self.adjust_radar_for_gun_turn = bool(intent["adjust_radar_for_gun_turn"])
        self.set_fire_assist(False)  # after the flag above, which overwrites it
        if tick.bot_state.debugging_enabled:
            self.graphics.clear()
            draw(self._brain.view(), tick.bot_state, self.graphics)
        self.answer_due = True

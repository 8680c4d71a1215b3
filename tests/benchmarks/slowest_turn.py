"""The slowest turn of a live brain over a 35-round battle, beside the server's 30 ms limit.

    python -m tests.benchmarks.slowest_turn [WHO ...]

A turn is what the live bot does between the API's tick and the API's intent: filling the senses, thinking and setting
the commands. CPU time is the brain's own; the clock also counts whatever else the machine was doing.
"""

import gc
import json
import sys
import time

import numpy as np
from robocode_tank_royale.bot_api import BotInfo
from robocode_tank_royale.bot_api.events import GameStartedEvent
from robocode_tank_royale.bot_api.internal.json_util import from_json, to_json
from robocode_tank_royale.bot_api.mapper.event_mapper import EventMapper
from robocode_tank_royale.bot_api.mapper.game_setup_mapper import GameSetupMapper

from console.cli.common import DEFAULT_ARCHIVE, print_table
from personas.bot.session import warm_brain
from personas.bot.tank import Tank
from personas.game import protocol
from personas.game.battle import Battle
from personas.game.setup import Setup
from personas.genome import Genome
from personas.persona import Persona
from soak.who import resolve

ROUNDS = 35


def turn_times(persona):
    """Milliseconds of CPU and of the clock for each turn, against the default persona."""
    tank = Tank(BotInfo("Benchmark", "1", ["Personas"]), "ws://unused", None, lambda _: persona, seed=1)
    api = tank._internals
    started = from_json(
        {"type": "GameStartedEventForBot", "myId": 2, "gameSetup": protocol.game_setup(Setup(), ROUNDS)}
    )
    api.my_id = 2
    tank.on_game_started(GameStartedEvent(2, None, GameSetupMapper.map(started.game_setup)))
    battle, times = Battle(Persona(Genome()), None, rounds=ROUNDS, seed=1), []
    while not battle.over:
        battle.advance()
        api.tick_event = EventMapper.map_tick_event(from_json(protocol.bot_tick(battle.arena, 1, [{}, {}])), tank)
        cpu, clock = time.thread_time(), time.perf_counter()
        tank.take(api.tick_event)
        times.append((time.thread_time() - cpu, time.perf_counter() - clock))
        battle.arena.set_intent(1, json.loads(to_json(api.bot_intent)))
    return 1000 * np.array(times)


def main():
    personas = [resolve(who, DEFAULT_ARCHIVE).persona for who in sys.argv[1:] or ["default"]]
    warm_brain()
    gc.collect()
    gc.freeze()
    rows = []
    for persona in personas:
        cpu, clock = turn_times(persona).T
        figures = cpu[0], np.median(cpu), np.percentile(cpu, 99.9), cpu.max(), clock.max()
        rows.append([persona.name, len(cpu), *(f"{figure:.2f}" for figure in figures), f"{cpu.max() / 30:.1%}"])
    print_table(["persona", "turns", "first ms", "median", "99.9%", "slowest", "slowest by clock", "of limit"], rows)


if __name__ == "__main__":
    main()

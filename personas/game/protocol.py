"""Whole messages of the official protocol, built around the arena's state for a sparring bot or a recording."""

from collections.abc import Mapping, Sequence

from personas.game.arena import Arena, messages
from personas.game.arena.messages import Message, clock
from personas.game.setup import Setup

# Each side's colours, under the protocol's names: {"bodyColor": "#00C800", ...}.
Colours = Sequence[Mapping[str, str]]

TURN_TIMEOUT_MICROSECONDS = 30_000
READY_TIMEOUT_MICROSECONDS = 10_000_000


def game_setup(setup: Setup, rounds: int) -> Message:
    values = {
        "arenaWidth": setup.width,
        "arenaHeight": setup.height,
        "minNumberOfParticipants": 2,
        "numberOfRounds": rounds,
        "gunCoolingRate": setup.gun_cooling,
        "maxInactivityTurns": setup.inactivity_turns,
        "turnTimeout": TURN_TIMEOUT_MICROSECONDS,
        "readyTimeout": READY_TIMEOUT_MICROSECONDS,
    }
    locks = {f"is{name[0].upper()}{name[1:]}Locked": False for name in (*values, "maxNumberOfParticipants")}
    return {"gameType": "classic", **values, **locks, "defaultTurnsPerSecond": -1}


def game_started(arena: Arena, side: int, name: str, rounds: int) -> Message:
    """A bot is told its own name and those of its team, and never an opponent's."""
    return {
        "myId": arena.ids[side],
        "teammateIds": [],
        "botNames": [{"botId": arena.ids[side], "name": name}],
        "gameSetup": game_setup(arena.setup, rounds),
        "type": "GameStartedEventForBot",
    }


def bot_tick(arena: Arena, side: int, colours: Colours) -> Message:
    me = arena.ids[side]
    bullets = messages.bullet_states(arena, side)
    # The arena's events go to whom server 1.1.0 sent them. From 1.2.0 on, everyone hears of a death.
    events = [message for message, to, _ in messages.events(arena) if me in to or message["type"] == "BotDeathEvent"]
    return _tick(arena, colours, bullets, events) | {
        "botState": _state(arena, side, colours),
        "type": "TickEventForBot",
    }


def observer_tick(arena: Arena, identities: Sequence[Message], colours: Colours) -> Message:
    events = [event.message for event in messages.events(arena) if event.observed]
    bots = [identity | _state(arena, side, colours) for side, identity in enumerate(identities)]
    tick = _tick(arena, colours, messages.bullet_states(arena), events)
    return tick | {"botStates": bots, "type": "TickEventForObserver"}


def _state(arena: Arena, side: int, colours: Colours) -> Message:
    return {"isDroid": False, **messages.bot_state(arena, side), **colours[side], "isDebuggingEnabled": False}


def _tick(arena: Arena, colours: Colours, bullets: list[Message], events: list[Message]) -> Message:
    tick = clock(arena)
    for event in events:
        event["turnNumber"] = tick["turnNumber"]
    for bullet in (*bullets, *(event[key] for event in events for key in ("bullet", "hitBullet") if key in event)):
        if colour := colours[arena.ids.index(bullet["ownerId"])].get("bulletColor"):
            bullet["color"] = colour
    return tick | {"bulletStates": bullets, "events": events}

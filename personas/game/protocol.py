"""Whole messages of the official protocol, built around the arena's state for a sparring bot or a recording."""

from collections.abc import Mapping, Sequence

from personas.game.arena import Arena, messages
from personas.game.arena.messages import Message, clock
from personas.game.setup import Setup, game_of

# Each bot's colours, under the protocol's names: {"bodyColor": "#00C800", ...}.
Colours = Sequence[Mapping[str, str]]

TURN_TIMEOUT_MICROSECONDS = 30_000
READY_TIMEOUT_MICROSECONDS = 10_000_000


def game_setup(setup: Setup, rounds: int, team_sizes: Sequence[int] = (1, 1)) -> Message:
    values = {
        "arenaWidth": setup.width,
        "arenaHeight": setup.height,
        "minNumberOfParticipants": sum(team_sizes),
        "numberOfRounds": rounds,
        "gunCoolingRate": setup.gun_cooling,
        "maxInactivityTurns": setup.inactivity_turns,
        "turnTimeout": TURN_TIMEOUT_MICROSECONDS,
        "readyTimeout": READY_TIMEOUT_MICROSECONDS,
    }
    locks = {f"is{name[0].upper()}{name[1:]}Locked": False for name in (*values, "maxNumberOfParticipants")}
    return {"gameType": game_of(team_sizes).wire_name, **values, **locks, "defaultTurnsPerSecond": -1}


def game_started(arena: Arena, bot: int, name: str, rounds: int) -> Message:
    """A bot is told its own name, and never an opponent's."""
    return {
        "myId": arena.ids[bot],
        "teammateIds": arena.teammates(bot),
        "botNames": [{"botId": arena.ids[bot], "name": name}],
        "gameSetup": game_setup(arena.setup, rounds, [len(members) for members in arena.sides]),
        "type": "GameStartedEventForBot",
    }


def gets_tick(arena: Arena, bot: int) -> bool:
    """After the turn of its death, a bot gets only the messages of rounds and games."""
    return messages.is_in_play(arena, bot)


def bot_tick(arena: Arena, bot: int, colours: Colours) -> Message:
    me = arena.ids[bot]
    bullets = messages.bullet_states(arena, bot)
    # The arena's events go to whom server 1.1.0 sent them. From 1.2.0 on, everyone hears of a death.
    events = [message for message, to, _ in messages.events(arena) if me in to or message["type"] == "BotDeathEvent"]
    return _tick(arena, colours, bullets, events) | {
        "botState": _state(arena, bot, colours),
        "type": "TickEventForBot",
    }


def observer_tick(arena: Arena, identities: Sequence[Message], colours: Colours) -> Message:
    events = [event.message for event in messages.events(arena) if event.observed]
    bots = [each | _state(arena, bot, colours) for bot, each in enumerate(identities) if gets_tick(arena, bot)]
    tick = _tick(arena, colours, messages.bullet_states(arena), events)
    return tick | {"botStates": bots, "type": "TickEventForObserver"}


def _state(arena: Arena, bot: int, colours: Colours) -> Message:
    state = messages.bot_state(arena, bot)
    return {"isDroid": bot in arena.droids, **state, **colours[bot], "isDebuggingEnabled": False}


def _tick(arena: Arena, colours: Colours, bullets: list[Message], events: list[Message]) -> Message:
    tick = clock(arena)
    for event in events:
        event["turnNumber"] = tick["turnNumber"]
    for bullet in (*bullets, *(event[key] for event in events for key in ("bullet", "hitBullet") if key in event)):
        if colour := colours[arena.ids.index(bullet["ownerId"])].get("bulletColor"):
            bullet["color"] = colour
    return tick | {"bulletStates": bullets, "events": events}

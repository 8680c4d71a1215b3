"""The state of a duel. Degrees, 0 east, counter-clockwise; sides 0 and 1 are in the server's processing order."""

from personas.dice import DICE
from personas.game.rules import DISABLED_BELOW, SETUP
from personas.jit import Record, kernel, record
from personas.senses import INTENT

# Two guns that fire every other turn along the diagonal of the largest arena keep 644 bullets in flight.
MAX_BULLETS = 648
MAX_EVENTS = 256

# Kinds of event. An event's `side` is the shooter for those with a bullet, and else the bot that it happened to.
FIRED, HIT_WALL, HIT_BOT, SCANNED, BULLET_HIT_WALL, BULLET_HIT_BULLET, BULLET_HIT_BOT, DIED = range(8)

BULLET = record(
    id="i8",
    side="i8",
    power="f8",
    direction="f8",
    start_x="f8",
    start_y="f8",
    cos="f8",
    sin="f8",
    age="i8",
    x="f8",
    y="f8",
    next_x="f8",
    next_y="f8",
    range="f8",  # to the enemy when it was fired
    spent="?",
)
EVENT = record(kind="i8", side="i8", bullet=BULLET, other=BULLET, energy="f8", rammed="?")

ROUND_TALLY = record(bullet_damage="f8", rams="i8", bullet_kill="?", ram_kill="?")
SCORE = record(
    survival="f8",
    last_survivor_bonus="f8",
    bullet_damage="f8",
    bullet_kill_bonus="f8",
    ram_damage="f8",
    ram_kill_bonus="f8",
    first_places="i8",
    second_places="i8",
)

BOT = record(
    x="f8",
    y="f8",
    direction="f8",
    gun_direction="f8",
    radar_direction="f8",
    radar_sweep="f8",
    speed="f8",
    turn_rate="f8",
    gun_turn_rate="f8",
    radar_turn_rate="f8",
    energy="f8",
    gun_heat="f8",
    old_x="f8",
    old_y="f8",
    turned="?",
    hit_wall="?",
    scanned="?",
    won_round="?",
    scanned_energy="f8",
    intent=INTENT,
    tally=ROUND_TALLY,
    score=SCORE,
)

WORLD = record(
    setup=SETUP,
    dice=DICE,
    round="i8",
    turn="i8",
    round_over="?",
    idle_turns="i8",
    last_bullet_id="i8",
    leader_after_first_round="i8",
    bots=(BOT, 2),
    bullet_count="i8",
    event_count="i8",
    events=(EVENT, MAX_EVENTS),
    bullets=(BULLET, MAX_BULLETS),
)


@kernel
def is_alive(bot: Record) -> bool:
    return bot.energy >= 0.0


@kernel
def is_enabled(bot: Record) -> bool:
    return bot.energy >= DISABLED_BELOW


@kernel
def is_disabled(bot: Record) -> bool:
    return 0.0 <= bot.energy < DISABLED_BELOW


@kernel
def add_event(world: Record, kind: int, side: int) -> Record:
    world.event_count = min(world.event_count + 1, MAX_EVENTS)
    event = world.events[world.event_count - 1]
    event.kind = kind
    event.side = side
    return event

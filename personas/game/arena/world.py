"""The state of a battle. Angles are in degrees, 0 east, counter-clockwise.

Bots are numbered from 0, in the server's processing order. A side is a team, or a bot that has none.
"""

from math import inf

from personas.dice import DICE
from personas.game.rules import DISABLED_BELOW, MAX_BOTS, SETUP
from personas.jit import Record, inlined, kernel, record
from personas.senses import INTENT

# A gun that fires every other turn along the diagonal of the largest arena keeps 322 bullets in flight.
MAX_BULLETS = 324 * MAX_BOTS
MAX_EVENTS = 4 * MAX_BOTS * MAX_BOTS
NOBODY = -1

# Kinds of event. An event's `bot` is the shooter for those with a bullet, and else the bot that it happened to.
# Scans come after HIT_BOT. They are kept with the bot, so that most turns have no event for anyone to read.
FIRED, HIT_WALL, HIT_BOT, BULLET_HIT_WALL, BULLET_HIT_BULLET, BULLET_HIT_BOT, DIED = range(7)

BULLET = record(
    id="i8",
    owner="i8",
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
    range="f8",  # to the nearest enemy when it was fired
    spent="?",
)
EVENT = record(
    kind="i8",
    bot="i8",
    victim="i8",  # the bot that was hit
    energy="f8",  # the victim's
    rammed="?",
    bullet=BULLET,
    other=BULLET,
)

# What one bot has done to another in this round.
TALLY = record(bullet_damage="f8", rams="i8", bullet_kill="?", ram_kill="?")
SCORE = record(
    survival="f8",
    last_survivor_bonus="f8",
    bullet_damage="f8",
    bullet_kill_bonus="f8",
    ram_damage="f8",
    ram_kill_bonus="f8",
    first_places="i8",
    second_places="i8",
    third_places="i8",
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
    vector_direction="f8",  # the direction for which `cos` and `sin` were last worked out
    cos="f8",
    sin="f8",
    in_play="?",  # it was alive when this turn began
    acted="?",  # it was enabled when the bots moved, which is also when team messages leave
    turned="?",
    hit_wall="?",
    droid="?",
    won_round="?",
    scanned="i8",  # a bit for each bot that its radar found on this turn
    shown_energy="f8",  # as radars found it, before this turn's bullets hit
    first_scanned="i8",  # the bot that fire assist would aim at
    intent=INTENT,
    id="i8",  # on the wire
    side="i8",
    start_cell="i8",
    enemy_count="i8",
    survival="f8",  # points in this round
    round_score="f8",
    first_rank="i8",  # its position after round 1
    score=SCORE,
)

WORLD = record(
    setup=SETUP,
    dice=DICE,
    round="i8",
    turn="i8",
    round_over="?",
    has_teams="?",
    idle_turns="i8",
    last_bullet_id="i8",
    bot_count="i8",
    bullet_count="i8",
    event_count="i8",
    bots=(BOT, MAX_BOTS),
    tallies=(TALLY, MAX_BOTS * MAX_BOTS),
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
def other_than(index: int, number: int) -> int:
    """The bots but one, in order, for `number` up to one less than their count."""
    return number + (number >= index)


@kernel
def tally_of(world: Record, attacker: int, victim: int) -> Record:
    return world.tallies[attacker * world.bot_count + victim]


@inlined
def nearest_enemy(world: Record, index: int, bots: int) -> tuple[int, float]:
    """Of those in play, with the square of its distance. A bot that is in play always has one."""
    bot, nearest, least = world.bots[index], index, inf
    for number in range(bots - 1):
        other = other_than(index, number)
        enemy = world.bots[other]
        square = (enemy.x - bot.x) * (enemy.x - bot.x) + (enemy.y - bot.y) * (enemy.y - bot.y)
        if (square < least) & enemy.in_play & (enemy.side != bot.side):
            nearest, least = other, square
    return nearest, least


@kernel
def add_event(world: Record, kind: int, bot: int) -> Record:
    world.event_count = min(world.event_count + 1, MAX_EVENTS)
    event = world.events[world.event_count - 1]
    event.kind = kind
    event.bot = bot
    return event

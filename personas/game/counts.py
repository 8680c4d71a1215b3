"""What is counted of each side. It reads the world, and nothing reads it back."""

import numpy as np

from personas.game.arena.world import BULLET_HIT_BOT, FIRED, HIT_WALL, is_alive
from personas.game.rules import BANDS, band_of
from personas.jit import Record, kernel, record
from personas.maths import length, sign

LONGEST_RUN = 128  # turns between reversals; longer runs share the last count
_DIGEST_PRIME = np.uint64(0x100000001B3)

_SIDE = record(
    shots=("i8", BANDS),
    hits=("i8", BANDS),
    power="f8",
    wall_hits="i8",
    rounds_survived="i8",
    gear="f8",
    reversed_turn="i8",
    runs=("i8", LONGEST_RUN),
)
TRACKED_TURNS = 1 << 14  # the latest; most battles of ten rounds are shorter
COUNTS = record(
    turns="i8",
    distance="f8",
    digest="u8",
    sides=(_SIDE, 2),
    tracked_turns=("i4", TRACKED_TURNS),
    tracks=("f4", (2, 2, TRACKED_TURNS)),  # for each side, x and y
)


@kernel
def _count_reversal(side: Record, speed: float, turn: int) -> None:
    if turn == 1:
        side.gear = 0.0
    elif speed != 0.0 and sign(speed) != side.gear:
        if side.gear != 0.0:
            side.runs[min(turn - side.reversed_turn, LONGEST_RUN - 1)] += 1
        side.gear, side.reversed_turn = sign(speed), turn


@kernel
def count_turn(counts: Record, world: Record) -> None:
    slot = counts.turns & (TRACKED_TURNS - 1)
    counts.tracked_turns[slot] = world.turn
    counts.turns += 1
    counts.distance += length(world.bots[0].x - world.bots[1].x, world.bots[0].y - world.bots[1].y)
    for index in range(2):
        bot, side = world.bots[index], counts.sides[index]
        counts.tracks[index, 0, slot], counts.tracks[index, 1, slot] = bot.x, bot.y
        _count_reversal(side, bot.speed, world.turn)
        state = np.float64(bot.x + 3.0 * bot.y + 5.0 * bot.energy + 7.0 * bot.gun_direction)
        counts.digest = (
            counts.digest ^ (counts.digest >> np.uint64(29)) ^ np.uint64(abs(state) * 2.0**44)
        ) * _DIGEST_PRIME
        if world.round_over:
            side.rounds_survived += is_alive(bot) and not is_alive(world.bots[1 - index])
    for index in range(world.event_count):
        event = world.events[index]
        side = counts.sides[event.side]
        if event.kind == FIRED:
            side.shots[band_of(event.bullet.range)] += 1
            side.power += event.bullet.power
        elif event.kind == BULLET_HIT_BOT:
            side.hits[band_of(event.bullet.range)] += 1
        elif event.kind == HIT_WALL:
            side.wall_hits += 1

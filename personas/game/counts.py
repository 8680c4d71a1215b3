"""What is counted of each bot. It reads the world, and nothing reads it back."""

from math import sqrt

import numpy as np

from personas.game.arena.world import BULLET_HIT_BOT, FIRED, HIT_WALL, NOBODY, is_alive, nearest_enemy
from personas.game.rules import BANDS, MAX_BOTS, band_of
from personas.jit import Record, inlined, kernel, record
from personas.maths import sign

LONGEST_RUN = 128  # turns between reversals; longer runs share the last count
_DIGEST_PRIME = np.uint64(0x100000001B3)

_BOT = record(
    turns="i8",  # in play
    distance="f8",  # to the nearest enemy
    shots=("i8", BANDS),
    hits=("i8", BANDS),
    power="f8",
    wall_hits="i8",
    prey_energy="f8",  # what each bot that it hit had left
    gear="f8",
    reversed_turn="i8",
    runs=("i8", LONGEST_RUN),
)
TRACKED_TURNS = 1 << 14  # the latest; most battles of ten rounds are shorter
COUNTS = record(
    turns="i8",
    digest="u8",
    rounds_survived="i8",  # by the first side alone
    bots=(_BOT, MAX_BOTS),
    tracked_turns=("i4", TRACKED_TURNS),
    tracks=("f4", (MAX_BOTS, 2, TRACKED_TURNS)),  # x and y
    nearest=("i1", (MAX_BOTS, TRACKED_TURNS)),  # each bot's nearest enemy, or NOBODY while it is dead
)


@kernel
def _count_reversal(counted: Record, speed: float, turn: int) -> None:
    if turn == 1:
        counted.gear = 0.0
    elif speed != 0.0 and sign(speed) != counted.gear:
        if counted.gear != 0.0:
            counted.runs[min(turn - counted.reversed_turn, LONGEST_RUN - 1)] += 1
        counted.gear, counted.reversed_turn = sign(speed), turn


@kernel
def _first_side_alone_lives(world: Record) -> bool:
    living_sides = 0  # a bit for each
    for index in range(world.bot_count):
        living_sides |= int(is_alive(world.bots[index])) << world.bots[index].side
    return living_sides == 1


@inlined
def count_turn(counts: Record, world: Record, bots: int) -> None:
    slot = counts.turns & (TRACKED_TURNS - 1)
    counts.tracked_turns[slot] = world.turn
    counts.turns += 1
    for index in range(bots):
        bot, counted = world.bots[index], counts.bots[index]
        if not bot.in_play:
            counts.nearest[index, slot] = NOBODY
            continue
        counts.nearest[index, slot], square = nearest_enemy(world, index, bots)
        counts.tracks[index, 0, slot], counts.tracks[index, 1, slot] = bot.x, bot.y
        counted.turns += 1
        counted.distance += sqrt(square)
        _count_reversal(counted, bot.speed, world.turn)
        state = np.float64(bot.x + 3.0 * bot.y + 5.0 * bot.energy + 7.0 * bot.gun_direction)
        counts.digest = (
            counts.digest ^ (counts.digest >> np.uint64(29)) ^ np.uint64(abs(state) * 2.0**44)
        ) * _DIGEST_PRIME
    if world.round_over:
        counts.rounds_survived += _first_side_alone_lives(world)
    for index in range(world.event_count):
        event = world.events[index]
        counted = counts.bots[event.bot]
        if event.kind == FIRED:
            counted.shots[band_of(event.bullet.range)] += 1
            counted.power += event.bullet.power
        elif event.kind == BULLET_HIT_BOT and world.bots[event.victim].side != world.bots[event.bot].side:
            counted.hits[band_of(event.bullet.range)] += 1
            counted.prey_energy += max(0.0, event.energy)
        elif event.kind == HIT_WALL:
            counted.wall_hits += 1

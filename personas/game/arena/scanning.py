"""Whom a radar finds. Nothing hides a bot, and nothing marks a teammate."""

from personas.game.arena.geometry import heading_vector, normalize, segment_touches_bot
from personas.game.arena.world import NOBODY, other_than
from personas.game.rules import BOT_RADIUS, RADAR_RANGE
from personas.jit import Record, inlined, kernel
from personas.maths import RADIANS, rough_cos_sin

_DOUBT = 0.01  # px: further than this from a border, rough angles give the exact answer


@kernel
def _is_exactly_in_wedge(bot: Record, target: Record) -> bool:
    dx, dy = target.x - bot.x, target.y - bot.y
    cos, sin = heading_vector(bot.radar_direction)
    front_x, front_y = cos * RADAR_RANGE, sin * RADAR_RANGE
    if segment_touches_bot(bot.x, bot.y, bot.x + front_x, bot.y + front_y, target):
        return True
    back = normalize(bot.radar_direction - bot.radar_sweep)
    if back == bot.radar_direction:
        return False
    cos, sin = heading_vector(back)
    back_x, back_y = cos * RADAR_RANGE, sin * RADAR_RANGE
    left_of_back, left_of_front = back_x * dy > back_y * dx, front_x * dy > front_y * dx
    between = left_of_back != left_of_front and left_of_back == (bot.radar_sweep > 0.0)
    return between or segment_touches_bot(bot.x, bot.y, bot.x + back_x, bot.y + back_y, target)


@inlined
def scan(world: Record, index: int, bots: int) -> None:
    bot = world.bots[index]
    bot.first_scanned, bot.shown_energy = NOBODY, bot.energy
    if bot.droid or not (bot.turned or bot.x != bot.old_x or bot.y != bot.old_y or bot.intent.rescan):
        return
    cos, sin = rough_cos_sin(bot.radar_direction * RADIANS)
    way = 1.0 if bot.radar_sweep > 0.0 else -1.0
    back_cos = back_sin = 0.0
    for number in range(bots - 1):
        other = other_than(index, number)
        target = world.bots[other]
        dx, dy = target.x - bot.x, target.y - bot.y
        if not target.in_play or dx * dx + dy * dy > (RADAR_RANGE + BOT_RADIUS) ** 2:
            continue
        past_front = (cos * dy - sin * dx) * way
        # A locked radar rests well within its target, and most other bots are far outside the wedge.
        if not (abs(past_front) < BOT_RADIUS - _DOUBT and 0.0 < cos * dx + sin * dy < RADAR_RANGE):
            if back_cos == 0.0 and back_sin == 0.0:
                back_cos, back_sin = rough_cos_sin((bot.radar_direction - bot.radar_sweep) * RADIANS)
            before_back = (back_sin * dx - back_cos * dy) * way
            if min(abs(past_front), abs(before_back)) > BOT_RADIUS + _DOUBT:
                if max(past_front, before_back) > 0.0:
                    continue
            elif not _is_exactly_in_wedge(bot, target):
                continue
        if bot.first_scanned == NOBODY:
            bot.first_scanned = other
        bot.scanned |= 1 << other

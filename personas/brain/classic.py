"""Where classic Robocode differs from Tank Royale. Only a classic export runs these, as `rules.CLASSIC` is off here."""

from math import sqrt

from personas.brain.waves import factor_at
from personas.game.rules import BOT_RADIUS, max_body_turn
from personas.jit import Record, kernel
from personas.maths import RADIANS, clamp, rough_cos_sin, sign

# What a classic export has in place of the constants in `rules`. A bot is an upright square there.
CLASSIC_CONSTANTS = {"CLASSIC": True, "BODY_REACH": 25.5, "BODY_HALF_WIDTH": 22.9}


@kernel
def classic_speed(speed: float, target: float) -> float:
    """A bot brakes by 2 a turn, and what is left of the turn in which it stops goes to speeding up by 1."""
    way = sign(target)
    pace, wanted = speed * way, target * way
    fastest = pace + 1.0 if pace >= 0.0 else min(pace + 2.0, 0.5 * pace + 1.0)
    return max(pace - 2.0, min(wanted, fastest)) * way


@kernel
def classic_heading(body: Record, turn: float) -> tuple[float, float]:
    """A bot turns before it moves, as far as its old speed allows."""
    limit = max_body_turn(body.speed) * RADIANS
    cos, sin = rough_cos_sin(clamp(turn, -limit, limit))
    return body.cos * cos - body.sin * sin, body.sin * cos + body.cos * sin


@kernel
def braking_run(speed: float) -> float:
    """How far a bot goes in one turn at this speed, and then in braking."""
    pace = abs(speed)
    return (pace + max(0.0, pace - 2.0) + max(0.0, pace - 4.0) + max(0.0, pace - 6.0)) * sign(speed)


@kernel
def _widen(wave: Record, dx: float, dy: float, low: float, high: float) -> tuple[float, float]:
    factor = factor_at(wave, wave.x + dx, wave.y + dy)
    return min(low, factor), max(high, factor)


@kernel
def square_covered(
    wave: Record, dx: float, dy: float, near: float, far: float, low: float, high: float
) -> tuple[float, float]:
    """Widens a span of guess factors by a square at (dx, dy) from the wave's origin, as far as it is between two radii.

    That part's outermost points are corners of the square, or lie where a side crosses one of the two circles.
    """
    for one in (-BOT_RADIUS, BOT_RADIUS):
        x, y = dx + one, dy + one
        for corner_y in (dy - BOT_RADIUS, dy + BOT_RADIUS):
            if near * near <= x * x + corner_y * corner_y <= far * far:
                low, high = _widen(wave, x, corner_y, low, high)
        for rim in (near, far):
            cut_x, cut_y = sqrt(max(0.0, rim * rim - y * y)), sqrt(max(0.0, rim * rim - x * x))
            for way in (-1.0, 1.0):
                if rim > abs(x) and abs(way * cut_y - dy) <= BOT_RADIUS:
                    low, high = _widen(wave, x, way * cut_y, low, high)
                if rim > abs(y) and abs(way * cut_x - dx) <= BOT_RADIUS:
                    low, high = _widen(wave, way * cut_x, y, low, high)
    return low, high

"""Where a bullet meets a target that follows a supposed path."""

from personas.brain.waves import factor_at, inside_walls, radius
from personas.jit import Record, kernel
from personas.maths import length, rough_cos_sin

LONGEST_FLIGHT = 200


@kernel
def gap_to(wave: Record, x: float, y: float, turn: int) -> float:
    return length(x - wave.x, y - wave.y) - radius(wave, turn)


@kernel
def extrapolate(wave: Record, target: Record, turn: int, spin: float, setup: Record) -> float:
    """The guess factor of a target, seen at `turn`, that keeps its speed and turns by `spin`, until a wall stops it."""
    turn_cos, turn_sin = rough_cos_sin(spin)
    x, y, dx, dy = target.x, target.y, target.cos * target.speed, target.sin * target.speed
    gap = gap_to(wave, x, y, turn)
    for ahead in range(1, LONGEST_FLIGHT):
        next_x, next_y = inside_walls(setup, x + dx, y + dy)
        if next_x != x + dx or next_y != y + dy:
            return factor_at(wave, next_x, next_y)
        next_gap = gap_to(wave, next_x, next_y, turn + ahead)
        if next_gap <= 0.0:
            part = max(gap, 0.0) / (gap - next_gap)
            return factor_at(wave, x + dx * part, y + dy * part)
        x, y, gap = next_x, next_y, next_gap
        dx, dy = dx * turn_cos - dy * turn_sin, dy * turn_cos + dx * turn_sin
    return factor_at(wave, x, y)

"""Where a bullet would really have met a recorded target, and how far an aim is from that. Angles are in degrees."""

from math import inf, nan, sqrt

import numpy as np

from personas.game.rules import BOT_RADIUS, band_of, bullet_speed
from personas.jit import Array, entry, kernel, record
from personas.maths import DEGREES, RADIANS, atan2, length, wrap

SPEEDS = np.array([17.0, 15.5, 14.0, 11.0])

# One tick's truth. `lead` is what each speed requires, from the line of sight; NaN where the round ends too soon.
# `whole_tick_lead` is to where the target stands on the first tick at which the bullet has reached it.
TRUTH = record(bearing="f8", band="i8", tolerance="f8", lead=("f8", len(SPEEDS)), whole_tick_lead=("f8", len(SPEEDS)))
SUMS = record(
    n="i8",
    hits="i8",
    error="f8",
    absolute_error="f8",
    squared_error="f8",
    lead="f8",
    squared_lead="f8",
    required="f8",
    squared_required="f8",
    lead_by_required="f8",
)


@kernel
def turn_between(start: float, end: float) -> float:
    return wrap((end - start) * RADIANS) * DEGREES


@kernel
def _intercept(ticks: Array, now: int, speed: float) -> tuple[float, float, float]:
    """The bearing and distance at which the target's track first meets a circle growing from the shooter.

    The third value is the bearing at the end of that turn.
    """
    origin = ticks[now].shooter
    for later in range(now + 1, len(ticks)):
        end = ticks[later].target
        if length(end.x - origin.x, end.y - origin.y) > speed * (later - now):
            continue
        # Within this turn the target is at p + f * step and the circle's radius is r + f * speed: solve for f.
        start = ticks[later - 1].target
        x, y, radius = start.x - origin.x, start.y - origin.y, speed * (later - 1 - now)
        step_x, step_y = end.x - start.x, end.y - start.y
        a = step_x * step_x + step_y * step_y - speed * speed
        half_b = x * step_x + y * step_y - radius * speed
        c = x * x + y * y - radius * radius
        fraction = c / (sqrt(max(half_b * half_b - a * c, 0.0)) - half_b) if c > 0.0 else 0.0
        bearing = atan2(y + fraction * step_y, x + fraction * step_x) * DEGREES
        return bearing, radius + fraction * speed, atan2(y + step_y, x + step_x) * DEGREES
    return nan, inf, nan


@entry
def find_truth(ticks: Array, truth: Array) -> None:
    for now in range(len(ticks)):
        x, y = ticks[now].target.x - ticks[now].shooter.x, ticks[now].target.y - ticks[now].shooter.y
        found = truth[now]
        found.bearing = atan2(y, x) * DEGREES
        found.band = band_of(length(x, y))
        found.tolerance = atan2(BOT_RADIUS, length(x, y)) * DEGREES
        for index in range(len(SPEEDS)):
            exact, _, whole_tick = _intercept(ticks, now, SPEEDS[index])
            found.lead[index] = turn_between(found.bearing, exact)
            found.whole_tick_lead[index] = turn_between(found.bearing, whole_tick)


@entry
def add_leads(truth: Array, leads: Array, gains: Array, by_band: Array) -> None:
    """Score a lead for each tick and speed, scaled by its band's gain, into its band's sums."""
    for now in range(len(truth)):
        band = truth[now].band
        sums = by_band[band]
        for index in range(len(SPEEDS)):
            required = truth[now].lead[index]
            if required != required:
                continue
            lead = gains[band] * leads[now, index]
            error = turn_between(required, lead)
            sums.n += 1
            sums.hits += abs(error) <= truth[now].tolerance
            sums.error += error
            sums.absolute_error += abs(error)
            sums.squared_error += error * error
            sums.lead += lead
            sums.squared_lead += lead * lead
            sums.required += required
            sums.squared_required += required * required
            sums.lead_by_required += lead * required


@entry
def find_shot_errors(ticks: Array, shots: Array, degrees: Array, pixels: Array) -> None:
    """How far each real shot was from its intercept, as an angle and along the arc there. NaN where it has none."""
    for index in range(len(shots)):
        shot = shots[index]
        bearing, distance, _ = _intercept(ticks, shot.tick, bullet_speed(shot.power))
        degrees[index] = abs(turn_between(bearing, shot.direction))
        pixels[index] = degrees[index] * RADIANS * distance

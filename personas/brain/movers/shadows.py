"""Bullet shadows: the angles of an enemy wave on which a bullet would run into one of ours.

Classic Robocode moves its bullets one by one in a random order, and tests each against the others' latest stretches.
So there a shadow has a fringe, where the two cross a turn apart and collide half of the time.
"""

from math import floor, sqrt

from personas.brain.learning.profile import BINS, BINS_PER_FACTOR, EDGE, factor_bin
from personas.brain.waves import factor_scale, radius
from personas.game.rules import BOT_RADIUS, CLASSIC, bullet_speed
from personas.genes import Part, toggle
from personas.jit import Array, Record, kernel, record
from personas.maths import RADIANS, rough_cos_sin
from personas.senses import BULLET_HIT_ME

_KEPT = 8  # a power of two
_LONGEST_FLIGHT = 150
FRINGE_CHANCE = 0.5
NO_SPAN = 99.0  # from this to its negative is the empty span of guess factors

OWN_BULLET = record(
    x="f8", y="f8", dx="f8", dy="f8", speed="f8", direction="f8", left_turn="i8", last_turn="i8", version="i8"
)
# A wave's shadows, each kept until its bullet changes.
SHADOW_SPANS = (record(version="i8", low="f8", high="f8", fringe_low="f8", fringe_high="f8"), _KEPT)

SHADOWS = Part(
    name="shadows",
    help="Finds the parts of enemy waves that our own bullets have swept clear.",
    genes=(toggle("bullet_shadows", "on", "Count as safe the angles on which a bullet would meet one of ours."),),
    state=record(fired="i8", bullets=(OWN_BULLET, _KEPT)),
)


@kernel
def send_bullet(bullet: Record, x: float, y: float, cos: float, sin: float, speed: float, left_turn: int) -> None:
    bullet.x, bullet.y, bullet.dx, bullet.dy, bullet.speed = x, y, cos * speed, sin * speed, speed
    bullet.left_turn, bullet.last_turn = left_turn, left_turn + _LONGEST_FLIGHT


@kernel
def track_own_bullets(brain: Record) -> bool:
    """Says whether any shadow may have changed."""
    shadows, senses = brain.shadows, brain.senses
    if brain.first_sight:
        shadows.fired = 0
    if not brain.genes.bullet_shadows:
        return False
    changed = senses.fired
    if senses.fired:
        bullet, shot = shadows.bullets[shadows.fired & (_KEPT - 1)], senses.shot
        shadows.fired += 1
        cos, sin = rough_cos_sin(shot.direction * RADIANS)
        bullet.direction = shot.direction
        bullet.version += 1
        send_bullet(bullet, shot.x, shot.y, cos, sin, bullet_speed(shot.power), brain.turn - 1)
    for index in range(senses.impact_count):
        impact = senses.impacts[index]
        for slot in range(min(shadows.fired, _KEPT)):
            bullet = shadows.bullets[slot]
            if (
                impact.kind != BULLET_HIT_ME
                and bullet.direction == impact.bullet.direction
                and bullet.last_turn > brain.turn
            ):
                bullet.last_turn = brain.turn - 1 if CLASSIC else brain.turn  # which tells of it a turn later
                bullet.version += 1
                changed = True
    return changed


@kernel
def close_span(exposed: Array, low: float, high: float, chance: float) -> None:
    """Takes the guess factors from low to high out of `exposed`, which holds the open part of each bin."""
    start, end = (low + EDGE) * BINS_PER_FACTOR, (high + EDGE) * BINS_PER_FACTOR
    for index in range(factor_bin(low), factor_bin(high) + 1):
        exposed[index] *= 1.0 - chance * max(0.0, min(end, index + 1.0) - max(start, float(index)))


@kernel
def _crossing(bullet: Record, wave: Record, lead: int) -> tuple[float, float]:
    """The guess factors that the bullet sweeps on the one turn that it crosses the wave as it is `lead` turns later."""
    first, speed, dx, dy = max(bullet.left_turn + 1, int(wave.fire_time + 1.5) - lead), wave.speed, bullet.dx, bullet.dy
    from_x, from_y, near = bullet.x - wave.x, bullet.y - wave.y, radius(wave, first + lead - 0.5)
    x, y = from_x + dx * (first - bullet.left_turn), from_y + dy * (first - bullet.left_turn)
    # The bullet meets the rear of the wave at the first root of a quadratic.
    apart, closing = x * x + y * y - near * near, near * speed - x * dx - y * dy
    discriminant = closing * closing - (bullet.speed * bullet.speed - speed * speed) * apart
    if apart < 0.0 or closing <= 0.0 or discriminant < 0.0:
        return NO_SPAN, -NO_SPAN
    wait = min(apart / (closing + sqrt(discriminant)), _LONGEST_FLIGHT)
    turns, x, y, distance = floor(wait), x + dx * wait, y + dy * wait, near + speed * wait
    outward, part = x * dx + y * dy, wait - turns
    # A bullet still hits on the turn that it is destroyed, so a crossing at our own edge shelters nothing.
    needed = near + speed * (turns + 1) + BOT_RADIUS
    if (outward >= 0.0) | (first + turns > bullet.last_turn) | (needed * needed > from_x * from_x + from_y * from_y):
        return NO_SPAN, -NO_SPAN
    inverse = 1.0 / (outward * distance)
    per_distance, depth = outward * inverse, -speed * distance * distance * inverse  # turns to fly through the wave
    shrinking = outward * per_distance * per_distance
    factor = (wave.sight_x * y - wave.sight_y * x) * factor_scale(wave) * per_distance
    drift = (wave.sight_x * dy - wave.sight_y * dx) * factor_scale(wave) * per_distance - factor * shrinking
    before, after = max(-part, depth * (part - 1.0)), min(1.0 - part, depth * part)
    one, other = drift * before * (1.0 - shrinking * before), drift * after * (1.0 - shrinking * after)
    return factor + min(one, other), factor + max(one, other)


@kernel
def shadow_of(bullet: Record, wave: Record) -> tuple[float, float]:
    """Low is above high if there is none."""
    return _crossing(bullet, wave, 0)


@kernel
def with_fringe(bullet: Record, wave: Record, low: float, high: float) -> tuple[float, float]:
    """Widens the bullet's shadow."""
    for lead in (-1, 1):
        other_low, other_high = _crossing(bullet, wave, lead)
        low, high = min(low, other_low), max(high, other_high)
    return low, high


@kernel
def cast_shadows(brain: Record, wave: Record, spans: Array, exposed: Array, is_new: bool) -> bool:
    """Brings `exposed` up to date, and says whether that changed it."""
    changed, count = is_new, min(brain.shadows.fired, _KEPT)
    for slot in range(count, _KEPT if is_new else 0):
        spans[slot].version, spans[slot].low = 0, NO_SPAN
    for slot in range(count):
        bullet, span = brain.shadows.bullets[slot], spans[slot]
        if is_new or span.version != bullet.version:
            low, high = shadow_of(bullet, wave) if bullet.last_turn > wave.fire_time else (NO_SPAN, -NO_SPAN)
            changed |= low != span.low
            if CLASSIC:
                fringe_low, fringe_high = with_fringe(bullet, wave, low, high)
                changed |= fringe_low != span.fringe_low or fringe_high != span.fringe_high
                span.fringe_low, span.fringe_high = fringe_low, fringe_high
            span.version, span.low, span.high = bullet.version, low, high
    if changed:
        for index in range(BINS):
            exposed[index] = 1.0
        for slot in range(count):
            close_span(exposed, spans[slot].low, spans[slot].high, 1.0)
            if CLASSIC:
                close_span(exposed, spans[slot].fringe_low, spans[slot].fringe_high, FRINGE_CHANCE)
    return changed

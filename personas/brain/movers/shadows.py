"""Bullet shadows: the angles of an enemy wave on which a bullet would run into one of ours."""

from personas.brain.learning.profile import BINS, BINS_PER_FACTOR, EDGE, factor_bin
from personas.brain.waves import factor_at, radius
from personas.game.rules import BOT_RADIUS, CLASSIC, bullet_speed
from personas.genes import Part, toggle
from personas.jit import Array, Record, kernel, record
from personas.maths import RADIANS, clamp, length, rough_cos_sin
from personas.senses import BULLET_HIT_ME

_KEPT = 8  # a power of two
_LONGEST_FLIGHT = 150
NO_SPAN = 99.0  # from this to its negative is the empty span of guess factors

OWN_BULLET = record(
    x="f8", y="f8", dx="f8", dy="f8", speed="f8", direction="f8", left_turn="i8", last_turn="i8", version="i8"
)
# A wave's shadows, each kept until its bullet changes.
SHADOW_SPANS = (record(serial="i8", version="i8", low="f8", high="f8"), _KEPT)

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
def close_span(exposed: Array, low: float, high: float) -> None:
    """Takes the guess factors from low to high out of `exposed`, which holds the open part of each bin."""
    start, end = (low + EDGE) * BINS_PER_FACTOR, (high + EDGE) * BINS_PER_FACTOR
    for index in range(factor_bin(low), factor_bin(high) + 1):
        exposed[index] *= 1.0 - max(0.0, min(end, index + 1.0) - max(start, float(index)))


@kernel
def shadow_of(bullet: Record, wave: Record) -> tuple[float, float]:
    """The guess factors that the bullet sweeps. Low is above high if it never meets the wave."""
    low, high = NO_SPAN, -NO_SPAN
    # A bullet still hits on the turn that it is destroyed, so a crossing at our own edge shelters nothing.
    our_edge = length(bullet.x - wave.x, bullet.y - wave.y) - BOT_RADIUS
    first = max(bullet.left_turn + 1, int(wave.fire_time + 1.5))
    x, y = bullet.x + bullet.dx * (first - bullet.left_turn), bullet.y + bullet.dy * (first - bullet.left_turn)
    # Nothing can cross before the two have closed the gap at full speed.
    gap = length(x - wave.x, y - wave.y) - radius(wave, first + 0.5)
    skipped = max(0, int(gap / (wave.speed + bullet.speed)) - 1)
    x, y = x + bullet.dx * skipped, y + bullet.dy * skipped
    start = length(x - wave.x, y - wave.y)
    for turn in range(first + skipped, bullet.last_turn + 1):
        near, far = radius(wave, turn - 0.5), radius(wave, turn + 0.5)
        end = length(x + bullet.dx - wave.x, y + bullet.dy - wave.y)
        if start < near or end >= start or far > our_edge:
            break
        if end < far:
            for rim in (near, far):
                part = clamp((start - rim) / (start - end), 0.0, 1.0)
                factor = factor_at(wave, x + bullet.dx * part, y + bullet.dy * part)
                low, high = min(low, factor), max(high, factor)
        x, y, start = x + bullet.dx, y + bullet.dy, end
    return low, high


@kernel
def cast_shadows(brain: Record, wave: Record, spans: Array, exposed: Array) -> None:
    for index in range(BINS):
        exposed[index] = 1.0
    for slot in range(min(brain.shadows.fired, _KEPT)):
        bullet = brain.shadows.bullets[slot]
        if bullet.last_turn > wave.fire_time:
            span = spans[slot]
            if span.serial != wave.serial or span.version != bullet.version:
                span.serial, span.version = wave.serial, bullet.version
                span.low, span.high = shadow_of(bullet, wave)
            close_span(exposed, span.low, span.high)

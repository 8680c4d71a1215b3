"""How a bot moves behind its shield: as little as it can, since the enemy's gun learns from every move.

Bullets on one line never cross. So if a bullet comes straight at us, we step aside, fire, and step back. The step is
a small part of a pixel, which few guns notice, and wider only against a gun that is itself inexact.
"""

from math import pi

from personas.brain.movers.steering import would_hit_wall
from personas.brain.shield.intercept import is_on_the_mark, least_step, place_by_line, shot_on
from personas.brain.tracking.threats import threat
from personas.brain.waves import radius
from personas.game.rules import CLASSIC, MAX_GUN_TURN
from personas.jit import Record, kernel
from personas.maths import DEGREES, HALF_PI, sign, wrap

_SEEN_WITHIN = 2.0  # turns, since guns differ in when they take a wave to have arrived
_AIMING_TURNS = 4.5  # before the enemy's gun is cool
_LATE_TURNS = 2  # after it
_QUICK_POWER = 1.0  # below which its gun cools about as fast as ours, so that a delay is never made up
_HURRY_TURNS = 8.0  # before the bullet arrives


@kernel
def _step_for(brain: Record, wave: Record) -> float:
    """0 if the bullet's line is far enough off us as it is."""
    me, step = brain.me, least_step(brain)
    _, left = place_by_line(wave, shot_on(brain, wave).angle, me.x, me.y)
    ahead = left * sign(wave.sight_x * me.sin - wave.sight_y * me.cos)
    if abs(ahead) >= step:
        return 0.0
    # It comes back forwards and clockwise, which is the way that guns assume of a bot that has not moved.
    return step - ahead if would_hit_wall(brain.setup, me.x - me.cos * step, me.y - me.sin * step) else -step - ahead


@kernel
def _would_be_seen(brain: Record) -> bool:
    """A gun leads the speed that it sees as it aims, and learns from where we are when a shot's wave passes."""
    threats = brain.threats
    if threats.gun_heat < _AIMING_TURNS * brain.setup.gun_cooling and threats.cool_turns <= _LATE_TURNS:
        return True
    for serial in range(threats.oldest, threats.next):
        wave = threat(brain, serial)
        if wave.real and abs(radius(wave, brain.turn + 1.0) - wave.distance) < _SEEN_WITHIN * wave.speed:
            return True
    return False


@kernel
def _may_step(brain: Record, wave: Record) -> bool:
    swing = abs(wrap(shot_on(brain, wave).angle + pi - brain.senses.gun_direction / DEGREES))
    in_a_hurry = wave.power < _QUICK_POWER or wave.distance - radius(wave, brain.turn) < _HURRY_TURNS * wave.speed
    return bool(swing * DEGREES < MAX_GUN_TURN - 0.5 and (in_a_hurry or not _would_be_seen(brain)))


@kernel
def stand(brain: Record) -> None:
    shield, me, intent = brain.shield, brain.me, brain.intent
    intent.target_speed = 0.0
    if abs(shield.aside) > 1e-9:
        # A bot of Tank Royale must stop before it can reverse.
        intent.target_speed = -shield.aside if CLASSIC or me.speed == 0.0 else 0.0
    elif shield.target > 0 and me.speed == 0.0 and not is_on_the_mark(brain):
        wave = threat(brain, shield.target - 1)
        intent.target_speed = _step_for(brain, wave) if _may_step(brain, wave) else 0.0
    shield.aside += intent.target_speed
    # It goes back along the very same line, so it must not turn in a step. It always faces the same way round.
    in_step = intent.target_speed != 0.0 or abs(shield.aside) > 1e-9
    intent.turn_rate = 0.0 if in_step else wrap(brain.bearing + HALF_PI - me.heading) * DEGREES

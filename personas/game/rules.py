"""The constants and formulas of Tank Royale that both the arena and the brain need."""

from personas.jit import Record, kernel, record
from personas.maths import clamp

MAX_BOTS = 32  # in one battle; the limit is ours, not the server's
BOT_RADIUS = 18.0
MAX_SPEED = 8.0
MAX_GUN_TURN = 20.0
MAX_RADAR_TURN = 45.0
RADAR_RANGE = 1200.0
MIN_POWER = 0.1
MAX_POWER = 3.0
START_ENERGY = 100.0
DROID_ENERGY = 120.0
START_GUN_HEAT = 3.0
RAM_DAMAGE = 0.6
INACTIVITY_DAMAGE = 0.1
ENERGY_PER_POWER_HIT = 3.0
DISABLED_BELOW = 1e-6
REFERENCE_SPEED = 14.0  # of a bullet of power 2, to which the brain scales leads and hit rates

# A classic export replaces these. As constants, they cost a Tank Royale battle nothing.
CLASSIC = False
BODY_REACH = BOT_RADIUS  # from a bot's centre to its furthest point
BODY_HALF_WIDTH = BOT_RADIUS  # on average over all bearings

SETUP = record(width="f8", height="f8", gun_cooling="f8", inactivity_turns="i8")

BAND_NAMES = ("0-100", "100-200", "200-300", "300-450", "450+")
BANDS = len(BAND_NAMES)


@kernel
def band_of(distance: float) -> int:
    return int(distance >= 100.0) + int(distance >= 200.0) + int(distance >= 300.0) + int(distance >= 450.0)


@kernel
def nearest_wall(setup: Record, x: float, y: float) -> float:
    return min(min(x, setup.width - x), min(y, setup.height - y))


@kernel
def next_speed(speed: float, target: float) -> float:
    """A target of zero stops a bot dead; one of the other sign only halves its speed."""
    if speed == 0.0:
        return clamp(target, -1.0, 1.0)
    if target == 0.0:
        return 0.0
    way = 1.0 if speed > 0.0 else -1.0
    pace, wanted = speed * way, target * way
    if wanted < 0.0:
        return (pace / 2.0 - 1.0) * way
    return clamp(pace + clamp(wanted - pace, -2.0, 1.0), 0.0, MAX_SPEED) * way


@kernel
def max_body_turn(speed: float) -> float:
    return 10.0 - 0.75 * abs(speed)


@kernel
def wall_damage(speed: float) -> float:
    return max(0.0, abs(speed) / 2.0 - 1.0)


@kernel
def bullet_speed(power: float) -> float:
    return 20.0 - 3.0 * power


@kernel
def bullet_damage(power: float) -> float:
    return 4.0 * power + 2.0 * (power - 1.0) if power > 1.0 else 4.0 * power


@kernel
def gun_heat_after(power: float) -> float:
    return 1.0 + power / 5.0

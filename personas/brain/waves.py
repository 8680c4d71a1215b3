"""A wave: every bullet that could have left one place at one time, and the situation that its shooter saw.

A guess factor here is the sine of the angle off the line of sight, over the largest sine that the target could reach
(8 / bullet speed), and positive the way that it was going. That takes a cross product and no trigonometry.
"""

from math import sqrt

from personas.brain.tracking.perception import pose_at
from personas.game.rules import BODY_HALF_WIDTH, BOT_RADIUS, MAX_SPEED, bullet_speed
from personas.genes import Gene, number
from personas.jit import Record, kernel, record
from personas.maths import clamp, length, rough_asin

# Each lies from 0 to 1.
FEATURE_HELP = {
    "flight": "the bullet's flight time",
    "lateral": "the target's sideways speed",
    "retreat": "the target's speed away from the shooter",
    "acceleration": "the target's acceleration",
    "reversal": "the time since the target reversed",
    "braking": "the time since the target braked",
    "room_ahead": "the room ahead of the target",
    "room_behind": "the room behind the target",
    "recent_travel": "the target's travel over 8 turns",
    "travel": "the target's travel over 24 turns",
    "spin": "the target's rate of turn",
    "phase": "the time from the nearest real shot",
}
FEATURES = len(FEATURE_HELP)
(
    FLIGHT,
    LATERAL,
    RETREAT,
    ACCELERATION,
    REVERSAL,
    BRAKING,
    ROOM_AHEAD,
    ROOM_BEHIND,
    RECENT_TRAVEL,
    TRAVEL,
    SPIN,
    PHASE,
) = range(FEATURES)
MAX_FEATURE_WEIGHT = 10

WAVE = record(
    x="f8",
    y="f8",
    fire_time="f8",  # at turn t, the middle of the segment that can hit is (t - fire_time) * speed from the origin
    power="f8",
    speed="f8",
    sight_x="f8",  # the line of sight, as a unit vector
    sight_y="f8",
    distance="f8",
    way="f8",
    lateral="f8",
    retreat="f8",
    features=("f4", FEATURES),
    serial="i8",
    real="?",  # a bullet rides it
    crossed="?",
    factor="f8",  # where the target was when the wave crossed it
    half_width="f8",  # of the target then, in guess factors
    # Our own waves only.
    aimed="?",  # it gets the real aim, not a rough one
    # The enemy's only.
    noticed_turn="i8",
    imagined="?",
    spent="?",
    bullet_found="?",
    shot_down="?",
    bullet_factor="f8",
    bullet_angle="f8",
)


def weight_genes(prefix: str, defaults: tuple[float, ...], **needs: str) -> tuple[Gene, ...]:
    """A weight for each of the first features."""
    return tuple(
        number(f"{prefix}_weight_{name}", default, 0, MAX_FEATURE_WEIGHT, "", f"How much {text} counts.", **needs)
        for (name, text), default in zip(FEATURE_HELP.items(), defaults, strict=False)
    )


@kernel
def launch(wave: Record, x: float, y: float, fire_time: float, power: float, target: Record) -> None:
    wave.x, wave.y, wave.fire_time, wave.power, wave.speed = x, y, fire_time, power, bullet_speed(power)
    wave.distance = max(1.0, length(target.x - x, target.y - y))
    wave.sight_x, wave.sight_y = (target.x - x) / wave.distance, (target.y - y) / wave.distance
    wave.way, wave.lateral, wave.retreat = target.way, target.lateral, target.retreat
    wave.aimed = wave.real = wave.crossed = wave.imagined = wave.spent = wave.bullet_found = False


@kernel
def radius(wave: Record, turn: float) -> float:
    return (turn - wave.fire_time) * wave.speed


@kernel
def factor_scale(wave: Record) -> float:
    """Guess factors per unit of sine."""
    return wave.way * wave.speed * (1 / MAX_SPEED)


@kernel
def factor_at(wave: Record, x: float, y: float) -> float:
    dx, dy = x - wave.x, y - wave.y
    return (wave.sight_x * dy - wave.sight_y * dx) * factor_scale(wave) / max(1.0, length(dx, dy))


@kernel
def lead_for(wave: Record, factor: float) -> float:
    return rough_asin(factor / factor_scale(wave))


@kernel
def direction_of(wave: Record, factor: float) -> tuple[float, float]:
    sine = clamp(factor / factor_scale(wave), -1.0, 1.0)
    cosine = sqrt(1.0 - sine * sine)
    return wave.sight_x * cosine - wave.sight_y * sine, wave.sight_y * cosine + wave.sight_x * sine


@kernel
def half_width_at(wave: Record, distance: float) -> float:
    return BODY_HALF_WIDTH * wave.speed / (MAX_SPEED * distance)


@kernel
def mark_crossing(wave: Record, target: Record, distance: float) -> None:
    wave.crossed = True
    wave.factor = factor_at(wave, target.x, target.y)
    wave.half_width = half_width_at(wave, max(distance, BOT_RADIUS))


@kernel
def inside_walls(setup: Record, x: float, y: float) -> tuple[float, float]:
    return clamp(x, BOT_RADIUS, setup.width - BOT_RADIUS), clamp(y, BOT_RADIUS, setup.height - BOT_RADIUS)


@kernel
def _room(wave: Record, target: Record, setup: Record, way: float) -> float:
    """About the largest guess factor that the walls let the target reach, going `way`."""
    run = way * MAX_SPEED * wave.distance / sqrt(wave.speed * wave.speed - MAX_SPEED * MAX_SPEED)
    x, y = inside_walls(setup, target.x - wave.sight_y * run, target.y + wave.sight_x * run)
    return min(1.0, abs(factor_at(wave, x, y)))


@kernel
def _travel(wave: Record, target: Record, earlier: Record, turns: float) -> float:
    sideways = wave.sight_x * (target.y - earlier.y) - wave.sight_y * (target.x - earlier.x)
    return clamp(0.5 + sideways * wave.way / (2.0 * MAX_SPEED * turns), 0.0, 1.0)


@kernel
def describe(wave: Record, track: Record, turn: int, setup: Record) -> None:
    """Freezes the target's situation at `turn` into the wave's features."""
    target, features = pose_at(track, turn), wave.features
    flight = wave.distance / wave.speed
    features[FLIGHT] = min(flight * (1 / 70), 1.0)
    features[LATERAL] = abs(target.lateral) * (1 / MAX_SPEED)
    features[RETREAT] = 0.5 + target.retreat * (0.5 / MAX_SPEED)
    features[ACCELERATION] = 0.5 + 0.5 * clamp(target.acceleration, -1.0, 1.0)
    features[REVERSAL] = target.since_reversal / (target.since_reversal + 0.5 * flight)
    features[BRAKING] = target.since_braking / (target.since_braking + 0.5 * flight)
    features[ROOM_AHEAD] = _room(wave, target, setup, wave.way)
    features[ROOM_BEHIND] = _room(wave, target, setup, -wave.way)
    features[RECENT_TRAVEL] = _travel(wave, target, pose_at(track, turn - 8), 8.0)
    features[TRAVEL] = _travel(wave, target, pose_at(track, turn - 24), 24.0)
    features[SPIN] = clamp(0.5 + 4.0 * target.spin * wave.way, 0.0, 1.0)
    features[PHASE] = 0.0

"""The shot that meets an enemy bullet. Two bullets collide if the stretches that they fly in one turn cross."""

from math import sqrt

from personas.brain.firing.power import RESERVE
from personas.brain.shield import ANSWERED, PAST
from personas.brain.tracking.threats import SLOTS, threat
from personas.brain.waves import radius
from personas.dice import roll_bell
from personas.game.rules import BOT_RADIUS, CLASSIC, MAX_GUN_TURN, MIN_POWER, bullet_speed
from personas.jit import Record, kernel
from personas.maths import DEGREES, RADIANS, atan2, clamp, cos_sin, length, wrap

_POWERS = 8  # a heavier bullet is slower, which moves the meeting; none of these takes longer to cool
_POWER_STEP = 0.05
_ENOUGH_OVERLAP = 10.0  # px, against a bullet that costs its owner far more than ours costs us
_LEAST_OVERLAP = 1.5
_STEP_PER_NOISE = 30.0  # an answer covers about a sixteenth of its step, either way
_WIDEST_STEP = 0.32  # from twice this, a classic bot can still reverse in one turn


@kernel
def shot_on(brain: Record, wave: Record) -> Record:
    return brain.shield.shots[wave.serial & (SLOTS - 1)]


@kernel
def place_by_line(wave: Record, angle: float, x: float, y: float) -> tuple[float, float]:
    """How far along a bullet's line a point lies, and how far to its left."""
    cos, sin = cos_sin(angle)
    return cos * (x - wave.x) + sin * (y - wave.y), cos * (y - wave.y) - sin * (x - wave.x)


@kernel
def least_step(brain: Record) -> float:
    """How far off a bullet's line we must be to answer it."""
    return float(max(brain.genes.shield_step, min(_STEP_PER_NOISE * brain.shield.reader.noise, _WIDEST_STEP)))


@kernel
def _reached(along: float, aside: float, flown: float) -> float:
    """Where on the line a bullet of ours is, if it has flown so far and is aimed at that very point."""
    return along - sqrt(max(0.0, flown * flown - aside * aside))


@kernel
def _meeting(wave: Record, along: float, aside: float, speed: float, left_turn: int) -> tuple[int, float, float]:
    """The turn when a bullet of ours can meet the wave on the line, and the stretch of the line where it can."""
    turns = max(1, 1 + int((along - radius(wave, left_turn + 0.5) - speed) / (speed + wave.speed)))
    while _reached(along, aside, (turns + 1) * speed) > radius(wave, left_turn + turns + 0.5):
        turns += 1
    near = max(radius(wave, left_turn + turns - 0.5), _reached(along, aside, (turns + 1) * speed))
    return left_turn + turns, near, min(radius(wave, left_turn + turns + 0.5), _reached(along, aside, turns * speed))


@kernel
def _aim_at(brain: Record, wave: Record, shot: Record) -> bool:
    """For a shot next turn. Says whether one can be in time."""
    shield, widest = brain.shield, 0.0
    along, aside = place_by_line(wave, shot.angle, brain.next_x, brain.next_y)
    cos, sin = cos_sin(shot.angle)
    enough = clamp(_ENOUGH_OVERLAP * (wave.power - MIN_POWER), _LEAST_OVERLAP, _ENOUGH_OVERLAP)
    for heavier in range(_POWERS):
        power = MIN_POWER + heavier * _POWER_STEP
        turn, near, far = _meeting(wave, along, aside, bullet_speed(power), brain.turn + 1)
        # A bullet still hits on the turn that it is destroyed.
        in_time = radius(wave, turn + 0.5) < along - BOT_RADIUS
        if in_time and widest < min(far - near, enough) and power <= brain.me.energy - RESERVE:
            widest, middle = far - near, 0.5 * (near + far)
            shield.power = power
            shield.aim = atan2(wave.y + sin * middle - brain.next_y, wave.x + cos * middle - brain.next_x)
            shot.due = turn + 1 if CLASSIC else turn  # which tells of it a turn later
            shot.covered = 0.5 * widest * abs(aside) / (length(along - middle, aside) * middle)
    shield.aim += brain.aim_noise * roll_bell(brain.dice)
    return widest > 0.0


@kernel
def is_on_the_mark(brain: Record) -> bool:
    """Whether the answer that it aimed last turn can be fired now."""
    shield, senses = brain.shield, brain.senses
    aimed = shield.target > 0 and brain.turn == shield.aimed_turn + 1 and senses.gun_heat == 0.0
    return bool(aimed and abs(wrap(shield.aim - senses.gun_direction * RADIANS)) < 1e-9)


@kernel
def fire_shield(brain: Record) -> None:
    """Answers the bullet that `guard` chose: it aims on one turn, and fires on the next."""
    shield, intent = brain.shield, brain.intent
    if shield.target == 0:
        return
    wave = threat(brain, shield.target - 1)
    shot = shot_on(brain, wave)
    if is_on_the_mark(brain):
        intent.firepower, shot.stage, shield.target = shield.power, ANSWERED, 0
    elif _aim_at(brain, wave, shot):
        turn = wrap(shield.aim - brain.senses.gun_direction * RADIANS) * DEGREES
        intent.gun_turn_rate = clamp(turn, -MAX_GUN_TURN, MAX_GUN_TURN)
        _, aside = place_by_line(wave, shot.angle, brain.next_x, brain.next_y)
        shield.aimed_turn = brain.turn if abs(aside) > 0.5 * least_step(brain) else -1
    else:
        shot.stage, shot.covered, shield.target = PAST, 0.0, 0

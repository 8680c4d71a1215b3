"""A rammer that heads its target off, and swerves on the way in where a bullet is likely."""

from personas.brain.movers.danger import DANGER, assess_waves, assessment, covered, danger_between
from personas.brain.movers.steering import BODY, copy_body, drive_along, predict_along
from personas.brain.tracking.threats import is_incoming, threat
from personas.brain.waves import inside_walls, radius
from personas.game.rules import BOT_RADIUS, MAX_SPEED, bullet_damage
from personas.genes import Mover, number
from personas.jit import Record, kernel, record
from personas.maths import RADIANS, length, rough_cos_sin

_SWERVES = 3  # to each side
_LONGEST_LEAD = 40.0  # turns
_LONGEST_RUN = 50
_RETHINK_TURNS = 3


@kernel
def _head_off(brain: Record) -> None:
    """Where the enemy will be by the time that we get there. Each pass corrects that time."""
    pursue, enemy, me = brain.pursue, brain.enemy, brain.me
    pursue.x, pursue.y = enemy.x, enemy.y
    for _ in range(3):
        turns = max(0.0, length(pursue.x - me.x, pursue.y - me.y) - 2.0 * BOT_RADIUS) * (1 / MAX_SPEED)
        ahead = brain.genes.pursue_lead * min(turns, _LONGEST_LEAD) * enemy.speed
        pursue.x, pursue.y = inside_walls(brain.setup, enemy.x + enemy.cos * ahead, enemy.y + enemy.sin * ahead)


@kernel
def _course(pursue: Record, body: Record, cos: float, sin: float) -> tuple[float, float]:
    """Towards the meeting place, turned by a swerve."""
    dx, dy = pursue.x - body.x, pursue.y - body.y
    shrink = 1.0 / (length(dx, dy) + 1e-9)
    return (dx * cos - dy * sin) * shrink, (dx * sin + dy * cos) * shrink


@kernel
def _cost(brain: Record, wave: Record, swerve: float) -> float:
    """Of holding a swerve until the wave has passed, in pixels: the ground lost, and the damage to expect."""
    pursue, body, assessed = brain.pursue, brain.pursue.body, assessment(brain, wave)
    copy_body(brain.me, body)
    cos, sin = rough_cos_sin(swerve)
    low, high, run = assessed.low, assessed.high, 0
    while run < _LONGEST_RUN:
        run += 1
        dx, dy = _course(pursue, body, cos, sin)
        predict_along(brain, body, dx, dy)
        front = radius(wave, brain.turn + run + 0.5)
        passing_low, passing_high = covered(wave, body.x, body.y, front - wave.speed, front)
        low, high = min(low, passing_low), max(high, passing_high)
        if length(body.x - wave.x, body.y - wave.y) < front:
            break
    damage = danger_between(assessed, low, high) * bullet_damage(wave.power)
    return run * MAX_SPEED + length(pursue.x - body.x, pursue.y - body.y) + brain.genes.pursue_caution * damage


@kernel
def _choose_swerve(brain: Record) -> float:
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        if is_incoming(brain, wave):
            best, least = 0.0, 1e30
            for step in range(-_SWERVES, _SWERVES + 1):
                swerve = brain.genes.pursue_swerve * step * (RADIANS / _SWERVES)
                cost = _cost(brain, wave, swerve)
                if cost < least:
                    best, least = swerve, cost
            return best
    return 0.0


@kernel
def _drive(brain: Record, intent: Record) -> None:
    pursue = brain.pursue
    assess_waves(brain)
    if brain.may_plan:
        _head_off(brain)
        if brain.first_sight or brain.threats.news or brain.turn >= pursue.until:
            pursue.until = brain.turn + _RETHINK_TURNS
            pursue.swerve = _choose_swerve(brain) if brain.distance > brain.genes.pursue_commit else 0.0
    cos, sin = rough_cos_sin(pursue.swerve)
    dx, dy = _course(pursue, brain.me, cos, sin)
    drive_along(brain, dx, dy, MAX_SPEED)


PURSUE = Mover(
    name="pursue",
    help="Rams: drives to head the enemy off, and swerves on the way where it has learnt to expect a bullet.",
    genes=(
        number("pursue_lead", 1, 0, 1.2, "", "How far it heads the enemy off: 0 follows it, and 1 would meet it."),
        number("pursue_swerve", 75, 0, 90, "degrees", "The furthest that it turns aside to dodge."),
        number("pursue_caution", 80, 0, 200, "px", "The ground that it will give up to be spared a point of damage."),
        number("pursue_commit", 50, 40, 400, "px", "Nearer than this, it drives straight in."),
    ),
    state=record(x="f8", y="f8", swerve="f8", until="i8", body=BODY),
    uses=(DANGER,),
    drive=_drive,
)

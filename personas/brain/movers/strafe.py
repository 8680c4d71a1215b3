"""The strafing mover: it stays side-on to the threat, and dodges by the sign of its speed alone."""

from personas.brain.beliefs import BrainView, point
from personas.brain.movers.heat_field import HEAT_FIELD, TILE, consider_tile, draw_tile, goal_caught_fire, guess_bullets
from personas.brain.movers.steering import RANGE, would_hit_wall
from personas.brain.tracking.threats import is_incoming, threat
from personas.dice import roll_between
from personas.game.rules import MAX_SPEED
from personas.genes import Mover, number, whole
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, RADIANS, clamp, length, rough_atan2, sign

_WALL_LOOKAHEAD = 50.0


@kernel
def _across_threat(brain: Record) -> tuple[float, float]:
    """At right angles to the oldest bullet in the air, or else to the enemy."""
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        if is_incoming(brain, wave):
            return -wave.sight_y, wave.sight_x
    return brain.toward_y, -brain.toward_x


@kernel
def _pick(brain: Record) -> None:
    field, strafe, genes, me = brain.heat_field, brain.strafe, brain.genes, brain.me
    guess_bullets(brain)
    across_x, across_y = _across_threat(brain)
    outward = clamp((brain.policy.distance - brain.distance) / 200.0, -1.0, 1.0) * genes.strafe_lean
    field.tile_count = 0
    steps = int(genes.strafe_reach / TILE)
    for step in range(-steps, steps + 1):
        along = genes.strafe_reach * step / steps
        aside = outward * abs(along) + TILE * roll_between(brain.dice, -genes.strafe_spread, genes.strafe_spread)
        if step:
            consider_tile(brain, me.x + across_x * along + across_y * aside, me.y + across_y * along - across_x * aside)
    draw_tile(brain)
    field.until = brain.turn + genes.strafe_dwell + int(roll_between(brain.dice, 0.0, genes.strafe_dwell_spread + 1.0))
    strafe.from_x, strafe.from_y = me.x - across_x * genes.strafe_reach, me.y - across_y * genes.strafe_reach
    strafe.to_x, strafe.to_y = me.x + across_x * genes.strafe_reach, me.y + across_y * genes.strafe_reach
    distance = length(field.goal_x - me.x, field.goal_y - me.y) + 1e-9
    strafe.line_x, strafe.line_y = (field.goal_x - me.x) / distance, (field.goal_y - me.y) / distance


@kernel
def _drive(brain: Record, intent: Record) -> None:
    field, strafe, me = brain.heat_field, brain.strafe, brain.me
    remaining = (field.goal_x - me.x) * strafe.line_x + (field.goal_y - me.y) * strafe.line_y
    due = brain.first_sight or brain.turn >= field.until or remaining < MAX_SPEED
    if goal_caught_fire(brain) or (due and brain.may_plan):
        _pick(brain)
    along, aside = me.cos * strafe.line_x + me.sin * strafe.line_y, me.cos * strafe.line_y - me.sin * strafe.line_x
    gear = sign(along)
    off_line = rough_atan2(gear * aside, gear * along)
    ahead = gear * _WALL_LOOKAHEAD
    band = 0.0 if would_hit_wall(brain.setup, me.x + me.cos * ahead, me.y + me.sin * ahead) else brain.genes.strafe_band
    intent.turn_rate = (off_line - clamp(off_line, -band * RADIANS, band * RADIANS)) * DEGREES
    intent.target_speed = 0.0 if me.speed * gear < -2.0 else gear * MAX_SPEED


def _draw(brain: Record, view: BrainView) -> None:
    view.strafe_line = point(brain["strafe"], "from_"), point(brain["strafe"], "to_")


STRAFE = Mover(
    name="strafe",
    help="Keeps side-on to the threat, and runs forwards or backwards to a safe tile on that line.",
    genes=(
        number(
            "strafe_band", 10, 0, 45, "degrees", "It turns only when its heading is further than this off the line."
        ),
        number("strafe_reach", 180, 72, 300, "px", "How far along the line a tile may be."),
        number("strafe_spread", 0.5, 0, 2, "tiles", "How far off the line a tile may be."),
        number("strafe_lean", 0.7, 0.1, 1.5, "", "How far the line tilts to regain the wanted distance."),
        whole("strafe_dwell", 10, 2, 40, "turns", "The shortest time before it picks again."),
        whole("strafe_dwell_spread", 16, 0, 40, "turns", "The most that is added to that at random."),
    ),
    state=record(line_x="f8", line_y="f8", from_x="f8", from_y="f8", to_x="f8", to_y="f8"),
    uses=(HEAT_FIELD, RANGE),
    drive=_drive,
    draw=_draw,
)

"""The mirror mover: it keeps to the enemy's reflection, and so dodges as well as the enemy does."""

from personas.brain.movers.steering import drive_along
from personas.brain.tracking.perception import POSE
from personas.game.rules import BOT_RADIUS, MAX_SPEED
from personas.genes import Mover, choice, number, whole
from personas.jit import Record, kernel, record
from personas.maths import clamp, length

_CENTRE, _LEFT_RIGHT, _TOP_BOTTOM = range(3)
_KEPT = 64  # turns; a power of two
_MARGIN = BOT_RADIUS + 4.0
_CATCH_UP = 0.15  # the part of its lag that it makes up in a turn


@kernel
def _reflection(brain: Record, x: float, y: float) -> tuple[float, float]:
    genes, setup = brain.genes, brain.setup
    middle_x, middle_y = 0.5 * setup.width, 0.5 * setup.height
    flip_x = 1.0 if genes.mirror_axis == _TOP_BOTTOM else -1.0
    flip_y = 1.0 if genes.mirror_axis == _LEFT_RIGHT else -1.0
    image_x = middle_x + flip_x * genes.mirror_scale * (x - middle_x)
    image_y = middle_y + flip_y * genes.mirror_scale * (y - middle_y)
    # The two would meet on the axis, so there it backs off on its own side.
    short = max(0.0, genes.mirror_gap - length(image_x - x, image_y - y))
    return (
        clamp(image_x - short * brain.toward_x, _MARGIN, setup.width - _MARGIN),
        clamp(image_y - short * brain.toward_y, _MARGIN, setup.height - _MARGIN),
    )


@kernel
def _drive(brain: Record, intent: Record) -> None:
    mirror, enemy, me = brain.mirror, brain.enemy, brain.me
    for back in range(_KEPT if brain.first_sight else 1):
        mirror.seen[(mirror.count - back) & (_KEPT - 1)] = enemy
    model = mirror.seen[(mirror.count - brain.genes.mirror_delay) & (_KEPT - 1)]
    mirror.count += 1
    if brain.may_plan:
        x, y = _reflection(brain, model.x, model.y)
        next_x, next_y = _reflection(brain, model.x + model.cos * model.speed, model.y + model.sin * model.speed)
        mirror.dx, mirror.dy = next_x - x + _CATCH_UP * (x - me.x), next_y - y + _CATCH_UP * (y - me.y)
    pace = length(mirror.dx, mirror.dy) + 1e-9
    drive_along(brain, mirror.dx / pace, mirror.dy / pace, min(pace, MAX_SPEED))


MIRROR = Mover(
    name="mirror",
    help="Keeps to the enemy's reflection in the middle of the arena, and so copies its dodging.",
    genes=(
        choice("mirror_axis", "centre", ("centre", "left-right", "top-bottom"), "What it reflects the enemy in."),
        number("mirror_scale", 1, 0.2, 1.6, "", "The size of the reflection: small keeps to the middle, and is slow."),
        whole("mirror_delay", 0, 0, _KEPT - 4, "turns", "How long after the enemy it makes each move."),
        number("mirror_gap", 300, 0, 600, "px", "It backs off from a reflection that is nearer the enemy than this."),
    ),
    state=record(count="i8", dx="f8", dy="f8", seen=(POSE, _KEPT)),
    drive=_drive,
)

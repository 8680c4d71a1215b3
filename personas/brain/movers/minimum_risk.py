"""Minimum-risk movement: it rates places drawn at random around it, and drives to the least risky."""

from personas.brain.movers.steering import RANGE, drive_along, drive_to
from personas.brain.tracking.threats import THREATS, is_incoming, threat
from personas.brain.waves import factor_at, half_width_at
from personas.dice import roll_between
from personas.game.rules import BOT_RADIUS
from personas.genes import Mover, number, whole
from personas.jit import Record, kernel, record
from personas.maths import PI, clamp, length, rough_cos_sin

_PLACES = 16
_MARGIN = BOT_RADIUS + 8.0
_ARRIVED = 14.0  # px
_PATIENCE = 60  # turns, after which a place that it has not reached is given up
_BERTH = 2.5  # half-widths
_FAR_FROM_WALL = 150.0


@kernel
def _head_on_risk(brain: Record, x: float, y: float) -> float:
    risk = 0.0
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        if is_incoming(brain, wave):
            miss = factor_at(wave, x, y) / (_BERTH * half_width_at(wave, wave.distance))
            risk += 1.0 / (1.0 + miss * miss)
    return risk


@kernel
def _risk(brain: Record, x: float, y: float) -> float:
    genes, setup, me, wanted = brain.genes, brain.setup, brain.me, brain.policy.distance
    side, end = min(x, setup.width - x), min(y, setup.height - y)
    distance = length(x - brain.enemy.x, y - brain.enemy.y)
    radial = ((x - me.x) * brain.toward_x + (y - me.y) * brain.toward_y) / (length(x - me.x, y - me.y) + 1e-9)
    return (
        genes.risk_range * abs(distance - wanted) / (0.5 * min(distance, wanted) + 50.0)
        + genes.risk_radial * radial * radial
        + genes.risk_head_on * _head_on_risk(brain, x, y)
        + (genes.risk_wall_liking * min(side, end) + genes.risk_corner_liking * length(side, end)) / _FAR_FROM_WALL
    )


@kernel
def _pick(brain: Record) -> None:
    state, me, setup, least = brain.minimum_risk, brain.me, brain.setup, 1e30
    for _ in range(_PLACES):
        cos, sin = rough_cos_sin(roll_between(brain.dice, -PI, PI))
        reach = brain.genes.risk_reach * roll_between(brain.dice, 0.4, 1.0)
        x = clamp(me.x + cos * reach, _MARGIN, setup.width - _MARGIN)
        y = clamp(me.y + sin * reach, _MARGIN, setup.height - _MARGIN)
        # A wall may have cut the trip to nothing.
        risk = _risk(brain, x, y) + (100.0 if length(x - me.x, y - me.y) < 0.3 * brain.genes.risk_reach else 0.0)
        if risk < least:
            least, state.x, state.y = risk, x, y
    state.arrived, state.until = False, brain.turn + _PATIENCE


@kernel
def _drive(brain: Record, intent: Record) -> None:
    state, me = brain.minimum_risk, brain.me
    if not state.arrived and length(state.x - me.x, state.y - me.y) < _ARRIVED:
        state.arrived, state.until = True, brain.turn + brain.genes.risk_rest
    if brain.first_sight or (brain.may_plan and (brain.turn >= state.until or brain.senses.hit_bot)):
        _pick(brain)
    if state.arrived:
        drive_along(brain, -brain.toward_y, brain.toward_x, 0.0)
    else:
        drive_to(brain, state.x, state.y)


MINIMUM_RISK = Mover(
    name="minimum-risk",
    help="Drives from place to place, each the least risky of a few by range, angle, bullets, walls and corners.",
    genes=(
        number("risk_wall_liking", 0, -4, 4, "", "How much it likes walls. Below 0 it keeps to the open."),
        number("risk_corner_liking", 0, -4, 4, "", "How much it likes corners."),
        number("risk_reach", 300, 60, 400, "px", "The longest trip."),
        whole("risk_rest", 0, 0, 30, "turns", "How long it waits at each place."),
        number("risk_range", 2.5, 0, 4, "", "The risk of a wrong distance from the enemy."),
        number("risk_radial", 1.8, -1, 4, "", "The risk of driving towards or away from the enemy."),
        number("risk_head_on", 0.5, 0, 4, "", "The risk of a place in line with a head-on shot."),
    ),
    state=record(x="f8", y="f8", arrived="?", until="i8"),
    uses=(THREATS, RANGE),
    drive=_drive,
)

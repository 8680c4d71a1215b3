"""Movers that pay no heed to the enemy's shots."""

from personas.brain.movers.ramming import charge
from personas.brain.movers.steering import ORBITING, circle_enemy, drive_along, drive_to, orbit_direction
from personas.dice import roll, roll_between
from personas.game.rules import MAX_SPEED, REFERENCE_SPEED, nearest_wall
from personas.genes import Mover, number, whole
from personas.jit import Record, kernel, record
from personas.maths import length

_SPIN_ROOM = 110.0
_STEEPEST_DIVE = 0.75


@kernel
def _dive(brain: Record, way: float) -> float:
    """The part of our speed that a wall would bend towards the enemy."""
    dx, dy = orbit_direction(brain, brain.me.x, brain.me.y, -brain.toward_x, -brain.toward_y, way, 0.0)
    return dx * brain.toward_x + dy * brain.toward_y


@kernel
def is_diving(brain: Record, way: float) -> bool:
    too_near = brain.distance < brain.policy.distance
    return too_near and _dive(brain, way) > max(_dive(brain, -way), _STEEPEST_DIVE)


@kernel
def _orbit(brain: Record, intent: Record) -> None:
    orbit, genes = brain.orbit, brain.genes
    if brain.first_sight:
        orbit.way, orbit.pace = brain.me.way, MAX_SPEED
    if brain.may_plan:
        # Runs scale with a typical bullet's flight time, so that the spread of guess factors holds at any range.
        chance = brain.planning_interval * REFERENCE_SPEED / (genes.orbit_run * brain.distance)
        if roll(brain.dice) < chance or is_diving(brain, orbit.way):
            orbit.way, orbit.pace = -orbit.way, roll_between(brain.dice, genes.orbit_slowest, MAX_SPEED)
    circle_enemy(brain, orbit.way, orbit.pace)


@kernel
def _oscillate(brain: Record, intent: Record) -> None:
    way = 1.0 if (brain.turn // brain.genes.oscillate_run) & 1 else -1.0
    circle_enemy(brain, way, brain.genes.oscillate_speed)


@kernel
def _follow_walls(brain: Record, intent: Record) -> None:
    walls, me, setup, gap = brain.walls, brain.me, brain.setup, brain.genes.walls_gap
    if brain.first_sight:
        walls.corner = int(roll(brain.dice) * 4)
    x = setup.width - gap if walls.corner in (1, 2) else gap
    y = setup.height - gap if walls.corner >= 2 else gap
    if length(x - me.x, y - me.y) < 20.0 or brain.senses.hit_bot:
        walls.corner = (walls.corner + 1) & 3
    drive_to(brain, x, y)


@kernel
def _spin(brain: Record, intent: Record) -> None:
    me, setup = brain.me, brain.setup
    intent.target_speed, intent.turn_rate = brain.genes.spin_speed, brain.genes.spin_turn
    if nearest_wall(setup, me.x, me.y) < 0.3 * _SPIN_ROOM:
        brain.spin.cramped = True
    if brain.spin.cramped:
        brain.spin.cramped = nearest_wall(setup, me.x, me.y) < _SPIN_ROOM
        dx, dy = 0.5 * setup.width - me.x, 0.5 * setup.height - me.y
        distance = length(dx, dy) + 1e-9
        drive_along(brain, dx / distance, dy / distance, brain.genes.spin_speed)


@kernel
def _charge(brain: Record, intent: Record) -> None:
    charge(brain)
    intent.target_speed *= brain.genes.charge_speed / MAX_SPEED


ORBIT = Mover(
    name="orbit",
    help="Circles the enemy, reversing at random times and before a wall can push it in.",
    genes=(
        number("orbit_run", 1.2, 0.2, 4, "flights", "The mean run between reversals."),
        number("orbit_slowest", 7, 0, 8, "px/turn", "The lowest speed that it picks."),
    ),
    state=record(way="f8", pace="f8"),
    uses=(ORBITING,),
    drive=_orbit,
)
OSCILLATE = Mover(
    name="oscillate",
    help="Goes to and fro across the line of sight, like a pendulum.",
    genes=(
        whole("oscillate_run", 24, 6, 80, "turns", "The time between reversals."),
        number("oscillate_speed", 8, 2, 8, "px/turn", "Its speed."),
    ),
    uses=(ORBITING,),
    drive=_oscillate,
)
WALLS = Mover(
    name="walls",
    help="Drives round the arena from corner to corner.",
    genes=(number("walls_gap", 30, 22, 150, "px", "How far from the walls it stays."),),
    state=record(corner="i8"),
    drive=_follow_walls,
)
SPIN = Mover(
    name="spin",
    help="Drives in circles.",
    genes=(
        number("spin_speed", 5, 2, 8, "px/turn", "Its speed."),
        number("spin_turn", 6, 2, 8, "degrees/turn", "Its rate of turn, as far as its speed allows."),
    ),
    state=record(cramped="?"),
    drive=_spin,
)
CHARGE = Mover(
    name="charge",
    help="Always drives at the enemy.",
    genes=(number("charge_speed", 8, 2, 8, "px/turn", "Its speed."),),
    drive=_charge,
)

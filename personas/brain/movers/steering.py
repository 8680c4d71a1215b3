"""Steering that the movers share. It works on unit vectors, so predicting a path needs no trigonometry."""

from math import sqrt

from personas.brain.classic import braking_run, classic_heading, classic_speed
from personas.brain.policy import policy_genes
from personas.game.rules import BOT_RADIUS, CLASSIC, MAX_SPEED, max_body_turn, next_speed
from personas.genes import Part, number
from personas.jit import Record, inlined, kernel, record
from personas.maths import DEGREES, RADIANS, clamp, length, sign

_WALL_CLEARANCE = BOT_RADIUS + 0.01
_SMOOTHING_CLEARANCE = BOT_RADIUS + 2.0

BODY = record(x="f8", y="f8", cos="f8", sin="f8", speed="f8")  # a predicted bot

RANGE = Part(
    name="range",
    help="The distance to keep from the enemy.",
    genes=(
        number("distance", 620, 100, 750, "px", "The distance that the mover tries to keep."),
        *policy_genes("distance", "Keep farther off", "closing", "hitting", "dodging", "light", "lead"),
    ),
)
ORBITING = Part(
    name="orbiting",
    help="Circles a point, leaning in or out to keep its distance, and slides along walls.",
    genes=(
        number("orbit_lean", 0.5, 0.2, 4, "", "How hard a wrong distance bends the orbit."),
        number("orbit_max_lean", 0.8, 0.1, 2, "", "The most that the orbit bends, as outward over sideways speed."),
        number("wall_stick", 110, 40, 220, "px", "How far ahead to look for walls."),
        *policy_genes("escape", "Bend the orbit harder", "closing", "crowding"),
    ),
    uses=(RANGE,),
)


@kernel
def lean(brain: Record) -> float:
    """Outward over sideways speed."""
    genes, policy = brain.genes, brain.policy
    error = (policy.distance - brain.distance) / min(policy.distance, max(brain.distance, 250.0))
    return clamp(genes.orbit_lean * error, -genes.orbit_max_lean, genes.orbit_max_lean) * policy.escape


@kernel
def _slide(into: float, along: float, room: float, turn: float) -> tuple[float, float]:
    """Bends a direction, given as its parts into and along a wall, until it takes no more than `room` into it."""
    if into <= room:
        return into, along
    room = max(room, -0.5)
    return room, turn * sqrt(1.0 - room * room)


@inlined
def orbit_direction(
    brain: Record, x: float, y: float, out_x: float, out_y: float, way: float, outward: float
) -> tuple[float, float]:
    """Counter-clockwise if `way` is 1, for a bot at (x, y) that lies at (out_x, out_y) from the orbit's centre."""
    dx, dy = outward * out_x - way * out_y, outward * out_y + way * out_x
    shrink = 1.0 / (length(dx, dy) + 1e-9)
    return along_walls(brain, x, y, dx * shrink, dy * shrink, way)


@inlined
def along_walls(brain: Record, x: float, y: float, dx: float, dy: float, way: float) -> tuple[float, float]:
    """Bends a unit vector, for a bot at (x, y) that orbits that `way`, until it runs clear of the walls."""
    per_stick = 1.0 / brain.genes.wall_stick
    left, bottom = (x - _SMOOTHING_CLEARANCE) * per_stick, (y - _SMOOTHING_CLEARANCE) * per_stick
    right = (brain.setup.width - _SMOOTHING_CLEARANCE - x) * per_stick
    top = (brain.setup.height - _SMOOTHING_CLEARANCE - y) * per_stick
    # In a corner, the second pass handles the wall that the first one turned us towards.
    for _ in range(2):
        if -left <= dx <= right and -bottom <= dy <= top:
            break
        dx, dy = _slide(dx, dy, right, way)
        dy, dx = _slide(dy, dx, top, -way)
        dx, dy = _slide(-dx, dy, left, -way)
        dy, dx = _slide(-dy, -dx, bottom, way)
        dy = -dy
    return dx, dy


@kernel
def would_hit_wall(setup: Record, x: float, y: float) -> bool:
    inside_x = (x >= _WALL_CLEARANCE) & (x <= setup.width - _WALL_CLEARANCE)
    return not (inside_x & (y >= _WALL_CLEARANCE) & (y <= setup.height - _WALL_CLEARANCE))


@inlined
def steer(body: Record, dx: float, dy: float, pace: float) -> tuple[float, float]:
    """The target speed and the turn that take a bot along (dx, dy), nose or tail first."""
    gear = sign(body.cos * dx + body.sin * dy)
    # Stopping dead and starting again is the quickest way to reverse.
    target_speed = 0.0 if body.speed * gear < -2.0 else gear * pace
    return target_speed, gear * (body.cos * dy - body.sin * dx)


@kernel
def drive_along(brain: Record, dx: float, dy: float, pace: float) -> None:
    brain.intent.target_speed, turn = steer(brain.me, dx, dy, pace)
    brain.intent.turn_rate = turn * DEGREES


@kernel
def drive_to(brain: Record, x: float, y: float) -> None:
    me = brain.me
    dx, dy = x - me.x, y - me.y
    distance = length(dx, dy) + 1e-9
    # Slow down for sharp turns, which are tighter at low speed.
    alignment = abs(me.cos * dx + me.sin * dy) / distance
    drive_along(brain, dx / distance, dy / distance, min(distance, MAX_SPEED * min(1.0, 0.2 + alignment)))


@kernel
def circle_enemy(brain: Record, way: float, pace: float) -> None:
    dx, dy = orbit_direction(brain, brain.me.x, brain.me.y, -brain.toward_x, -brain.toward_y, way, lean(brain))
    drive_along(brain, dx, dy, pace)


@kernel
def _classic_move(setup: Record, body: Record, target_speed: float, turn: float) -> tuple[float, float, float, float]:
    """The heading and speed of a classic bot's next move, and its target speed: 0 once it must brake for a wall."""
    cos, sin = classic_heading(body, turn)
    run = braking_run(classic_speed(body.speed, target_speed))
    x, y = body.x + cos * run, body.y + sin * run
    if would_hit_wall(setup, x, y) and _centre_offset(setup, x, y) >= _centre_offset(setup, body.x, body.y):
        target_speed = 0.0
    return cos, sin, classic_speed(body.speed, target_speed), target_speed


@inlined
def predict_along(brain: Record, body: Record, dx: float, dy: float) -> None:
    """Moves `body` by one turn at full speed, just as `drive_along` and `avoid_walls` would move the bot."""
    target_speed, turn = steer(body, dx, dy, MAX_SPEED)
    if CLASSIC:
        body.cos, body.sin, body.speed, _ = _classic_move(brain.setup, body, target_speed, turn)
        body.x, body.y = body.x + body.cos * body.speed, body.y + body.sin * body.speed
        return
    # `next_speed` for that target, without its branches.
    gear = sign(body.cos * dx + body.sin * dy)
    speed = gear * clamp(max(body.speed * gear, 0.5 * body.speed * gear) + 1.0, 0.0, MAX_SPEED)
    x, y = body.x + body.cos * speed, body.y + body.sin * speed
    if would_hit_wall(brain.setup, x, y):
        speed = 0.0
    else:
        body.x, body.y = x, y
    limit = max_body_turn(speed) * RADIANS
    turn = clamp(turn, -limit, limit)
    square = turn * turn
    cos, sin = 1.0 - square * (0.5 - square * (1 / 24)), turn * (1.0 - square * (1 / 6))
    body.cos, body.sin, body.speed = body.cos * cos - body.sin * sin, body.sin * cos + body.cos * sin, speed


@kernel
def predict_orbit(brain: Record, body: Record, way: float, outward: float) -> None:
    """One turn of `circle_enemy`."""
    dx, dy = orbit_direction(brain, body.x, body.y, body.x - brain.enemy.x, body.y - brain.enemy.y, way, outward)
    predict_along(brain, body, dx, dy)


@kernel
def _centre_offset(setup: Record, x: float, y: float) -> float:
    return max(abs(2.0 * x - setup.width) - setup.width, abs(2.0 * y - setup.height) - setup.height)


@kernel
def avoid_walls(brain: Record) -> None:
    """Stops dead rather than touch a wall, and notes where this turn's intent will take us."""
    me, intent, setup = brain.me, brain.intent, brain.setup
    if CLASSIC:
        cos, sin, speed, intent.target_speed = _classic_move(setup, me, intent.target_speed, intent.turn_rate * RADIANS)
        brain.next_x, brain.next_y = me.x + cos * speed, me.y + sin * speed
        return
    speed = next_speed(me.speed, intent.target_speed)
    x, y = me.x + me.cos * speed, me.y + me.sin * speed
    # A bot that starts within the clearance may still leave it.
    if would_hit_wall(setup, x, y) and _centre_offset(setup, x, y) >= _centre_offset(setup, me.x, me.y):
        intent.target_speed = 0.0
        x, y = me.x, me.y
    brain.next_x, brain.next_y = x, y


@kernel
def copy_body(pose: Record, body: Record) -> None:
    body.x, body.y, body.cos, body.sin, body.speed = pose.x, pose.y, pose.cos, pose.sin, pose.speed

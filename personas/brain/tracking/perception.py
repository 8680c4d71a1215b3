"""From senses to where both bots are and have been. Inside the brain, angles are in radians."""

from personas.jit import Record, kernel, record
from personas.maths import RADIANS, length, rough_atan2, rough_cos_sin, sign, wrap

MEMORY = 128  # turns of history; a power of two

POSE = record(
    x="f8",
    y="f8",
    heading="f8",
    cos="f8",
    sin="f8",
    speed="f8",
    energy="f8",
    spin="f8",  # the heading's change per turn
    acceleration="f8",  # the change in absolute speed
    lateral="f8",  # speed counter-clockwise around the other bot
    retreat="f8",  # speed away from the other bot
    way="f8",  # the sign of the last lateral speed that was not zero
    since_reversal="f8",
    since_braking="f8",
)
TRACK = record(poses=(POSE, MEMORY))


@kernel
def pose_at(track: Record, turn: int) -> Record:
    return track.poses[turn & (MEMORY - 1)]


@kernel
def place(pose: Record, seen: Record, turns: int) -> None:
    heading = seen.direction * RADIANS
    pose.spin = wrap(heading - pose.heading)
    if turns > 1:
        pose.spin /= turns
    if heading != pose.heading or heading == 0.0:  # which a new pose has
        pose.cos, pose.sin = rough_cos_sin(heading)
    pose.acceleration = abs(seen.speed) - abs(pose.speed)
    pose.x, pose.y, pose.heading, pose.speed, pose.energy = seen.x, seen.y, heading, seen.speed, seen.energy


@kernel
def _relate(pose: Record, away_x: float, away_y: float) -> None:
    pose.lateral = pose.speed * (away_x * pose.sin - away_y * pose.cos)
    pose.retreat = pose.speed * (away_x * pose.cos + away_y * pose.sin)
    way = sign(pose.lateral) if abs(pose.lateral) > 0.1 else pose.way
    pose.since_reversal = pose.since_reversal + 1.0 if way == pose.way else 0.0
    pose.since_braking = pose.since_braking + 1.0 if pose.acceleration >= 0.0 else 0.0
    pose.way = way


@kernel
def _forget_motion(pose: Record) -> None:
    pose.spin = pose.acceleration = pose.since_reversal = pose.since_braking = 0.0
    pose.way = 1.0


@kernel
def perceive(brain: Record) -> None:
    senses, me, enemy = brain.senses, brain.me, brain.enemy
    if senses.round != brain.round:
        brain.round = senses.round
        brain.turn = brain.seen_turn = 0
    # More than one turn has passed if the real server went on without us.
    turns = max(1, senses.turn - brain.turn)
    brain.turn = senses.turn
    brain.first_sight = senses.scanned and brain.seen_turn == 0
    place(me, senses, turns)
    if senses.scanned:
        place(enemy, senses.scan, max(1, senses.turn - brain.seen_turn))
        brain.seen_turn = senses.turn
    if brain.seen_turn == 0:
        return
    if brain.first_sight:
        _forget_motion(me)
        _forget_motion(enemy)
        turns = MEMORY
    dx, dy = enemy.x - me.x, enemy.y - me.y
    brain.distance = max(1.0, length(dx, dy))
    brain.bearing = rough_atan2(dy, dx)
    inverse = 1.0 / brain.distance
    brain.toward_x, brain.toward_y = dx * inverse, dy * inverse
    _relate(enemy, brain.toward_x, brain.toward_y)
    _relate(me, -brain.toward_x, -brain.toward_y)
    for back in range(min(turns, MEMORY) if brain.uses.shots or brain.uses.threats else 0):
        slot = (brain.turn - back) & (MEMORY - 1)
        brain.my_track.poses[slot] = me
        brain.enemy_track.poses[slot] = enemy

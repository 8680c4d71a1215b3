"""The radar lock, and the search for an enemy that it has lost."""

from personas.brain.movers.steering import drive_to
from personas.dice import roll_between
from personas.game.rules import MAX_RADAR_TURN
from personas.genes import Part
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, RADIANS, clamp, length, rough_cos_sin, sign, wrap

_OVERSHOOT = 6.0  # px past the enemy's centre, so that the radar turns, and so scans, every turn
_FULL_SWEEP_TURNS = 10

RADAR = Part(name="radar", help="Keeps the enemy in sight.", state=record(way="f8", goal_x="f8", goal_y="f8"))


@kernel
def is_lost(brain: Record) -> bool:
    return brain.turn - brain.seen_turn > _FULL_SWEEP_TURNS


@kernel
def sweep_radar(brain: Record) -> None:
    senses, radar = brain.senses, brain.radar
    heading = senses.radar_direction * RADIANS
    if senses.scanned:
        inverse = 1.0 / brain.distance
        our_shift = brain.toward_y * (brain.next_x - senses.x) - brain.toward_x * (brain.next_y - senses.y)
        turn = wrap(brain.bearing - heading + (our_shift + brain.enemy.lateral) * inverse)
        radar.way = sign(turn)
        turn += radar.way * _OVERSHOOT * inverse
        brain.intent.radar_turn_rate = clamp(turn * DEGREES, -MAX_RADAR_TURN, MAX_RADAR_TURN)
        return
    if brain.seen_turn == brain.turn - 1:
        # Look first where it was last seen or, at the start of a round, across the middle of the arena.
        x = brain.enemy.x if brain.seen_turn else 0.5 * brain.setup.width
        y = brain.enemy.y if brain.seen_turn else 0.5 * brain.setup.height
        cos, sin = rough_cos_sin(heading)
        radar.way = cos * (y - senses.y) - sin * (x - senses.x)
    brain.intent.radar_turn_rate = sign(radar.way) * MAX_RADAR_TURN


@kernel
def patrol(brain: Record) -> None:
    """In an arena wider than the radar reaches, go and look."""
    radar, setup = brain.radar, brain.setup
    if radar.goal_x == 0.0 or length(radar.goal_x - brain.me.x, radar.goal_y - brain.me.y) < 50.0:
        radar.goal_x = setup.width * roll_between(brain.dice, 0.2, 0.8)
        radar.goal_y = setup.height * roll_between(brain.dice, 0.2, 0.8)
    drive_to(brain, radar.goal_x, radar.goal_y)

"""The exact angle at which the enemy fires at a bot that stands still.

A reading of its gun is an origin, which says how it works out the head-on angle, and an offset that it adds. Every
bullet that is found marks all readings, and the one with the best record is used.
"""

from math import sqrt

from personas.brain.tracking.perception import pose_at
from personas.game.rules import BOT_RADIUS, CLASSIC, MAX_SPEED
from personas.jit import Record, kernel, record
from personas.maths import atan2, wrap

_WHERE_IT_WAS, _CARRIED_BY_ITS_TURN, _WHERE_IT_FIRES, _WHERE_IT_EXPECTED, _A_TURN_EARLIER, ORIGINS = range(6)
_NO_OFFSET, _USUAL_ANGLE, _LATEST_ANGLE, _LATEST_FACTOR, _OFFSETS = range(5)
_READINGS = ORIGINS * _OFFSETS
# Of each origin at first, in leaks. Tank Royale's fire assist aims from where a bot fires.
_DOUBTS = (0.7, 1.2, 0.0, 1.4, 1.3)
_CLASSIC_DOUBTS = (0.0, 0.7, 1.2, 1.4, 1.3)
_MISMATCH = 2.5  # leaks; a bullet that is found says more than one that got past
_MOST_SUPPORT = 4  # bullets at one angle, which as many others must outvote
_NEAR_MISS = 0.05  # px; an error of this size counts half
_SAME = 0.002  # px
_MOST_NOISE = 0.02  # px; no step could cover more
_NOISE_MEMORY = 0.98

READER = record(
    errors=("f8", _READINGS),
    offsets=("f8", _READINGS),
    support=("i8", ORIGINS),
    noise="f8",  # px: about the largest of the gun's own small errors, from rounding and the like
)


@kernel
def note_origins(brain: Record, wave: Record, shot: Record) -> None:
    """The gun was turned on the turn before the bullet left."""
    left_turn = int(wave.fire_time + 0.5)
    me, enemy = pose_at(brain.my_track, left_turn - 1), pose_at(brain.enemy_track, left_turn - 1)
    dx, dy = me.x - enemy.x, me.y - enemy.y
    origins, shot.at_rest = shot.origins, me.speed == 0.0
    origins[_WHERE_IT_WAS] = atan2(dy, dx)
    origins[_CARRIED_BY_ITS_TURN] = origins[_WHERE_IT_WAS] + pose_at(brain.enemy_track, left_turn).spin
    origins[_WHERE_IT_FIRES] = atan2(me.y - wave.y, me.x - wave.x)
    origins[_WHERE_IT_EXPECTED] = atan2(dy - enemy.sin * enemy.speed, dx - enemy.cos * enemy.speed)
    me, enemy = pose_at(brain.my_track, left_turn - 2), pose_at(brain.enemy_track, left_turn - 2)
    origins[_A_TURN_EARLIER] = atan2(me.y - enemy.y, me.x - enemy.x)


@kernel
def _unit(wave: Record, reading: int) -> float:
    """Radians per unit of a reading's offset. A guess factor's unit is the largest angle of escape."""
    if reading // ORIGINS != _LATEST_FACTOR:
        return 1.0
    return atan2(MAX_SPEED, sqrt(wave.speed * wave.speed - MAX_SPEED * MAX_SPEED))


@kernel
def _angle_by(reader: Record, wave: Record, shot: Record, reading: int) -> float:
    return shot.origins[reading % ORIGINS] + reader.offsets[reading] * _unit(wave, reading)


@kernel
def _doubt(reader: Record, reading: int) -> float:
    origin = reading % ORIGINS
    return float(reader.errors[reading] + (_CLASSIC_DOUBTS[origin] if CLASSIC else _DOUBTS[origin]))


@kernel
def _best(reader: Record) -> int:
    best = 0
    for reading in range(_READINGS):
        if _doubt(reader, reading) < _doubt(reader, best) - 1e-3:
            best = reading
    return best


@kernel
def likeliest_angle(reader: Record, wave: Record, shot: Record) -> float:
    return _angle_by(reader, wave, shot, _best(reader))


@kernel
def rule_out(reader: Record, wave: Record, shot: Record) -> None:
    """Our answer met nothing, so the readings that it covered were wrong."""
    for reading in range(_READINGS):
        reader.errors[reading] += abs(wrap(_angle_by(reader, wave, shot, reading) - shot.angle)) <= shot.covered


@kernel
def note_miss(reader: Record, wave: Record, shot: Record) -> None:
    """The bullet went wide of us, so every reading that would have hit was as wrong as the one that we tried."""
    for reading in range(_READINGS):
        apart = abs(wrap(_angle_by(reader, wave, shot, reading) - shot.angle))
        on_us = abs(wrap(_angle_by(reader, wave, shot, reading) - shot.origins[_WHERE_IT_FIRES])) * wave.distance
        reader.errors[reading] += apart > shot.covered and on_us < BOT_RADIUS


@kernel
def study(reader: Record, wave: Record, shot: Record, memory: float) -> bool:
    """Learns from a bullet that was found. Says whether any reading had foreseen it."""
    foreseen = False
    error = abs(wrap(wave.bullet_angle - likeliest_angle(reader, wave, shot))) * wave.distance
    reader.noise = max(reader.noise * _NOISE_MEMORY, error if error < _MOST_NOISE else 0.0)
    for reading in range(_READINGS):
        error = abs(wrap(wave.bullet_angle - _angle_by(reader, wave, shot, reading))) * wave.distance
        reader.errors[reading] = memory * reader.errors[reading] + _MISMATCH * error / (error + _NEAR_MISS)
        foreseen |= error < _MOST_NOISE
        origin, kind = reading % ORIGINS, reading // ORIGINS
        if kind == _USUAL_ANGLE:
            reader.support[origin] = min(reader.support[origin] + (1 if error < _SAME else -1), _MOST_SUPPORT)
            if reader.support[origin] > 0:
                continue
            reader.support[origin] = 1
        if kind != _NO_OFFSET:
            reader.offsets[reading] = wrap(wave.bullet_angle - shot.origins[origin]) / _unit(wave, reading)
    return foreseen

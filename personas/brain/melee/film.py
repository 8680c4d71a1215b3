"""Each enemy's course through the battle, and the situations along it, for a gun to play the likest forward."""

from collections.abc import Mapping

from personas.brain.learning.neighbours import prepare, remember, situations
from personas.brain.melee.others import MAX_OTHERS, STALE_TURNS
from personas.brain.waves import FEATURE_HELP, FEATURES, MAX_FEATURE_WEIGHT
from personas.game.rules import BOT_RADIUS, MAX_SPEED
from personas.genes import Part, Value, number
from personas.jit import Record, kernel, record
from personas.maths import clamp, length, sign

FRAMES = 1 << 14  # turns of each enemy
MOMENTS = 1 << 12
_MOMENT_TURNS = 3  # the least between two that are kept

# Each lies from 0 to 1. An enemy's foe is its nearest enemy, which may be us.
_FEATURES = {
    "speed": (5, "an enemy's speed"),
    "acceleration": (2, "its acceleration"),
    "reversal": (2.5, "the time since it reversed"),
    "room_ahead": (5, "the room ahead of it"),
    "room_behind": (2, "the room behind it"),
    "spin": (3, "its rate of turn"),
    "travel": (2, "its travel over 20 turns"),
    "foe_distance": (3, "its distance from its nearest enemy"),
    "foe_angle": (3, "its angle to that enemy"),
    "middle": (2, "the side on which it has the arena's middle"),
    "crowd": (2, "the number of bots alive"),
}

_FRAME = record(x="f4", y="f4", take="i4")  # a take is a stretch of frames without a gap
# `cos` and `sin` give the way that it was going, and `side` is 1 if its foe lay to the left of that.
MOMENT = record(frame="i8", cos="f4", sin="f4", side="f4")
_FILM = record(
    length="i8",
    take="i8",
    kept_frame="i8",
    now=MOMENT,  # at its last sighting
    features=("f4", FEATURES),
    memory=situations(MOMENTS),
    moments=(MOMENT, MOMENTS),
    frames=(_FRAME, FRAMES),
)


def _start(state: Record, genome: Mapping[str, Value]) -> None:
    weights = [genome[f"melee_weight_{name}"] for name in _FEATURES]
    prepare(state["films"][0]["memory"], MOMENTS, dict(zip(FEATURE_HELP, weights, strict=False)))


FILMS = Part(
    name="films",
    help="In a melee, remembers how each enemy has moved.",
    melee=True,
    genes=tuple(
        number(f"melee_weight_{name}", default, 0, MAX_FEATURE_WEIGHT, "", f"How much {text} counts.")
        for name, (default, text) in _FEATURES.items()
    ),
    state=record(films=(_FILM, MAX_OTHERS)),
    start=_start,
)


@kernel
def frame_at(film: Record, number: int) -> Record:
    return film.frames[number & (FRAMES - 1)]


@kernel
def _add_frames(film: Record, other: Record) -> None:
    """Between two sightings it follows the curve that fits both places and both velocities."""
    before, now, turns = other.pose_before, other.pose, other.seen_turn - other.turn_before
    if other.turn_before == 0 or turns > STALE_TURNS:
        film.take += 1
        turns = 1
    for step in range(1, turns + 1):
        part = step / turns
        rest = 1.0 - part
        way, leaving = part * part * (3.0 - 2.0 * part), turns * part * rest * rest * before.speed
        arriving = turns * part * part * rest * now.speed
        frame = frame_at(film, film.length)
        frame.x = before.x + way * (now.x - before.x) + leaving * before.cos - arriving * now.cos
        frame.y = before.y + way * (now.y - before.y) + leaving * before.sin - arriving * now.sin
        frame.take = film.take
        film.length += 1


@kernel
def _room(setup: Record, pose: Record, cos: float, sin: float) -> float:
    across = (setup.width - pose.x if cos > 0.0 else pose.x) - BOT_RADIUS
    along = (setup.height - pose.y if sin > 0.0 else pose.y) - BOT_RADIUS
    room = max(0.0, min(across / (abs(cos) + 1e-9), along / (abs(sin) + 1e-9)))
    return room / (room + 150.0)


@kernel
def _describe(brain: Record, film: Record, other: Record) -> None:
    pose, setup, now, features = other.pose, brain.setup, film.now, film.features
    on_us = other.distance < other.rival_distance
    dx, dy = (
        (brain.senses.x if on_us else other.rival_x) - pose.x,
        (brain.senses.y if on_us else other.rival_y) - pose.y,
    )
    cos, sin, foe_distance = pose.cos * pose.way, pose.sin * pose.way, max(1.0, length(dx, dy))
    side = sign(cos * dy - sin * dx)
    now.frame, now.cos, now.sin, now.side = film.length - 1, cos, sin, side
    earlier = frame_at(film, film.length - 21)
    travel = length(pose.x - earlier.x, pose.y - earlier.y) if earlier.take == film.take else 0.0
    middle = cos * (0.5 * setup.height - pose.y) - sin * (0.5 * setup.width - pose.x)
    features[0] = abs(pose.speed) * (1 / MAX_SPEED)
    features[1] = 0.5 + 0.5 * clamp(pose.acceleration, -1.0, 1.0)
    features[2] = pose.since_reversal / (pose.since_reversal + 20.0)
    features[3], features[4] = _room(setup, pose, cos, sin), _room(setup, pose, -cos, -sin)
    features[5] = clamp(0.5 + 4.0 * pose.spin * side, 0.0, 1.0)
    features[6] = min(1.0, travel * (1 / (20 * MAX_SPEED)))
    features[7] = min(1.0, foe_distance * (1 / 700))
    features[8] = 0.5 + 0.5 * clamp((cos * dx + sin * dy) / foe_distance, -1.0, 1.0)
    features[9] = clamp(0.5 + middle * side / (setup.width + setup.height) * 2.0, 0.0, 1.0)
    features[10] = 1.0 / max(1, brain.senses.enemy_count)


@kernel
def _prepare_like(memory: Record, first: Record) -> None:
    memory.capacity, memory.rows = first.capacity, first.rows
    for row in range(first.rows):
        memory.features[row], memory.weights[row] = first.features[row], first.weights[row]


@kernel
def film_enemies(brain: Record) -> None:
    for slot in range(brain.others.count):
        other, film = brain.others.bots[slot], brain.films.films[slot]
        if not other.news or other.friend:
            continue
        if film.length == 0:
            _prepare_like(film.memory, brain.films.films[0].memory)
        _add_frames(film, other)
        _describe(brain, film, other)
        if film.length - film.kept_frame >= _MOMENT_TURNS:
            film.kept_frame = film.length
            film.moments[film.memory.stored & (MOMENTS - 1)] = film.now
            remember(film.memory, film, 0.0)

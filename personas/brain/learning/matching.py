"""A log of a bot's speeds and turns: finds when it last moved as it has just moved, and replays what it did next."""

from personas.brain.learning.prediction import LONGEST_FLIGHT, gap_to
from personas.brain.waves import factor_at, inside_walls
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, bin_of, rough_cos_sin

_LOG = 16384  # turns; a power of two
_BUCKETS = 4096
_TRIES = 64
_SPINS = 11
_BREAK = -1  # the symbol between rounds

# `earlier` is the last frame before this one whose short key fell in the same bucket, or 0.
_FRAME = record(speed="f4", turn_cos="f4", turn_sin="f4", symbol="i4", round="i8", earlier="i8")
MOVES = record(
    latest="i8", matched_for="i8", match="i8", match_length="i8", buckets=("i8", _BUCKETS), frames=(_FRAME, _LOG)
)


@kernel
def _frame(moves: Record, number: int) -> Record:
    return moves.frames[number & (_LOG - 1)]


@kernel
def log_move(brain: Record, moves: Record, pose: Record, short_key: int) -> None:
    moves.latest += 1
    frame = _frame(moves, moves.latest)
    frame.speed, frame.round = pose.speed, brain.round
    frame.turn_cos, frame.turn_sin = rough_cos_sin(pose.spin)
    symbol = bin_of(pose.speed, -8.5, 8.5, 17) * _SPINS + bin_of(pose.spin * DEGREES, -11.0, 11.0, _SPINS)
    frame.symbol = _BREAK if brain.first_sight else symbol
    bucket = 0
    for back in range(short_key):
        bucket = (bucket * 191 + _frame(moves, moves.latest - back).symbol + 1) % 1000003
    frame.earlier = moves.buckets[bucket % _BUCKETS]
    moves.buckets[bucket % _BUCKETS] = moves.latest


@kernel
def _alike(moves: Record, one: int, other: int, back: int) -> bool:
    return bool(_frame(moves, one - back).symbol == _frame(moves, other - back).symbol)


@kernel
def find_match(moves: Record, last: int, distance: float, shortest: int, longest: int) -> None:
    """The longest match of the frames up to `last` that has a whole flight of its own round after it, or 0."""
    if moves.matched_for == last:
        return
    moves.matched_for, moves.match, moves.match_length = last, 0, 0
    # For the slowest bullet, so that one match serves every power.
    flight = int(distance / 9.0)
    candidate, tries = _frame(moves, last).earlier, 0
    while candidate > max(longest, moves.latest - _LOG + longest) and tries < _TRIES and moves.match_length < longest:
        if candidate + flight <= last and _frame(moves, candidate + flight).round == _frame(moves, candidate).round:
            tries += 1
            same = 0
            if _alike(moves, candidate, last, moves.match_length):  # else it cannot be longer than the best so far
                while same < longest and _alike(moves, candidate, last, same):
                    same += 1
            if same > moves.match_length and same >= shortest:
                moves.match, moves.match_length = candidate, same
        candidate = _frame(moves, candidate).earlier


@kernel
def replay(moves: Record, wave: Record, pose: Record, turn: int, offset: float, setup: Record) -> float:
    """The guess factor at which a bot, posed so on `turn`, meets the wave if it moves as it did after the match."""
    x, y, cos, sin = pose.x, pose.y, pose.cos, pose.sin
    gap = gap_to(wave, x, y, turn) + offset
    for ahead in range(1, min(LONGEST_FLIGHT, moves.matched_for - moves.match + 1)):
        frame = _frame(moves, moves.match + ahead)
        next_x, next_y = inside_walls(setup, x + cos * frame.speed, y + sin * frame.speed)
        next_gap = gap_to(wave, next_x, next_y, turn + ahead) + offset
        if next_gap <= 0.0:
            part = max(gap, 0.0) / (gap - next_gap)
            return factor_at(wave, x + (next_x - x) * part, y + (next_y - y) * part)
        x, y, gap = next_x, next_y, next_gap
        cos, sin = cos * frame.turn_cos - sin * frame.turn_sin, sin * frame.turn_cos + cos * frame.turn_sin
    return factor_at(wave, x, y)

"""A log of a bot's speeds and turns: finds when it last moved as it has just moved, and replays what it did next."""

from personas.brain.learning.prediction import LONGEST_FLIGHT, gap_to
from personas.brain.waves import factor_at, inside_walls
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, bin_of, rough_cos_sin

_LOG = 16384  # turns; a power of two
_BUCKETS = 4096
_TURN_MASK = 2**31 - 1
_TRIES = 64
_SPINS = 11
_BREAK = 255  # the symbol between rounds

# A column for each fact, so that a search reads only the few bytes that it needs.
MOVES = record(
    latest="i8",
    indexed="i8",
    matched_for="i8",
    match="i8",
    match_length="i8",
    buckets=("i4", _BUCKETS),
    symbols=("u1", _LOG),
    rounds=("u1", _LOG),
    earlier=("u2", _LOG),  # how many turns ago a short key last fell in the same bucket
    steps=(record(speed="f4", turn_cos="f4", turn_sin="f4"), _LOG),
)


@kernel
def _slot(number: int) -> int:
    return number & (_LOG - 1)


@kernel
def log_move(brain: Record, moves: Record, pose: Record) -> None:
    moves.latest += 1
    slot = _slot(moves.latest)
    step = moves.steps[slot]
    step.speed = pose.speed
    step.turn_cos, step.turn_sin = rough_cos_sin(pose.spin)
    symbol = bin_of(pose.speed, -8.5, 8.5, 17) * _SPINS + bin_of(pose.spin * DEGREES, -11.0, 11.0, _SPINS)
    moves.symbols[slot], moves.rounds[slot] = _BREAK if brain.first_sight else symbol, brain.round & 255


@kernel
def _index(moves: Record, short_key: int) -> None:
    """Many turns at once, so that the waits for their buckets overlap."""
    for turn in range(max(moves.indexed, moves.latest - _LOG) + 1, moves.latest + 1):
        bucket = 0
        for back in range(short_key):
            bucket = (bucket * 191 + moves.symbols[_slot(turn - back)]) & 0xFFFFFF
        bucket = (bucket ^ bucket >> 12) % _BUCKETS
        moves.earlier[_slot(turn)] = min((turn - moves.buckets[bucket]) & _TURN_MASK, _LOG)
        moves.buckets[bucket] = turn & _TURN_MASK
    moves.indexed = moves.latest


@kernel
def _alike(moves: Record, one: int, other: int, back: int) -> bool:
    return bool(moves.symbols[_slot(one - back)] == moves.symbols[_slot(other - back)])


@kernel
def find_match(moves: Record, last: int, distance: float, shortest: int, longest: int) -> None:
    """The longest match of the turns up to `last` that has a whole flight of its own round after it, or 0."""
    if moves.matched_for == last:
        return
    _index(moves, shortest)
    # For the slowest bullet, so that one match serves every power.
    flight, oldest = int(distance / 9.0), max(longest, moves.latest - _LOG + longest)
    candidate, tries, match, best = last - moves.earlier[_slot(last)], 0, 0, 0
    while candidate > oldest and tries < _TRIES and best < longest:
        if candidate + flight <= last and moves.rounds[_slot(candidate + flight)] == moves.rounds[_slot(candidate)]:
            tries += 1
            # To be longer than the best so far, it must be alike at that one's far end.
            if _alike(moves, candidate, last, best) & _alike(moves, candidate, last, max(best - 2, 0)):
                same = 0
                while same < longest and _alike(moves, candidate, last, same):
                    same += 1
                if same > best and same >= shortest:
                    match, best = candidate, same
        candidate -= moves.earlier[_slot(candidate)]
    moves.matched_for, moves.match, moves.match_length = last, match, best


@kernel
def replay(moves: Record, wave: Record, pose: Record, turn: int, offset: float, setup: Record) -> float:
    """The guess factor at which a bot, posed so on `turn`, meets the wave if it moves as it did after the match."""
    x, y, cos, sin = pose.x, pose.y, pose.cos, pose.sin
    gap = gap_to(wave, x, y, turn) + offset
    for ahead in range(1, min(LONGEST_FLIGHT, moves.matched_for - moves.match + 1)):
        step = moves.steps[_slot(moves.match + ahead)]
        next_x, next_y = inside_walls(setup, x + cos * step.speed, y + sin * step.speed)
        next_gap = gap_to(wave, next_x, next_y, turn + ahead) + offset
        if next_gap <= 0.0:
            part = max(gap, 0.0) / (gap - next_gap)
            return factor_at(wave, x + (next_x - x) * part, y + (next_y - y) * part)
        x, y, gap = next_x, next_y, next_gap
        cos, sin = cos * step.turn_cos - sin * step.turn_sin, sin * step.turn_cos + cos * step.turn_sin
    return factor_at(wave, x, y)

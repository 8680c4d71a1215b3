"""The pattern matcher: finds when the enemy last moved as it has just moved, and replays what it did next."""

from personas.brain.guns.lead_gain import LEAD_GAIN, count_gain_hits, gain_for
from personas.brain.prediction import LONGEST_FLIGHT, extrapolate, gap_to
from personas.brain.waves import inside_walls, lead_for, lead_to
from personas.genes import Gun, number, whole
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, bin_of, clamp, rough_cos_sin

_LOG = 16384  # turns; a power of two
_BUCKETS = 4096
_TRIES = 64
_SPINS = 11
_BREAK = -1  # the symbol between rounds

# `earlier` is the last frame before this one whose short key fell in the same bucket, or 0.
_FRAME = record(speed="f4", turn_cos="f4", turn_sin="f4", symbol="i4", round="i8", earlier="i8")


@kernel
def _frame(gun: Record, number: int) -> Record:
    return gun.log[number & (_LOG - 1)]


@kernel
def _watch(brain: Record, enemy: Record) -> None:
    gun = brain.pattern
    gun.latest += 1
    frame = _frame(gun, gun.latest)
    frame.speed, frame.round = enemy.speed, brain.round
    frame.turn_cos, frame.turn_sin = rough_cos_sin(enemy.spin)
    symbol = bin_of(enemy.speed, -8.5, 8.5, 17) * _SPINS + bin_of(enemy.spin * DEGREES, -11.0, 11.0, _SPINS)
    frame.symbol = _BREAK if brain.first_sight else symbol
    bucket = 0
    for back in range(brain.genes.pattern_short_key):
        bucket = (bucket * 191 + _frame(gun, gun.latest - back).symbol + 1) % 1000003
    frame.earlier = gun.buckets[bucket % _BUCKETS]
    gun.buckets[bucket % _BUCKETS] = gun.latest


@kernel
def _match(brain: Record) -> None:
    """The longest match among the latest tries that has a whole flight of its own round after it."""
    gun, genes = brain.pattern, brain.genes
    gun.matched_for, gun.match, gun.match_length = gun.latest, 0, 0
    longest = genes.pattern_short_key + genes.pattern_extra_key
    # For the slowest bullet, so that one match serves every power.
    flight = int(brain.distance / 9.0)
    candidate, tries = _frame(gun, gun.latest).earlier, 0
    while candidate > max(longest, gun.latest - _LOG + longest) and tries < _TRIES and gun.match_length < longest:
        if candidate + flight <= gun.latest and _frame(gun, candidate + flight).round == _frame(gun, candidate).round:
            tries += 1
            same = 0
            while same < longest and _frame(gun, candidate - same).symbol == _frame(gun, gun.latest - same).symbol:
                same += 1
            if same > gun.match_length and same >= genes.pattern_short_key:
                gun.match, gun.match_length = candidate, same
        candidate = _frame(gun, candidate).earlier


@kernel
def _replay(brain: Record, wave: Record) -> float:
    gun, enemy = brain.pattern, brain.enemy
    x, y, cos, sin = enemy.x, enemy.y, enemy.cos, enemy.sin
    gap = gap_to(wave, x, y, brain.turn) + brain.genes.pattern_radial_offset
    for ahead in range(1, min(LONGEST_FLIGHT, gun.latest - gun.match + 1)):
        frame = _frame(gun, gun.match + ahead)
        next_x, next_y = inside_walls(brain.setup, x + cos * frame.speed, y + sin * frame.speed)
        next_gap = gap_to(wave, next_x, next_y, brain.turn + ahead) + brain.genes.pattern_radial_offset
        if next_gap <= 0.0:
            part = max(gap, 0.0) / (gap - next_gap)
            return lead_to(wave, x + (next_x - x) * part, y + (next_y - y) * part)
        x, y, gap = next_x, next_y, next_gap
        cos, sin = cos * frame.turn_cos - sin * frame.turn_sin, sin * frame.turn_cos + cos * frame.turn_sin
    return lead_to(wave, x, y)


@kernel
def _aim(brain: Record, wave: Record) -> float:
    gun, genes = brain.pattern, brain.genes
    if gun.matched_for != gun.latest:
        _match(brain)
    if gun.match:
        lead = _replay(brain, wave)
    else:
        lead = lead_for(wave, extrapolate(wave, brain.enemy, brain.turn, brain.enemy.spin, brain.setup))
    quality = gun.match_length / (genes.pattern_short_key + genes.pattern_extra_key)
    wave.pattern_lead = lead * (clamp(quality / genes.pattern_gate, 0.0, 1.0) if genes.pattern_gate > 0.0 else 1.0)
    wave.pattern_aimed = wave.aimed
    return wave.pattern_lead * gain_for(brain, wave.distance)


PATTERN = Gun(
    name="pattern",
    help="Matches the enemy's latest speeds and turns against its past, and replays what followed.",
    genes=(
        whole("pattern_short_key", 3, 1, 12, "turns", "The shortest match that counts."),
        whole("pattern_extra_key", 30, 0, 80, "turns", "How much longer than that the best match can be."),
        number("pattern_radial_offset", 0, -60, 60, "px", "Added to the range at which the replay meets the bullet."),
        number("pattern_gate", 0, 0, 1, "", "A match shorter than this part of the longest shrinks the lead with it."),
    ),
    state=record(
        latest="i8", matched_for="i8", match="i8", match_length="i8", buckets=("i8", _BUCKETS), log=(_FRAME, _LOG)
    ),
    uses=(LEAD_GAIN,),
    aim=_aim,
    learn=count_gain_hits,
    watch=_watch,
)

"""The pattern matcher: finds when the enemy last moved as it has just moved, and replays what it did next."""

from personas.brain.guns.horizon import HORIZON, correct_lead, teach_horizon
from personas.brain.guns.lead_gain import LEAD_GAIN, count_gain_hits, scale_lead
from personas.brain.learning.matching import MOVES, find_match, log_move, replay
from personas.brain.learning.prediction import extrapolate
from personas.brain.waves import lead_for
from personas.genes import Gun, number, toggle, whole
from personas.jit import Record, kernel
from personas.maths import clamp


@kernel
def _watch(brain: Record, enemy: Record) -> None:
    log_move(brain, brain.pattern, enemy)


@kernel
def _aim(brain: Record, wave: Record) -> float:
    moves, genes, enemy = brain.pattern, brain.genes, brain.enemy
    longest = genes.pattern_short_key + genes.pattern_extra_key
    find_match(moves, moves.latest, brain.distance, genes.pattern_short_key, longest)
    if moves.match:
        lead = lead_for(wave, replay(moves, wave, enemy, brain.turn, genes.pattern_radial_offset, brain.setup))
    else:
        lead = lead_for(wave, extrapolate(wave, enemy, brain.turn, enemy.spin, brain.setup))
    quality = moves.match_length / longest
    lead *= clamp(quality / genes.pattern_gate, 0.0, 1.0) if genes.pattern_gate > 0.0 else 1.0
    lead = scale_lead(brain, wave, lead)
    return correct_lead(brain, wave, lead) if brain.uses.horizon else lead


@kernel
def _learn(brain: Record, wave: Record) -> None:
    count_gain_hits(brain, wave)
    if brain.uses.horizon:
        teach_horizon(brain, wave)


PATTERN = Gun(
    name="pattern",
    help="Matches the enemy's latest speeds and turns against its past, and replays what followed.",
    genes=(
        whole("pattern_short_key", 3, 1, 12, "turns", "The shortest match that counts."),
        whole("pattern_extra_key", 30, 0, 80, "turns", "How much longer than that the best match can be."),
        number("pattern_radial_offset", 0, -60, 60, "px", "Added to the range at which the replay meets the bullet."),
        number("pattern_gate", 0, 0, 1, "", "A match shorter than this part of the longest shrinks the lead with it."),
        toggle("horizon", "off", "Learn which way it errs at each flight time, and correct that."),
    ),
    state=MOVES,
    uses=(LEAD_GAIN,),
    may_use={"horizon": HORIZON},
    aim=_aim,
    learn=_learn,
    watch=_watch,
)

"""A corrector for the pattern matcher: Tsetlin machines that learn which way it errs, at each flight time.

A machine is a set of clauses, half voting for and half against. A clause is the AND of the literals (facts about the
wave, or their negations) whose counters are above zero. Feedback is Granmo's: type I makes a clause describe the cases
that it should vote in, and type II adds a literal that would have kept it out of one where it should not.
"""

from personas.brain.shots import SHOTS, keep_note, note_on, notes_of
from personas.brain.waves import FLIGHT, PHASE, factor_scale, lead_for
from personas.dice import roll
from personas.genes import Part, number, whole
from personas.jit import Record, kernel, record
from personas.maths import bin_of, clamp

_HORIZONS = 4
_SHORT, _LONG, _WAYS = range(3)  # the lead fell short of the enemy, or overshot it
_MOST_PAIRS = 16
_LEAD_LEVELS = 4
_FACTS = 2 * (PHASE - FLIGHT - 1) + _LEAD_LEVELS  # two levels of each feature between those two, and the lead's
_DEPTH = 16  # of a counter, either side of zero
_MISSES_KEPT = 30.0

_CLAUSE = record(included="i8", counters=("i1", 2 * _FACTS))
_MACHINE = record(misses="f8", mean_miss="f8", clauses=(_CLAUSE, 2 * _MOST_PAIRS))

HORIZON = Part(
    name="horizon",
    help="Learns when the pattern matcher leads too much or too little, and shifts its aim by the usual miss.",
    genes=(
        whole("horizon_clauses", 8, 2, _MOST_PAIRS, "pairs", "The size of each Tsetlin machine."),
        whole("horizon_margin", 4, 1, 12, "votes", "The majority beyond which a machine stops learning."),
        whole("horizon_quorum", 2, 1, 8, "votes", "The majority that it takes to shift the aim."),
        number("horizon_specificity", 4, 1.5, 12, "", "How detailed its clauses grow."),
        number("horizon_gain", 1, 0, 1.5, "", "The part of the usual miss that it shifts by."),
    ),
    state=record(machines=(_MACHINE, (_HORIZONS, _WAYS)), notes=notes_of(lead="f8")),
    uses=(SHOTS,),
)


@kernel
def _literals(wave: Record, lead: float) -> int:
    """A bit for each fact, and above them a bit for each one's negation."""
    facts = 0
    for feature in range(FLIGHT + 1, PHASE):
        facts = facts << 2 | int(wave.features[feature] > 0.35) << 1 | int(wave.features[feature] > 0.65)
    for level in range(_LEAD_LEVELS):
        facts = facts << 1 | int(lead * factor_scale(wave) > 0.4 * level - 0.6)
    return facts | (facts ^ ((1 << _FACTS) - 1)) << _FACTS


@kernel
def _machine(brain: Record, wave: Record, way: int) -> Record:
    return brain.horizon.machines[bin_of(wave.features[FLIGHT], 0.0, 0.8, _HORIZONS), way]


@kernel
def _holds(clause: Record, literals: int) -> bool:
    return clause.included & literals == clause.included


@kernel
def _votes(brain: Record, machine: Record, literals: int) -> int:
    """Even clauses vote for, and odd ones against. One that is still empty abstains."""
    votes = 0
    for index in range(2 * brain.genes.horizon_clauses):
        clause = machine.clauses[index]
        if clause.included != 0 and _holds(clause, literals):
            votes += 1 - 2 * (index & 1)
    return votes


@kernel
def _give_feedback(brain: Record, clause: Record, literals: int, should_hold: bool) -> None:
    holds, forgetting = _holds(clause, literals), 1.0 / brain.genes.horizon_specificity
    clause.included = 0
    for literal in range(2 * _FACTS):
        counter, true = int(clause.counters[literal]), literals >> literal & 1 == 1
        if not should_hold:
            counter += int(holds and not true)
        elif holds and true:
            counter += int(roll(brain.dice) >= forgetting)
        else:
            counter -= int(roll(brain.dice) < forgetting)
        clause.counters[literal] = max(-_DEPTH, min(counter, _DEPTH))
        clause.included |= int(counter > 0) << literal


@kernel
def _train(brain: Record, machine: Record, literals: int, answer: bool) -> None:
    margin = float(brain.genes.horizon_margin)
    right_votes = clamp(float(_votes(brain, machine, literals)), -margin, margin) * (1.0 if answer else -1.0)
    for index in range(2 * brain.genes.horizon_clauses):
        if roll(brain.dice) < 0.5 * (margin - right_votes) / margin:
            _give_feedback(brain, machine.clauses[index], literals, (index & 1 == 0) == answer)


@kernel
def teach_horizon(brain: Record, wave: Record) -> None:
    note = note_on(brain.horizon.notes, wave)
    if note.awaited != wave.serial + 1:
        return
    miss = (lead_for(wave, wave.factor) - note.lead) * factor_scale(wave)
    literals = _literals(wave, note.lead)
    for way in range(_WAYS):
        machine, erred = _machine(brain, wave, way), (miss if way == _SHORT else -miss) > wave.half_width
        _train(brain, machine, literals, erred)
        if erred:
            machine.misses = min(machine.misses + 1.0, _MISSES_KEPT)
            machine.mean_miss += (miss - machine.mean_miss) / machine.misses


@kernel
def correct_lead(brain: Record, wave: Record, lead: float) -> float:
    if wave.aimed:
        note = note_on(brain.horizon.notes, wave)
        note.lead = lead
        keep_note(brain, note, wave)
    literals, shift, most = _literals(wave, lead), 0.0, brain.genes.horizon_quorum - 1
    for way in range(_WAYS):
        machine = _machine(brain, wave, way)
        votes = _votes(brain, machine, literals)
        if votes > most:
            shift, most = machine.mean_miss, votes
    return lead + brain.genes.horizon_gain * shift / factor_scale(wave)

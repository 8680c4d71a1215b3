"""A gain on the pattern matcher's lead for each range band: from a table, or learned by counting hits (BitBrain)."""

from personas.brain.shots import SHOTS, keep_note, note_on, notes_of
from personas.brain.waves import lead_for
from personas.game.rules import BAND_NAMES, BANDS, MAX_SPEED, band_of
from personas.genes import Part, choice, number
from personas.jit import Record, kernel, record

_NONE, _TABLE, _LEARNED = range(3)
_CANDIDATES = 5  # 0, 0.25, 0.5, 0.75 and 1

LEAD_GAIN = Part(
    name="lead-gain",
    help="Scales the pattern matcher's lead by range.",
    genes=(
        choice("lead_gain", "none", ("none", "table", "learned"), "Where each range band's gain comes from."),
        *(
            number(f"lead_gain_{band}", 1, 0, 1.5, "", f"The gain at {name} px.", lead_gain="table")
            for band, name in enumerate(BAND_NAMES)
        ),
        number("lead_gain_from", 300, 0, 600, "px", "Nearer than this, keep the full lead.", lead_gain="learned"),
    ),
    state=record(hits=("i8", (BANDS, _CANDIDATES)), notes=notes_of(lead="f8")),
    uses=(SHOTS,),
)


@kernel
def _gain_for(brain: Record, distance: float) -> float:
    genes, band = brain.genes, band_of(distance)
    if genes.lead_gain == _TABLE:
        return (genes.lead_gain_0, genes.lead_gain_1, genes.lead_gain_2, genes.lead_gain_3, genes.lead_gain_4)[band]
    best = _CANDIDATES - 1
    if genes.lead_gain == _LEARNED and distance >= genes.lead_gain_from:
        hits = brain.lead_gain.hits[band]
        for candidate in range(_CANDIDATES - 2, -1, -1):
            if hits[candidate] > hits[best]:
                best = candidate
    return best / (_CANDIDATES - 1)


@kernel
def scale_lead(brain: Record, wave: Record, lead: float) -> float:
    if wave.aimed and brain.genes.lead_gain == _LEARNED:
        note = note_on(brain.lead_gain.notes, wave)
        note.lead = lead
        keep_note(brain, note, wave)
    return lead * _gain_for(brain, wave.distance)


@kernel
def count_gain_hits(brain: Record, wave: Record) -> None:
    """A lead is either right or far off, so least squares would pick a gain in between that never hits."""
    note = note_on(brain.lead_gain.notes, wave)
    if note.awaited != wave.serial + 1:
        return
    needed, half_width = lead_for(wave, wave.factor), wave.half_width * MAX_SPEED / wave.speed
    for candidate in range(_CANDIDATES):
        hit = abs(note.lead * candidate / (_CANDIDATES - 1) - needed) <= half_width
        brain.lead_gain.hits[band_of(wave.distance), candidate] += hit

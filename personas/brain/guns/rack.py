"""The rack: several guns, of which the one that would lately have hit most fires."""

from personas.brain.guns.members import MEMBERS, aim_with, gun_of_guns, show_members, teach_members
from personas.brain.shots import SHOTS, keep_note, note_on, notes_of
from personas.brain.user_parts import GUN_SLOTS, SINGLE_GUNS
from personas.brain.waves import lead_for
from personas.game.rules import MAX_SPEED
from personas.genes import number
from personas.jit import Record, kernel, record

_SETTLED_LEAD = 8.0  # hits
_SETTLED_STRIDE = 3


@kernel
def _aim(brain: Record, wave: Record) -> float:
    """The leader's lead. While it is far ahead, the others aim at only one shot in a few, which saves time."""
    rack, note = brain.rack, note_on(brain.rack.notes, wave)
    rack.aims += wave.aimed
    compared = wave.aimed and (not rack.settled or rack.aims % _SETTLED_STRIDE == 0)
    if compared:
        keep_note(brain, note, wave)
    for member in range(rack.members.count):
        if compared or member == rack.leader:
            note.leads[member] = aim_with(rack.members.guns[member], brain, wave)
    return note.leads[rack.leader]


@kernel
def _score(brain: Record, wave: Record, note: Record) -> None:
    rack, count = brain.rack, brain.rack.members.count
    needed, half_width = lead_for(wave, wave.factor), wave.half_width * MAX_SPEED / wave.speed
    for member in range(count):
        miss = (note.leads[member] - needed) / half_width
        # A near miss counts a little, which ranks the guns sooner than hits alone.
        rack.scores[member] *= 1.0 - 1.0 / brain.genes.rack_memory
        rack.scores[member] += 1.0 / (1.0 + miss * miss * miss * miss)
    for member in range(count):
        if rack.scores[member] > rack.scores[rack.leader] + brain.genes.rack_loyalty:
            rack.leader = member
    rack.settled = True
    for member in range(count):
        rack.settled &= member == rack.leader or rack.scores[member] < rack.scores[rack.leader] - _SETTLED_LEAD


@kernel
def _learn(brain: Record, wave: Record) -> None:
    note = note_on(brain.rack.notes, wave)
    if note.awaited == wave.serial + 1:
        _score(brain, wave, note)
    teach_members(brain, brain.rack.members, wave)


@kernel
def _watch(brain: Record, enemy: Record) -> None:
    show_members(brain, brain.rack.members, enemy)


_EACH_GUN = ("f8", GUN_SLOTS)

RACK = gun_of_guns(
    name="rack",
    help="Runs several guns, and fires the one whose virtual bullets have lately hit most.",
    guns=SINGLE_GUNS,
    on=("knn", "anti-surfer", "scatter"),
    genes=(
        number("rack_memory", 400, 5, 1000, "shots", "How many shots a gun's record lasts."),
        number("rack_loyalty", 0.6, 0, 6, "hits", "How far another gun must lead to take over."),
    ),
    state=record(
        members=MEMBERS, aims="i8", settled="?", leader="i8", scores=_EACH_GUN, notes=notes_of(leads=_EACH_GUN)
    ),
    uses=(SHOTS,),
    aim=_aim,
    learn=_learn,
    watch=_watch,
)

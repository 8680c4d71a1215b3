"""The guns in use, and which of them fires. A persona with a single gun has a rack of one."""

from collections.abc import Mapping, Sequence

from personas.brain.guns import GUNS, aim_with
from personas.brain.shots import SHOTS
from personas.brain.waves import MAX_GUNS, lead_for
from personas.game.rules import MAX_SPEED
from personas.genes import Gene, Gun, Part, Value, number, toggle
from personas.jit import Record, kernel, record

_RACKED_BY_DEFAULT = ("knn", "anti-surfer", "scatter")
_SETTLED_LEAD = 8.0  # hits
_SETTLED_STRIDE = 3


def gun_switches(holder: str, guns: Sequence[Gun], on: Sequence[str]) -> list[Gene]:
    """The genes that `racked_guns` reads."""
    return [
        toggle(f"{holder}_{gun.key}", "on" if gun.name in on else "off", f"{holder.title()} the {gun.name} gun.")
        for gun in guns
    ]


RACK = Part(
    name="rack",
    help="Runs several guns, and fires the one whose virtual bullets have lately hit most.",
    genes=(
        *gun_switches("rack", GUNS, _RACKED_BY_DEFAULT),
        number("rack_memory", 400, 5, 1000, "shots", "How many shots a gun's record lasts."),
        number("rack_loyalty", 0.6, 0, 6, "hits", "How far another gun must lead to take over."),
    ),
    state=record(aims="i8", settled="?", count="i8", leader="i8", members=("i8", MAX_GUNS), scores=("f8", MAX_GUNS)),
    uses=(SHOTS,),
)


def racked_guns(genome: Mapping[str, Value]) -> list[Gun]:
    """The one gun that is named, or those of a rack or blend; if it is empty, head-on. The first starts as leader."""
    chosen = genome["gun"]
    guns = [gun for gun in GUNS if gun.name == chosen or genome.get(f"{chosen}_{gun.key}") == "on"]
    return guns or racked_guns({"gun": "head-on"})


@kernel
def aim_rack(brain: Record, wave: Record) -> float:
    """The leader's lead. While it is far ahead, the others aim at only one shot in a few, which saves time."""
    rack = brain.rack
    rack.aims += wave.aimed
    wave.compared = wave.aimed and (not rack.settled or rack.aims % _SETTLED_STRIDE == 0)
    for member in range(rack.count):
        if wave.compared or member == rack.leader:
            wave.leads[member] = aim_with(rack.members[member], brain, wave)
    return wave.leads[rack.leader]


@kernel
def score_rack(brain: Record, wave: Record) -> None:
    rack = brain.rack
    if rack.count == 1 or not wave.compared:
        return
    needed, half_width = lead_for(wave, wave.factor), wave.half_width * MAX_SPEED / wave.speed
    for member in range(rack.count):
        miss = (wave.leads[member] - needed) / half_width
        # A near miss counts a little, which ranks the guns sooner than hits alone.
        rack.scores[member] *= 1.0 - 1.0 / brain.genes.rack_memory
        rack.scores[member] += 1.0 / (1.0 + miss * miss * miss * miss)
    for member in range(rack.count):
        if rack.scores[member] > rack.scores[rack.leader] + brain.genes.rack_loyalty:
            rack.leader = member
    rack.settled = True
    for member in range(rack.count):
        rack.settled &= member == rack.leader or rack.scores[member] < rack.scores[rack.leader] - _SETTLED_LEAD

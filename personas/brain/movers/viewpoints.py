"""More flatteners. A gun is best foreseen by one that sorts situations as it does, and guns differ in that."""

from collections.abc import Mapping

from personas.brain.learning.neighbours import SITUATIONS, add_nearest, find, prepare, remember
from personas.brain.learning.profile import BUMP, normalise, shape_bump
from personas.genes import Part, Value, number, toggle, whole
from personas.jit import Array, Record, kernel, record

_KINDS_OF_GUN = (
    {"flight": 2, "lateral": 7},
    {"flight": 5, "lateral": 5, "acceleration": 3, "room_ahead": 4},
    {"flight": 2, "lateral": 6, "acceleration": 5, "reversal": 5, "braking": 6, "recent_travel": 6, "travel": 6},
    {"flight": 3, "lateral": 4, "retreat": 3, "acceleration": 3, "reversal": 2, "room_ahead": 8, "room_behind": 4},
)
VIEWPOINT_COUNT = len(_KINDS_OF_GUN)
_KEPT = 4096
_WIDTH = 0.12  # in guess factors
_SHARPENINGS = 2
_NEEDS = {"flattener": "on", "viewpoints": "on"}


def _start(viewpoints: Record, genome: Mapping[str, Value]) -> None:
    for memory, weights in zip(viewpoints["memories"], _KINDS_OF_GUN, strict=True):
        prepare(memory, _KEPT, weights)


VIEWPOINTS = Part(
    name="viewpoints",
    help="Four more flatteners, which sort our visits by speed, by segments, by recent moves and by the walls.",
    genes=(
        toggle("viewpoints", "off", "Also flatten as four other kinds of gun see us. It costs time.", flattener="on"),
        number("viewpoints_trust", 0.1, 0.01, 1, "", "Trust in each at first.", **_NEEDS),
        whole("viewpoints_neighbours", 90, 3, 120, "", "How many past visits vote.", **_NEEDS),
        number("viewpoints_half_life", 1000, 50, 10000, "waves", "The age at which a visit counts half.", **_NEEDS),
    ),
    state=record(bump=BUMP, memories=(SITUATIONS, VIEWPOINT_COUNT)),
    start=_start,
    costly=("viewpoints",),
)


@kernel
def remember_visit(brain: Record, wave: Record, factor: float) -> None:
    if brain.viewpoints.memories[0].stored == 0:
        shape_bump(brain.viewpoints.bump, _WIDTH)
    for kind in range(VIEWPOINT_COUNT):
        remember(brain.viewpoints.memories[kind], wave, factor)


@kernel
def add_viewpoints(brain: Record, opinions: Array, wave: Record) -> None:
    bump, wanted, half_life = brain.viewpoints.bump, brain.genes.viewpoints_neighbours, brain.genes.viewpoints_half_life
    for kind in range(VIEWPOINT_COUNT):
        memory = brain.viewpoints.memories[kind]
        find(brain.search, memory, wave, _KEPT)
        add_nearest(opinions[kind], bump, brain.search, memory, wanted, half_life)
        for _ in range(_SHARPENINGS):
            normalise(opinions[kind], True)

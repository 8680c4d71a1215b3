"""The k-nearest-neighbours gun."""

from personas.brain.learning.neighbours import MOST_KEPT, SITUATIONS, add_nearest, find, prepare, remember, weights_in
from personas.brain.learning.profile import BUMP, PROFILE, add_scaled, clear, peak, shape_bump
from personas.brain.shots import SHOTS
from personas.brain.simd import LANES
from personas.brain.waves import ROOM_AHEAD, ROOM_BEHIND, half_width_at, lead_for, weight_genes
from personas.genes import Gun, number, whole
from personas.jit import Array, Record, kernel, record

_ROUGH_DEPTH = 512
_ROUGH_NEIGHBOURS = 12
_ROOM_SLACK = 0.15  # the walls' limit is an estimate


@kernel
def reachable_peak(profile: Record, wave: Record) -> float:
    behind, ahead = wave.features[ROOM_BEHIND] + _ROOM_SLACK, wave.features[ROOM_AHEAD] + _ROOM_SLACK
    return lead_for(wave, peak(profile, -min(1.0, behind), min(1.0, ahead)))


@kernel
def _learn(brain: Record, wave: Record) -> None:
    if wave.real or wave.serial % brain.genes.knn_stride == 0:
        remember(brain.knn.memory, wave, wave.factor)


@kernel
def _aim(brain: Record, wave: Record) -> float:
    knn, genes, memory = brain.knn, brain.genes, brain.knn.memory
    depth = genes.knn_memory if wave.aimed else min(genes.knn_memory, _ROUGH_DEPTH)
    find(brain.search, memory, wave, depth)
    clear(knn.profile)
    shape_bump(knn.bump, genes.knn_width * half_width_at(wave, wave.distance))
    wanted = min(genes.knn_neighbours, 4 + memory.stored // 12)
    wanted = wanted if wave.aimed else min(wanted, _ROUGH_NEIGHBOURS)
    add_nearest(knn.profile, knn.bump, brain.search, memory, wanted, genes.knn_half_life)
    return reachable_peak(knn.profile, wave)


@kernel
def _opine(brain: Record, profile: Array) -> None:
    add_scaled(profile, brain.knn.profile, 1.0)


KNN = Gun(
    name="knn",
    help="Fires where the enemy most often went in the most similar situations of the battle.",
    genes=(
        whole("knn_neighbours", 100, 3, LANES - 8, "", "How many similar situations vote."),
        whole("knn_stride", 2, 1, 6, "turns", "Beside real shots, learn from one wave in this many."),
        whole("knn_memory", 6000, 500, MOST_KEPT, "waves", "How far back to search. Longer is slower."),
        number("knn_half_life", 5300, 200, 30000, "waves", "The age at which a vote counts half."),
        number("knn_width", 1.8, 0.5, 4, "half-widths", "How far each vote spreads."),
        *weight_genes("knn", (4.1, 7.5, 3.5, 4, 1.7, 1.6, 7.5, 1.2, 1.7, 2.4, 0.7, 2.2)),
    ),
    state=record(profile=PROFILE, bump=BUMP, memory=SITUATIONS),
    uses=(SHOTS,),
    start=lambda knn, genome: prepare(knn["memory"], MOST_KEPT, weights_in(genome, "knn")),
    aim=_aim,
    opine=_opine,
    learn=_learn,
)

"""The nearest-neighbours gun, set for an enemy that dodges where it was shot at."""

from personas.brain.guns.knn import reachable_peak
from personas.brain.learning.neighbours import SITUATIONS, add_nearest, find, prepare, remember, weights_in
from personas.brain.learning.profile import BUMP, PROFILE, add_scaled, clear, shape_bump
from personas.brain.shots import SHOTS
from personas.brain.waves import PHASE, half_width_at, weight_genes
from personas.genes import Gun, number, whole
from personas.jit import Array, Record, kernel, record

_CAPACITY = 4096


@kernel
def _learn(brain: Record, wave: Record) -> None:
    # A surfer reacts to real shots, so only waves close to one in time show how it dodges.
    if wave.real or wave.features[PHASE] * 8.0 < brain.genes.anti_surfer_window:
        remember(brain.anti_surfer.memory, wave, wave.factor)


@kernel
def _aim(brain: Record, wave: Record) -> float:
    gun, genes, memory = brain.anti_surfer, brain.genes, brain.anti_surfer.memory
    half_life = genes.anti_surfer_half_life
    find(brain.search, memory, wave, int(4.0 * half_life))
    clear(gun.profile)
    shape_bump(gun.bump, genes.anti_surfer_width * half_width_at(wave, wave.distance))
    add_nearest(gun.profile, gun.bump, brain.search, memory, genes.anti_surfer_neighbours, half_life)
    return reachable_peak(gun.profile, wave)


@kernel
def _opine(brain: Record, profile: Array) -> None:
    add_scaled(profile, brain.anti_surfer.profile, 1.0)


ANTI_SURFER = Gun(
    name="anti-surfer",
    help="Nearest neighbours that forget fast and learn only around real shots.",
    genes=(
        whole("anti_surfer_neighbours", 33, 1, 80, "", "How many similar situations vote."),
        number("anti_surfer_half_life", 160, 5, 1000, "waves", "The age at which a vote counts half."),
        number("anti_surfer_window", 0.85, 0, 6, "turns", "Learn from waves this close to a real shot."),
        number("anti_surfer_width", 1.2, 0.5, 4, "half-widths", "How far each vote spreads."),
        *weight_genes("anti_surfer", (5.3, 4.2, 1.6, 1.7, 1.5, 2.4, 5.6, 1.8, 3.1, 1.4, 0.1, 0.5)),
    ),
    state=record(profile=PROFILE, bump=BUMP, memory=SITUATIONS),
    uses=(SHOTS,),
    start=lambda gun, genome: prepare(gun["memory"], _CAPACITY, weights_in(genome, "anti_surfer")),
    aim=_aim,
    opine=_opine,
    learn=_learn,
)

"""The list of guns. A rack's first member in this order starts as its leader."""

from personas.brain.guns.anti_mirror import ANTI_MIRROR
from personas.brain.guns.anti_surfer import ANTI_SURFER
from personas.brain.guns.geometric import CIRCULAR, HEAD_ON, LINEAR
from personas.brain.guns.guess_factor import GUESS_FACTOR
from personas.brain.guns.knn import KNN
from personas.brain.guns.lead_grid import LEAD_GRID
from personas.brain.guns.neural import NEURAL
from personas.brain.guns.pattern import PATTERN
from personas.brain.guns.scatter import SCATTER
from personas.brain.guns.spiking import SPIKING

GUNS = (
    KNN,
    ANTI_SURFER,
    GUESS_FACTOR,
    NEURAL,
    PATTERN,
    LEAD_GRID,
    SPIKING,
    SCATTER,
    CIRCULAR,
    LINEAR,
    HEAD_ON,
    ANTI_MIRROR,
)

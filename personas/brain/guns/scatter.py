"""The random gun, which no dodger can predict."""

from personas.brain.movers.cover import shelter_from
from personas.brain.shots import SHOTS
from personas.brain.waves import ROOM_AHEAD, ROOM_BEHIND, direction_of, lead_for
from personas.dice import roll_between
from personas.genes import Gun, number, whole
from personas.jit import Record, kernel


@kernel
def _aim(brain: Record, wave: Record) -> float:
    genes = brain.genes
    if not wave.aimed:
        return 0.0
    low, high = -genes.scatter_reach * wave.features[ROOM_BEHIND], genes.scatter_reach * wave.features[ROOM_AHEAD]
    best, most = 0.0, -1.0
    # One angle is as likely to hit as another, so take the one whose shadow covers us best.
    for _ in range(genes.scatter_tries if brain.uses.surf else 1):
        factor = roll_between(brain.dice, low, high)
        cos, sin = direction_of(wave, factor)
        shelter = shelter_from(brain, wave, cos, sin, False) if brain.uses.surf else 0.0
        if shelter > most:
            best, most = factor, shelter
    return lead_for(wave, best)


SCATTER = Gun(
    name="scatter",
    help="Fires at random within the enemy's reach; for a surfer, where the bullet's shadow will shelter it most.",
    genes=(
        number("scatter_reach", 0.8, 0.3, 1, "", "The part of the enemy's reach that it covers."),
        whole(
            "scatter_tries",
            10,
            1,
            32,
            "",
            "How many angles it compares for shelter.",
            mover="surf",
            bullet_shadows="on",
        ),
    ),
    uses=(SHOTS,),
    aim=_aim,
)

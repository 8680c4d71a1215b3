"""The list of movers."""

from personas.brain.movers.blind import CHARGE, ORBIT, OSCILLATE, SPIN, WALLS
from personas.brain.movers.heat import HEAT
from personas.brain.movers.minimum_risk import MINIMUM_RISK
from personas.brain.movers.mirror import MIRROR
from personas.brain.movers.phantom import PHANTOM
from personas.brain.movers.pursue import PURSUE
from personas.brain.movers.stop_and_go import STOP_AND_GO
from personas.brain.movers.strafe import STRAFE
from personas.brain.movers.surf import SURF

MOVERS = (SURF, HEAT, STRAFE, PHANTOM, ORBIT, OSCILLATE, WALLS, SPIN, CHARGE, PURSUE, MIRROR, STOP_AND_GO, MINIMUM_RISK)

"""The list of movers."""

from personas.brain.movers.blind import CHARGE, ORBIT, OSCILLATE, SPIN, WALLS
from personas.brain.movers.heat import HEAT
from personas.brain.movers.phantom import PHANTOM
from personas.brain.movers.strafe import STRAFE
from personas.brain.movers.surf import SURF
from personas.jit import switch

MOVERS = (SURF, HEAT, STRAFE, PHANTOM, ORBIT, OSCILLATE, WALLS, SPIN, CHARGE)

drive_with = switch([mover.drive for mover in MOVERS])

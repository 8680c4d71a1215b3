"""Driving with whichever mover the gene `mover` has chosen."""

from personas.brain.movers import MOVERS
from personas.brain.user_parts import USER_DRIVES
from personas.jit import switch

drive_with = switch([mover.drive for mover in MOVERS], late=USER_DRIVES)

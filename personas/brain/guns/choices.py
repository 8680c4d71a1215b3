"""All that the gene `gun` can choose: the single guns, and those that run several."""

from personas.brain.guns import GUNS
from personas.brain.guns.blend import BLEND
from personas.brain.guns.rack import RACK
from personas.jit import switch

_BEFORE_RACK = 11  # a choice keeps its place, so newer guns follow the rack and the blend
ALL_GUNS = (*GUNS[:_BEFORE_RACK], RACK, BLEND, *GUNS[_BEFORE_RACK:])

aim_gun = switch([gun.aim for gun in ALL_GUNS], float)
teach_gun = switch([gun.learn for gun in ALL_GUNS])
show_gun = switch([gun.watch for gun in ALL_GUNS])

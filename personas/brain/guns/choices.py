"""All that the gene `gun` can choose: the single guns, and those that run several."""

from personas.brain.guns import GUNS
from personas.brain.guns.blend import BLEND
from personas.brain.guns.rack import RACK
from personas.brain.user_parts import USER_AIMS, USER_GUNS, USER_LESSONS, USER_WATCHES
from personas.jit import switch

_BEFORE_RACK = 11  # a choice keeps its place, so newer guns follow the rack and the blend
_BUILT_IN = (*GUNS[:_BEFORE_RACK], RACK, BLEND, *GUNS[_BEFORE_RACK:])
ALL_GUNS = (*_BUILT_IN, *USER_GUNS)

aim_gun = switch([gun.aim for gun in _BUILT_IN], float, USER_AIMS)
teach_gun = switch([gun.learn for gun in _BUILT_IN], late=USER_LESSONS)
show_gun = switch([gun.watch for gun in _BUILT_IN], late=USER_WATCHES)

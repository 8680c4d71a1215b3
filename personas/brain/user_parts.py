"""The guns and movers of the user's own files. They follow the built-in ones wherever parts are listed."""

from collections.abc import Callable
from functools import cache
from math import isfinite
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError

from personas import part_files
from personas.brain.guns import GUNS
from personas.brain.learning.profile import BINS
from personas.brain.movers import MOVERS
from personas.brain.tracking.perception import POSE
from personas.brain.waves import WAVE
from personas.errors import PersonasError
from personas.genes import Gun, Mover, Part
from personas.jit import Array, Record
from personas.kernel_links import LateKernels
from personas.part_files import PartError, Place
from personas.senses import INTENT

_SPARE_GUNS = 4  # as many as the rack and the blend take in without being compiled again


def is_users(part: Part) -> bool:
    return part.place.file in part_files.MODULES


def _declared() -> list[Part]:
    """The guns and the movers, in the order of their names, so that the order of the files does not matter."""
    parts: list[Part] = []
    for path, modules in part_files.load().items():
        values = [value for module in modules for value in vars(module).values()]
        found = [value for value in values if isinstance(value, Gun | Mover) and is_users(value)]
        if not found:
            raise PersonasError(f"{path} has no Gun or Mover: assign one to a name at the top level of a .py file")
        parts += found
    return sorted(dict.fromkeys(parts), key=lambda part: part.name)


def _locate_errors(part: Part) -> None:
    """In the functions that Python calls."""
    for name in "start", "draw", "report":
        if function := getattr(part, name):
            vars(part)[name] = part_files.located()(function)


_DECLARED = _declared()
USER_GUNS = tuple(part for part in _DECLARED if isinstance(part, Gun))
USER_MOVERS = tuple(part for part in _DECLARED if isinstance(part, Mover))
USER_FILES = {part.name: part.place.file for part in _DECLARED}
USER_HASHES = {name: part_files.hash_of(file) for name, file in USER_FILES.items()}
for _part in {helper for part in _DECLARED for helper in part.with_helpers() if is_users(helper)}:
    _locate_errors(_part)

SINGLE_GUNS = (*GUNS, *USER_GUNS)
ALL_MOVERS = (*MOVERS, *USER_MOVERS)
GUN_SLOTS = len(GUNS) + max(len(USER_GUNS), _SPARE_GUNS)

USER_AIMS = LateKernels("aim", numba.from_dtype(WAVE), [gun.aim for gun in USER_GUNS])
USER_OPINIONS = LateKernels("opine", numba.float32[::1], [gun.opine for gun in USER_GUNS])
USER_LESSONS = LateKernels("learn", numba.from_dtype(WAVE), [gun.learn for gun in USER_GUNS])
USER_WATCHES = LateKernels("watch", numba.from_dtype(POSE), [gun.watch for gun in USER_GUNS])
USER_DRIVES = LateKernels("drive", numba.from_dtype(INTENT), [mover.drive for mover in USER_MOVERS])
USER_KERNELS = USER_AIMS, USER_OPINIONS, USER_LESSONS, USER_WATCHES, USER_DRIVES


def _aiming(kernel: Any, fault: str) -> Callable[..., Any]:
    def aim(brain: Record, wave: Record) -> float:
        lead = float(np.float64(kernel(brain, wave) * 1))
        if not isfinite(lead):
            raise PartError(fault)
        return lead

    return aim


def _opining(kernel: Any, fault: str) -> Callable[..., Any]:
    def opine(brain: Record, profile: Array) -> None:
        kernel(brain, profile)
        for index in range(BINS):
            if not isfinite(profile[index]):
                raise PartError(fault)

    return opine


def _noting(kernel: Any, fault: str) -> Callable[..., Any]:
    def note(brain: Record, argument: Record) -> None:
        kernel(brain, argument)

    return note


def _driving(kernel: Any, fault: str) -> Callable[..., Any]:
    def drive(brain: Record, intent: Record) -> None:
        kernel(brain, intent)
        if not isfinite(intent.target_speed + intent.turn_rate):
            raise PartError(fault)

    return drive


_HOOKS = (
    (USER_AIMS, USER_GUNS, _aiming, "takes (brain, wave) and always returns a number"),
    (USER_OPINIONS, USER_GUNS, _opining, "takes (brain, profile)"),
    (USER_LESSONS, USER_GUNS, _noting, "takes (brain, wave)"),
    (USER_WATCHES, USER_GUNS, _noting, "takes (brain, enemy)"),
    (USER_DRIVES, USER_MOVERS, _driving, "takes (brain, intent)"),
)


@cache
def link_user_parts(brain: np.dtype) -> None:
    """Compiles their kernels for this type of brain, or loads them."""
    for late, parts, calling, shape in () if numba.config.DISABLE_JIT else _HOOKS:
        for index, (kernel, part) in enumerate(zip(late.kernels, parts, strict=True)):
            code = getattr(kernel, "__code__", None)
            own = code and code.co_filename in part_files.MODULES
            place = Place(code.co_filename, code.co_firstlineno) if code and own else part.place
            subject = f"{place}: the `{late.name}` of {part.name}"
            try:
                caller = calling(kernel, f"{subject} gave NaN or infinity; look for a division by zero")
                late.link(index, caller, numba.from_dtype(brain))
            except NumbaError:
                raise PartError(f"{subject} must be a @kernel that {shape}") from None

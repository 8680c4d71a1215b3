"""What a tune has to say."""

from dataclasses import dataclass

import numpy as np

from personas.genes import Value
from soak.lab.sequential import Verdict
from soak.lab.tune.subject import Subject
from soak.tuner import Tuner, Values

_ALL_CURVES_UP_TO = 40  # knobs
_SURE = 3  # standard deviations: it is asked of every value of every knob


@dataclass(frozen=True)
class Point:
    value: Value
    gain: float  # in share, on the starting value
    error: float


@dataclass(frozen=True)
class Knob:
    """As the search believes. Its gains flatter, since they chose the values."""

    name: str
    start: Value
    value: Value
    gain: float
    matters: bool  # some value of it is surely better or worse than the starting one
    curve: list[Point]  # among many knobs, empty for one that neither moved nor matters


@dataclass(frozen=True)
class TuneResult:
    name: str
    genes: dict[str, Value]  # every gene that was searched and is in use
    difference: float  # tuned less starting values, in the fresh test
    low: float
    high: float
    verdict: Verdict
    share: float | None  # of the tuned values in that test; None if there was none
    battles: int  # of the search and the test together
    test_battles: int
    knobs: list[Knob]  # largest gain first
    opponents: list[str]
    rounds: int
    seed: int
    finished: bool
    trial: str


def knobs_of(tuner: Tuner, subject: Subject, best: Values) -> list[Knob]:
    space = subject.space
    (gains, *_), (errors, *_) = tuner.model.curves.gains(space.encode(subject.start))
    chosen, knobs = space.encode(best), []
    for at in np.flatnonzero(space.active(best)):
        name, options = space.genes[at].name, space.options[at]
        curve = [Point(value, float(gains[at, k]), float(errors[at, k])) for k, value in enumerate(options)]
        matters, start = any(abs(each.gain) > _SURE * each.error > 0 for each in curve), subject.start[name]
        shown = curve if matters or best[name] != start or len(space.genes) <= _ALL_CURVES_UP_TO else []
        knobs.append(Knob(name, start, best[name], curve[chosen[at]].gain, matters, shown))
    return sorted(knobs, key=lambda knob: (-knob.gain, not knob.matters))

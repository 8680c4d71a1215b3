"""A neural gun after Gaff's: two one-layer networks from radial-basis inputs to 61 guess factors."""

from math import floor

import numpy as np

from personas.brain.learning.profile import bin_factor, factor_bin
from personas.brain.shots import SHOTS
from personas.brain.waves import ROOM_AHEAD, ROOM_BEHIND, WAVE, lead_for
from personas.dice import roll
from personas.genes import Gun, number, whole
from personas.jit import Array, Record, kernel, record
from personas.maths import bin_of

_ATTRIBUTES = 10  # the first features of a wave
_CENTRES = 8  # basis functions for each
_ACTIVE = 3 * _ATTRIBUTES
_OUTPUTS = 61
_PADDED = 64
_BUFFER = 200
_BIAS = -2.0  # most factors are empty
_VIRTUAL_EVERY = 4  # turns between the waves with no bullet that the stable network sees

_WEIGHTS = ("f4", (_ATTRIBUTES * _CENTRES, _PADDED))
_ROW = ("f4", _PADDED)


@kernel
def _encode(gun: Record, wave: Record) -> None:
    """Quadratic B-splines: bell-shaped like Gaussians, but only three are ever lit."""
    for attribute in range(_ATTRIBUTES):
        place = wave.features[attribute] * (_CENTRES - 2.001)
        first = floor(place)
        part = place - first
        levels = (0.5 * (1.0 - part) * (1.0 - part), 0.5 + part * (1.0 - part), 0.5 * part * part)
        for near in range(3):
            gun.sources[3 * attribute + near] = attribute * _CENTRES + first + near
            gun.levels[3 * attribute + near] = levels[near]


@kernel
def _forward(gun: Record, weights: Array, outputs: Array) -> None:
    for output in range(_PADDED):
        outputs[output] = _BIAS
    for slot in range(_ACTIVE):
        row, level = weights[gun.sources[slot]], gun.levels[slot]
        for output in range(_PADDED):
            outputs[output] += level * row[output]
    half, one = np.float32(0.5), np.float32(1.0)
    for output in range(_PADDED):
        # A sigmoid made of a square root, which is exact on every machine.
        outputs[output] = half + half * outputs[output] / np.sqrt(one + outputs[output] * outputs[output])


@kernel
def _train(brain: Record, weights: Array, wave: Record, rate: float) -> None:
    gun = brain.neural
    _encode(gun, wave)
    errors = gun.outputs
    _forward(gun, weights, errors)
    step = np.float32(2.0 / ((_OUTPUTS - 1) * wave.half_width * brain.genes.neural_width))
    centre, one = np.float32((wave.factor + 1.0) * 0.5 * (_OUTPUTS - 1)), np.float32(1.0)
    for output in range(_PADDED):
        offset = (np.float32(np.int32(output)) - centre) * step
        fall = one + offset * offset
        errors[output] = np.float32(rate) * (one / (fall * fall) - errors[output])
    for slot in range(_ACTIVE):
        row, level = weights[gun.sources[slot]], gun.levels[slot]
        for output in range(_PADDED):
            row[output] += level * errors[output]


@kernel
def _learn(brain: Record, wave: Record) -> None:
    gun, genes = brain.neural, brain.genes
    if wave.real or wave.serial % _VIRTUAL_EVERY == 0:
        _train(brain, gun.stable, wave, genes.neural_stable_rate)
        gun.buffer[gun.buffered if gun.buffered < _BUFFER else int(roll(brain.dice) * _BUFFER)] = wave
        gun.buffered = min(gun.buffered + 1, _BUFFER)
    if wave.real:
        _train(brain, gun.recent, wave, genes.neural_recent_rate)
        for _ in range(genes.neural_replays):
            _train(brain, gun.stable, gun.buffer[int(roll(brain.dice) * gun.buffered)], genes.neural_stable_rate)


@kernel
def _aim(brain: Record, wave: Record) -> float:
    gun, share = brain.neural, brain.genes.neural_recent_share
    _encode(gun, wave)
    _forward(gun, gun.recent, gun.outputs)
    _forward(gun, gun.stable, gun.stable_outputs)
    edge = 1.0 + 1.0 / (_OUTPUTS - 1)
    first = bin_of(-wave.features[ROOM_BEHIND] - 0.1, -edge, edge, _OUTPUTS)
    last = bin_of(wave.features[ROOM_AHEAD] + 0.1, -edge, edge, _OUTPUTS)
    best, most = 0.0, -1.0
    for output in range(first, last + 1):
        factor = 2.0 * output / (_OUTPUTS - 1) - 1.0
        # Untrained, it fires head-on.
        score = share * gun.outputs[output] + (1.0 - share) * gun.stable_outputs[output] - 1e-6 * abs(factor)
        if score > most:
            best, most = factor, score
    return lead_for(wave, best)


@kernel
def _opine(brain: Record, profile: Array) -> None:
    gun, share = brain.neural, brain.genes.neural_recent_share
    for index in range(factor_bin(-1.0), factor_bin(1.0)):
        output = int((bin_factor(index) + 1.0) * 0.5 * (_OUTPUTS - 1) + 0.5)
        profile[index] = share * gun.outputs[output] + (1.0 - share) * gun.stable_outputs[output]


NEURAL = Gun(
    name="neural",
    help="A forgetful network and one that replays old waves score 61 guess factors; it fires at the best reachable.",
    genes=(
        number("neural_recent_rate", 0.3, 0.01, 2, "", "The forgetful network's learning rate."),
        number("neural_stable_rate", 0.1, 0.005, 1, "", "The replaying network's learning rate."),
        number("neural_recent_share", 0.35, 0, 1, "", "The forgetful network's share of the vote."),
        whole("neural_replays", 4, 0, 10, "waves", "Old waves replayed for each real one."),
        number("neural_width", 2, 0.7, 5, "half-widths", "The width of the bump that it is trained towards."),
    ),
    state=record(
        buffered="i8",
        sources=("i8", _ACTIVE),
        levels=("f4", _ACTIVE),
        outputs=_ROW,
        stable_outputs=_ROW,
        recent=_WEIGHTS,
        stable=_WEIGHTS,
        buffer=(WAVE, _BUFFER),
    ),
    uses=(SHOTS,),
    aim=_aim,
    opine=_opine,
    learn=_learn,
)

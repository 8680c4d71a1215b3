"""The corners of the kernels' language, where Java's rules are not Python's or numba's."""

from math import ceil, copysign, floor, sqrt

import numpy as np
import pytest

from personas.bot.java.translator.program import Program
from personas.bot.java.translator.source import ClassSource
from personas.bot.java.translator.statements import UntranslatableKernel
from personas.jit import allocate, entry, kernel, record, switch
from tests.personas.bot.java.jdk import Replays, first_difference, needs_jdk

GIVEN = record(x="f8", y="f8", single="f4", whole="i8", bits="u8", word="i4", byte="u1", flag="?")
FOUND = record(fractions=("f8", 24), wholes=("i8", 16))
POINT = record(x="f8", trail=("f4", 3))
STATE = record(given=GIVEN, found=FOUND, points=(POINT, 2), bytes=("u1", 4), calls="i8")

_rng = np.random.default_rng(0)
_PRIORS = _rng.normal(size=(3, 4000)).astype(np.float32)  # more than Java lets a class's initialiser spell out
_CODES = _rng.integers(0, 256, 300).astype(np.uint8)
_SHORT_TABLE = np.array([200, 3], np.uint8)
_PAIRS = ((1.5, 2), (2.5, 3))


@kernel
def _next_call(state):
    state.calls += 1
    return state.calls % 4


@kernel
def _split(x):
    return x * 0.5, x > 0.0, floor(x)


@kernel
def _second(values):
    return values[1]


@kernel
def _double(state, x):
    return 2.0 * x


@kernel
def _try(state, x):
    return -x


@kernel
def _scaled(value, by=2.5, plus=0):
    return value * by + plus


_either = switch([_double, _try], float)


@kernel
def _fractions(state, given, found):
    found[0] = given.single * given.whole + given.single * given.byte
    value = given.single
    found[1] = value * value  # in single precision, though the variable later holds a double
    value = value * 0.1
    found[2] = value * value
    total = given.single
    for _ in range(3):
        total = total * given.single + 0.1 if given.flag else total * total
    found[3] = total
    found[4] = min(0.0, -0.0) if given.flag else max(-0.0, 0.0)
    found[5] = given.whole / 7 + float(given.bits)
    x, y = given.x, given.y
    x, y = y, x - y
    found[6], found[7] = x or y, copysign(sqrt(abs(x)), y)
    half, positive, long = _split(given.x)
    found[8] = half + positive + long + _scaled(x) + _scaled(y, plus=x)
    found[9] = _PRIORS[given.byte % 3, given.whole % 4000] + _PRIORS[2][-1]
    one, other = state.points[0], state.points[1]
    one.x = one.trail[2] = given.x
    state.points[1] = one
    one.x, one.trail[2] = 1.0, one.x
    found[10] = other.x + _second(other.trail[1:]) + one.trail[2]
    for share, count in _PAIRS:
        found[11] = share * count - -given.x
    found[12] = _either(given.whole & 1, state, given.y)
    found[13] = np.sqrt(abs(given.single)) * given.single + np.rint(given.x)
    found[14], found[15], found[16] = given.x**2, given.y**7, given.single**3
    found[17], found[18], found[19] = given.x % (given.y or -0.5), given.x // (given.y or 3), given.x // 0.1
    found[20] = given.single % np.float32(-1.7) + given.single // np.float32(0.3) + given.word % 2.5
    value **= 2
    value %= 0.75
    found[21] = value


@kernel
def _wholes(state, given, found):
    found[0], found[1] = given.whole // 7, given.whole % -7
    found[2] = given.word * given.word + (given.word + given.word) + (1 << (given.byte & 63))
    found[3] = (given.bits >> np.uint64(60)) + given.bits % np.uint64(1000)
    found[4] = (given.bits > np.uint64(5)) + (given.byte > 127) + (given.byte in (1, 2, 200))
    state.bytes[_next_call(state)] += given.byte
    state.bytes[state.calls % 4] = _next_call(state) + state.bytes[0]
    found[5] = state.bytes[0] + state.bytes[1] * 256 + (0 < _next_call(state) < 3)
    found[6] = np.int16(given.word) + np.uint8(given.word) + np.int32(given.whole << 20)
    found[7] = _CODES[given.byte] + _SHORT_TABLE[given.whole & 1] + int(given.x) + ceil(given.y)
    stop, turns, index = 5, 0, -1
    for index in range(stop):
        stop -= 1
        if index == given.byte:
            continue
        turns += stop
    found[8], found[9] = turns, index
    while True:
        turns += 3
        if turns > 20:
            break
    for back in range(6, 0, -2):
        turns += back * 16000000 * 1000
    found[10] = turns
    found[11], found[12] = given.word**2, (given.byte - 100) ** 3 + given.byte**0


@kernel
def corners(state):
    _fractions(state, state.given, state.found.fractions)
    _wholes(state, state.given, state.found.wholes)


@entry
def compiled_corners(states):
    corners(states[0])


def translated(function):
    return ClassSource(Program({}), function, allocate(STATE)[0], "State", ("given", "found")).text()


@needs_jdk
def test_java_computes_the_compiled_kernels_bits(tmp_path):
    rng, given = np.random.default_rng(1), np.zeros(500, GIVEN)
    for name in "x", "y", "single":
        given[name] = rng.normal(0, 30, len(given)) * rng.integers(0, 4, len(given))
    given["whole"], given["flag"] = rng.integers(-(10**9), 10**9, len(given)), rng.integers(0, 2, len(given))
    for name in "bits", "word", "byte":
        given[name] = np.frombuffer(rng.bytes(len(given) * GIVEN[name].itemsize), GIVEN[name])
    states, expected = allocate(STATE), np.zeros(len(given), FOUND)
    for number, one in enumerate(given):
        states["given"] = one
        compiled_corners(states)
        expected[number] = states["found"][0]

    replays = Replays(tmp_path)
    replays.add(
        translated(corners),
        start="State it = new State();",
        step="State.corners(it);",
        field="given",
        given=given,
        answer="found",
        answer_type=FOUND,
    )
    assert not (difference := first_difference(replays.run()[0], expected)), difference


def _builds_a_list(state):
    state.calls = 1
    state.calls = len([1, 2])


def _calls_the_system_library(state):
    state.calls = 1
    state.given.x = np.sin(state.given.y)


def _raises(state):
    state.calls = 1
    raise ValueError


def _fills_a_slice(state):
    state.calls = 1
    state.bytes[:] = 0


def _names_a_call(state):
    state.calls = 1
    _double(x=_next_call(state), state=state)


@pytest.mark.parametrize(
    "function", [_builds_a_list, _calls_the_system_library, _raises, _fills_a_slice, _names_a_call]
)
def test_what_has_no_translation_is_refused_by_name_and_line(function):
    def caller(state):
        function(state)

    line = function.__code__.co_firstlineno + 2
    with pytest.raises(UntranslatableKernel, match=rf"^{function.__name__} \(.*test_translator.py, line {line}\)"):
        translated(caller)

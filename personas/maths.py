"""Elementary functions from arithmetic and square roots alone.

System maths libraries differ in the last bit, and a battle amplifies that, so kernels call none of them. The arena
uses the functions that are good to about one bit; the brain uses the cheaper `rough_` ones, good to 1e-7.
"""

from math import copysign, floor, sqrt

import numpy as np

from personas.jit import kernel

PI = 3.141592653589793
TAU = 2 * PI
HALF_PI = PI / 2
RADIANS = PI / 180
DEGREES = 180 / PI

# The head has few enough bits for a small multiple of it to be exact.
_HALF_PI_HEAD = 1.5707963267341256
_HALF_PI_TAIL = 6.077100506506192e-11
_ATAN_OF_EIGHTHS = np.array(
    [
        0.0,
        0.12435499454676144,
        0.24497866312686414,
        0.35877067027057225,
        0.4636476090008061,
        0.5585993153435624,
        0.6435011087932844,
        0.7188299996216245,
        0.7853981633974483,
    ]
)


@kernel
def clamp(value: float, low: float, high: float) -> float:
    capped = high if value > high else value
    return low if capped < low else capped


@kernel
def sign(value: float) -> float:
    """1 or -1; zero counts as positive."""
    return -1.0 if value < 0.0 else 1.0


@kernel
def length(x: float, y: float) -> float:
    return sqrt(x * x + y * y)


@kernel
def wrap(angle: float) -> float:
    """The same direction, from -pi to pi."""
    return angle - TAU * np.rint(angle * (1 / TAU))


@kernel
def _turn_quarters(cosine: float, sine: float, quarters: int) -> tuple[float, float]:
    x = -sine if quarters & 1 else cosine
    y = cosine if quarters & 1 else sine
    flip = -1.0 if quarters & 2 else 1.0
    return x * flip, y * flip


@kernel
def cos_sin(angle: float) -> tuple[float, float]:
    quarters = np.rint(angle * (1 / HALF_PI))
    head = angle - quarters * _HALF_PI_HEAD
    tail = quarters * _HALF_PI_TAIL
    x = head - tail
    lost = (head - x) - tail
    z = x * x
    zz = z * z
    # Taylor series, grouped so that the processor can work on several terms at once.
    odd = (1 / 120 - z * (1 / 5040)) + zz * (
        (1 / 362880 - z * (1 / 39916800))
        + zz * ((1 / 6227020800 - z * (1 / 1307674368000)) + zz * (1 / 355687428096000))
    )
    even = (1 / 24 - z * (1 / 720)) + zz * (
        (1 / 40320 - z * (1 / 3628800)) + zz * ((1 / 479001600 - z * (1 / 87178291200)) + zz * (1 / 20922789888000))
    )
    half = 0.5 * z
    leading = 1.0 - half
    sine = x + (x * z * (z * odd - 1 / 6) + lost * leading)
    cosine = leading + (((1.0 - leading) - half) + (zz * even - x * lost))
    return _turn_quarters(cosine, sine, int(quarters))


@kernel
def rough_cos_sin(angle: float) -> tuple[float, float]:
    quarters = np.rint(angle * (1 / HALF_PI))
    x = angle - quarters * HALF_PI
    z = x * x
    zz = z * z
    sine = x * ((1.0 - z * (1 / 6)) + zz * ((1 / 120 - z * (1 / 5040)) + zz * (1 / 362880)))
    cosine = (1.0 - z * 0.5) + zz * ((1 / 24 - z * (1 / 720)) + zz * (1 / 40320))
    return _turn_quarters(cosine, sine, int(quarters))


@kernel
def _unfold_octant(angle: float, y: float, x: float) -> float:
    angle = HALF_PI - angle if abs(y) > abs(x) else angle
    return copysign(PI - angle if x < 0.0 else angle, y)


@kernel
def atan2(y: float, x: float) -> float:
    low, high = min(abs(x), abs(y)), max(abs(x), abs(y))
    if high == 0.0:
        return 0.0
    eighths = int(8.0 * low / high + 0.5)
    t = (low - high * (eighths / 8)) / (high + low * (eighths / 8))
    z = t * t
    series = t - t * z * (1 / 3 - z * (1 / 5 - z * (1 / 7 - z * (1 / 9 - z * (1 / 11 - z * (1 / 13))))))
    return _unfold_octant(_ATAN_OF_EIGHTHS[eighths] + series, y, x)


@kernel
def rough_atan2(y: float, x: float) -> float:
    steep = abs(y) > abs(x)
    t = (abs(x) if steep else abs(y)) / ((abs(y) if steep else abs(x)) + 1e-300)
    z = t * t
    zz = z * z
    # A Chebyshev fit of atan(t) / t in t squared.
    low = (0.999999882 - z * 0.3333181266) + zz * (0.1996696183 - z * 0.1400329018)
    high = (0.09868865458 - z * 0.05882975314) + zz * (0.02378051859 - z * 0.004559791985)
    return _unfold_octant(t * (low + zz * zz * high), y, x)


@kernel
def rough_asin(sine: float) -> float:
    sine = clamp(sine, -1.0, 1.0)
    return rough_atan2(sine, sqrt(1.0 - sine * sine))


@kernel
def rough_exp(x: float) -> float:
    """For x up to about 40; far below -40 it stays at exp(-40)."""
    t = clamp(x, -40.0, 40.0) * (1 / 256)
    y = 1.0 + t * (1.0 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * (1 / 720))))))
    for _ in range(8):
        y *= y
    return y


@kernel
def bin_of(value: float, low: float, high: float, bins: int) -> int:
    """Which of `bins` equal slices of low..high holds the value; the outer ones take what lies beyond."""
    return floor(clamp((value - low) * (bins / (high - low)), 0.0, bins - 0.5))

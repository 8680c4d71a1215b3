"""Wilson's score interval for a rate."""

import math


def wilson_bounds(rate: float, samples: int, z: float) -> tuple[float, float]:
    if not samples:
        return 0.0, 1.0
    centre, margin = rate * samples + z * z / 2, z * math.sqrt(rate * (1 - rate) * samples + z * z / 4)
    return max((centre - margin) / (samples + z * z), 0.0), min((centre + margin) / (samples + z * z), 1.0)

"""The one tuner. It knows genes and noisy results, and nothing of archives, cells or brains."""

from soak.tuner.space import GeneSpace, Values
from soak.tuner.tuner import Result, Tuner

__all__ = ["GeneSpace", "Result", "Tuner", "Values"]

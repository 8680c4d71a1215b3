"""A gene: one knob, with its range and meaning."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite

import numpy as np

from personas.errors import PersonasError, suggestion

Value = float | int | str
_OFF_ON = ("off", "on")


@dataclass(frozen=True)
class Gene:
    name: str
    default: Value
    help: str
    unit: str = ""
    low: float = 0.0
    high: float = 0.0
    integer: bool = False
    choices: tuple[str, ...] = ()
    part: str = ""
    needs: Mapping[str, str] = field(
        default_factory=dict, compare=False
    )  # other genes' choices, without which it is idle
    melee: bool = False  # it is idle in a duel
    noun: str = field(default="gene", compare=False, repr=False)  # what messages call it

    def clamp(self, value: object) -> Value:
        """The nearest legal value. Something of the wrong kind has none."""
        if self.choices:
            return self._choice(value)
        if isinstance(value, bool) or not isinstance(value, int | float | np.number):
            raise PersonasError(f"{self._title} must be a number, not {value!r:.40}")
        if not isinstance(value, int) and not isfinite(value):
            raise PersonasError(f"{self._title} must be a finite number, not {value}")
        # Adding zero turns -0.0 into 0.0, so that equal genomes hash alike.
        inside = float(min(max(value, self.low), self.high)) + 0.0
        return round(inside) if self.integer else inside

    def parse(self, text: str) -> Value:
        """A value that someone typed, which is told its range instead of being clamped."""
        if self.choices:
            return self._choice(text)
        try:
            number = float(text)
        except ValueError:
            raise PersonasError(f"{self._title} must be {self.span}, not {text!r:.40}") from None
        if not self.low <= number <= self.high or (self.integer and not number.is_integer()):
            raise PersonasError(f"{self._title} must be {self.span}, not {text.strip():.40}")
        return self.clamp(number)

    def gap(self, one: Value, other: Value) -> float:
        """As a share of its range. Two choices are as far apart as can be."""
        return float(one != other) if self.choices else abs(float(one) - float(other)) / (self.high - self.low)

    @property
    def is_switch(self) -> bool:
        return self.choices == _OFF_ON

    @property
    def span(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        return f"a {'whole ' if self.integer else ''}number from {self.low:g} to {self.high:g} {self.unit}".rstrip()

    @property
    def _title(self) -> str:
        return f"{self.noun} {self.name}"

    def _choice(self, value: object) -> str:
        word = str(value).strip()
        for choice in sorted(self.choices, key=word.__ne__):  # one that is spelled exactly so comes first
            if _folded(choice) == _folded(word):
                return choice
        raise PersonasError(f"{self._title} must be {self.span}, not {value!r:.40}{suggestion(word, self.choices)}")


def _folded(word: str) -> str:
    return word.casefold().replace("_", "-")


def number(name: str, default: float, low: float, high: float, unit: str, help: str, **needs: str) -> Gene:
    return Gene(name, float(default), help, unit, float(low), float(high), needs=needs)


def whole(name: str, default: int, low: int, high: int, unit: str, help: str, **needs: str) -> Gene:
    return Gene(name, default, help, unit, low, high, integer=True, needs=needs)


def choice(name: str, default: str, choices: tuple[str, ...], help: str, **needs: str) -> Gene:
    """Kernels see the choice's index."""
    return Gene(name, default, help, choices=choices, needs=needs)


def toggle(name: str, default: str, help: str, **needs: str) -> Gene:
    return choice(name, default, _OFF_ON, help, **needs)

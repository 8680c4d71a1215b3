"""A gene space: any genes, each with a short list of options that a search may give it."""

from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter, getitem

import numpy as np
from numpy.typing import NDArray

from personas.genes import Gene, Value

Values = Mapping[str, Value]
Vector = NDArray[np.float64]
Options = NDArray[np.intp]  # for each gene, an index into its options

IDLE = -1  # in place of the option of a gene that has no effect in a battle
_STEPS = 32  # across a number's range
_name_of = attrgetter("name")


class GeneSpace:
    """`active` gives the genes that have any effect at some values. Without it, their `needs` decide."""

    def __init__(self, genes: Iterable[Gene], active: Callable[[Values], Iterable[Gene]] | None = None) -> None:
        self.genes = tuple(genes)
        self._names = list(map(_name_of, self.genes))
        self._active = active or self._with_needs_met
        self.options = [_options_of(gene) for gene in self.genes]
        self.is_choice = np.array([bool(gene.choices) for gene in self.genes])
        # By gene, by option: from 0 to 1, and NaN beyond a gene's last option.
        self.positions = np.full((len(self.genes), max(map(len, self.options))), np.nan)
        for row, gene, options in zip(self.positions, self.genes, self.options, strict=True):
            row[: len(options)] = [_position(gene, each) for each in options]
        self._nearest = list(map(_Nearest, self.genes, self.positions))

    @property
    def defaults(self) -> dict[str, Value]:
        return {gene.name: gene.default for gene in self.genes}

    def active(self, values: Values) -> NDArray[np.bool_]:
        active = set(map(_name_of, self._active(values)))
        return np.fromiter(map(active.__contains__, self._names), bool)

    def in_effect(self, values: Values) -> Options:
        return np.where(self.active(values), self.encode(values), IDLE)

    def encode(self, values: Values) -> Options:
        """Each gene's nearest option."""
        by_name = dict(zip(values, values.values(), strict=True))  # far quicker to look up than a genome
        return np.fromiter(map(getitem, self._nearest, map(by_name.__getitem__, self._names)), np.intp)

    def decode(self, options: Options, base: Values, of_base: Options | None = None) -> dict[str, Value]:
        """A gene that stays at the option nearest to its value in `base` keeps that very value."""
        moved = np.flatnonzero(options != (self.encode(base) if of_base is None else of_base)).tolist()
        return {**base, **{self.genes[place].name: self.options[place][options[place]] for place in moved}}

    def vector(self, values: Values) -> Vector:
        """For a search that works on real numbers from 0 to 1."""
        return self.positions[np.arange(len(self.genes)), self.encode(values)]

    def moves_from(self, start: Options) -> Vector:
        """By gene, by option: how far it is, as a share of the range. Another choice counts as half of one."""
        moves = np.abs(np.nan_to_num(self.positions - self.positions[np.arange(len(start)), start, np.newaxis]))
        return np.where(self.is_choice[:, np.newaxis], (moves != 0) / 2, moves)

    def nearest_to(self, vector: Vector) -> Options:
        """Reflects at the bounds, since clipping would leave a plateau outside them for a search to drift on."""
        folded = 1 - np.abs(1 - np.mod(vector, 2))
        return np.nanargmin(np.abs(self.positions - folded[:, np.newaxis]), axis=1)

    def _with_needs_met(self, values: Values) -> list[Gene]:
        return [gene for gene in self.genes if gene.needs.items() <= values.items()]


class _Nearest(dict[Value, int]):
    """A gene's nearest option to each value that has been asked for, since thousands are read at a time."""

    def __init__(self, gene: Gene, positions: Vector) -> None:
        self._gene, self._positions = gene, positions

    def __missing__(self, value: Value) -> int:
        self[value] = int(np.nanargmin(np.abs(self._positions - _position(self._gene, self._gene.clamp(value)))))
        return self[value]


def _is_logarithmic(gene: Gene) -> bool:
    """A default that is nearer the middle on a log scale shows that its author thinks in ratios."""
    if not 0 < gene.low < gene.high:
        return False
    default = float(gene.default)
    in_ratios = np.log(default / gene.low) / np.log(gene.high / gene.low)
    return abs(in_ratios - 0.5) < abs(gene.gap(default, gene.low) - 0.5)


def _options_of(gene: Gene) -> list[Value]:
    if gene.choices:
        return list(gene.choices)
    spaced = (np.geomspace if _is_logarithmic(gene) else np.linspace)(gene.low, gene.high, _STEPS + 1)
    decimals = 3 - int(np.log10(np.diff(spaced).min() or 1))  # short enough to read, and the same on any machine
    return list(dict.fromkeys(gene.clamp(round(each, decimals)) for each in spaced.tolist()))


def _position(gene: Gene, value: Value) -> float:
    if gene.choices:
        return (gene.choices.index(str(value)) + 0.5) / len(gene.choices)
    low, own, high = (np.log if _is_logarithmic(gene) else np.array)([gene.low, float(value), gene.high])
    return float((own - low) / (high - low or 1))

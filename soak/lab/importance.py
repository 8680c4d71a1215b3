"""Which genes matter for a cell: the curves that a tuner learns from its stored probes.

An effect is a slope around where the elite stands, so a gene at its peak shows none. The model expects most genes to
do little. That decides which effects are clear, and has no part in their sizes or intervals.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from archive_server.epoch_spec import EpochSpec
from archive_server.models import Overview
from archive_server.probes import Probe
from personas.genes import Value
from personas.genome import Genome
from personas.roles import Cell, Role
from personas.skills import Skill
from soak.lab.stats import CONFIDENCE
from soak.search.breeding import space_of
from soak.search.evidence import options_of, result_of, weights_of
from soak.tuner import Tuner

LEAST_PROBES = 12  # that moved a gene
_STEP = 0.12  # of a gene's range, to either side
_Z, _CLEAR_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2), NormalDist().inv_cdf(0.995)
_BANDS = 9


@dataclass(frozen=True)
class Band:
    """A point of a gene's curve: the lead over the elite's own value, and the probes that were near it."""

    value: float  # for a switch, 0 or 1
    lead: float
    low: float
    high: float
    probes: int


@dataclass(frozen=True)
class GeneEffect:
    """What the score gains when a gene goes from `start` to `end`."""

    name: str
    value: Value  # the elite's
    start: Value
    end: Value
    effect: float
    low: float
    high: float
    clear: bool  # its sign is 99% sure
    bands: list[Band]


@dataclass(frozen=True)
class Importance:
    genes: list[GeneEffect]  # from the surest to matter to the surest not to
    unprobed: list[str]
    probes: int
    battles: int
    epochs: list[int]


def leading_cell(overview: Overview) -> Cell:
    """The champion's."""
    held = [cell for cell, elite in overview.elites.items() if elite.persona.id == overview.champion]
    return next(iter([*held, *overview.elites]), Cell(Role.TANK, Skill.STRONG))


def latest_epoch(probes: Sequence[Probe]) -> int | None:
    return max((battle.epoch for probe in probes for battle in probe.battles), default=None)


def opponent_weights(spec: EpochSpec, cell: Cell) -> Mapping[str, float]:
    return weights_of(spec, spec.ladder if spec.breeds_on_ladder(cell) else spec.block)


def importance(
    probes: Sequence[Probe], elite: Genome, opponents: Mapping[str, float], melee: bool = False
) -> Importance:
    space = space_of(tuple(gene.name for gene in elite.active_genes(melee=True) if gene.melee == melee), melee)
    tuner, told = Tuner(space, opponents, elite), []
    for probe in probes:
        battles = [each for each in probe.battles if each.opponent in opponents]
        if battles and (options := options_of(probe, space)) is not None:
            tuner.tell_options(options, *map(result_of, battles))
            told.append(battles)
    genes = _effects(tuner)
    return Importance(
        genes=sorted(genes, key=_rank),
        unprobed=[gene.name for gene in space.genes if all(gene.name != each.name for each in genes)],
        probes=len(told),
        battles=sum(map(len, told)),
        epochs=sorted({battle.epoch for battles in told for battle in battles}),
    )


def _rank(gene: GeneEffect) -> tuple[bool, float, float]:
    """By the least that it may be worth, and then by the most."""
    return not gene.clear, -max(gene.low, -gene.high, 0), -max(gene.high, -gene.low)


def _effects(tuner: Tuner) -> list[GeneEffect]:
    space, curves, tried = tuner.space, tuner.model.measured, tuner.probes_by_option()
    here, vector = space.encode(tuner.start), space.vector(tuner.start)
    (leads,), (doubts,) = curves.gains(here)
    # A switch goes from off to on, and any other choice from the elite's to the best that was tried.
    others = np.where((tried > 0) & (np.arange(leads.shape[1]) != here[:, np.newaxis]), leads, -np.inf).argmax(axis=1)
    switches = np.array([gene.is_switch for gene in space.genes])
    starts, ends = (
        np.select([switches, space.is_choice], [switch, choice], space.nearest_to(np.clip(vector + step, 0, 1)))
        for switch, choice, step in ((0, here, -_STEP), (1, others, _STEP))
    )
    (gains,), (errors,) = curves.gains(starts)
    (believed,), (unsure,) = tuner.model.curves.gains(starts)
    clear = np.abs(believed) > _CLEAR_Z * unsure
    found = []
    for at in np.flatnonzero((tried.sum(axis=1) - tried.max(axis=1) >= LEAST_PROBES) & (starts != ends)):
        gene, options, effect, error = space.genes[at], space.options[at], gains[at, ends[at]], errors[at, ends[at]]
        bands = []
        for near in np.array_split(np.flatnonzero(tried[at]), _BANDS) if switches[at] or not gene.choices else []:
            if len(near):
                middle = near[len(near) // 2]
                lead, margin = float(leads[at, middle]), float(_Z * doubts[at, middle])
                value = float(middle if gene.choices else options[middle])
                bands.append(Band(value, lead, lead - margin, lead + margin, int(tried[at, near].sum())))
        effect, low, high = np.clip(effect + _Z * error * np.array([0, -1, 1]), -1, 1).tolist()
        values = tuner.start[gene.name], options[starts[at]], options[ends[at]]
        found.append(GeneEffect(gene.name, *values, effect, low, high, bool(clear[at, ends[at]]), bands))
    return found

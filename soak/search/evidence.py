"""Stored probes, in the terms that a tuner is told them."""

from collections import Counter
from collections.abc import Iterable

from archive_server.epoch_spec import EpochSpec
from archive_server.probes import Probe, ProbeBattle
from personas.errors import PersonasError
from personas.genome import Genome
from soak.tuner import GeneSpace, Result
from soak.tuner.space import Options

_SECONDS_PER_TURN = 6e-6


def cost_of(turns: int, cpu_seconds: float | None) -> float:
    """In CPU seconds. Those of a battle that replays are reckoned from its turns, so that a seed fixes a soak."""
    return cpu_seconds or turns * _SECONDS_PER_TURN


def weights_of(spec: EpochSpec, opponents: Iterable[int]) -> Counter[str]:
    return Counter(spec.panel[at].likeness for at in opponents for _ in range(spec.panel[at].weight))


def options_of(probe: Probe, space: GeneSpace) -> Options | None:
    """None if another install bred it with a part of its own."""
    try:
        return space.in_effect(Genome.unchecked(probe.genome))
    except PersonasError:
        return None


def result_of(battle: ProbeBattle, *limited: float) -> Result:
    return Result(battle.opponent, battle.batch, battle.score, limited, cost_of(battle.turns, battle.cpu_seconds))

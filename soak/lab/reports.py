"""Reads a stored trial's report back, as the result that its run gave."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from archive_server.trials import StoredTrial
from personas.errors import PersonasError
from soak.lab.ab_trial import AbResult
from soak.lab.ladder import LadderResult
from soak.lab.to_order import Ordered
from soak.lab.tune.report import TuneResult

Report = AbResult | LadderResult | TuneResult | list[Ordered]

_TYPES = {"ab": AbResult, "ladder": LadderResult, "tune": TuneResult, "order": list[Ordered]}


def report_of(trial: StoredTrial) -> Report | None:
    """None until it has one. A gauntlet's is in a table of its own."""
    if not trial.report or trial.kind not in _TYPES:
        return None
    try:
        return _reader(trial.kind).validate_json(trial.report)
    except ValidationError:
        raise PersonasError(f"the report of trial {trial.id} is damaged, or of a later release") from None


@cache
def _reader(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TYPES[kind])

"""A battle's result as the text that a trial stores. It is JSON, so an archive can make nothing run."""

import dataclasses
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from personas.errors import PersonasError
from personas.game.battle import BattleResult
from soak.opponents.hosting import HostedResult


def as_text(result: BattleResult) -> str:
    """Without what the bots printed, which may name the user's folders."""
    fields = {each.name: getattr(result, each.name) for each in dataclasses.fields(BattleResult)}
    conduct = result.conduct if isinstance(result, HostedResult) else ()
    silent = tuple(replace(each, errors="") if each else None for each in conduct)
    return to_json(HostedResult(**fields, conduct=silent)).decode()


def from_text(text: str) -> BattleResult:
    try:
        return _results().validate_json(text)
    except ValidationError:
        raise PersonasError("a stored battle is damaged; `personas trials ID --forget` deletes its trial") from None


@cache
def _results() -> TypeAdapter[HostedResult]:
    return TypeAdapter(HostedResult)

"""An outside bot's genes: it declares them in genes.json, and reads them from its environment."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from personas.errors import PersonasError, suggestion
from personas.genes import Gene, Value
from personas.genome import without_repeats

FILE_NAME = "genes.json"
MAX_FILE_BYTES = 1 << 20
MAX_VALUE_CHARACTERS = 10_000

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,199}")
_EXAMPLE = '{"default": 2, "low": 0.1, "high": 3}'


def as_text(value: object) -> str:
    """As the bot gets it. 400.0 is "400", which any language reads as either kind of number."""
    return value.strip() if isinstance(value, str) else json.dumps(value).removesuffix(".0")


_Bound = Annotated[float, Field(ge=-1e15, le=1e15)]
_Choice = Annotated[
    str,
    BeforeValidator(lambda value: as_text(value) if isinstance(value, Value) else value),
    Field(max_length=200, pattern=r"^[^\x00]*$"),
]


@dataclass
class _Pairs:
    """A JSON object with its repeated keys, which a dict would drop unseen."""

    pairs: list[tuple[str, Any]]


class _Declaration(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    default: _Choice
    low: _Bound | None = None
    high: _Bound | None = None
    whole: bool = False
    choices: list[_Choice] | None = None
    unit: str = ""
    help: str = ""


def read_knobs(file: Path) -> dict[str, Gene]:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise PersonasError(f"it may hold at most {MAX_FILE_BYTES:,} bytes")
        document = json.loads(file.read_bytes(), object_pairs_hook=_Pairs)
        if not isinstance(document, _Pairs):
            raise PersonasError(f'it must give each knob by name, as in {{"POWER": {_EXAMPLE}}}')
        knobs: dict[str, Gene] = {}
        for name, fields in document.pairs:
            knob = _knob(_variable(name), fields)
            if knobs.setdefault(knob.name.casefold(), knob) is not knob:  # Windows takes them for one variable
                raise PersonasError(f"knob {knob.name} is declared twice")
        return {knob.name: knob for knob in knobs.values()}
    except (ValueError, RecursionError) as error:
        raise PersonasError(f"{file} is not JSON: {error}") from None
    except PersonasError as error:
        raise PersonasError(f"{file}: {error}") from None


def _knob(name: str, declaration: object) -> Gene:
    def refusal(reason: str) -> PersonasError:
        return PersonasError(f"knob {name} {reason}")

    if not isinstance(declaration, _Pairs):
        raise refusal(f"must look like {_EXAMPLE}")
    fields: dict[str, Any] = {}
    for typed, value in declaration.pairs:
        key = typed.strip().casefold()
        if key not in _Declaration.model_fields:
            raise refusal(f"has the unknown key {key!r:.40}{suggestion(key[:40], _Declaration.model_fields)}")
        if key in fields:
            raise refusal(f"gives {key!r} twice")
        fields[key] = value
    try:
        given = _Declaration.model_validate(fields)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        raise refusal(f'needs a valid "{key}"' + (f", not {fields[key]!r:.60}" if key in fields else "")) from None
    low, high, choices = given.low, given.high, given.choices
    if choices is not None:
        if low is not None or high is not None:
            raise refusal('has both "choices" and a range; give one of them')
        if len(choices) < 2 or len(set(choices)) < len(choices):
            raise refusal("needs two or more choices, all different")
        knob = Gene(name, "", given.help, given.unit, choices=tuple(choices))
    elif low is None or high is None:
        raise refusal('needs both "low" and "high", or else "choices"')
    elif low >= high:
        raise refusal(f'needs "low" below "high", not {low:g} and {high:g}')
    elif given.whole and not (low.is_integer() and high.is_integer()):
        raise refusal(f"is whole, so its range must be too, not {low:g} to {high:g}")
    else:
        knob = Gene(name, 0, given.help, given.unit, low, high, given.whole)
    try:
        return replace(knob, default=knob.parse(given.default), noun="knob")
    except PersonasError:
        raise refusal(f"needs a default that is {knob.span}, not {given.default}") from None


def _variable(typed: str) -> str:
    name = typed.strip()
    if not _VARIABLE.fullmatch(name):
        raise PersonasError(f"{typed!r:.60} cannot name a variable: use letters, digits and _, and no digit first")
    if name.upper() == "SERVER_URL":
        raise PersonasError(f"{name} cannot be set, since it tells the bot where the battle is")
    return name


def parse_settings(typed: Iterable[str], knobs: Mapping[str, Gene]) -> dict[str, Value]:
    """From `NAME=VALUE` texts. A declared knob is held to its range; any other variable takes any text."""
    declared = {name.casefold(): knob for name, knob in knobs.items()}
    values: list[tuple[str, Value]] = []
    for setting in typed:
        name, equals, text = setting.partition("=")
        if not equals:
            raise PersonasError(f"a setting must look like NAME=VALUE, not {setting!r:.60}")
        name = _variable(name)
        if knob := declared.get(name.casefold()):
            values.append((knob.name, knob.parse(text)))
        elif "\0" in text or len(text) > MAX_VALUE_CHARACTERS:
            raise PersonasError(f"the value of {name} must be text of at most {MAX_VALUE_CHARACTERS:,} characters")
        else:
            values.append((name, text.strip()))
    return without_repeats(values)

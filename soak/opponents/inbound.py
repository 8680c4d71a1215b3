"""What a bot may send, and how to say what was wrong with anything else."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Literal, NotRequired, cast

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from soak.opponents.connection import Misbehaved

COLOUR_FIELDS = ("bodyColor", "turretColor", "radarColor", "bulletColor", "scanColor", "tracksColor", "gunColor")


def _as_the_server_reports(colour: str) -> str | None:
    """#RRGGBB. A colour is no reason to end a battle, so one that the server cannot read is dropped."""
    digits = re.fullmatch(r"#([0-9A-F]{3}|[0-9A-F]{6})([0-9A-F]{2})?", colour.strip().upper())
    if digits is None:
        return None
    return "#" + (digits[1] if len(digits[1]) == 6 else "".join(2 * digit for digit in digits[1]))


@lru_cache(maxsize=64)
def colours(*given: str | None) -> Mapping[str, str]:
    """From an intent's values for COLOUR_FIELDS."""
    named = zip(COLOUR_FIELDS, given, strict=True)
    return {name: colour for name, text in named if text and (colour := _as_the_server_reports(text))}


_Number = Annotated[float, Field(allow_inf_nan=False)] | None
_Colour = Annotated[str, Field(max_length=1000)] | None


class Handshake(TypedDict):
    type: Literal["BotHandshake"]
    name: Annotated[str, Field(min_length=1, max_length=200)]
    version: NotRequired[Annotated[str, Field(max_length=200, coerce_numbers_to_str=True)] | None]
    teamId: NotRequired[int | None]
    isDroid: NotRequired[bool | None]
    debuggerAttached: NotRequired[bool | None]


class Ready(TypedDict):
    type: Literal["BotReady"]


class _TeamMessage(TypedDict):
    message: str
    messageType: Annotated[str, Field(max_length=1000)]
    receiverId: NotRequired[int | None]


class _Commands(TypedDict, total=False):
    targetSpeed: _Number
    turnRate: _Number
    gunTurnRate: _Number
    radarTurnRate: _Number
    firepower: _Number
    adjustGunForBodyTurn: bool | None
    adjustRadarForBodyTurn: bool | None
    adjustRadarForGunTurn: bool | None
    rescan: bool | None
    fireAssist: bool | None
    bodyColor: _Colour
    turretColor: _Colour
    radarColor: _Colour
    bulletColor: _Colour
    scanColor: _Colour
    tracksColor: _Colour
    gunColor: _Colour
    stdErr: str | None
    teamMessages: list[_TeamMessage] | None


class Intent(_Commands):
    type: Literal["BotIntent"]


_MESSAGE: TypeAdapter[Handshake | Ready | Intent] = TypeAdapter(
    Annotated[Handshake | Ready | Intent, Field(discriminator="type")]
)


def parse(text: bytes) -> dict:
    """The message. A null field means the same as an absent one."""
    try:
        return cast(dict, _MESSAGE.validator.validate_json(text))
    except ValidationError as error:
        fault = error.errors()[0]
        shown = text[:80].decode(errors="replace") + ("..." if len(text) > 80 else "")
        if fault["type"] == "json_invalid":
            raise Misbehaved(f"sent a message that is not JSON ({shown!r})") from None
        if len(fault["loc"]) < 2:
            raise Misbehaved(f"sent a message that no bot sends ({shown!r})") from None
        kind, field = fault["loc"][:2]
        raise Misbehaved(f"sent a {kind} with a bad {field} ({fault['msg']}: {fault['input']!r:.60})") from None


def merged(intent: dict, further: dict) -> dict:
    return intent | {field: value for field, value in further.items() if value not in (None, [])}

"""What the browser may ask of a worker, and the limits on it."""

from typing import Annotated, Literal

from pydantic import Field

from archive_server.models import MAX_ROUNDS, Id, Model, Objective
from personas.game.rules import MAX_BOTS
from personas.game.setup import GameName

MAX_REPLAY_ROUNDS = 35

Who = Annotated[str, Field(min_length=1, max_length=200)]


class Scene(Model):
    """A replay is sent a round at a time, with one bot's thoughts."""

    round: int = Field(1, ge=1, le=MAX_ROUNDS)
    side: int = Field(0, ge=0, lt=MAX_BOTS)


class PairReplay(Scene):
    first: Who
    second: Annotated[str, Field(min_length=1, max_length=2000)]  # in a melee, several with commas between
    game: GameName | None = Field(None, description="By default, the archive's.")
    seed: int = Field(0, ge=0, lt=2**63)
    epoch: int | None = Field(None, ge=0, le=10**9, description="Whose panel the names may come from.")
    rounds: int = Field(3, ge=1, le=MAX_REPLAY_ROUNDS)


class SampleReplay(Scene):
    sample: Id


class PortraitRequest(Model):
    ids: list[Id] = Field(min_length=1, max_length=12)


class ExportRequest(Model):
    who: Who
    kind: Literal["java", "classic"]


class EpochRequest(Model):
    previous: int = Field(ge=0, description="The epoch that the page showed, so that a stale page starts no other.")
    objective: Objective | None = None
    rounds: int | None = Field(None, ge=1, le=MAX_ROUNDS)
    add_elites: bool = False


class LiveStart(Model):
    """A live socket's first message."""

    key: str
    against: Who | None = None
    game: GameName = "duel"
    skill: float | None = Field(None, ge=0, le=1)

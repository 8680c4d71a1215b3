"""The bodies of the requests that change an archive, and of their answers."""

from typing import Any, Literal, Self

from pydantic import Field, RootModel, model_validator

from archive_server.epoch_spec import EpochSpec
from archive_server.models import (
    Count,
    Duel,
    Finder,
    Id,
    Job,
    LiveResult,
    Model,
    Name,
    NewPersona,
    Sample,
    Standing,
    StoredPersona,
    Token,
)
from archive_server.style_map import StyleStanding

MAX_SAMPLES_PER_POST = 2000
MAX_CANDIDATES_PER_POST = 100

SettingsChange = RootModel[dict[str, Any]]


class NewEpoch(Model):
    previous: Count = Field(description="The epoch that this one replaces, 0 for none; of two racers, one wins.")
    spec: EpochSpec
    candidates: list[NewPersona] = Field(default=[], max_length=64, description="Taken beside the outgoing elites.")


class Run(Model):
    """Samples of one persona."""

    persona: Id | NewPersona
    job: Job = Job.MUTATE
    samples: list[Sample] = Field(min_length=1)


class Post(Model):
    epoch: Id
    behaviour_version: Count
    genome_schema: Count
    golden_digest: str = Field(max_length=200)
    learner: Token = Field(description="Random for each run of a learner.")
    finder: Finder
    runs: list[Run] = Field(min_length=1)

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if sum(len(run.samples) for run in self.runs) > MAX_SAMPLES_PER_POST:
            raise ValueError(f"a post holds at most {MAX_SAMPLES_PER_POST} samples")
        return self


class LivePost(Model):
    results: list[LiveResult] = Field(min_length=1, max_length=200)


class DuelPost(Model):
    golden_digest: str = Field(max_length=200)
    learner: Token | None = None
    starter: NewPersona | None = Field(default=None, description="With which champions are compared from now on.")
    duels: list[Duel] = Field(max_length=MAX_SAMPLES_PER_POST)


class Candidates(Model):
    personas: list[NewPersona] = Field(min_length=1, max_length=MAX_CANDIDATES_PER_POST)


class Pin(Model):
    persona: Id | NewPersona | None


class Nothing(Model):
    """The body of a request that takes no arguments."""


class LearnerChange(Model):
    learner: Name
    set_aside: bool


class RunReceipt(Model):
    """What became of one run's persona."""

    persona: int
    name: str
    outcome: Literal["promoted", "demoted", "elite", "candidate"]
    standing: Standing
    style: StyleStanding | None = Field(description="For a run whose job is `style`.")


class Receipt(Model):
    accepted: int
    duplicates: int
    repeats: int = Field(
        default=0, exclude_if=lambda count: not count, description="Duplicates that another learner stored, if any."
    )
    samples: int = Field(description="The epoch's count after this post.")
    verdicts: list[RunReceipt] = Field(description="One for each run, in order.")
    latest_event: int = Field(description="While it stays the same, so do the elites and the settings.")


class Added(Model):
    persona: StoredPersona
    scored: bool = Field(description="Whether it already has a whole block in this epoch.")


class Changed(Model):
    """How many rows a request added or removed."""

    count: int

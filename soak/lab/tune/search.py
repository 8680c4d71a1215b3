"""The search of a tune: batches of probes, each batch against one opponent from the same starts."""

import math
import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from personas.errors import PersonasError
from soak.lab.trial import Trial
from soak.lab.tune.subject import Subject
from soak.opponents.bout import Bout, Entrant, Opponent
from soak.tuner import Result, Tuner, Values
from soak.workers import Outcome

BATCH = 8
_MOST_FAILED_BATCHES = 3  # in a row
_MOST_WARNINGS = 5

Meeting = Callable[[Entrant, Opponent, int], Bout]  # with the seed


@dataclass
class _Batch:
    number: int
    opponent: int
    probes: list[Values]
    outcomes: dict[int, Outcome] = field(default_factory=dict)


class Search:
    """It begins with the probes that the trial has stored."""

    def __init__(
        self, trial: Trial, subject: Subject, opponents: Sequence[Opponent], bout: Meeting, warn: Callable[[str], None]
    ) -> None:
        self._trial, self._subject, self._bout, self._warn = trial, subject, bout, warn
        self.opponents = dict(enumerate(opponents))  # those that play
        stored = trial.noted()
        self.tuner = Tuner(
            subject.space, self._weights(), subject.start, seed=np.random.default_rng([trial.seed, len(stored)])
        )
        for note, result in stored:
            values = subject.space.decode(np.frombuffer(bytes.fromhex(note["options"]), ">u2"), subject.start)
            self._tell(values, note["opponent"], note["batch"], result.share)
        self.probes, self.failures = len(stored), 0
        self._numbers = max((note["batch"] + 1 for note, _ in stored), default=0)
        # The time of an earlier test is left out, so that a longer tune searches on.
        self._other_seconds = trial.seconds - max((note["seconds"] for note, _ in stored), default=trial.seconds)
        self._batches: deque[_Batch] = deque()
        self._failed_batches = 0

    @property
    def seconds(self) -> float:
        return self._trial.seconds - self._other_seconds

    @property
    def under_way(self) -> int:
        return sum(len(batch.probes) for batch in self._batches)

    @property
    def fought(self) -> int:
        """The probes that have ended, though their batch may not have."""
        return self.probes + sum(len(batch.outcomes) for batch in self._batches)

    def run(self, room: Callable[[], int]) -> Iterator[None]:
        """`room` is how many more probes may be begun. Batches are told in order, so a seed fixes a persona's tune."""
        at_once = 1 + math.ceil(self._trial.workers / BATCH)
        while True:
            while len(self._batches) < at_once and (size := min(room(), BATCH)) > 1:
                self._begin(size)
            if not self._batches:
                return
            while len(self._batches[0].outcomes) < len(self._batches[0].probes):
                for outcome in self._trial.collect():
                    batch, at = outcome.tag
                    batch.outcomes[at] = outcome
            self._end(self._batches.popleft())
            yield

    def _weights(self) -> dict[str, float]:
        return {str(at): 1 for at in self.opponents}

    def _begin(self, size: int) -> None:
        batch = _Batch(self._numbers, int(self.tuner.draw_opponents()[0]), list(self.tuner.ask(size)))
        seed = random.Random(f"{self._trial.id} batch {batch.number}").getrandbits(53)
        note = {"batch": batch.number, "opponent": batch.opponent, "seconds": round(self.seconds, 1)}
        for at, values in enumerate(batch.probes):
            options = self._subject.space.encode(values).astype(">u2").tobytes().hex()
            bout = self._bout(self._subject.at(values), self.opponents[batch.opponent], seed)
            self._trial.submit(bout, (batch, at), note | {"options": options})
        self._batches.append(batch)
        self._numbers += 1

    def _end(self, batch: _Batch) -> None:
        """Values with which the bot crashes count as the worst of their batch."""
        outcomes = [batch.outcomes[at] for at in range(len(batch.probes))]
        shares = [outcome.result.share for outcome in outcomes if outcome.result]
        if not shares:
            return self._give_up_on(batch.opponent, str(outcomes[0].failure))
        self._failed_batches = 0
        for values, outcome in zip(batch.probes, outcomes, strict=True):
            self._tell(values, batch.opponent, batch.number, outcome.result.share if outcome.result else min(shares))
            self.probes += 1
            self.failures += outcome.result is None
            if outcome.failure and self.failures <= _MOST_WARNINGS:
                moved = (f"{name}={value}" for name, value in values.items() if value != self._subject.start[name])
                self._warn(f"With {', '.join(moved) or 'its own values'}, {outcome.failure}")

    def _tell(self, values: Values, opponent: int, batch: int, share: float) -> None:
        self.tuner.tell(values, Result(str(opponent), batch, share))

    def _give_up_on(self, opponent: int, failure: str) -> None:
        if opponent not in self.opponents:
            return
        self._failed_batches += 1
        if self._failed_batches >= _MOST_FAILED_BATCHES or len(self.opponents) == 1:
            raise PersonasError(failure)
        self._warn(f"{self.opponents.pop(opponent).name} is left out, since {failure}")
        self.tuner.aim(self._weights(), self._subject.start)

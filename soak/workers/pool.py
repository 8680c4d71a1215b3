"""What every pool takes, gives and promises."""

import pickle
import queue
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from personas.errors import PersonasError
from soak.workers.supervisor import Parent, Reply, Request

if TYPE_CHECKING:
    from personas.game.battle import BattleResult
    from soak.opponents.bout import Bout


def warn_on_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _fight(bout: "Bout", parent: Parent) -> "BattleResult":
    return bout.fight()


@dataclass(frozen=True)
class Outcome:
    """A bout's result or, if it crashed or ran away, one line about that. `tag` is the caller's own."""

    bout: "Bout"
    tag: Any
    result: "BattleResult | None"
    failure: str | None


@dataclass(frozen=True)
class Ticket:
    bout: "Bout"
    tag: Any
    request: Request

    def outcome(self, reply: Reply) -> Outcome:
        if reply.failure is None:
            return Outcome(self.bout, self.tag, pickle.loads(reply.result), None)
        return Outcome(self.bout, self.tag, None, f"a battle {reply.failure}: {self.bout.describe()}")


class BoutQueue(ABC):
    """Each submitted bout comes back exactly once, as soon as it is done. Drive it from one thread."""

    def __init__(self) -> None:
        self.pending = 0

    @property
    @abstractmethod
    def workers(self) -> int:
        """How many battles can be fought at once. A cluster's count changes as workers come and go."""

    @property
    def depth(self) -> int:
        """Bouts in flight for each worker, so that none idles while the caller deals with a result."""
        return 3

    @property
    def room(self) -> int:
        """How many more bouts would keep every worker busy."""
        return max(0, self.depth * max(self.workers, 1) - self.pending)

    @abstractmethod
    def submit(self, bout: "Bout", tag: Any = None) -> None: ...

    @abstractmethod
    def collect(self, timeout: float = 1.0) -> list[Outcome]:
        """Every bout that is done, waiting up to `timeout` seconds for the first."""

    def fight_all(self, bouts: Iterable["Bout"]) -> Iterator["BattleResult"]:
        """As `outcomes_of`, but the first failure raises."""
        for outcome in self.outcomes_of(bouts):
            if outcome.result is None:
                raise PersonasError(outcome.failure)
            yield outcome.result

    def outcomes_of(self, bouts: Iterable["Bout"]) -> Iterator[Outcome]:
        """In the order of the bouts, which may be endless. For a queue that is doing nothing else."""
        run = object()  # tells this call's bouts from those that an abandoned call left in flight
        numbered = enumerate(bouts)
        early: dict[int, Outcome] = {}
        submitted = returned = 0
        while True:
            room = self.room
            for number, bout in islice(numbered, room):
                self.submit(bout, (run, number))
                submitted += 1
            if room and returned == submitted:
                return
            early |= {outcome.tag[1]: outcome for outcome in self.collect() if outcome.tag[0] is run}
            while outcome := early.pop(returned, None):
                returned += 1
                yield outcome

    @abstractmethod
    def close(self) -> None:
        """Stop at once. Bouts in flight are dropped."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Pool(BoutQueue):
    """It sends each bout to a worker process.

    It warns of what makes an outside bot's score doubtful, once, so that no command scores one in silence.
    """

    def __init__(self, warn: Callable[[str], None] = warn_on_stderr) -> None:
        super().__init__()
        self.warns_of_bots = True  # unless the caller's own report does
        self._warn = warn
        self._warned: set[str] = set()
        self._done: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def submit(self, bout: "Bout", tag: Any = None) -> None:
        self._start(Ticket(bout, tag, Request(pickle.dumps(partial(_fight, bout)), bout.time_limit())))
        self.pending += 1

    def collect(self, timeout: float = 1.0) -> list[Outcome]:
        try:
            done = [self._done.get(timeout=max(timeout, 0.0))]
        except queue.Empty:
            done = []
        done += [self._done.get() for _ in range(self._done.qsize())]
        outcomes = self._finish(done)
        self.pending -= len(outcomes)
        for outcome in outcomes if self.warns_of_bots else ():
            for line in getattr(outcome.result, "warnings", ()):
                if line not in self._warned:
                    self._warned.add(line)
                    self._warn(line)
        return outcomes

    @abstractmethod
    def _start(self, ticket: Ticket) -> None:
        """Set the bout going. Whatever is later put on `_done` comes to `_finish`."""

    @abstractmethod
    def _finish(self, done: list[Any]) -> list[Outcome]: ...

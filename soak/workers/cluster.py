"""A pool on a Dask `distributed` cluster. Only workers that have proved their behaviour are given battles."""

import contextlib
import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError

from personas.errors import PersonasError
from soak.workers.pool import Outcome, Pool, Ticket
from soak.workers.process import Proof, Reply, UnfitWorker
from soak.workers.tasks import fight_bout, prove_worker

CONNECT_SECONDS = 10
ROLL_CALL_SECONDS = 1.0


@dataclass(frozen=True)
class _Flight:
    ticket: Ticket
    allowed: frozenset[str]


class ClusterPool(Pool):
    depth = 4  # results travel further, so more must wait at each worker

    def __init__(self, address: str, jobs: int | None, warn: Callable[[str], None]) -> None:
        super().__init__()
        self._address, self._jobs, self._warn = address.strip(), jobs, warn
        self._proof = Proof.expected()
        self._threads: dict[str, int] = {}  # of every worker that the scheduler has now, by address
        self._proving: dict[str, Future] = {}
        self._proven: frozenset[str] = frozenset()
        self._refused: dict[str, str] = {}
        self._waiting: deque[Ticket] = deque()
        self._flights: dict[Future, _Flight] = {}
        self._next_roll_call = 0.0
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we report its failures ourselves, in one line
        if not self._address:  # Dask would take that as a request to start a cluster of its own
            raise PersonasError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
        try:
            self._client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise PersonasError(f"cannot reach a Dask scheduler at {self._address}: {error}") from None
        with self._reaching_scheduler():
            self._roll_call()
        if not self._threads:
            warn(f"The scheduler at {self._address} has no workers yet: waiting for one.")

    @property
    def workers(self) -> int:
        threads = sum(self._threads[address] for address in self._proven)
        return min(threads, self._jobs or threads)

    @contextlib.contextmanager
    def _reaching_scheduler(self) -> Iterator[None]:
        lost = PersonasError(f"lost the Dask scheduler at {self._address}")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, ClosedClientError):
            raise lost from None

    def _start(self, ticket: Ticket) -> None:
        self._waiting.append(ticket)
        with self._reaching_scheduler():
            self._dispatch()

    def _dispatch(self) -> None:
        while self._waiting and self._proven and (self._jobs is None or len(self._flights) < self._jobs):
            ticket = self._waiting.popleft()
            future = self._client.submit(
                fight_bout, ticket.request, self._proof, workers=list(self._proven), pure=False
            )
            self._flights[future] = _Flight(ticket, self._proven)
            future.add_done_callback(self._done.put)

    def _finish(self, done: list[Future]) -> list[Outcome]:
        with self._reaching_scheduler():
            if time.monotonic() >= self._next_roll_call or not self._proven:
                self._roll_call()
            outcomes = [outcome for future in done if future in self._flights and (outcome := self._land(future))]
            self._dispatch()
        return outcomes

    def _land(self, future: Future) -> Outcome | None:
        """The bout's outcome, or None if it has to be sent out again."""
        ticket = self._flights.pop(future).ticket
        try:
            # The result may have died with its worker since it was announced; then it is quicker to send it again.
            return ticket.outcome(future.result(timeout=CONNECT_SECONDS))
        except KilledWorker:
            return ticket.outcome(Reply(failure="was lost with one Dask worker after another"))
        except UnfitWorker:  # another release has taken a proven worker's address, so all must prove themselves again
            self._proven = frozenset()
        except (CancelledError, TimeoutError):
            pass
        self._waiting.append(ticket)
        return None

    def _roll_call(self) -> None:
        self._next_roll_call = time.monotonic() + ROLL_CALL_SECONDS
        had_workers = bool(self._threads)
        self._threads = self._client.nthreads()
        if had_workers and not self._threads:
            self._warn(f"The scheduler at {self._address} has lost its last worker: waiting for another.")
        self._proven &= frozenset(self._threads)
        self._proving = {address: future for address, future in self._proving.items() if address in self._threads}
        self._refused = {address: reason for address, reason in self._refused.items() if address in self._threads}
        for address in self._threads.keys() - self._proven - self._refused.keys():
            self._examine(address)
        if self._refused and len(self._refused) == len(self._threads):
            reason = next(iter(self._refused.values()))
            raise PersonasError(f"no worker of the scheduler at {self._address} can be used: {reason}")
        for future, flight in list(self._flights.items()):
            if not flight.allowed & self._proven and not future.done():  # it would wait for ever
                self._waiting.append(self._flights.pop(future).ticket)
                future.cancel()

    def _examine(self, address: str) -> None:
        if address not in self._proving:
            self._proving[address] = self._client.submit(prove_worker, self._proof, workers=[address], pure=False)
            self._proving[address].add_done_callback(self._done.put)  # only to wake `collect`
        elif self._proving[address].done():
            if (error := self._proving.pop(address).exception()) is None:
                self._proven |= {address}
            else:
                self._refused[address] = str(error)
                self._warn(f"Not using the Dask worker at {address}: {error}")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._client.close(timeout=CONNECT_SECONDS)

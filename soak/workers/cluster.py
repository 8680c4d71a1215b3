"""A pool on a Dask `distributed` cluster. Only workers that have proved their behaviour are given battles."""

import contextlib
import gc
import logging
import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from distributed import Client, Future
from distributed.client import ClosedClientError

from personas.errors import PersonasError
from soak.workers.pool import Outcome, Pool, Ticket
from soak.workers.supervisor import Proof, Reply, UnfitWorker
from soak.workers.tasks import fight_bouts, prove_worker

CONNECT_SECONDS = 10
ROLL_CALL_SECONDS = 1.0
_WORKERS_PER_EXTRA_BOUT = 8
_LARGEST_TASK = 8


@dataclass(frozen=True)
class _Submission:
    tickets: list[Ticket]
    future: Future
    allowed: frozenset[str]


class ClusterPool(Pool):
    def __init__(self, address: str, jobs: int | None, warn: Callable[[str], None]) -> None:
        super().__init__(warn)
        self._address, self._jobs = address.strip(), jobs
        self._proof = Proof.expected()
        self._threads: dict[str, int] = {}  # of every worker that the scheduler has now, by address
        self._proving: dict[str, Future] = {}
        self._proven: frozenset[str] = frozenset()
        self._refused: dict[str, str] = {}
        self._waiting: deque[Ticket] = deque()
        self._submitted: dict[str, _Submission] = {}  # by task key
        self._topic = f"battles-{uuid.uuid4().hex}"
        self._next_roll_call = 0.0
        for name in ("distributed", "distributed.client"):  # they log tracebacks for what we report in one line
            logging.getLogger(name).setLevel(logging.CRITICAL)
        if not self._address:  # Dask would take that as a request to start a cluster of its own
            raise PersonasError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
        # An earlier client that failed to connect closes itself when collected. On the new client's loop thread, that
        # would wait for a lock that Dask holds while it waits for that thread.
        gc.collect()
        try:
            self._client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise PersonasError(f"cannot reach a Dask scheduler at {self._address}: {error}") from None
        with self._reaching_scheduler():
            self._client.subscribe_topic(self._topic, self._on_reply)
            self._roll_call()
        if not self._threads:
            warn(f"The scheduler at {self._address} has no workers yet: waiting for one.")

    @property
    def workers(self) -> int:
        threads = sum(self._threads[address] for address in self._proven)
        return min(threads, self._jobs or threads)

    @property
    def depth(self) -> int:
        """Results travel further, so more must wait at each worker."""
        return 2 + 2 * self._task_size

    @property
    def _task_size(self) -> int:
        """Dask spends about a millisecond on a task, so a wide cluster is sent several bouts in each."""
        return min(1 + self.workers // _WORKERS_PER_EXTRA_BOUT, _LARGEST_TASK)

    def collect(self, timeout: float = 1.0) -> list[Outcome]:
        with self._reaching_scheduler():
            self._dispatch()
        return super().collect(timeout)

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

    def _dispatch(self) -> None:
        size = self._task_size
        while self._waiting and self._proven and (self._jobs is None or len(self._submitted) < self._jobs):
            tickets = [self._waiting.popleft() for _ in range(min(size, len(self._waiting)))]
            key = f"battles-{uuid.uuid4().hex}"
            arguments = pickle.dumps([ticket.request for ticket in tickets]), self._proof, self._topic
            future = self._client.submit(fight_bouts, *arguments, key=key, workers=list(self._proven))
            self._submitted[key] = _Submission(tickets, future, self._proven)
            future.add_done_callback(self._on_task_end)

    def _on_reply(self, event: tuple[float, tuple[str, bytes]]) -> None:
        _, (key, replies) = event
        self._done.put((key, pickle.loads(replies)))

    def _on_task_end(self, future: Future) -> None:
        if future.status in ("error", "cancelled"):
            self._done.put((future.key, None))

    def _finish(self, done: list[tuple[str, list[Reply] | None]]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        with self._reaching_scheduler():
            for key, replies in done:
                # A key comes twice if Dask ran its task again.
                if (submission := self._submitted.pop(key, None)) and (replies := replies or self._explain(submission)):
                    outcomes += map(Ticket.outcome, submission.tickets, replies)
            if time.monotonic() >= self._next_roll_call or not self._proven:
                self._roll_call()
        return outcomes

    def _explain(self, submission: _Submission) -> list[Reply] | None:
        """Why a task gave no reply, or None if that was not the battles' doing and they will be sent again."""
        error = submission.future.exception() if submission.future.status == "error" else None
        if isinstance(error, UnfitWorker):  # another release has taken a proven worker's address
            self._proven = frozenset()
        elif error:
            return [Reply(failure=f"was lost on the cluster ({type(error).__name__})")] * len(submission.tickets)
        self._waiting += submission.tickets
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
        for key, submission in list(self._submitted.items()):
            if not submission.allowed & self._proven:  # it would wait for ever
                self._waiting += self._submitted.pop(key).tickets
                submission.future.cancel()

    def _examine(self, address: str) -> None:
        if address not in self._proving:
            self._proving[address] = self._client.submit(prove_worker, self._proof, workers=[address], pure=False)
            self._proving[address].add_done_callback(lambda proof: self._done.put((proof.key, None)))  # wakes `collect`
        elif self._proving[address].done():
            if (error := self._proving.pop(address).exception()) is None:
                self._proven |= {address}
            else:
                self._refused[address] = str(error)
                self._warn(f"Not using the Dask worker at {address}: {error}")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._client.close(timeout=CONNECT_SECONDS)

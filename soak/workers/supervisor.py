"""Supervised worker processes. Local pools, Dask workers and the console all use these, so faults are handled once.

Tasks and results pass as bytes: a Dask scheduler or worker relays them without importing numba.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from personas.children import beyond_ctrl_c
from personas.errors import PersonasError

# A worker may be killed through no fault of its battle, so only a battle that fails this often is blamed.
ATTEMPTS = 3


class UnfitWorker(PersonasError):
    """A worker cannot start, or its battles would differ from ours."""


@dataclass(frozen=True)
class Proof:
    behaviour_version: int
    golden_digest: str

    @staticmethod
    def expected() -> "Proof":
        from personas import version

        return Proof(version.BEHAVIOUR_VERSION, version.GOLDEN_DIGEST)

    def check(self, shown: "Proof") -> None:
        if shown.behaviour_version != self.behaviour_version:
            raise UnfitWorker(
                f"a worker runs behaviour version {shown.behaviour_version}, not {self.behaviour_version}: "
                "install the same release of Personas everywhere, and restart the workers"
            )
        if shown != self:
            raise UnfitWorker(
                f"a worker's golden battle came out as {shown.golden_digest}, not {self.golden_digest}: "
                f"its brain or arena is not that of behaviour version {self.behaviour_version}"
            )


@dataclass(frozen=True)
class Parent:
    """A task's line to whoever started it. `listen(seconds)` raises `queue.Empty` when the time is up."""

    listen: Callable[[float | None], Any]
    tell: Callable[[object], None]


Task = Callable[[Parent], object]


@dataclass(frozen=True)
class Request:
    task: bytes  # pickled
    time_limit: float


@dataclass(frozen=True)
class Reply:
    result: bytes = b""
    failure: str | None = None


def send(stream: IO[bytes], message: object) -> None:
    pickle.dump(message, stream)
    stream.flush()


def relay(stream: IO[bytes], inbox: "queue.SimpleQueue[Any]") -> None:
    """Put the stream's messages into the inbox until the other end is gone."""
    with stream, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(stream))


class WorkerLost(Exception):
    """The worker process is gone. The text says how, as what became of its battle."""


class Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "soak.workers.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            **beyond_ctrl_c(),
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._proof: Proof | None = None
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def _listen(self, replies: IO[bytes]) -> None:
        relay(replies, self._inbox)
        self._inbox.put(None)

    def _receive(self, time_limit: float | None) -> Any:
        try:
            message = self._inbox.get(timeout=time_limit)
        except queue.Empty:
            raise WorkerLost(f"ran away (no result within {time_limit:g} s)") from None
        if message is None:
            raise WorkerLost(f"crashed its worker (exit status {self._process.wait()})")
        return message

    def proof(self) -> Proof:
        if self._proof is None:
            greeting = self._receive(None)  # a cold compile takes as long as it takes
            if isinstance(greeting, str):
                raise UnfitWorker(f"a worker could not start: {greeting}")
            self._proof = greeting
        return self._proof

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError, ValueError):  # a dead worker shows in what we receive
            send(self._requests, message)

    def receive(self, time_limit: float | None = None) -> Any:
        """What the task tells its parent, and at last its `Reply`."""
        self.proof()
        return self._receive(time_limit)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            self._requests.close()


class Supervisor:
    """As many workers as there are threads calling at once. A lost worker is replaced by the next call."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._everyone: set[Worker] = set()
        self._idle: list[Worker] = []
        self._closed = False
        self._first_start = threading.Lock()
        self._compiled = False

    def prove(self, expected: Proof) -> None:
        """Have a worker ready and proven."""
        self._idle.append(self._proven_worker(expected))

    def run(self, request: Request, expected: Proof | None) -> Reply:
        """The task's reply. It is tried again if its worker is lost. Without `expected`, any brain will do."""
        for _ in range(ATTEMPTS):
            worker = self._proven_worker(expected)
            try:
                worker.send(request.task)
                reply = worker.receive(request.time_limit)
            except WorkerLost as lost:
                self._dismiss(worker)
                failure = str(lost)
            else:
                self._idle.append(worker)
                return reply
        return Reply(failure=failure)

    @contextlib.contextmanager
    def dedicated(self, task: Task) -> Iterator[Worker]:
        """A worker of its own for a task that talks with its parent. It ends with the block."""
        worker = self._idle_or_new(another=True)
        try:
            worker.send(pickle.dumps(task))
            yield worker
        finally:
            self._dismiss(worker)

    def _proven_worker(self, expected: Proof | None) -> Worker:
        with self._first_start:  # the first starts alone, so that a cold compile is paid once and not on every core
            if not self._compiled:
                worker = self._take_worker(expected)
                self._compiled = True
                return worker
        return self._take_worker(expected)

    def _idle_or_new(self, another: bool) -> Worker:
        with self._lock:
            if self._closed:
                raise UnfitWorker("the workers have been stopped")
            worker = self._idle.pop() if self._idle and not another else Worker()
            self._everyone.add(worker)
            return worker

    def _take_worker(self, expected: Proof | None) -> Worker:
        for _ in range(ATTEMPTS):
            worker = self._idle_or_new(another=False)
            try:
                shown = worker.proof()
                (expected or shown).check(shown)
                return worker
            except WorkerLost as lost:
                self._dismiss(worker)
                failure = str(lost)
            except UnfitWorker:
                self._dismiss(worker)
                raise
        raise UnfitWorker(f"no worker could start: the golden battle {failure}")

    def _dismiss(self, worker: Worker) -> None:
        worker.stop()
        with self._lock:
            self._everyone.discard(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._everyone:
                worker.stop()

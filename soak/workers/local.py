"""A pool of worker processes on this machine."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from soak.workers.pool import Outcome, Pool, Ticket
from soak.workers.supervisor import Proof, Reply, Supervisor


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool(Pool):
    """One thread waits on each worker process, and hands it the next bout the moment that it is free.

    A worker starts only when a bout finds none idle.
    """

    def __init__(self, jobs: int, warn: Callable[[str], None]) -> None:
        super().__init__(warn)
        self._jobs = jobs
        self._proof = Proof.expected()
        self._supervisor = Supervisor()
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="battle")

    @property
    def workers(self) -> int:
        return self._jobs

    def _start(self, ticket: Ticket) -> None:
        future = self._threads.submit(self._supervisor.run, ticket.request, self._proof)
        future.add_done_callback(lambda future: self._done.put((ticket, future)))

    def _finish(self, done: list[tuple[Ticket, Future[Reply]]]) -> list[Outcome]:
        return [ticket.outcome(future.result()) for ticket, future in done]

    def close(self) -> None:
        self._supervisor.close()
        self._threads.shutdown(cancel_futures=True)

"""The console's use of worker processes, so that neither a battle nor a first compile holds up the archive."""

import asyncio
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from archive_server.errors import ArchiveError, Unavailable
from console.web import battles
from soak.workers.supervisor import Reply, Request, Supervisor, Task, UnfitWorker, Worker, WorkerLost

POOL_SIZE = 2
MAX_WAITING = 4
MAX_LIVE_RUNS = 2
_PATIENCE_SECONDS = 600


class Busy(ArchiveError):
    status = 429


class ConsoleWorkers:
    """A few workers, started when they are first needed, a short queue for them, and one for each live run."""

    def __init__(self) -> None:
        self._supervisor = Supervisor()
        self._askers, self._listeners = ThreadPoolExecutor(POOL_SIZE), ThreadPoolExecutor(MAX_LIVE_RUNS)
        self._asking = self._live = 0

    async def ask(self, task: Task) -> bytes:
        """The answer, as JSON."""
        if self._asking >= POOL_SIZE + MAX_WAITING:
            raise Busy("the server is busy with other replays; try again in a moment")
        request = Request(pickle.dumps(partial(battles.answer, task)), _PATIENCE_SECONDS)
        self._asking += 1
        try:
            return await _answer_of(self._askers, partial(self._supervisor.run, request, None))
        finally:
            self._asking -= 1

    @contextmanager
    def live_run(self, task: Task) -> Iterator[Worker]:
        if self._live >= MAX_LIVE_RUNS:
            raise Busy(f"{MAX_LIVE_RUNS} live runs are open already; stop one of them first")
        self._live += 1
        try:
            with self._supervisor.dedicated(partial(battles.answer, task)) as worker:
                yield worker
        finally:
            self._live -= 1

    async def hear(self, worker: Worker) -> bytes:
        """A live run's next message, as JSON."""
        return await _answer_of(self._listeners, worker.receive)

    def close(self) -> None:
        self._supervisor.close()
        for threads in (self._askers, self._listeners):
            threads.shutdown(cancel_futures=True)


async def _answer_of(threads: ThreadPoolExecutor, wait: Callable[[], Any]) -> bytes:
    try:
        answer = await asyncio.wrap_future(threads.submit(wait))
    except WorkerLost as lost:
        answer = Reply(failure=str(lost))
    except UnfitWorker as error:
        raise Unavailable(str(error)) from None
    if isinstance(answer, Reply):
        if answer.failure:
            raise Unavailable(f"the battle {answer.failure}")
        answer = pickle.loads(answer.result)
    if isinstance(answer, ArchiveError):
        raise answer
    return answer

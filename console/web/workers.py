"""Battles are fought in other processes, so that neither they nor a first compile hold up the archive.

A worker reads requests and writes answers, one line of JSON each, and ends when its input closes.
"""

import asyncio
import contextlib
import json
import os
import sys
from pathlib import Path
from typing import Self

from archive_server.errors import BY_STATUS, ArchiveError, Unavailable
from archive_server.models import Model

POOL_SIZE = 2
MAX_WAITING = 4
_LONGEST_LINE = 2**28
_PATIENCE_SECONDS = 600  # a first compile on a slow, busy machine


class Busy(ArchiveError):
    status = 429


class Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._requests, self._answers = process, process.stdin, process.stdout

    @classmethod
    async def start(cls, archive: Path) -> Self:
        return cls(
            await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "console.web.backstage", str(archive.absolute())),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # out of reach of the terminal's Ctrl-C
                limit=_LONGEST_LINE,
            )
        )

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def send(self, request: Model) -> None:
        with contextlib.suppress(ConnectionError):  # a dead worker shows in what we receive
            self._requests.write(f"{type(request).__name__} {request.model_dump_json()}\n".encode())
            await self._requests.drain()

    async def receive(self) -> bytes:
        line = await self._answers.readline()
        if not line.endswith(b"\n"):
            raise Unavailable("the process that fought this battle stopped; see the server's terminal")
        if line.startswith(b'{"error"'):
            refusal = json.loads(line)
            raise BY_STATUS.get(refusal["status"], ArchiveError)(refusal["error"])
        return line

    async def stop(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate()


class WorkerPool:
    """A few workers, started when they are first needed, and a short queue for them."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        self._turns = asyncio.Semaphore(POOL_SIZE)
        self._asking = 0
        self._everyone: set[Worker] = set()
        self._idle: list[Worker] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for worker in list(self._everyone):
            await self._dismiss(worker)

    async def ask(self, request: Model) -> bytes:
        if self._asking >= POOL_SIZE + MAX_WAITING:
            raise Busy("the server is busy with other replays; try again in a moment")
        self._asking += 1
        try:
            async with self._turns:
                return await self._ask(await self._free_worker(), request)
        finally:
            self._asking -= 1

    async def _ask(self, worker: Worker, request: Model) -> bytes:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await worker.send(request)
                return await worker.receive()
        except TimeoutError:
            await self._dismiss(worker)
            raise ArchiveError(f"the battle was stopped after {_PATIENCE_SECONDS} s") from None
        except (Unavailable, asyncio.CancelledError):
            await self._dismiss(worker)
            raise
        finally:
            self._idle.append(worker)

    async def _free_worker(self) -> Worker:
        self._idle = [worker for worker in self._idle if worker.is_alive]
        worker = self._idle.pop() if self._idle else await Worker.start(self._archive)
        self._everyone.add(worker)
        return worker

    async def _dismiss(self, worker: Worker) -> None:
        self._everyone.discard(worker)
        await worker.stop()

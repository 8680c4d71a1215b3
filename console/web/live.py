"""Carries a live run between a browser's socket and the worker that flies it."""

import asyncio
import contextlib
import secrets
from pathlib import Path

from pydantic import ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from archive_server.errors import ArchiveError, WrongKey, describe
from console.web.requests import LiveStart
from console.web.workers import Busy, Worker
from soak.watch.pacing import LiveCommand

MAX_LIVE_RUNS = 2
_SIGN_IN_SECONDS = 10


class LiveRuns:
    def __init__(self, archive: Path, key: str) -> None:
        self._archive, self._key = archive, key.encode()
        self._running = 0

    async def attend(self, socket: WebSocket) -> None:
        with contextlib.suppress(WebSocketDisconnect):
            await socket.accept()
            try:
                await self._run(socket, await self._admit(socket))
            except (ArchiveError, ValidationError) as error:
                await socket.send_json({"error": describe(error) if isinstance(error, ValidationError) else str(error)})
                await socket.close()

    async def _admit(self, socket: WebSocket) -> LiveStart:
        """A browser cannot set a socket's headers, so the key comes in the first message."""
        try:
            start = LiveStart.model_validate_json(await asyncio.wait_for(_receive(socket), _SIGN_IN_SECONDS))
        except TimeoutError:
            raise WrongKey("a live run needs the archive's key") from None
        if not secrets.compare_digest(start.key.encode(), self._key):
            raise WrongKey("that is not the archive's key")
        return start

    async def _run(self, socket: WebSocket, start: LiveStart) -> None:
        if self._running >= MAX_LIVE_RUNS:
            raise Busy(f"{MAX_LIVE_RUNS} live runs are open already; stop one of them first")
        async with contextlib.AsyncExitStack() as stack:
            self._running += 1
            stack.callback(self._release)
            worker = await Worker.start(self._archive)
            stack.push_async_callback(worker.stop)
            await worker.send(start)
            relays = [asyncio.create_task(relay(socket, worker)) for relay in (_show, _steer)]
            stack.push_async_callback(_cancel, relays)
            await next(asyncio.as_completed(relays))

    def _release(self) -> None:
        self._running -= 1


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or ""


async def _show(socket: WebSocket, worker: Worker) -> None:
    while True:
        await socket.send_text((await worker.receive()).decode())


async def _steer(socket: WebSocket, worker: Worker) -> None:
    while True:
        await worker.send(LiveCommand.model_validate_json(await _receive(socket)))


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)

"""Carries a live run between a browser's socket and the worker that flies it."""

import asyncio
import contextlib
import secrets
from functools import partial

from pydantic import ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from archive_server.api import in_reader
from archive_server.errors import WrongKey, describe
from archive_server.store import Store
from console.web import battles
from console.web.requests import LiveStart
from console.web.who import look_up, present_epoch
from console.web.workers import ConsoleWorkers
from personas.errors import PersonasError
from personas.game.setup import GAMES
from personas.persona import Persona
from soak.live.pacing import LiveCommand
from soak.workers.supervisor import Worker

_SIGN_IN_SECONDS = 10


class LiveSockets:
    def __init__(self, store: Store, workers: ConsoleWorkers, key: str) -> None:
        self._store, self._workers, self._key = store, workers, key.encode()

    async def attend(self, socket: WebSocket) -> None:
        with contextlib.suppress(WebSocketDisconnect):
            await socket.accept()
            try:
                await self._run(socket, await self._admit(socket))
            except (PersonasError, ValidationError) as error:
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
        rival = await in_reader(_rival, self._store, start)
        with self._workers.live_run(partial(battles.live_run, self._store.path, rival, GAMES[start.game])) as worker:
            relays = [asyncio.create_task(relay(socket, worker)) for relay in (self._show, _steer)]
            try:
                await next(asyncio.as_completed(relays))
            finally:
                for relay in relays:
                    relay.cancel()
                await asyncio.gather(*relays, return_exceptions=True)

    async def _show(self, socket: WebSocket, worker: Worker) -> None:
        while True:
            await socket.send_text((await self._workers.hear(worker)).decode())


def _rival(store: Store, start: LiveStart) -> Persona | None:
    if not start.against:
        return None
    return look_up(store, start.against, present_epoch(store)).persona.adjusted(skill=start.skill)


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or ""


async def _steer(socket: WebSocket, worker: Worker) -> None:
    while True:
        worker.send(LiveCommand.model_validate_json(await _receive(socket)))

"""Drives the official API's connection on the caller's event loop. Only this module touches the API's internals.

`Bot.start` hands each tick to a second thread, which can act before the tick's events are queued, and it never returns
from a refused or lost connection. Here the brain gets every tick whole and in order, and each failure has a name.
"""

import asyncio
from collections.abc import AsyncGenerator

from robocode_tank_royale.bot_api import BotException
from robocode_tank_royale.bot_api.internal.websocket_handler import WebSocketHandler
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosedError, InvalidURI, WebSocketException
from websockets.frames import CloseCode

from personas.bot.tank import Tank
from personas.errors import PersonasError


class Connection:
    def __init__(self, tank: Tank) -> None:
        self._tank = tank
        self._api = tank._internals
        self.url: str = self._api.server_url

    async def open(self) -> None:
        """The API's own `_connect` would send even localhost through a proxy that was set for the web."""
        api = self._api
        api._ws_loop = asyncio.get_running_loop()
        try:
            api.socket = await connect(self.url, proxy=None)
        except (InvalidURI, ValueError):
            raise PersonasError(f"{self.url!r} is no server address; one looks like ws://localhost:7654") from None
        except (OSError, WebSocketException) as error:
            reason = "the connection was refused" if _refused(error) else str(error) or "it did not answer"
            raise PersonasError(f"cannot join {self.url}: {reason}. Is a Tank Royale server running there?") from None
        handlers = api.bot_event_handlers, api.internal_event_handlers
        api.web_socket_handler = WebSocketHandler(
            api, self.url, api.server_secret, self._tank, api.bot_info, *handlers, api.closed_event, api.event_queue
        )
        api.web_socket_handler.websocket = api.socket

    async def close(self) -> None:
        self._api.socket.close_timeout = 1
        await self._api.socket.close()

    @property
    def greeted(self) -> bool:
        return self._api._server_handshake is not None

    @property
    def behavior_version(self) -> int | None:
        return self._api.server_handshake.behavior_version

    async def messages(self) -> AsyncGenerator[None, None]:
        """Yields after the tank has dealt with each message, until the server closes the connection."""
        loop = asyncio.get_running_loop()
        try:
            async for message in self._api.socket:
                await self._process(message)
                if self._tank.answer_due:
                    # After one more look at the socket, so that only the newest of a backlog of ticks is answered.
                    loop.call_later(0, loop.call_soon, self._answer)
                yield
        except ConnectionClosedError as error:
            if error.rcvd and error.rcvd.code == CloseCode.POLICY_VIOLATION:
                hint = "; set SERVER_SECRET to one of its bot secrets" if "secret" in error.rcvd.reason.lower() else ""
                raise PersonasError(f"{self.url} turned the bot away ({error.rcvd.reason}){hint}") from None
            raise PersonasError(f"lost the server at {self.url}") from None

    async def _process(self, message: str | bytes) -> None:
        try:
            await self._api.web_socket_handler.process_message(message)
        except (BotException, ValueError, TypeError, KeyError, AssertionError) as error:
            raise PersonasError(f"{self.url} sent a message that the Tank Royale API cannot use: {error}") from None
        if self._api.tick_event is not None:
            for event in self._tank.events:
                self._tank.take(event)
            self._tank.clear_events()

    def _answer(self) -> None:
        if self._tank.answer_due:
            self._tank.answer_due = False
            self._tank.tell_team()
            self._api.execute(-1)  # sends the intent, and does not wait for the next tick


def _refused(error: BaseException) -> bool:
    # A name with two addresses, as localhost has, fails with a plain OSError that lists both.
    return isinstance(error, ConnectionRefusedError) or "Connect call failed" in str(error)

"""Runs the one app that `serve` and `soak` start."""

import asyncio
import socket
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

import uvicorn
from starlette.types import ASGIApp

from archive_server.keys import KEY_VARIABLE, key_from_environment, key_path
from console.web.app import open_app
from console.web.listening import LOOPBACK, listen, url_of
from console.web.safety import Site

_SHUTDOWN_GRACE_SECONDS = 3
_LARGEST_SOCKET_MESSAGE = 4096


@dataclass(frozen=True)
class RunningConsole:
    url: str
    key: str
    on_loopback: bool
    key_source: str

    @property
    def sign_in(self) -> str:
        """The key travels in the fragment, which browsers send to no server, proxy or log."""
        return f"{self.url}/#key={quote(self.key, safe='')}"

    def announcement(self, output: TextIO) -> str:
        """Anyone may come to read a log, so only a terminal is shown the key."""
        if output.isatty():
            return f"Console: {self.sign_in}"
        return f"Console: {self.url}/ (to sign in, add #key= and the text of {self.key_source})"


@contextmanager
def serving(
    archive: Path, *, host: str = LOOPBACK, port: int | None = None, allowed_hosts: Sequence[str] = ()
) -> Iterator[RunningConsole]:
    """Serves the archive's API and the console from a thread of this process, until the block ends."""
    ready: Future[tuple[uvicorn.Server, str]] = Future()

    async def serve(listener: socket.socket, site: Site) -> None:
        try:
            async with open_app(archive, site) as (app, key):
                server = uvicorn.Server(_configuration(app))
                ready.set_result((server, key))
                await server.serve([listener])
        except Exception as error:
            if ready.done():
                raise
            ready.set_exception(error)

    with listen(host, port) as listener:
        url, site = url_of(listener), Site.listening_on(listener, [host, *allowed_hosts])
        thread = threading.Thread(target=asyncio.run, args=[serve(listener, site)], name="console", daemon=True)
        thread.start()
        try:
            key_source = KEY_VARIABLE if key_from_environment() else str(key_path(archive))
            yield RunningConsole(url, ready.result()[1], site.on_loopback, key_source)
        finally:
            if not ready.exception():
                ready.result()[0].should_exit = True
            thread.join()


def _configuration(app: ASGIApp) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws_max_size=_LARGEST_SOCKET_MESSAGE,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=_SHUTDOWN_GRACE_SECONDS,
    )

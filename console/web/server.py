"""Runs the one app that `serve` and `soak` start."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import uvicorn

from console.web.app import build_app
from console.web.listening import LOOPBACK, listen, url_of
from personas.errors import PersonasError

_SHUTDOWN_GRACE_SECONDS = 3
_LARGEST_SOCKET_MESSAGE = 4096


@dataclass(frozen=True)
class RunningConsole:
    url: str
    key: str

    @property
    def sign_in(self) -> str:
        return sign_in_address(self.url, self.key)


def sign_in_address(url: str, key: str) -> str:
    """The key travels in the fragment, which browsers send to no server, proxy or log."""
    return f"{url.rstrip('/')}/#key={quote(key, safe='')}"


@contextmanager
def serving(archive: Path, *, host: str = LOOPBACK, port: int | None = None) -> Iterator[RunningConsole]:
    """Serves the archive's API and the console from a thread of this process, until the block ends."""
    with listen(host, port) as listener:
        app, key = build_app(archive, host=host)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            lifespan="on",
            ws_max_size=_LARGEST_SOCKET_MESSAGE,
            timeout_graceful_shutdown=_SHUTDOWN_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="console", daemon=True)
        thread.start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise PersonasError(f"the server for {archive} did not start")
                time.sleep(0.01)
            yield RunningConsole(url_of(listener), key)
        finally:
            server.should_exit = True
            thread.join()

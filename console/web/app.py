"""Composes the archive's API, the console's views and pages, and the fights into one app."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from archive_server.api import KeyGuard, api_routes
from archive_server.keys import load_key
from archive_server.store import Store
from archive_server.views import view_routes
from console.web.live_socket import LiveSockets
from console.web.safety import SameSiteOnly, Site
from console.web.tasks import task_routes
from console.web.trials import Trials
from console.web.workers import ConsoleWorkers

STATIC = Path(__file__).parent / "static"
# Python asks Windows' registry, which often calls a script plain text. A browser would then refuse to run it.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}


@asynccontextmanager
async def open_app(archive: Path, site: Site) -> AsyncIterator[tuple[Starlette, str]]:
    """The app and its key. Only the page's own files are served without the key."""
    with Store.open(archive, create=True, check=True) as store, closing(ConsoleWorkers()) as workers:
        key = load_key(archive)
        for suffix, kind in _FILE_TYPES.items():
            mimetypes.add_type(kind, suffix)
        guarded = [*api_routes(store), *view_routes(store), *task_routes(store, workers)]
        guarded += Trials(with_state_folder=site.on_loopback).routes(store)
        routes = [
            Route("/", _page),
            Mount("/static", StaticFiles(directory=STATIC)),
            WebSocketRoute("/console/live", LiveSockets(store, workers, key).attend),
            Mount("", routes=guarded, middleware=[Middleware(KeyGuard, key=key)]),
        ]
        middleware = [Middleware(SameSiteOnly, site=site)]
        yield Starlette(routes=routes, middleware=middleware, exception_handlers={HTTPException: _refuse}), key


async def _page(request: Request) -> Response:
    return FileResponse(STATIC / "index.html")


async def _refuse(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail.lower()}, error.status_code, error.headers)

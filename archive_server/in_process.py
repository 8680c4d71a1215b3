"""Serves an archive's file to a client in the same process: the same routes, with no socket and no key."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from anyio.from_thread import BlockingPortal, start_blocking_portal
from starlette.routing import Router

from archive_server.api import api_routes
from archive_server.store import Store


class _Transport(httpx.BaseTransport):
    def __init__(self, portal: BlockingPortal, store: Store) -> None:
        self._portal = portal
        self._app = httpx.ASGITransport(Router(api_routes(store)))

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return self._portal.call(self._respond, request)

    async def _respond(self, request: httpx.Request) -> httpx.Response:
        response = await self._app.handle_async_request(request)
        return httpx.Response(response.status_code, headers=response.headers, content=await response.aread())


@contextmanager
def transport_to(path: Path, *, create: bool) -> Iterator[httpx.BaseTransport]:
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Store.open(path, create=create)) as store:
        yield _Transport(portal, store)

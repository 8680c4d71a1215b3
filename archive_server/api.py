"""The HTTP API, as routes for an app to mount behind `KeyGuard`. A refusal is `{"error": "one line"}`."""

import secrets
import tempfile
from asyncio import CancelledError
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from archive_server import readers
from archive_server.errors import ArchiveError, TooLarge, Unavailable, WrongKey, describe
from archive_server.routes import READS, WRITES, Query
from archive_server.store import Store
from personas.errors import PersonasError

MAX_BODY_BYTES = 2 * 2**20  # and the JSON parser refuses nesting deeper than 200
_WRITING_THREADS = 40

Body = TypeVar("Body", bound=BaseModel)


class KeyGuard:
    """Middleware that lets a request through only with the archive's key as its bearer token."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(token.strip().encode("latin-1"), self._key):
                problem = "that is not the archive's key" if token else "the archive needs its key"
                response = refusal(WrongKey(f"{problem}: set PERSONAS_KEY to the text of the .key file beside it"))
                response.headers["WWW-Authenticate"] = "Bearer"
                return await response(scope, receive, send)
        await self._app(scope, receive, send)


def refusal(error: PersonasError) -> Response:
    message = str(error)[:1000].encode(errors="replace").decode()
    return JSONResponse({"error": message}, error.status if isinstance(error, ArchiveError) else 400)


def endpoint(handler: Callable[[Request], Awaitable[Any]]) -> Callable[[Request], Awaitable[Response]]:
    """Sends a handler's result as JSON (models too), and its errors as refusals."""

    async def respond(request: Request) -> Response:
        try:
            result = await handler(request)
        except ValidationError as error:
            return refusal(ArchiveError(describe(error)))
        except PersonasError as error:
            return refusal(error)
        except ClientDisconnect:
            return refusal(ArchiveError("the request was cut off"))
        except CancelledError:  # uvicorn would print a traceback for each request that outlasts its stop
            return refusal(Unavailable("the server is stopping"))
        if isinstance(result, Response):
            return result
        return Response(to_json(result), media_type="application/json", headers={"Cache-Control": "no-store"})

    return respond


async def read_body(request: Request, model: type[Body]) -> Body:
    too_large = TooLarge(f"a request's body may hold at most {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return model.model_validate_json(body, strict=True)


async def in_reader(read: Callable[..., Any], store: Store, *arguments: Any) -> Any:
    return await run_in_threadpool(read, store.read_by(readers.reading), *arguments)


def read_route(path: str, store: Store, read: Callable[[Store, Query], Any]) -> Route:
    return Route(path, endpoint(lambda request: in_reader(read, store, request.query_params)))


def _write_route(path: str, store: Store, model: type[Body], write: Callable[[Store, Body], Any]) -> Route:
    threads = CapacityLimiter(_WRITING_THREADS)  # its own, so that it never queues behind pages

    async def handle(request: Request) -> Any:
        return await to_thread.run_sync(write, store, await read_body(request, model), limiter=threads)

    return Route(path, endpoint(handle), methods=["POST"])


def _backup(store: Store, query: Query) -> Response:
    # Beside the archive, because the system's temporary folder may be memory.
    folder = tempfile.TemporaryDirectory(dir=store.path.parent, prefix=store.path.name + ".backup-")
    copy = Path(folder.name) / "personas.db"
    store.copy_to(copy)
    return FileResponse(copy, media_type="application/vnd.sqlite3", background=BackgroundTask(folder.cleanup))


def api_routes(store: Store) -> list[Route]:
    return [
        *(read_route(path, store, read) for path, read in {**READS, "/personas/backup": _backup}.items()),
        *(_write_route(path, store, model, write) for path, (model, write) in WRITES.items()),
    ]

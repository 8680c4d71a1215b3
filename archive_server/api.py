"""The HTTP API, as routes for an app to mount behind `KeyGuard`. A refusal is `{"error": "one line"}`."""

import asyncio
import secrets
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, RootModel, ValidationError
from pydantic_core import to_json
from starlette.background import BackgroundTask
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from archive_server import database
from archive_server.errors import ArchiveError, TooLarge, WrongKey, describe
from archive_server.models import Changed, LearnerChange, LivePost, NewEpoch, Nothing, Pin, Post
from archive_server.store import Store
from personas.errors import PersonasError

MAX_BODY_BYTES = 2 * 2**20  # and the JSON parser refuses nesting deeper than 200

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


def whole_number(request: Request, name: str, default: int, high: int = 10**9) -> int:
    """A query parameter from 1 to `high`."""
    text = request.query_params.get(name)
    if text is None:
        return default
    if not (text.isascii() and text.isdigit() and len(text) < 19 and 1 <= int(text) <= high):
        raise ArchiveError(f"{name} must be a whole number from 1 to {high:,}")
    return int(text)


async def _overview(store: Store, request: Request) -> Any:
    return await store.overview(whole_number(request, "epoch", 0))


async def _epoch(store: Store, request: Request) -> Any:
    return await store.epoch(whole_number(request, "number", 0))


async def _profile(store: Store, request: Request) -> Any:
    return await store.profile(request.query_params.get("who", ""))


async def _lineage(store: Store, request: Request) -> Any:
    limit, skip = whole_number(request, "limit", 200, 10_000), whole_number(request, "skip", 0, 100_000)
    return await store.lineage(request.query_params.get("who", ""), limit, skip)


async def _stones(store: Store, request: Request) -> Any:
    return await store.stones(whole_number(request, "epoch", 0))


async def _children(store: Store, request: Request) -> Any:
    epoch, among = whole_number(request, "epoch", 0), whole_number(request, "among", 100, 5000)
    return await store.children(request.query_params.get("emitter", ""), epoch, among)


async def _events(store: Store, request: Request) -> Any:
    return await store.events(whole_number(request, "limit", 50, 10_000))


async def _learners(store: Store, request: Request) -> Any:
    return await store.learners(whole_number(request, "limit", 200, 10_000))


async def _backup(store: Store, request: Request) -> Any:
    # Beside the archive, because the system's temporary folder may be memory.
    folder = tempfile.TemporaryDirectory(dir=store.path.parent, prefix=store.path.name + ".backup-")
    copy = Path(folder.name) / "personas.db"
    await asyncio.to_thread(database.copy, store.path, copy)
    return FileResponse(copy, media_type="application/vnd.sqlite3", background=BackgroundTask(folder.cleanup))


async def _record(store: Store, request: Request) -> Any:
    return await store.record(await read_body(request, Post))


async def _record_live(store: Store, request: Request) -> Any:
    return Changed(count=await store.record_live(await read_body(request, LivePost)))


async def _start_epoch(store: Store, request: Request) -> Any:
    return await store.start_epoch(await read_body(request, NewEpoch))


async def _prune(store: Store, request: Request) -> Any:
    await read_body(request, Nothing)
    return Changed(count=await store.prune())


async def _pin(store: Store, request: Request) -> Any:
    return await store.pin((await read_body(request, Pin)).persona)


async def _change_settings(store: Store, request: Request) -> Any:
    return await store.change_settings((await read_body(request, RootModel[dict[str, Any]])).root)


async def _change_learner(store: Store, request: Request) -> Any:
    change = await read_body(request, LearnerChange)
    return Changed(count=await store.set_aside(change.learner, change.set_aside))


ROUTES: list[tuple[str, str, Callable[[Store, Request], Awaitable[Any]]]] = [
    ("GET", "/personas", _overview),
    ("GET", "/personas/epoch", _epoch),
    ("GET", "/personas/profile", _profile),
    ("GET", "/personas/lineage", _lineage),
    ("GET", "/personas/stones", _stones),
    ("GET", "/personas/children", _children),
    ("GET", "/personas/events", _events),
    ("GET", "/personas/learners", _learners),
    ("GET", "/personas/backup", _backup),
    ("POST", "/personas/result", _record),
    ("POST", "/personas/live", _record_live),
    ("POST", "/personas/epoch", _start_epoch),
    ("POST", "/personas/prune", _prune),
    ("POST", "/personas/pin", _pin),
    ("POST", "/personas/settings", _change_settings),
    ("POST", "/personas/learners", _change_learner),
]


def api_routes(store: Store) -> list[Route]:
    return [Route(path, endpoint(partial(handler, store)), methods=[method]) for method, path, handler in ROUTES]

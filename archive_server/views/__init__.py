"""Read-only answers for the console. None of them reads more samples as the archive grows."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.routing import Route

from archive_server.api import endpoint
from archive_server.store import Store
from archive_server.views import activity, epochs, export, persona, progress

VIEWS: dict[str, Callable[[Store, Request], Awaitable[Any]]] = {
    "grid": progress.grid,
    "charts": progress.charts,
    "persona": persona.dossier,
    "activity": activity.activity,
    "epochs": epochs.epochs,
    "choices": epochs.choices,
    "export": export.export,
}


def view_routes(store: Store) -> list[Route]:
    return [Route(f"/console/{name}", endpoint(partial(view, store))) for name, view in VIEWS.items()]

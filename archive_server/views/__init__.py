"""Read-only answers for the console. None of them reads more samples as the archive grows."""

from collections.abc import Callable
from typing import Any

from starlette.routing import Route

from archive_server.api import read_route
from archive_server.routes import Query
from archive_server.store import Store
from archive_server.views import activity, epochs, export, league, milestones, persona, progress

VIEWS: dict[str, Callable[[Store, Query], Any]] = {
    "grid": progress.grid,
    "charts": progress.charts,
    "persona": persona.dossier,
    "milestones": milestones.milestones,
    "league": league.league,
    "activity": activity.activity,
    "epochs": epochs.epochs,
    "choices": epochs.choices,
    "export": export.export,
}


def view_routes(store: Store) -> list[Route]:
    return [read_route(f"/console/{name}", store, view) for name, view in VIEWS.items()]

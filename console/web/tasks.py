"""The routes that take battles: replays, and a new epoch, whose role borders must be measured."""

from functools import partial

from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from archive_server.api import endpoint, read_body
from archive_server.errors import Conflict, NotFound
from archive_server.store import Store
from archive_server.views.activity import samples
from archive_server.views.rows import Json
from console.web.requests import EpochRequest, PairReplay, SampleReplay, StoredReplay
from console.web.workers import ConsoleWorkers

_JSON = "application/json"


def task_routes(store: Store, workers: ConsoleWorkers) -> list[Route]:
    return [
        Route("/console/replay", endpoint(partial(_replay, store, workers))),
        Route("/console/epoch", endpoint(partial(_new_epoch, workers)), methods=["POST"]),
    ]


def _sample(store: Store, number: int) -> Json | None:
    with store.reading() as db:
        return next(iter(samples(store, db, "?", [number])), None)


async def _replay(store: Store, workers: ConsoleWorkers, request: Request) -> Response:
    query = dict(request.query_params)
    sample = None
    wanted: PairReplay | StoredReplay
    if "sample" in query:
        asked = SampleReplay.model_validate(query)
        sample = await run_in_threadpool(_sample, store, asked.sample)
        if sample is None:
            raise NotFound(f"there is no sample {asked.sample}; it may have been pruned")
        if not sample["replayable"]:
            raise Conflict(f"sample {asked.sample} is of another behaviour version, so it cannot be replayed")
        battle = {field: sample[field] for field in ("epoch", "persona", "opponent", "seed")}
        wanted = StoredReplay(round=asked.round, side=asked.side, **battle)
    else:
        wanted = PairReplay.model_validate(query)
    # The film is megabytes of JSON, which this process has no need to parse.
    return Response(b'{"sample":%b,"film":%b}' % (to_json(sample), await workers.ask(wanted)), media_type=_JSON)


async def _new_epoch(workers: ConsoleWorkers, request: Request) -> Response:
    return Response(await workers.ask(await read_body(request, EpochRequest)), media_type=_JSON)

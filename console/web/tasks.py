"""The routes that need more than the archive: replays, tracks, analyses, and a new epoch, with its role borders."""

from contextlib import suppress
from functools import partial

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from archive_server.api import endpoint, in_reader, read_body, read_route
from archive_server.epoch_spec import EpochSpec
from archive_server.errors import Conflict, NotFound
from archive_server.store import Store
from archive_server.views.activity import samples
from archive_server.views.rows import Json
from console.web import battles, bots
from console.web.compare import compare
from console.web.importance import why_it_wins
from console.web.requests import EpochRequest, ExportRequest, PairReplay, PortraitRequest, SampleReplay
from console.web.styles import styles
from console.web.who import lasting_name, look_up, present_epoch
from console.web.workers import ConsoleWorkers
from personas.errors import PersonasError
from personas.game.measures import in_words
from personas.game.setup import DUEL, GAMES, Game
from personas.persona import Persona
from soak.epochs import benchmark_of, opponents_of, sample_bout
from soak.opponents.bout import Bout, Opponent
from soak.opponents.games import opposition_in, side_in
from soak.opponents.stock import OPPONENTS
from soak.who import from_profile
from soak.workers.supervisor import Task

_JSON = "application/json"


def task_routes(store: Store, workers: ConsoleWorkers) -> list[Route]:
    return [
        Route("/console/replay", endpoint(partial(_replay, store, workers))),
        Route("/console/epoch", endpoint(partial(_new_epoch, store, workers)), methods=["POST"]),
        Route("/console/bot", endpoint(partial(_bot, store, workers))),
        Route("/console/portraits", endpoint(partial(_portraits, store, workers))),
        read_route("/console/compare", store, compare),
        read_route("/console/styles", store, styles),
        read_route("/console/importance", store, why_it_wins),
        read_route("/console/bots", store, bots.bots),
        read_route("/console/opponents", store, lambda store, query: list(OPPONENTS)),
    ]


def _sample_bout(store: Store, asked: SampleReplay) -> tuple[Bout, Json]:
    with store.reading() as db:
        sample = next(iter(samples(db, "?", [asked.sample])), None)
    if sample is None:
        raise NotFound(f"there is no sample {asked.sample}; it may have been pruned")
    if not sample["replayable"]:
        why = "against an outside bot" if sample["outside_bot"] else "of another behaviour version"
        raise Conflict(f"sample {asked.sample} is {why}, so it cannot be replayed")
    spec = store.epoch(sample["epoch"]).spec
    persona, opponent = from_profile(store.profile(sample["persona"])).persona, spec.panel[sample["opponent"]]
    return sample_bout(spec, persona, opponent, opponents_of(spec, [opponent])[0], sample["seed"]), {"sample": sample}


def _pair_bout(store: Store, asked: PairReplay) -> tuple[Bout, Json]:
    """`same` is what to add to the query, so that later rounds are of this very battle."""
    epoch = present_epoch(store) if asked.epoch is None else asked.epoch
    spec = store.epoch(epoch).spec if epoch else None
    game = GAMES[asked.game or (spec.game if spec else DUEL.name)]
    first = look_up(store, asked.first, epoch)
    if second := _lineups(spec, game).get(name := asked.second.strip().casefold()):
        names = [name]
    else:
        typed = asked.second.split(",")[: game.sides - 1] if game.sides > 2 else [asked.second]
        others = [look_up(store, name, epoch) for name in typed]
        (second,), names = opposition_in(game, [each.persona for each in others]), list(map(lasting_name, others))
    same = {"first": lasting_name(first), "second": ",".join(names), "epoch": epoch, "game": game.name}
    bout = Bout(side_in(game, first.persona), second, asked.rounds, asked.seed, game.setup)
    return bout, {"sample": None, "same": same}


def _lineups(spec: EpochSpec | None, game: Game) -> dict[str, Opponent]:
    """In an archive of melees, a name on the panel or the benchmark stands for the line-up that it leads."""
    if spec is None or spec.game != game.name or game.sides == 2:
        return {}
    members = [each for each in spec.panel if not each.is_bot]
    panel = dict(zip((each.name for each in members), opponents_of(spec, members), strict=True))
    return {name.casefold(): lineup for name, lineup in (benchmark_of(game) | panel).items()}


async def _replay(store: Store, workers: ConsoleWorkers, request: Request) -> Response:
    query = dict(request.query_params)
    asked: SampleReplay | PairReplay
    if "sample" in query:
        bout, facts = await in_reader(_sample_bout, store, asked := SampleReplay.model_validate(query))
    else:
        bout, facts = await in_reader(_pair_bout, store, asked := PairReplay.model_validate(query))
    film = await workers.ask(partial(battles.replay, bout, asked))
    return Response(b'%b,"film":%b}' % (to_json(facts).removesuffix(b"}"), film), media_type=_JSON)


def _described(store: Store, ids: list[int]) -> dict[int, tuple[Persona, str]]:
    found = {}
    for profile in map(store.profile, ids):
        with suppress(PersonasError):  # it uses a part that this install lacks
            found[profile.persona.id] = from_profile(profile).persona, in_words(profile.measures)
    return found


async def _portraits(store: Store, workers: ConsoleWorkers, request: Request) -> Response:
    asked = PortraitRequest.model_validate({"ids": request.query_params.get("ids", "").split(",")})
    personas = await in_reader(_described, store, asked.ids)
    return Response(await workers.ask(partial(battles.portraits, personas)), media_type=_JSON)


def _export_task(store: Store, asked: ExportRequest) -> Task:
    epoch = present_epoch(store)
    is_team = bool(epoch) and GAMES[store.epoch(epoch).spec.game].team_size > 1
    return partial(battles.exported, look_up(store, asked.who, epoch).persona, asked.kind, is_team)


async def _bot(store: Store, workers: ConsoleWorkers, request: Request) -> Response:
    task = await in_reader(_export_task, store, ExportRequest.model_validate(dict(request.query_params)))
    return Response(await workers.ask(task), media_type=_JSON)


async def _new_epoch(store: Store, workers: ConsoleWorkers, request: Request) -> Response:
    task = partial(battles.new_epoch, store.path, await read_body(request, EpochRequest))
    return Response(await workers.ask(task), media_type=_JSON)

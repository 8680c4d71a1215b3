"""What the console's workers do: film replays, begin epochs and fight live runs."""

from pathlib import Path

from pydantic_core import to_json

from archive_server.client import ArchiveClient
from archive_server.errors import ArchiveError, Conflict, NotFound
from archive_server.models import Epoch
from archive_server.registry import cell_named, is_persona_name
from console.web.requests import EpochRequest, LiveStart, PairReplay, StoredReplay
from personas.errors import PersonasError, suggestion
from personas.game.setup import Setup
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import CELLS
from soak.epochs import EpochChange, persona_of, start_epoch
from soak.live.pacing import Pacer
from soak.live.replay import film
from soak.live.run import LiveRun
from soak.opponents.stock import PANEL, UNSEEN
from soak.who import from_profile, resolve
from soak.workers import Bout
from soak.workers.supervisor import Parent


def _persona(archive: ArchiveClient, who: str) -> Persona:
    """As WHO on the command line, but never a file: a browser has no business with the server's disk."""
    if cell_named(who) or is_persona_name(who):
        return resolve(who, archive.location).persona
    panel = [persona_of(opponent) for opponent in archive.epoch().spec.panel] if archive.overview().epoch else []
    named = {persona.name.casefold(): persona for persona in (*PANEL, *UNSEEN, *panel, Persona(Genome()))}
    if persona := named.get(who.strip().casefold()):
        return persona
    raise NotFound(f"there is no persona, cell or opponent {who!r}{suggestion(who, [*named, *map(str, CELLS)])}")


def _bout(archive: ArchiveClient, request: PairReplay | StoredReplay) -> Bout:
    if isinstance(request, PairReplay):
        first, second = _persona(archive, request.first), _persona(archive, request.second)
        return Bout(first, second, request.rounds, request.seed, Setup())
    spec = archive.epoch(request.epoch).spec
    persona = from_profile(archive.profile(request.persona)).persona
    return Bout(persona, persona_of(spec.panel[request.opponent]), spec.rounds, request.seed, spec.setup)


def _new_epoch(archive: ArchiveClient, request: EpochRequest) -> Epoch:
    if (current := archive.overview().epoch) != request.previous:
        raise Conflict(f"the archive is in epoch {current}, not {request.previous}; another may have just begun")
    change = EpochChange(objective=request.objective, rounds=request.rounds, add_elites=request.add_elites)
    return start_epoch(archive, change)


def answer(
    location: Path, request: PairReplay | StoredReplay | EpochRequest | LiveStart, parent: Parent
) -> bytes | ArchiveError:
    """JSON, which for a film is megabytes that the server has no need to parse; or the refusal to pass on."""

    def show(message: object) -> None:
        parent.tell(_json(message))

    try:
        with ArchiveClient.open(location, patience=30) as archive:
            match request:
                case PairReplay() | StoredReplay():
                    return _json(film(_bout(archive, request), request.round, request.side))
                case EpochRequest():
                    return _json(_new_epoch(archive, request))
                case LiveStart(against=against):
                    rival = _persona(archive, against) if against else None
                    Pacer(parent.listen, show).run(LiveRun(archive, rival, say=lambda status: show({"status": status})))
    except PersonasError as error:
        return error if isinstance(error, ArchiveError) else ArchiveError(str(error))


def _json(message: object) -> bytes:
    return to_json(message, inf_nan_mode="null")

"""A console worker: the process in which replays and live runs are fought. See `console.web.workers`."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from pydantic_core import to_json

from archive_server.client import ArchiveClient
from archive_server.errors import ArchiveError, Conflict, NotFound
from archive_server.models import Epoch, Model
from archive_server.registry import cell_named, is_persona_name
from console.web.requests import EpochRequest, LiveStart, PairReplay, StoredReplay
from personas.errors import PersonasError, suggestion
from personas.fighter import Fighter
from personas.genome import Genome
from personas.roles import CELLS
from personas.setup import Setup
from soak.battle import warm_up
from soak.epochs import EpochChange, fighter_of, start_epoch
from soak.panel import PANEL, UNSEEN
from soak.watch.live import Programme
from soak.watch.pacing import LiveCommand, Pacer
from soak.watch.replay import film
from soak.who import from_profile, resolve
from soak.workers import Bout

_REQUESTS: dict[str, type[Model]] = {
    kind.__name__: kind for kind in (PairReplay, StoredReplay, EpochRequest, LiveStart, LiveCommand)
}


def _fighter(archive: ArchiveClient, who: str) -> Fighter:
    """As WHO on the command line, but never a file: a browser has no business with the server's disk."""
    if cell_named(who) or is_persona_name(who):
        return resolve(who, archive.location).fighter
    panel = [fighter_of(opponent) for opponent in archive.epoch().spec.panel] if archive.overview().epoch else []
    named = {fighter.name.casefold(): fighter for fighter in (*PANEL, *UNSEEN, *panel, Fighter(Genome()))}
    if fighter := named.get(who.strip().casefold()):
        return fighter
    raise NotFound(f"there is no persona, cell or opponent {who!r}{suggestion(who, [*named, *map(str, CELLS)])}")


def _bout(archive: ArchiveClient, request: PairReplay | StoredReplay) -> Bout:
    if isinstance(request, PairReplay):
        first, second = _fighter(archive, request.first), _fighter(archive, request.second)
        return Bout(first, second, request.rounds, request.seed, Setup())
    spec = archive.epoch(request.epoch).spec
    persona = from_profile(archive.profile(request.persona)).fighter
    return Bout(persona, fighter_of(spec.panel[request.opponent]), spec.rounds, request.seed, spec.setup)


def _new_epoch(archive: ArchiveClient, request: EpochRequest) -> Epoch:
    if (current := archive.overview().epoch) != request.previous:
        raise Conflict(f"the archive is in epoch {current}, not {request.previous}; another may have just begun")
    change = EpochChange(objective=request.objective, rounds=request.rounds, add_elites=request.add_elites)
    return start_epoch(archive, change)


def _answer(archive: ArchiveClient, inbox: SimpleQueue[Any], show: Callable[[object], None]) -> None:
    match request := inbox.get():
        case PairReplay() | StoredReplay():
            show(film(_bout(archive, request), request.round, request.side))
        case EpochRequest():
            show(_new_epoch(archive, request))
        case LiveStart(against=against):
            rival = _fighter(archive, against) if against else None
            programme = Programme(archive, rival, say=lambda status: show({"status": status}))
            Pacer(lambda seconds: inbox.get(timeout=seconds), show).run(programme)


def _listen(inbox: SimpleQueue[Any]) -> None:
    with suppress(ValueError), os.fdopen(os.dup(sys.stdin.fileno()), "rb") as requests:
        for line in requests:
            kind, body = line.decode().split(" ", 1)
            inbox.put(_REQUESTS[kind].model_validate_json(body))
    os._exit(0)  # the pipe closes however the server ends


def main(location: str) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not land among the answers
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=[inbox], daemon=True).start()

    def show(message: object) -> None:
        answers.write(to_json(message, inf_nan_mode="null") + b"\n")
        answers.flush()

    warm_up()
    with suppress(BrokenPipeError), ArchiveClient.open(location, patience=30) as archive:
        while True:
            try:
                _answer(archive, inbox, show)
            except PersonasError as error:
                show({"error": str(error), "status": error.status if isinstance(error, ArchiveError) else 400})


if __name__ == "__main__":
    main(sys.argv[1])

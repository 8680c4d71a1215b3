"""What the console's workers do: film replays and tracks, export, begin epochs and fight live runs. All in JSON."""

import shutil
import tempfile
from base64 import b64encode
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from pydantic_core import to_json

from archive_server.client import ArchiveClient
from archive_server.errors import ArchiveError, Conflict
from console.web.requests import EpochRequest, Scene
from personas.bot.java.classic import export_classic, jar_in
from personas.bot.java.rumble import export_java
from personas.bot.team import export_team, team_folder
from personas.errors import PersonasError
from personas.game.measures import in_words
from personas.game.setup import MELEE, TWIN_DUEL, Game
from personas.persona import Persona
from soak.epochs import EpochChange, start_epoch
from soak.lab.portrait import fresh_measures, tracks
from soak.live.pacing import Pacer
from soak.live.replay import film
from soak.live.run import LiveRun
from soak.opponents.bout import Bout
from soak.roster import fit_for
from soak.workers.supervisor import Parent, Task

_PATIENCE_SECONDS = 30


def answer(task: Task, parent: Parent) -> bytes | ArchiveError:
    """A film is megabytes of JSON, which the server has no need to parse. A refusal keeps its status."""
    try:
        return _json(task(Parent(parent.listen, lambda message: parent.tell(_json(message)))))
    except PersonasError as error:
        return error if isinstance(error, ArchiveError) else ArchiveError(str(error))


def replay(bout: Bout, scene: Scene, parent: Parent) -> object:
    return film(bout, scene.round, scene.side)


def portraits(personas: dict[int, tuple[Persona, str]], parent: Parent) -> object:
    """Each comes with its description, if the archive has one."""
    return {id: _portrait(*each) for id, each in personas.items()}


@lru_cache(maxsize=512)
def _portrait(persona: Persona, description: str) -> object:
    own, enemy = tracks(persona)
    return {"own": own, "enemy": enemy, "description": description or in_words(fresh_measures(persona))}


def exported(persona: Persona, kind: str, is_team: bool, parent: Parent) -> object:
    """One file: a classic robot's jar where this machine can build it, and else what `export` writes, as a zip."""
    flown = replace(persona, genome=fit_for(TWIN_DUEL if is_team else MELEE, persona.genome))
    with tempfile.TemporaryDirectory() as work:
        bots = Path(work, "bots")
        if kind == "classic":
            folder = export_classic(persona, bots, flown=flown, team=is_team)
        else:
            folder = export_java(persona, bots, flown=flown)
            if is_team:
                export_team(folder, team_folder(folder), for_rumble=False)
        file = jar_in(folder) or Path(shutil.make_archive(str(Path(work, folder.name)), "zip", bots))
        return {"name": file.name, "base64": b64encode(file.read_bytes())}


def new_epoch(location: Path, request: EpochRequest, parent: Parent) -> object:
    with ArchiveClient.open(location, patience=_PATIENCE_SECONDS) as archive:
        if (current := archive.overview().epoch) != request.previous:
            raise Conflict(f"the archive is in epoch {current}, not {request.previous}; another may have just begun")
        change = EpochChange(objective=request.objective, rounds=request.rounds, add_elites=request.add_elites)
        return start_epoch(archive, change)


def live_run(location: Path, rival: Persona | None, game: Game, parent: Parent) -> None:
    with ArchiveClient.open(location, patience=_PATIENCE_SECONDS) as archive:
        run = LiveRun(archive, rival, lambda status: parent.tell({"status": status}), game)
        Pacer(parent.listen, parent.tell).run(run)


def _json(message: object) -> bytes:
    return to_json(message, inf_nan_mode="null")

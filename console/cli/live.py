"""`personas live` and `personas export`: a persona on the real Tank Royale server."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli.common import DEFAULT_ARCHIVE, WHO_HELP, ArchiveOption, JsonOption, SetOption, note, print_json, say
from personas.bot import DEFAULT_SERVER_URL
from personas.errors import PersonasError

if TYPE_CHECKING:
    from personas.bot.pilot import Pilot


def register(app: typer.Typer) -> None:
    app.command()(live)
    app.command()(export)


def _pilot(who: str, archive: str, settings: list[str] | None) -> "Pilot":
    from dataclasses import replace

    from personas.bot.pilot import Pilot
    from soak.who import resolve

    found = resolve(who, archive)
    return Pilot(replace(found.fighter, genome=found.fighter.genome.with_settings(settings or [])), found.role)


def live(
    who: Annotated[
        str | None, typer.Argument(metavar="[WHO]", help=f"{WHO_HELP} Default: the pin, else the best elite.")
    ] = None,
    url: Annotated[
        str, typer.Option(envvar="SERVER_URL", metavar="ws://HOST:PORT", help="The Tank Royale server.")
    ] = DEFAULT_SERVER_URL,
    name: Annotated[str, typer.Option(metavar="NAME", help="The bot's name in the server's list.")] = "Personas",
    battles: Annotated[int | None, typer.Option(min=1, metavar="N", help="Leave after this many battles.")] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Join a Tank Royale server and fly the pinned persona.

    A server with secrets needs SERVER_SECRET. To learn opponents' names and scores there, also set CONTROLLER_SECRET.
    """
    from robocode_tank_royale.bot_api import BotInfo

    from personas.bot.export import bot_name
    from personas.bot.flight import Flight, Outcome, Server
    from personas.version import BEHAVIOUR_VERSION
    from soak.hangar import Hangar

    tell = note if as_json else say
    secrets = os.environ.get("SERVER_SECRET"), os.environ.get("CONTROLLER_SECRET")
    server = Server(url.strip(), secrets[0], observe=True, observer_secret=secrets[1])
    description = "Flies the persona that is pinned in its archive."
    info = BotInfo(bot_name(name), str(BEHAVIOUR_VERSION), ["Personas"], description, platform="Python")
    flown: list[dict[str, Any]] = []

    def report(outcome: Outcome) -> None:
        tell(str(outcome))
        hangar.report(outcome)
        figures = ("finished", "opponent", "rounds", "rounds_won", "score", "skipped_turns")
        share = outcome.placing.share if outcome.placing else None
        flown.append(
            {"persona": outcome.pilot.fighter.name, "share": share} | {key: getattr(outcome, key) for key in figures}
        )

    with Hangar(archive, tell, _pilot(who, archive, None) if who else None) as hangar:
        try:
            Flight(server, info, choose=hangar.choose, report=report, say=tell).fly(battles)
        except KeyboardInterrupt:
            tell("Stopped.")
    if as_json:
        print_json({"battles": flown, "waiting": len(hangar.locker.waiting())})


def export(
    who: Annotated[str | None, typer.Argument(metavar="WHO", help=WHO_HELP, show_default=False)] = None,
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="The bot is written into FOLDER/Name/.", show_default=False)
    ] = None,
    roster: Annotated[bool, typer.Option("--roster", help="Export all twelve cells; give only FOLDER.")] = False,
    settings: SetOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Write a persona as a bot folder that the official booter starts, with no need of the archive."""
    if who is None or roster == (folder is not None):
        raise PersonasError("give WHO and FOLDER, or --roster and FOLDER")

    from personas.bot import export as folders
    from personas.bot.flight import warm_brain
    from personas.roles import CELLS

    parent = (folder or Path(who)).expanduser()
    pilots = [_pilot(name, archive, settings) for name in (map(str, CELLS) if roster else [who])]
    for pilot in pilots:
        folders.target_folder(pilot, parent)  # refuse before anything is written
    written = [(pilot.fighter.name, folders.export(pilot, parent)) for pilot in pilots]
    warm_brain()  # or the bot's first start would be spent compiling
    if as_json:
        bots = [{"name": name, "path": str(path)} for name, path in written]
        print_json({"path": str(parent.resolve()) if roster else bots[0]["path"], "bots": bots})
    else:
        for name, path in written:
            say(f"{name}: {path}")

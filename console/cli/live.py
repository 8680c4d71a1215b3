"""`personas live` and `personas export`: a persona on the real Tank Royale server."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_BATTLES,
    WHO_HELP,
    ArchiveOption,
    JsonOption,
    SetOption,
    SkillOption,
    note,
    print_json,
    say,
)
from personas.bot import DEFAULT_SERVER_URL
from personas.errors import PersonasError


def register(app: typer.Typer) -> None:
    app.command()(live)
    app.command()(export)


def live(
    who: Annotated[
        str | None, typer.Argument(metavar="[WHO]", help=f"{WHO_HELP} Default: the pin, else the best elite.")
    ] = None,
    url: Annotated[
        str, typer.Option(envvar="SERVER_URL", metavar="ws://HOST:PORT", help="The Tank Royale server.")
    ] = DEFAULT_SERVER_URL,
    name: Annotated[str, typer.Option(metavar="NAME", help="The bot's name in the server's list.")] = "Personas",
    battles: Annotated[
        int | None, typer.Option(min=1, max=MAX_BATTLES, metavar="N", help="Leave after this many battles.")
    ] = None,
    skill: SkillOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Join a Tank Royale server and fly the pinned persona.

    A server with secrets needs SERVER_SECRET. To learn opponents' names and scores there, also set CONTROLLER_SECRET.
    """
    from robocode_tank_royale.bot_api import BotInfo

    from personas.bot.export import bot_name
    from personas.bot.session import LiveOutcome, Server, Session
    from personas.skills import parse_skill
    from personas.version import BEHAVIOUR_VERSION
    from soak.live.archive_link import ArchiveLink
    from soak.who import resolve

    tell = note if as_json else say
    secrets = os.environ.get("SERVER_SECRET"), os.environ.get("CONTROLLER_SECRET")
    server = Server(url.strip(), secrets[0], observe=True, observer_secret=secrets[1])
    description = "Flies the persona that is pinned in its archive."
    info = BotInfo(bot_name(name), str(BEHAVIOUR_VERSION), ["Personas"], description, platform="Python")
    flown: list[dict[str, Any]] = []

    def report(outcome: LiveOutcome) -> None:
        link.report(outcome)  # first, since the terminal may be gone
        tell(str(outcome))
        figures = ("finished", "opponent", "rounds", "rounds_won", "score", "skipped_turns")
        share = outcome.placing.share if outcome.placing else None
        flown.append(
            {"persona": outcome.persona.name, "share": share} | {key: getattr(outcome, key) for key in figures}
        )

    named = resolve(who, archive).persona if who else None
    with ArchiveLink(archive, tell, named, None if skill is None else parse_skill(skill)) as link:
        try:
            Session(server, info, choose=link.choose, report=report, say=tell).fly(battles)
        except KeyboardInterrupt:
            tell("Stopped.")
    if as_json:
        print_json({"battles": flown, "waiting": len(link.outbox)})


def export(
    who: Annotated[str | None, typer.Argument(metavar="WHO", help=WHO_HELP, show_default=False)] = None,
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="The bot is written into FOLDER/Name/.", show_default=False)
    ] = None,
    roster: Annotated[bool, typer.Option("--roster", help="Export all twelve cells; give only FOLDER.")] = False,
    settings: SetOption = None,
    skill: SkillOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Write a persona as a bot folder that the official booter starts, with no need of the archive."""
    if who is None or roster == (folder is not None):
        raise PersonasError("give WHO and FOLDER, or --roster and FOLDER")

    from personas.bot import export as folders
    from personas.bot.session import warm_brain
    from personas.roles import CELLS
    from soak.who import resolve

    parent = (folder or Path(who)).expanduser().resolve()
    names = map(str, CELLS) if roster else [who]
    personas = [resolve(name, archive).persona.adjusted(settings, skill) for name in names]
    for persona in personas:
        folders.target_folder(persona, parent)  # refuse before anything is written
    written = [(persona, folders.export(persona, parent)) for persona in personas]
    warm_brain()  # or the bot's first start would be spent compiling
    if obstacle := folders.booter_obstacle(parent):
        named = "a space" if obstacle == " " else obstacle
        note(f"warning: the official booter cannot start a bot with {named} in its path: move it out of {parent}")
    if as_json:
        bots = [{"name": persona.name, "path": str(path)} for persona, path in written]
        print_json({"path": str(parent) if roster else bots[0]["path"], "bots": bots})
    else:
        for persona, path in written:
            say(f"{persona.name}{f' ({persona.role.label})' if persona.role else ''}: {path}")

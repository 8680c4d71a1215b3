"""`personas live`: a persona on the real Tank Royale server."""

import os
from typing import Annotated, Any

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    MAX_BATTLES,
    WHO_HELP,
    ArchiveOption,
    JsonOption,
    SkillOption,
    note,
    print_json,
    say,
)
from personas.bot import DEFAULT_SERVER_URL


def register(app: typer.Typer) -> None:
    app.command()(live)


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
    """Join a Tank Royale server and fly the pinned persona, in duels, melees or a team.

    A server with secrets needs SERVER_SECRET. To learn opponents' names and scores there, also set CONTROLLER_SECRET.
    """
    from robocode_tank_royale.bot_api import BotInfo

    from personas.bot.export import bot_name
    from personas.bot.session import LiveOutcome, Server, Session
    from personas.skills import parse_skill
    from personas.version import BEHAVIOUR_VERSION
    from soak.live.archive_link import ArchiveLink
    from soak.roster import fit_for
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
            Session(server, info, choose=link.choose, report=report, say=tell, fit=fit_for).fly(battles)
        except KeyboardInterrupt:
            tell("Stopped.")
    if as_json:
        print_json({"battles": flown, "waiting": len(link.outbox)})

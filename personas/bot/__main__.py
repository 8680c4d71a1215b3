"""Flies the exported persona in the current folder. An exported bot's scripts run this."""

import os
import sys
from pathlib import Path

from robocode_tank_royale.bot_api import BotInfo

from personas.bot import DEFAULT_SERVER_URL
from personas.bot.export import as_flown, bot_name, read
from personas.bot.session import Server, Session
from personas.errors import PersonasError


def _say(line: object) -> None:
    print(ascii(str(line))[1:-1], flush=True)


def main() -> int:
    try:
        persona, entry = read(Path.cwd())
        info = BotInfo(
            name=bot_name(str(entry.get("name", ""))),
            version=str(entry.get("version", "1"))[: BotInfo.MAX_VERSION_LENGTH],
            authors=["Personas"],
            description=str(entry.get("description", ""))[: BotInfo.MAX_DESCRIPTION_LENGTH],
            platform="Python",
        )
        server = Server(os.environ.get("SERVER_URL", DEFAULT_SERVER_URL), os.environ.get("SERVER_SECRET"))
        flown = as_flown(persona, entry)
        Session(server, info, choose=lambda _: flown, report=_say, say=_say).fly()
    except PersonasError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())

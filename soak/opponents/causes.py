"""Why a bot failed, where what it printed shows a cause that its author can mend."""

import re
from contextlib import suppress

from soak.opponents.folder import BotFolder
from soak.opponents.references import LEVELS
from soak.opponents.variables import withheld, withholding

_KNOWN = {
    r"package dev\.robocode\.tankroyale\S* does not exist|NoClassDefFoundError: dev/robocode/tankroyale": (
        "It lacks the official Java API: put robocode-tankroyale-bot-api-VERSION.jar, from Tank Royale's releases, "
        "in {parent}/lib, or where its start script looks for it"
    ),
    r"UnsupportedClassVersionError|class file has wrong version": "It needs a newer Java than the one on the PATH",
    r"Module jdk\.compiler not in boot Layer": "Java source needs a JDK, and the `java` on the PATH cannot compile",
    r"Cannot find (module|package) '@robocode": "It lacks the official TypeScript API: run `npm install` for it",
    r"NU110[12].*Robocode\.TankRoyale": "NuGet did not find the official .NET API, Robocode.TankRoyale.BotApi",
    r"ModuleNotFoundError": (
        "Its Python lacks a module. Give it a virtual environment that its start script uses, "
        "or put a python3 with the official API and that module first on the PATH"
    ),
    r"\.run' was never awaited|object has no attribute '(get_\w+|is_running)'": (
        "It seems to be written for a Python API before 0.35, so its start script must use that version"
    ),
}
_NOT_FOUND = re.compile(r"no such file|not found|not exist|cannot find|can't (open|cd)|no module named|unable to", re.I)


def causes(bot: BotFolder, output: str) -> list[str]:
    words = set(re.findall(r"[\w.-]*\w", output))
    found = [_left_behind(bot, output)]
    found += [cause.format(parent=bot.path.parent) for sign, cause in _KNOWN.items() if re.search(sign, output)]
    secrets = sorted({*bot.withheld, *(withheld() & words)})
    return [*filter(None, found)][:1] + [withholding(name) for name in secrets]


def _left_behind(bot: BotFolder, output: str) -> str | None:
    missed = set(re.findall(r"[\w.-]*\w", " ".join(filter(_NOT_FOUND.search, output.splitlines()))))
    for steps, above in enumerate(bot.path.parents[:-1][:LEVELS], start=1):
        with suppress(OSError):
            for path in sorted(above.iterdir()):
                if path.name in missed and not any(each.is_relative_to(path) for each in bot.files.paths):
                    written = "../" * steps + path.name
                    return f"It runs from a copy of what its files name. If it needs {path}, write {written} in one"
    return None

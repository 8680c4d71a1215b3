"""A team of two of an exported bot: a folder beside it, with only an entry."""

import json
from contextlib import suppress
from pathlib import Path

from personas.bot.export import MAX_NAME_LENGTH
from personas.errors import PersonasError
from personas.game.setup import TWIN_DUEL

_SUFFIX = "-Team"


def team_folder(member: Path) -> Path:
    """Where it goes. It replaces only a team of the same bot, as `export_team` would write that now."""
    # A bot's name may end in the mark that tells it from its namesake.
    folder = member.with_name(member.name[len(_SUFFIX) - MAX_NAME_LENGTH :].lstrip("-") + _SUFFIX)
    with suppress(OSError, ValueError, KeyError):
        found = [file.read_text(encoding="utf-8") for file in folder.iterdir()] if folder.exists() else []
        if not found or found in ([_entry(member, folder.name, for_rumble)] for for_rumble in (False, True)):
            return folder
    raise PersonasError(f"{folder} is not an unedited team of {member.name}; move it, or choose another folder")


def export_team(member: Path, folder: Path, *, for_rumble: bool) -> None:
    folder.mkdir(exist_ok=True)
    (folder / f"{folder.name}.json").write_text(_entry(member, folder.name, for_rumble), encoding="utf-8", newline="\n")


def _entry(member: Path, name: str, for_rumble: bool) -> str:
    """The booter lists a member by its folder, and the rumble by its name and version."""
    own = json.loads((member / f"{member.name}.json").read_bytes())
    listed = f"{own['name']} {own['version']}" if for_rumble else member.name
    shared = {key: own[key] for key in ("version", "authors", "license") if key in own}
    return json.dumps({"name": name, **shared, "teamMembers": [listed] * TWIN_DUEL.team_size}, indent=2) + "\n"

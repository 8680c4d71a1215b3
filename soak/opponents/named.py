"""The outside bots that this user has named. An archive holds only a hash, so it cannot choose what runs."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from archive_server.epoch_spec import PanelMember
from archive_server.locations import state_folder
from personas.errors import PersonasError
from soak.opponents.folder import BotFolder
from soak.opponents.ladder import OutsideBot, is_jar, open_jar


def _note_of(content_hash: str) -> Path:
    return state_folder() / "bots" / content_hash


def remember(bot: OutsideBot) -> None:
    note = _note_of(bot.content_hash)
    note.parent.mkdir(parents=True, exist_ok=True)
    settings = bot.typed_settings if isinstance(bot, BotFolder) else []
    note.write_bytes(os.fsencode("\0".join([str(bot.path), *settings])))


def folder_of(member: PanelMember) -> OutsideBot:
    assert member.content_hash, "a persona has no folder"
    lack = "which this machine lacks"
    with suppress(OSError):
        path, *settings = os.fsdecode(_note_of(member.content_hash).read_bytes()).split("\0")
        lack = f"which is no longer what {path} holds"
        if is_jar(Path(path)) and (robot := open_jar(Path(path))).content_hash == member.content_hash:
            return robot
        with suppress(PersonasError):
            folder = BotFolder.open(path, teams=True).adjusted(settings)
            if folder.content_hash == member.content_hash:
                return folder
            if folder.files.own_hash == member.content_hash:  # 0.2.0 knew a bot by its own folder alone
                return replace(folder, files=replace(folder.files, hash=member.content_hash), from_shell={})
            if folder.from_shell:
                lack += f" with this shell's {', '.join(sorted(folder.from_shell))}"
    raise PersonasError(
        f"the panel has the outside bot {member.name}, version {member.content_hash[:8]}, {lack}; "
        "give that version with `personas soak --bot PATH`, or choose a panel with `personas new-epoch`"
    )

"""The commands that control an archive or look after it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from console.cli.browse import local_time
from console.cli.common import (
    DEFAULT_ARCHIVE,
    WHO_HELP,
    ArchiveOption,
    JsonOption,
    NewArchiveOption,
    note,
    print_json,
    print_table,
    say,
)
from personas.errors import PersonasError
from personas.files import drafting, require_free


class Switch(StrEnum):
    on = "on"
    off = "off"


def register(app: typer.Typer) -> None:
    for command in (pin, learning, settings, learners, prune, backup, restore):
        app.command()(command)


def _report(as_json: bool, facts: dict[str, Any], line: str) -> None:
    print_json(facts) if as_json else say(line)


def pin(
    who: Annotated[str | None, typer.Argument(metavar="[WHO]", help=WHO_HELP)] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Go back to flying the best elite.")] = False,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Choose the persona that live runs fly, until cleared. Without WHO, show it."""
    from archive_server.client import ArchiveClient

    if who is not None and clear:
        raise PersonasError("give either WHO or --clear, not both")
    reference = None
    if who is not None:
        from soak.who import resolve

        reference = resolve(who, archive).reference()
    with ArchiveClient.open(archive, create=reference is not None) as client:
        pinned = client.pin(reference) if reference or clear else client.overview().pin
    facts = {"pin": pinned.model_dump(mode="json") if pinned else None}
    _report(as_json, facts, f"Pinned: {pinned.name}" if pinned else "Nothing is pinned.")


def learning(
    switch: Annotated[Switch | None, typer.Argument(metavar="[on|off]", case_sensitive=False)] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Let the console's live run take jobs and post samples, or stop it. Soaks always learn."""
    from archive_server.client import ArchiveClient

    with ArchiveClient.open(archive) as client:
        now = client.change_settings(learning=switch == Switch.on) if switch else client.overview().settings
    _report(as_json, {"learning": now.learning}, f"Learning is {'on' if now.learning else 'off'}.")


def settings(
    changes: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Show or change the mutation size, job split and blocks per child. Running soaks pick them up."""
    from archive_server.client import ArchiveClient
    from archive_server.models import Settings

    typed = dict(map(_setting, changes or []))
    with ArchiveClient.open(archive) as client:
        now = client.change_settings(**typed) if typed else client.overview().settings
    if as_json:
        print_json(now.model_dump())
    else:
        shown = now.model_dump() | {"learning": "on" if now.learning else "off"}
        rows = [(name, value, Settings.model_fields[name].description) for name, value in shown.items()]
        print_table(["setting", "value", "meaning"], rows, left=3)


def _setting(text: str) -> tuple[str, Any]:
    from pydantic import TypeAdapter, ValidationError

    from archive_server.errors import describe
    from archive_server.models import Settings
    from personas.errors import suggestion

    word, equals, value = text.partition("=")
    name = word.strip().casefold().replace("-", "_")
    if not equals:
        raise PersonasError(f"a setting looks like NAME=VALUE, not {text!r}")
    if name not in Settings.model_fields:
        raise PersonasError(f"there is no setting {word!r}{suggestion(name, Settings.model_fields)}")
    try:
        return name, TypeAdapter(type(Settings.model_fields[name].default)).validate_python(value.strip())
    except ValidationError as error:
        raise PersonasError(f"{name}: {describe(error)}") from None


def learners(
    set_aside: Annotated[str | None, typer.Option(metavar="ID", help="Stop counting its samples.")] = None,
    restore: Annotated[str | None, typer.Option(metavar="ID", help="Count its samples again.")] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """List who has posted samples, or set one learner's aside and recompute the elites."""
    from archive_server.client import ArchiveClient

    with ArchiveClient.open(archive) as client:
        for learner, aside in ((set_aside, True), (restore, False)):
            if learner is not None:
                epoch = client.overview().epoch
                changed = client.set_aside(learner.strip().casefold(), aside)
                note(f"Recomputed the elites from the samples: {changed} cells changed hands.")
                if client.overview().epoch != epoch:
                    note(f"Epoch {epoch + 1} has begun, without the opponents that owed their place to that learner.")
        known = client.learners(10_000)
    if as_json:
        print_json({"learners": [learner.model_dump() for learner in known]})
        return
    rows = [
        (each.id, each.finder, local_time(each.last_seen), "set aside" * each.set_aside, f"{each.samples:,}")
        for each in known
    ]
    print_table(["learner", "finder", "last seen", "", "samples"], rows, left=4)


def prune(archive: ArchiveOption = DEFAULT_ARCHIVE, as_json: JsonOption = False) -> None:
    """Delete the samples older than the previous epoch. Personas, lineage and history stay."""
    from archive_server.client import ArchiveClient

    with ArchiveClient.open(archive) as client:
        dropped = client.prune()
    _report(as_json, {"dropped": dropped}, f"Dropped {dropped:,} samples older than the previous epoch.")


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The copy to write. It must not exist yet.")],
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Copy the archive, safely even while a soak is writing. The copy is an archive like any other."""
    from archive_server.client import ArchiveClient
    from archive_server.locations import path_of
    from archive_server.side_files import side_files

    file = path_of(file)
    for leftover in side_files(file):  # SQLite would replay it into the copy
        require_free(leftover)
    with ArchiveClient.open(archive) as client, drafting(file) as draft:
        client.download(draft)
    size = file.stat().st_size
    _report(as_json, {"path": str(file), "bytes": size}, f"Wrote {file} ({size:,} bytes).")


def restore(
    file: Annotated[Path, typer.Argument(metavar="BACKUP", help="It is checked first, and left as it is.")],
    archive: NewArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Put a backup in the archive's place. The file that was there is kept under another name."""
    from archive_server import restore as restoring
    from archive_server.client import ArchiveClient
    from archive_server.locations import is_url, path_of

    if is_url(archive):
        raise PersonasError("restore needs an archive's file, not a URL; run it on the server's machine")
    kept = restoring.restore(path_of(file), path_of(archive))
    with ArchiveClient.open(archive) as client:
        now = client.overview()
    _report(
        as_json,
        {"path": archive, "epoch": now.epoch, "samples": now.samples, "replaced": str(kept[0]) if kept else None},
        f"Restored {archive} from {file}: epoch {now.epoch}, with {now.samples:,} samples."
        + (f" What was there is now {' and '.join(map(str, kept))}." if kept else ""),
    )

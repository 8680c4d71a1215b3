"""`personas serve`."""

import sys
import time
from contextlib import suppress
from typing import Annotated

import typer

from console.cli.common import DEFAULT_ARCHIVE, NewArchiveOption, note, say
from console.cli.signals import interrupt, on_stop_signals
from console.web.listening import DEFAULT_PORT, LOOPBACK
from personas.errors import PersonasError


def serve(
    archive: NewArchiveOption = DEFAULT_ARCHIVE,
    host: Annotated[str, typer.Option("--host", metavar="H", help="The address to listen on.")] = LOOPBACK,
    port: Annotated[
        int | None, typer.Option("--port", metavar="P", help=f"Default: {DEFAULT_PORT}, or a free one if that is busy.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="Also answer to this host name. May be repeated."),
    ] = None,
) -> None:
    """Serve an archive's API and the web console."""
    from archive_server.locations import is_url, path_of
    from console.web.server import serving

    if is_url(archive):
        raise PersonasError("serve needs an archive's file, not a URL; that server has its own console")
    path = path_of(archive)
    with (
        on_stop_signals(interrupt),
        serving(path, host=host, port=port, allowed_hosts=allow_host or ()) as console,
        suppress(KeyboardInterrupt),
    ):
        say(console.announcement(sys.stdout))
        note(f"Serving {archive}, whose key is in {console.key_source}.")
        if not console.on_loopback:
            note("Other machines can reach this server, unencrypted: keep it on a trusted network.")
        note("Press Ctrl-C to stop.")
        while True:
            time.sleep(3600)


def register(app: typer.Typer) -> None:
    app.command()(serve)

"""`personas serve`."""

import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from console.cli.common import DEFAULT_ARCHIVE, ArchiveOption, note, say
from console.web.listening import DEFAULT_PORT, LOOPBACK
from personas.errors import PersonasError


def serve(
    archive: ArchiveOption = DEFAULT_ARCHIVE,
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
    from archive_server.client import is_url, path_of
    from archive_server.keys import KEY_VARIABLE, key_from_environment, key_path
    from console.web.server import serving

    if is_url(archive):
        raise PersonasError("serve needs an archive's file, not a URL; that server has its own console")
    path = path_of(archive)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(path, host=host, port=port, allowed_hosts=allow_host or ()) as console, suppress(KeyboardInterrupt):
        say(f"Console: {console.sign_in}")
        note(f"Serving {archive}, whose key is in {KEY_VARIABLE if key_from_environment() else key_path(path)}.")
        if not console.on_loopback:
            note("Other machines can reach this server, unencrypted: keep it on a trusted network.")
        note("Press Ctrl-C to stop.")
        while True:
            time.sleep(3600)


def register(app: typer.Typer) -> None:
    app.command()(serve)

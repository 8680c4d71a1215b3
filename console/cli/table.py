"""`personas table`: the console's exports, for a script."""

import sys
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from console.cli.common import DEFAULT_ARCHIVE, ArchiveOption, JsonOption, print_json, say
from personas.errors import PersonasError
from personas.files import drafting


def register(app: typer.Typer) -> None:
    app.command()(table)


def table(
    name: Annotated[str, typer.Argument(metavar="NAME", help="samples, personas, genes, scores or events.")],
    epoch: Annotated[int | None, typer.Option(min=1, metavar="N", help="A past epoch.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write this new file instead of printing.")] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Write one of an epoch's tables as CSV. `genes` has a column for each gene and each measure."""
    from archive_server.locations import path_of

    pages = _pages(archive, {"table": name.strip().casefold()} | ({"epoch": str(epoch)} if epoch else {}))
    if out is None:
        if as_json:
            raise PersonasError("a table is CSV; with --out FILE, --json says what was written")
        sys.stdout.buffer.write(next(pages).removeprefix(BOM_UTF8))  # the mark is for spreadsheets, not for pipes
        sys.stdout.buffer.writelines(pages)
        return
    out = path_of(out)
    with drafting(out) as draft, draft.open("wb") as file:
        file.writelines(pages)
    size = out.stat().st_size
    print_json({"path": str(out), "bytes": size}) if as_json else say(f"Wrote {out} ({size:,} bytes).")


def _pages(location: str, query: dict[str, str]) -> Iterator[bytes]:
    from archive_server.http_link import HttpLink, connect
    from archive_server.keys import key_from_environment
    from archive_server.locations import is_url, path_of
    from archive_server.store import Store
    from archive_server.views import export

    if is_url(location):
        with connect(location.strip(), key_from_environment(), timeout=60) as http:
            yield from HttpLink(http).stream("/console/export", export.MEDIA_TYPE, query)
    else:
        with Store.open(path_of(location)) as store:
            yield from (page.encode() for page in export.csv_file(store, query)[1])

"""Options and output that the commands share."""

import json
import math
import os
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from personas.game.setup import Setup

if TYPE_CHECKING:
    from rich.table import Table

TYPED_PARTS: list[str] = []  # by --parts, which the next command needs too
DEFAULT_ARCHIVE = "personas.db"
MAX_BATTLES = 10**9
MAX_SEED = 2**63 - 1
WHO_HELP = "champion, starter, a cell (tank-strong), a persona's id, name or file, default, or a stock opponent."
FIGHTER_HELP = f"{WHO_HELP} Or a bot's folder, or a classic robot's jar."


def _existing_if_named(context: typer.Context, location: str) -> str:
    """Without this, a misspelt archive would pass for none, and a cell would name its starter."""
    source = context.get_parameter_source("archive")
    if source and source.name != "DEFAULT":
        from archive_server.locations import is_url, path_of, require_file

        if not is_url(location):
            require_file(path_of(location))
    return location


_archive_option = partial(
    typer.Option, "--archive", envvar="PERSONAS_ARCHIVE", metavar="FILE_OR_URL", help="The archive's file or server."
)
WhoArgument = Annotated[str, typer.Argument(metavar="WHO", help=WHO_HELP, show_default=False)]
FighterArgument = Annotated[str, typer.Argument(metavar="WHO", help=FIGHTER_HELP, show_default=False)]
ArchiveOption = Annotated[str, _archive_option(callback=_existing_if_named)]
NewArchiveOption = Annotated[str, _archive_option()]  # for the commands whose job is to start one
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="GENE=VALUE", help="Change a gene or a knob of the first WHO. May be repeated."),
]
SkillOption = Annotated[
    str | None,
    typer.Option("--skill", metavar="SKILL", help="The first WHO's skill: weak, median, strong, or from 0 to 1."),
]
WidthOption = Annotated[int | None, typer.Option("--width", metavar="PX", help="The arena's width.")]
HeightOption = Annotated[int | None, typer.Option("--height", metavar="PX", help="The arena's height.")]
GunCoolingOption = Annotated[
    float | None, typer.Option("--gun-cooling", metavar="RATE", help="Gun heat lost each turn.")
]
InactivityOption = Annotated[
    int | None,
    typer.Option("--inactivity", "--inactivity-turns", metavar="TURNS", help="Turns with no hit before energy drains."),
]
SeedOption = Annotated[
    int,
    typer.Option(
        "--seed", min=0, max=MAX_SEED, metavar="S", help="The same seed repeats a battle, but for a bot's own dice."
    ),
]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", min=1, max=1024, metavar="K", help="Battles at once (default: one per core).")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Fight on this Dask scheduler's workers.")
]


def changed_arena(setup: Setup, *options: float | None) -> Setup:
    """With those of `--width`, `--height`, `--gun-cooling` and `--inactivity` that were given."""
    fields: list[Any] = [old if new is None else new for old, new in zip(setup.fields, options, strict=True)]
    return Setup(*fields)


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that a name cannot command the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def gene_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def say(line: str = "") -> None:
    """One line of a command's report, on standard output."""
    print(printable(line), flush=True)


def note(line: str) -> None:
    """One line of progress or warning, on standard error: safe beside `--json`."""
    print(printable(line), file=sys.stderr, flush=True)


def suggest(purpose: str, *command: object, archive: str = DEFAULT_ARCHIVE) -> None:
    """A report's last line: the next useful command, with the same archive and parts, ready to paste."""
    if archive != os.environ.get("PERSONAS_ARCHIVE", DEFAULT_ARCHIVE):
        command += ("--archive", archive.partition("#")[0])  # an address may carry its key
    command += tuple(word for path in TYPED_PARTS for word in ("--parts", path))
    say(f"Next, {purpose}: personas {shlex.join(map(str, command))}")


def print_json(report: Mapping[str, Any]) -> None:
    """Strict JSON: a figure that does not exist (NaN, or an unbounded interval) is null."""
    print(json.dumps(_finite(report), indent=2, allow_nan=False), flush=True)


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def make_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1) -> "Table":
    """A table whose cells are text, never markup. The first `left` columns are left-aligned, the rest right-aligned."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        table.add_column(Text(printable(header)), justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    return table


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1) -> None:
    """Print `make_table`. Into a pipe or a file, each row stays on one line."""
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(make_table(headers, rows, left=left))
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)

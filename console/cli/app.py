"""Composes the commands, and turns every failure that a user can act on into one line."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from console.cli.common import note
from personas.errors import PersonasError

# In the order of `--help`. These modules import numba, ribs and the like only inside their commands.
COMMAND_MODULES: list[str] = [
    # Breeding and the archive
    "soak",
    "browse",
    "league",
    "styles",
    "audit",
    "add",
    "epoch",
    "manage",
    "table",
    # The web console
    "serve",
    # Single battles
    "battle",
    # Measuring
    "gauntlet",
    "ab",
    "ladder",
    "trials",
    "ruler",
    # The real server
    "live",
    "export",
    "spar",
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        from personas.version import BEHAVIOUR_VERSION

        print(f"personas {version('personas')}, behaviour version {BEHAVIOUR_VERSION}")
        raise typer.Exit


def _personas(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Breed Robocode Tank Royale duellists: four play styles at three skill levels.

    WHO is a persona's id or name, a cell (tank-strong), default, a panel opponent's name or a genome file.
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback()(_personas)
    for name in COMMAND_MODULES:
        import_module(f"console.cli.{name}").register(app)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        status = build_app()(list(arguments) or ["--help"], prog_name="personas", standalone_mode=False)
    except typer.TyperException as error:
        return _fail(error.format_message(), error.exit_code)
    except PersonasError as error:
        return _fail(str(error))
    except typer.Abort:
        return _fail("cancelled")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    return status if isinstance(status, int) else 0


def _fail(message: str, status: int = 1) -> int:
    note("error: " + " ".join(line.strip() for line in message.splitlines()))
    return status

"""Composes the commands, and turns every failure that a user can act on into one line."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from console.cli.common import TYPED_PARTS, note
from personas.errors import PersonasError

# These import numba, ribs and the like only inside their commands.
COMMAND_MODULES = [
    "ab",
    "add",
    "audit",
    "battle",
    "browse",
    "epoch",
    "export",
    "gauntlet",
    "ladder",
    "tune",
    "league",
    "live",
    "manage",
    "parts",
    "ruler",
    "serve",
    "soak",
    "spar",
    "styles",
    "table",
    "trials",
]
JOBS = {
    "Breed bots": "soak grid league styles show lineage log counter audit",
    "Test and improve a bot": "battle gauntlet ab tune ladder spar trials",
    "Take bots elsewhere": "export live",
    "Control the breeding": "new-epoch add pin settings learning learners",
    "Look after an archive": "serve table backup restore prune",
    "Study and extend the brain": "genes ruler check-parts verify",
}


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for command in self.commands.values():  # so that it may stand before the command's name or after it
            command.params += [option for option in self.params if option.name == "parts"]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """By job, each with its whole first paragraph."""
        jobs = {job: names.split() for job, names in JOBS.items()}
        jobs["Other"] = [name for name in self.commands if not any(name in names for names in jobs.values())]
        width = max(map(len, self.commands))
        for job, names in jobs.items():
            commands = [(name, self.commands[name].help or "") for name in names if name in self.commands]
            if commands:
                with formatter.section(job):
                    formatter.write_dl([(name.ljust(width), text.partition("\n\n")[0]) for name, text in commands])


def _use_parts(paths: list[str] | None) -> None:
    if paths:
        from personas.part_files import use_parts

        use_parts(*paths)
        TYPED_PARTS.extend(paths)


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
    parts: Annotated[
        list[str] | None,
        typer.Option(
            "--parts",
            metavar="PATH",
            callback=_use_parts,
            is_eager=True,
            expose_value=False,
            help="Load your own guns and movers from this file or folder, as PERSONAS_PARTS does. May be repeated.",
        ),
    ] = None,
) -> None:
    """Breed, tune and test bots for Robocode Tank Royale and classic Robocode.

    To begin, run `personas soak --minutes 3`, or `personas gauntlet FOLDER` on a bot of your own.

    WHO is champion, starter, a cell (tank-strong), a persona's id, name or file, default, or a stock opponent. Wherever
    a battle is fought, it may also be a bot's folder or a classic robot's jar.
    """


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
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

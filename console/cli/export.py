"""`personas export`: a persona as a bot for others to run."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from console.cli import to_order
from console.cli.common import (
    DEFAULT_ARCHIVE,
    WHO_HELP,
    ArchiveOption,
    JobsOption,
    JsonOption,
    SeedOption,
    SetOption,
    SkillOption,
    note,
    print_json,
    say,
)
from console.cli.trial_options import RoundsOption
from personas.errors import PersonasError

if TYPE_CHECKING:
    from personas.persona import Persona


def register(app: typer.Typer) -> None:
    app.command()(export)


def _chosen(who: str, roster: bool, styles: int | None, archive: str) -> list["Persona"]:
    from personas.roles import CELLS
    from soak.styles import picked_styles
    from soak.who import resolve

    if styles:
        picked = picked_styles(archive, styles)
        if not picked:
            raise PersonasError("there is no competent style to export yet; run `personas soak` first")
        if len(picked) < styles:
            note(f"warning: there are only {len(picked)} competent styles; a longer soak finds more")
        return [style.persona for style in picked]
    return [resolve(name, archive).persona for name in (map(str, CELLS) if roster else [who])]


def export(
    who: Annotated[str | None, typer.Argument(metavar="WHO", help=WHO_HELP, show_default=False)] = None,
    folder: Annotated[
        Path | None, typer.Argument(metavar="FOLDER", help="The bot is written into FOLDER/Name/.", show_default=False)
    ] = None,
    roster: Annotated[bool, typer.Option("--roster", help="Export all twelve cells; give only FOLDER.")] = False,
    styles: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="Export the N most different styles; give only FOLDER."),
    ] = None,
    share: Annotated[
        float | None,
        typer.Option(metavar="S", help="The share that each style is to take, such as 0.5. It sets their skills."),
    ] = None,
    against: Annotated[str | None, typer.Option(metavar="WHO", help="From whom they take that share.")] = None,
    java: Annotated[bool, typer.Option("--java", help="As Java source that stands alone, fit for the rumble.")] = False,
    classic: Annotated[bool, typer.Option("--classic", help="As a robot for classic Robocode.")] = False,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Default: the persona's.")] = None,
    authors: Annotated[list[str] | None, typer.Option("--author", metavar="NAME", help="May be repeated.")] = None,
    license: Annotated[str | None, typer.Option("--license", metavar="SPDX", help="The rumble needs one.")] = None,
    version: Annotated[
        str | None, typer.Option("--bot-version", metavar="VERSION", help="Default: one that changes with the persona.")
    ] = None,
    settings: SetOption = None,
    skill: SkillOption = None,
    rounds: RoundsOption = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Write a persona as a bot folder, with no need of the archive.

    Without --java or --classic, it is a launcher for this install, which the official booter starts.
    """
    if who is None or [folder is not None, roster, styles is not None].count(True) != 1:
        raise PersonasError("give WHO and FOLDER, or --roster and FOLDER, or --styles N and FOLDER")
    if (share is None) != (against is None) or (against is not None and not styles):
        raise PersonasError("--share and --against go together, with --styles N")
    if against is not None and (settings or skill is not None):
        raise PersonasError("--share sets the skills, so it takes no --set or --skill")
    if java and classic:
        raise PersonasError("give --java or --classic, not both")
    if name is not None and (folder is None or not name.strip()):
        raise PersonasError("--name takes a name for one bot, so give it with WHO and FOLDER")

    from personas.bot import export as folders
    from personas.bot.credit import Credit
    from personas.bot.java.classic import export_classic, jar_in
    from personas.bot.java.rumble import export_java, rumble_obstacles
    from personas.bot.session import warm_brain

    credit = Credit(tuple(authors or ()), license, version, name_is_given=name is not None)
    parent = (folder or Path(who)).expanduser().resolve()
    ordered = {}
    if styles and share is not None and against is not None:
        ordered = to_order.fill(styles, share, against, archive, rounds=rounds, seed=seed, jobs=jobs)
    chosen = list(ordered) or _chosen(who, roster, styles, archive)
    personas = [persona.adjusted(settings, skill) for persona in chosen]
    personas = [replace(persona, name=name.strip()) if name else persona for persona in personas]
    kind = folders.Kind.CLASSIC if classic else folders.Kind.JAVA if java else folders.Kind.PLAIN
    # This refuses before anything is written.
    kept = [folders.earlier_version(each, folders.target_folder(each, parent, kind, credit)) for each in personas]
    write = export_classic if classic else export_java if java else folders.export
    paths = [write(persona, parent, credit) for persona in personas]

    warnings = [warning for persona in personas for warning in rumble_obstacles(persona, credit) if java]
    if classic and not jar_in(paths[0]):
        warnings.append("wrote only the source: a jar needs javac on the PATH, and Robocode (set ROBOCODE_HOME)")
    if not classic and (obstacle := folders.booter_obstacle(parent)):
        named = "a space" if obstacle == " " else obstacle
        warnings.append(f"the official booter cannot start a bot with {named} in its path: move it out of {parent}")
    if not (java or classic):
        warm_brain()  # or the bot's first start would be spent compiling
    for file in filter(None, kept):
        note(f"It took the place of another version, whose persona is kept as {file}")
    for warning in dict.fromkeys(warnings):
        note(f"warning: {warning}")

    if as_json:
        bots: list[dict[str, Any]] = [
            {"name": persona.name, "path": str(path)} | ({"jar": str(jar)} if (jar := jar_in(path)) else {})
            for persona, path in zip(personas, paths, strict=True)
        ]
        for bot, each in zip(bots, ordered.values(), strict=False):
            bot |= to_order.as_json(each)
        print_json({"path": bots[0]["path"] if folder else str(parent), "bots": bots})
    elif ordered:
        to_order.show(list(ordered.values()))
        say(f"The bots are in {parent}.")
    else:
        for persona, path in zip(personas, paths, strict=True):
            say(f"{persona.name}{f' ({persona.role.label})' if persona.role else ''}: {jar_in(path) or path}")

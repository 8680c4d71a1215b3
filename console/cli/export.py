"""`personas export`: a persona as a bot for others to run."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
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


class TeamFormat(StrEnum):
    booter = "booter"
    rumble = "rumble"
    classic = "classic"


def register(app: typer.Typer) -> None:
    app.command()(export)


def _chosen(who: str, roster: bool, styles: int | None, archive: str) -> list["Persona"]:
    from personas.roles import CELLS
    from soak.lab.styles import picked_styles
    from soak.who import resolve

    if styles:
        picked = picked_styles(archive, styles)
        if not picked:
            raise PersonasError("there is no competent style to export yet; run `personas soak` first")
        if len(picked) < styles:
            note(f"warning: there are only {len(picked)} competent styles; a longer soak finds more")
        return [style.persona for style in picked]
    return [resolve(name, archive).persona for name in (map(str, CELLS) if roster else [who])]


def _melee_source(who: str, archive: str) -> "Persona":
    """An archive is for one game, so the genes of two games come from two."""
    from archive_server.locations import is_url, path_of, require_file
    from soak.who import CHAMPION, resolve

    if is_file := not is_url(who) and path_of(who).suffix.casefold() == ".db":
        require_file(path_of(who))
    source = (resolve(CHAMPION, who) if is_file or is_url(who) else resolve(who, archive)).persona
    if not source.genome.has_melee_genes:
        raise PersonasError(f"--melee: {source.name} has no melee genes; for a bot without any, give --set melee=off")
    return source


def _with_melee_genes(persona: "Persona", source: "Persona | None", in_team: bool) -> "Persona":
    """The rumble enters every bot in its melees, so no export goes without."""
    from personas.game.setup import MELEE, TWIN_DUEL
    from soak.roster import fit_for

    genome = persona.genome.with_melee_genes_of(source.genome) if source else persona.genome
    return replace(persona, genome=fit_for(TWIN_DUEL if in_team else MELEE, genome))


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
    melee: Annotated[
        str | None,
        typer.Option(
            metavar="WHO|ARCHIVE",
            help="Take the melee genes of WHO, or of this archive's champion. Default: its own, or else the starter's.",
        ),
    ] = None,
    team: Annotated[
        TeamFormat | None, typer.Option(case_sensitive=False, help="Also write a team of two of it, for this reader.")
    ] = None,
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
    if team and (classic != (team is TeamFormat.classic) or (team is TeamFormat.rumble and not java)):
        raise PersonasError(
            "--team rumble goes with --java, --team classic with --classic, and booter with no --classic"
        )
    if name is not None and (folder is None or not name.strip()):
        raise PersonasError("--name takes a name for one bot, so give it with WHO and FOLDER")

    from personas.bot import export as folders
    from personas.bot.credit import Credit
    from personas.bot.java.classic import export_classic, jar_in
    from personas.bot.java.rumble import export_java, rumble_obstacles
    from personas.bot.session import warm_brain
    from personas.bot.team import export_team, team_folder

    credit = Credit(tuple(authors or ()), license, version, name_is_given=name is not None)
    parent = (folder or Path(who)).expanduser().resolve()
    ordered = {}
    if styles and share is not None and against is not None:
        ordered = to_order.fill(styles, share, against, archive, rounds=rounds, seed=seed, jobs=jobs)
    chosen = list(ordered) or _chosen(who, roster, styles, archive)
    personas = [persona.adjusted(settings, skill) for persona in chosen]
    personas = [replace(persona, name=name.strip()) if name else persona for persona in personas]
    source = None if melee is None else _melee_source(melee, archive)
    flown = [_with_melee_genes(persona, source, bool(team)).adjusted(settings) for persona in personas]
    kind = folders.Kind.CLASSIC if classic else folders.Kind.JAVA if java else folders.Kind.PLAIN
    # This refuses before anything is written.
    targets = [folders.target_folder(each, parent, kind, credit) for each in personas]
    kept = list(map(folders.earlier_version, personas, targets))
    teams = [team_folder(each) for each in targets if team and not classic]
    write = partial(export_classic, team=bool(team)) if classic else export_java if java else folders.export
    paths = [write(persona, parent, credit, each) for persona, each in zip(personas, flown, strict=True)]
    for path, place in zip(paths, teams, strict=False):
        export_team(path, place, for_rumble=team is TeamFormat.rumble)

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
        for bot, path in zip(bots, teams, strict=False):
            bot["team"] = str(path)
        for bot, each in zip(bots, ordered.values(), strict=False):
            bot |= to_order.as_json(each)
        print_json({"path": bots[0]["path"] if folder else str(parent), "bots": bots})
    elif ordered:
        to_order.show(list(ordered.values()))
        say(f"The bots are in {parent}.")
    else:
        for persona, path in zip(personas, paths, strict=True):
            say(f"{persona.name}{f' ({persona.role.label})' if persona.role else ''}: {jar_in(path) or path}")
        for path in teams:
            say(f"A team of two: {path}")

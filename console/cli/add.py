"""`personas add`: personas from elsewhere become candidates."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from console.cli.common import (
    DEFAULT_ARCHIVE,
    WHO_HELP,
    ArchiveOption,
    JsonOption,
    note,
    print_json,
    print_table,
    say,
    suggest,
)
from personas.errors import PersonasError

if TYPE_CHECKING:
    from archive_server.models import NewPersona


def register(app: typer.Typer) -> None:
    app.command()(add)


def add(
    who: Annotated[list[str] | None, typer.Argument(metavar="[WHO]...", help=WHO_HELP)] = None,
    skill: Annotated[
        str | None, typer.Option("--skill", metavar="SKILL", help="Add them all at weak, median or strong.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="ARCHIVE", help="Bring that archive's elites and styles.")
    ] = None,
    archive: ArchiveOption = DEFAULT_ARCHIVE,
    as_json: JsonOption = False,
) -> None:
    """Make candidates of your own personas, or of another archive's. A soak scores them first, like any other."""
    from archive_server.client import ArchiveClient
    from soak.who import as_candidate, resolve

    if not who and source is None:
        raise PersonasError("name the personas to add, or another archive with --from")
    if skill is not None and not who:
        raise PersonasError("--skill is for a WHO; those of another archive keep their own")
    personas = [resolve(each, archive).persona.adjusted(skill=skill) for each in who or []]
    named = [(persona.name, as_candidate(persona)) for persona in personas]
    named += [] if source is None else _best_of(source)
    with ArchiveClient.open(archive, create=True) as client:
        answers = client.add([candidate for _, candidate in named])
    added = {each.persona.id: (name, each) for (name, _), each in zip(named, answers, strict=True)}.values()
    if as_json:
        rows = [each.persona.model_dump(mode="json") | {"from": name, "scored": each.scored} for name, each in added]
        print_json({"personas": rows})
        return
    states = [(name, each.persona.name, "already scored" if each.scored else "waiting") for name, each in added]
    print_table(["from", f"in {client.location}", ""], states, left=3)
    if waiting := sum(not each.scored for _, each in added):
        say(f"{waiting} waiting to be scored. Until then, the role in a name is a guess.")
        suggest("to score them", "soak", "--minutes", 3, archive=archive)


def _best_of(location: str) -> list[tuple[str, "NewPersona"]]:
    from archive_server.client import ArchiveClient
    from archive_server.errors import NotFound
    from personas.roles import CELLS
    from soak.who import as_candidate, from_profile

    with ArchiveClient.open(location) as other:
        profiles = [other.profile(each.persona.id) for each in other.styles().personas]
        for cell in reversed(CELLS):
            with suppress(NotFound):
                profiles.insert(0, other.profile(str(cell)))
    found = []
    for profile in {each.persona.id: each for each in profiles}.values():
        try:
            found.append((profile.persona.name, as_candidate(from_profile(profile).persona, emitter="import")))
        except PersonasError as error:
            note(f"{profile.persona.name} is left out: {error}")
    if not found:
        raise PersonasError(f"{other.location} has no elite and no style to bring")
    return found

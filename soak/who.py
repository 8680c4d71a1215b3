"""Turns what a user types for WHO into a persona."""

from dataclasses import dataclass
from pathlib import Path

from archive_server.client import ArchiveClient
from archive_server.errors import NotFound
from archive_server.locations import is_url, path_of
from archive_server.models import NewPersona, Profile, StoredPersona
from archive_server.registry import cell_named, is_persona_name
from personas import persona_file
from personas.errors import PersonasError, suggestion
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import CELLS, Cell, Role, role_of
from soak.opponents.folder import BotFolder
from soak.opponents.stock import OPPONENTS, believed_preference
from soak.roster import starters


@dataclass(frozen=True)
class Who:
    persona: Persona
    stored: StoredPersona | None = None

    def reference(self) -> int | NewPersona:
        """How to name it to the archive, which takes in a genome that it does not know."""
        return self.stored.id if self.stored else as_candidate(self.persona)


def as_candidate(persona: Persona, emitter: str = "user") -> NewPersona:
    """Until its samples show a role, it goes by the one that it came with, or that its genes suggest."""
    target = persona.role or role_of(believed_preference(persona.genome), Role.TANK)
    return NewPersona(genome=persona.genome.to_json(), skill=persona.grid_skill, target=target, emitter=emitter)


def names_a_folder(who: str) -> bool:
    """A name wins over a folder of that name, which ./name reaches."""
    word = who.strip()
    is_name = word.casefold() in _built_in() or cell_named(word) or is_persona_name(word)
    return bool(word) and not is_name and path_of(who).is_dir()


def resolve_opponent(who: str, archive_location: str | Path) -> Persona | BotFolder:
    """For wherever a battle is fought."""
    if names_a_folder(who):
        return BotFolder.open(path_of(who))
    return resolve(who, archive_location).persona


def _built_in() -> dict[str, Persona]:
    return {"default": Persona(Genome())} | OPPONENTS


def resolve(who: str, archive_location: str | Path) -> Who:
    """Opens the archive only for a persona or a cell, and never creates it. A name wins over a file of that name."""
    word = who.strip()
    built_in = _built_in()
    if word.casefold() in built_in:
        return Who(built_in[word.casefold()])
    if cell := cell_named(word):
        return _holder_of(cell, archive_location)
    if is_persona_name(word):
        with ArchiveClient.open(archive_location) as archive:
            return from_profile(archive.profile(word))
    path = path_of(who)
    if word and path.is_dir():
        raise PersonasError(f"{who} is a folder, and this takes a persona; the commands that fight take bot folders")
    if word and path.exists():
        return Who(persona_file.load(path))
    if path.suffix or len(path.parts) > 1:
        raise PersonasError(f"there is no genome file {who!r}")
    known = [*built_in, *map(str, CELLS)]
    raise PersonasError(f"there is no persona, cell, opponent or genome file {who!r}{suggestion(word, known)}")


def from_profile(profile: Profile) -> Who:
    persona = profile.persona
    role = profile.standing.role if profile.standing else persona.target
    return Who(Persona(Genome.from_json(profile.genome), persona.skill, persona.name, role), persona)


def starter(cell: Cell) -> Who:
    if cell not in starters():
        raise NotFound(f"{cell} has no elite yet; run `personas soak`")
    return Who(Persona(starters()[cell], cell.skill, f"{cell.title} starter", cell.role))


def _holder_of(cell: Cell, location: str | Path) -> Who:
    """The cell's elite; while it has none, its elite of the latest epoch that had one, or else its starter."""
    if is_url(location) or path_of(location).exists():
        with ArchiveClient.open(location) as archive:
            for epoch in range(archive.overview().epoch, 0, -1):
                if elite := archive.overview(epoch).elites.get(cell):
                    return from_profile(archive.profile(elite.persona.id))
    return starter(cell)

"""Turns what a user types for WHO into a persona."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from archive_server.client import ArchiveClient
from archive_server.errors import NotFound
from archive_server.locations import is_url, path_of
from archive_server.models import NewPersona, Overview, Profile, StoredPersona
from archive_server.registry import cell_named, is_persona_name
from personas import persona_file
from personas.errors import PersonasError, suggestion
from personas.game.setup import GAMES, TWIN_DUEL, Game
from personas.genome import Genome
from personas.persona import Persona
from personas.roles import CELLS, Cell, Role, role_of
from soak.opponents import tuned_file
from soak.opponents.bout import Entrant
from soak.opponents.folder import BotFolder
from soak.opponents.ladder import is_jar, open_ladder
from soak.opponents.melee_stock import FIGHTERS
from soak.opponents.stock import BENCHMARK, OPPONENTS, believed_preference
from soak.roster import champion_cell, game_starter, starters

CHAMPION, STARTER, BENCHMARK_GROUP = "champion", "starter", "benchmark"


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


def is_name(who: str) -> bool:
    """A name wins over a file or a folder of that name, which ./name reaches."""
    word = who.strip().casefold()
    is_word = word in (CHAMPION, *_built_in()) or word.partition(":")[0].strip() == STARTER
    return bool(is_word or cell_named(word) or is_persona_name(word))


def names_a_folder(who: str) -> bool:
    return bool(who.strip()) and not is_name(who) and path_of(who).is_dir()


def spelled_out(opponents: Iterable[str]) -> list[str]:
    """For wherever several opponents are named: `benchmark` stands for all the benchmark opponents."""
    group = [each.name for each in BENCHMARK]
    return [name for who in opponents for name in (group if who.strip().casefold() == BENCHMARK_GROUP else [who])]


def resolve_opponent(who: str, archive_location: str | Path) -> Entrant:
    """For wherever a battle is fought."""
    if names_a_folder(who):
        return BotFolder.open(path_of(who))
    if is_jar(path_of(who)):
        return open_ladder([who])[0]
    if not is_name(who) and path_of(who).is_file():
        return tuned_file.load(path_of(who))
    return resolve(who, archive_location).persona


def _built_in() -> dict[str, Persona]:
    return {"default": Persona(Genome())} | OPPONENTS | FIGHTERS


def resolve(who: str, archive_location: str | Path) -> Who:
    """Opens the archive only for a persona or a cell, and never creates it. A name wins over a file of that name."""
    word = who.strip()
    built_in = _built_in()
    if word.casefold() in built_in:
        return Who(built_in[word.casefold()])
    first, colon, rest = (each.strip() for each in word.casefold().partition(":"))
    if first == STARTER:
        return starter(_starter_named(rest) if colon else champion_cell())
    if word.casefold() == CHAMPION:
        champions = (each.champion for each in _overviews(archive_location))
        return _first_stored(champions, archive_location) or starter(champion_cell())
    if cell := cell_named(word):
        elites = (each.elites[cell].persona.id for each in _overviews(archive_location) if cell in each.elites)
        return _first_stored(elites, archive_location) or starter(cell)
    if is_persona_name(word):
        with ArchiveClient.open(archive_location) as archive:
            return from_profile(archive.profile(word))
    path = path_of(who)
    if word and path.is_dir():
        raise PersonasError(f"{who} is a folder, and this takes a persona; the commands that fight take bot folders")
    if is_jar(path):
        raise PersonasError(f"{who} is a jar, and this takes a persona; the commands that fight take classic robots")
    if word and path.exists():
        return Who(persona_file.load(path))
    if path.suffix or len(path.parts) > 1:
        raise PersonasError(f"there is no {'genome file' if path.suffix == '.json' else 'file or folder'} {who!r}")
    if word.casefold() == BENCHMARK_GROUP:
        raise PersonasError(f"benchmark stands for {len(BENCHMARK)} opponents, so it goes with --against or --panel")
    known = [CHAMPION, STARTER, *built_in, *map(str, CELLS)]
    raise PersonasError(f"there is no persona, cell, opponent or genome file {who!r}{suggestion(word, known)}")


def from_profile(profile: Profile) -> Who:
    persona = profile.persona
    role = profile.standing.role if profile.standing else persona.target
    return Who(Persona(Genome.from_json(profile.genome), persona.skill, persona.name, role), persona)


def runnable(document: object) -> Genome | None:
    """None if another install bred it with a part of its own."""
    try:
        return Genome.from_json(document)
    except PersonasError:
        return None


def _starter_named(word: str) -> Cell | Game:
    games = GAMES | {"twin": TWIN_DUEL}
    if found := games.get(word.replace("_", "-")) or cell_named(word):
        return found
    hint = suggestion(word, [*games, *map(str, CELLS)])
    raise PersonasError(f"starter: takes a cell such as tank-strong, melee or twin-duel, not {word!r:.40}{hint}")


def starter(cell: Cell | Game) -> Who:
    if isinstance(cell, Game):
        return Who(Persona(game_starter(cell), name=f"{cell.name.capitalize()} starter"))
    if cell not in starters():
        raise NotFound(f"{cell} has no elite yet; run `personas soak`")
    return Who(Persona(starters()[cell], cell.skill, f"{cell.title} starter", cell.role))


def _overviews(location: str | Path) -> Iterator[Overview]:
    """The latest epoch's first; none if there is no archive."""
    if is_url(location) or path_of(location).exists():
        with ArchiveClient.open(location) as archive:
            yield (latest := archive.overview())
            yield from map(archive.overview, range(latest.epoch - 1, 0, -1))


def _first_stored(ids: Iterable[int | None], location: str | Path) -> Who | None:
    persona = next(filter(None, ids), None)
    return resolve(str(persona), location) if persona else None

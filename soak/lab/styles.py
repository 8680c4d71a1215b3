"""The most different personas of a style map, ready to fight. A set picked from a long soak ships with the package."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from archive_server.client import ArchiveClient
from archive_server.locations import is_url, path_of
from archive_server.style_map import StyleEntry
from personas import persona_file
from personas.game.measures import in_words
from personas.genome import Genome
from personas.persona import Persona
from soak.lab.variety import competent, most_different
from soak.who import from_profile


@dataclass(frozen=True)
class Style:
    persona: Persona
    measures: dict[str, float]
    score: float
    id: int | None = None  # in the archive; a shipped style has none

    @property
    def description(self) -> str:
        return in_words(self.measures)


def picked_styles(location: str | Path, count: int) -> list[Style]:
    """From the archive's map, or the shipped set where there is no map yet."""
    return _from_map(location, lambda entries, least: most_different(competent(entries, least), count))[:count]


def styles_of_each_mover(location: str | Path) -> list[Persona]:
    styles = _from_map(location, lambda entries, _: {e.persona.mover: e for e in competent(entries, 0)[::-1]}.values())
    return [each.persona for each in styles]


def _from_map(location: str | Path, choose: Callable[[list[StyleEntry], float], Iterable[StyleEntry]]) -> list[Style]:
    if is_url(location) or path_of(location).exists():
        with ArchiveClient.open(location) as archive:
            entries = (whole := archive.styles()).personas
            while chosen := list(choose(entries, whole.competent)):
                if not (unable := [each for each in chosen if not _can_fight(archive, each)]):
                    return [_style(archive, each) for each in chosen]
                entries = [each for each in entries if each not in unable]
    return shipped_styles()


def _can_fight(archive: ArchiveClient, entry: StyleEntry) -> bool:
    """It may run a user's part that is not loaded."""
    return not Genome.for_display(archive.profile(entry.persona.id).genome).lacks


def _style(archive: ArchiveClient, entry: StyleEntry) -> Style:
    assert entry.standing.shown, "a niche's holder has a held-out block"
    persona = from_profile(archive.profile(entry.persona.id)).persona
    return Style(persona, entry.standing.measures, entry.standing.shown.mean, entry.persona.id)


@cache
def shipped_styles() -> list[Style]:
    shipped = json.loads((files("soak") / "styles.json").read_text(encoding="utf-8"))["personas"]
    return [Style(persona_file.from_document(each["persona"]), each["measures"], each["score"]) for each in shipped]

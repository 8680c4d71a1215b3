"""Picks the most different personas of a style map. A set picked from a long soak ships with the package."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from archive_server.client import ArchiveClient
from archive_server.locations import is_url, path_of
from archive_server.style_map import StyleEntry
from personas import persona_file
from personas.game.measures import CROWD_MEASURES, MEASURES, in_words
from personas.genome import Genome
from personas.persona import Persona
from soak.who import from_profile

_SAME_MOVER = 0.5  # two of one mover look more alike than their measures say


@dataclass(frozen=True)
class Style:
    persona: Persona
    measures: dict[str, float]
    score: float
    id: int | None = None  # in the archive; a shipped style has none

    @property
    def description(self) -> str:
        return in_words(self.measures)


def competent(entries: Sequence[StyleEntry], at_least: float) -> list[StyleEntry]:
    """Best first. A score that is shown under the bar would puzzle, so both kinds must clear it."""
    able = [
        each
        for each in entries
        if each.standing.shown and min(each.standing.mean, each.standing.shown.mean) >= at_least
    ]
    return sorted(able, key=lambda each: -each.standing.floor)


def gaps_between(measures: Sequence[Mapping[str, float]], movers: Sequence[str]) -> np.ndarray:
    """How differently each two personas move, from 0 to 2."""
    crowd = {name: each for name, each in CROWD_MEASURES.items() if name in measures[0]}
    movement = [each for name, each in (MEASURES | crowd).items() if name != "power"]
    places = np.array([[each.position(own.get(each.name, 0)) for each in movement] for own in measures])
    differences = np.abs(places[:, np.newaxis] - places).clip(max=1)
    alike = np.array(movers)[:, np.newaxis] == np.array(movers)
    return (differences.max(axis=2) + differences.mean(axis=2)) * np.where(alike, _SAME_MOVER, 1)


def most_different(able: Sequence[StyleEntry], count: int) -> list[StyleEntry]:
    """The first, and then each time the one that is least like any already chosen."""
    if len(able) <= count or count == 1:
        return list(able[:count])
    gaps = gaps_between([each.standing.measures for each in able], [each.persona.mover for each in able])
    chosen = [0]
    while len(chosen) < count:
        nearest = gaps[:, chosen].min(axis=1)
        nearest[chosen] = -1
        chosen.append(int(nearest.argmax()))
    return [able[index] for index in chosen]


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

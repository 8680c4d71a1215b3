"""Which personas of a style map are competent, and which differ most. It needs no brain, and so is quick to import."""

from collections.abc import Mapping, Sequence

import numpy as np

from archive_server.style_map import StyleEntry
from personas.game.measures import CROWD_MEASURES, MEASURES

_SAME_MOVER = 0.5  # two of one mover look more alike than their measures say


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

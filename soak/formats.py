"""What an epoch of each game has, until the user chooses otherwise."""

from collections.abc import Mapping
from typing import NamedTuple

from archive_server.epoch_spec import Axis, StyleSpec
from archive_server.models import GeneValue
from archive_server.promotion import Rules
from personas.game.measures import CROWD_MEASURES, MEASURES
from personas.game.setup import DUEL, MELEE, TWIN_DUEL, Game

DEFAULT_AXES = {"distance": 5, "speed": 4, "reversals": 4, "radial": 3}
# The corner sitter, the brawler and the scavenger each lie at the end of one.
_CROWD_AXES = {"corner_distance": 4, "attention": 4, "prey_energy": 3, "speed": 3}


class Format(NamedTuple):
    rounds: int
    axes: Mapping[str, int]
    rules: Rules
    doubt: float
    competent: float

    def styles(self, jury: list[str], axes: list[Axis] | None) -> StyleSpec:
        axes = axes or [axis_of(*each) for each in self.axes.items()]
        return StyleSpec(axes=axes, jury=jury, doubt=self.doubt, competent=self.competent)


# A melee's shares are a fifth of a duel's, as are the gaps between them. Nine enemies leave less choice of distance.
_MELEE_RULES = Rules(lead=0.005, ladder_lead=0.002, far_weaker=0.015, distance_margin=25, power_margin=0.25)
# A melee's rounds cost ten times a duel's.
FORMATS: dict[Game, Format] = {
    DUEL: Format(10, DEFAULT_AXES, Rules(), doubt=0.03, competent=0.6),
    MELEE: Format(5, _CROWD_AXES, _MELEE_RULES, doubt=0.008, competent=0.12),
    TWIN_DUEL: Format(10, _CROWD_AXES, Rules(lead=0.015), doubt=0.03, competent=0.6),
}


def axis_of(measure: str, bins: int) -> Axis:
    known = (MEASURES | CROWD_MEASURES)[measure]
    return Axis(measure=measure, low=known.low, high=known.high, bins=bins)


# A raised shield stands still and fires the lightest shots, which would hide a persona's role and style.
ROLE_GENES: dict[str, GeneValue] = {"shield": "off"}

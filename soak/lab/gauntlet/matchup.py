"""A bot's battles against one opponent, beside those of stand-ins that show what a cure could reach."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from archive_server.gauntlets import GauntletRow
from personas.game.battle import BattleResult
from personas.genome import Genome
from personas.persona import Persona
from soak.formats import ROLE_GENES
from soak.lab.gauntlet.attrition import Attrition, log_odds
from soak.lab.gauntlet.evidence import Evidence, StudiedResult
from soak.roster import champion_cell, starters

PLAIN, PLAIN_FROM_AFAR, BEST = "plain", "plain from afar", "best"
FAR = 620  # px
_STEADY_POWER = {
    "power_boost": 0,
    "power_taper": 0,
    "power_confidence": 0,
    "power_low_energy": 1,
    "power_steps": "off",
    "thrift": "off",
}


def stand_ins(result: BattleResult) -> dict[str, Persona]:
    """They keep the first side's range and fire its power, so that their hit rates can stand beside its own."""
    side, best = result.sides[0], starters()[champion_cell()]
    unbent = {name: 0 for name in best if name.startswith(("power_by_", "distance_by_"))}
    alike = _STEADY_POWER | unbent | {"power": side.mean_power or 2, "distance": side.mean_distance}
    plain = Genome({"gun": "guess-factor", "mover": "orbit"} | alike)
    genomes = {
        PLAIN: plain,
        PLAIN_FROM_AFAR: plain.replace({"distance": max(FAR, side.mean_distance)}),
        BEST: best.replace(alike | ROLE_GENES),
    }
    return {name: Persona(genome, name=f"the {name} stand-in") for name, genome in genomes.items()}


@dataclass(frozen=True, eq=False)
class Exchange:
    row: GauntletRow
    opponent: Persona
    results: Sequence[BattleResult]
    stand_ins: Mapping[str, Sequence[BattleResult]]  # one that has not yet fought is missing

    @cached_property
    def evidence(self) -> Evidence:
        return sum((each.evidence for each in self.results if isinstance(each, StudiedResult)), Evidence())

    @cached_property
    def fought(self) -> Attrition:
        return Attrition.of(self.results, self.evidence.wall_energy / max(self.evidence.turns, 1))

    @property
    def distance(self) -> float:
        return fmean(result.sides[0].mean_distance for result in self.results)

    def stand_in(self, name: str) -> Attrition:
        """The bot's own figures, which promise no gain, while the stand-in has none."""
        return Attrition.of(self.stand_ins[name]) if self.stand_ins.get(name) else self.fought

    def gain_by_gun_of(self, name: str) -> float:
        own, other = self.fought.own, self.stand_in(name).own
        return self.fought.gain(own=own.hitting(own.chance * other.over_chance) if own.shots else other)

    def gain_by_movement_of(self, name: str) -> float:
        enemy = self.fought.enemy
        return self.fought.gain(enemy=enemy.hitting(enemy.chance * self.stand_in(name).enemy.over_chance))

    def gain_from_afar(self) -> float:
        """As much as the plain stand-in gains. Too much changes with the range for the model to follow."""
        near, far = (log_odds(self.stand_in(name).share) for name in (PLAIN, PLAIN_FROM_AFAR))
        return self.fought.gain_by_log_odds(far - near)

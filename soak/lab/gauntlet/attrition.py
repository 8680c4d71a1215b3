"""What a change in a bot's shooting would do to its share, by a model of a round as a contest of two energies.

Each side loses energy at a steady rate, by firing, being hit and crashing, and regains some by hitting. The first to
run out loses the round. Luck makes each side's hits in a round vary about their mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import asin, atan, exp, log
from statistics import NormalDist, fmean
from typing import Self

import numpy as np

from personas.game.battle import BattleResult
from personas.game.rules import BOT_RADIUS, MAX_SPEED, bullet_damage, bullet_speed, gun_heat_after

_ENERGY = 100.0
_FOR_SURVIVING = 60.0  # points, with the last survivor's bonus
_KILL_BONUS = 0.2
_BAND_MIDDLES = (65, 150, 250, 375, 560)  # px
_SUREST = 0.98
_EDGE = 0.005  # keeps a share of 0 or 1 from being beyond all change
_LUCK = np.array([NormalDist().inv_cdf((step + 0.5) / 41) for step in range(41)])


def log_odds(share: float) -> float:
    return log((share + _EDGE) / (1 - share + _EDGE))


def blind_chance(distance: float, power: float) -> float:
    """That a shot anywhere within the target's reach hits it."""
    return min(atan(BOT_RADIUS / distance) / asin(MAX_SPEED / bullet_speed(power)), _SUREST)


@dataclass(frozen=True)
class Shooter:
    """One side over some battles. Rates are by the turn."""

    shots: float
    power: float
    hit_rate: float
    chance: float  # the hit rate that blind shots would have had from the same ranges
    damage: float  # of a hit
    crashes: float  # energy lost to walls
    ramming: float  # points

    @classmethod
    def of(cls, results: Sequence[BattleResult], side: int) -> Self:
        sides, turns = [result.sides[side] for result in results], sum(result.turns for result in results)
        shots, hits = sum(each.shots for each in sides), sum(each.hits for each in sides)
        power = sum(each.mean_power * each.shots for each in sides) / shots if shots else 1.0
        bands = (pair for each in sides for pair in zip(each.shots_by_band, _BAND_MIDDLES, strict=True))
        chance = sum(count * blind_chance(middle, power) for count, middle in bands) / shots if shots else 1.0
        damage = sum(each.damage for each in sides) / hits if hits else bullet_damage(power)
        ramming = sum(each.points.ram_damage for each in sides) / turns
        return cls(shots / turns, power, hits / max(shots, 1), chance, damage, 0.0, ramming)

    @property
    def over_chance(self) -> float:
        """How many times as often as chance it hits."""
        return self.hit_rate / self.chance

    def hitting(self, hit_rate: float) -> Self:
        return replace(self, hit_rate=min(hit_rate, _SUREST))

    def at_power(self, power: float) -> Self:
        """A faster bullet leaves the target less room, and a lighter one cools sooner."""
        odds = self.hit_rate / (1 - self.hit_rate + _EDGE) * bullet_speed(power) / bullet_speed(self.power)
        shots = self.shots * gun_heat_after(self.power) / gun_heat_after(power)
        return replace(self, shots=shots, power=power, damage=bullet_damage(power)).hitting(odds / (1 + odds))


@dataclass(frozen=True)
class Attrition:
    own: Shooter
    enemy: Shooter
    turns: float  # of a round as it was fought
    share: float  # as it was fought

    @classmethod
    def of(cls, results: Sequence[BattleResult], wall_energy: float = 0.0) -> Self:
        """`wall_energy` is what the first side loses to walls in a turn."""
        turns = sum(result.turns for result in results) / sum(result.rounds for result in results)
        own, enemy = replace(Shooter.of(results, 0), crashes=wall_energy), Shooter.of(results, 1)
        return cls(own, enemy, turns, fmean(result.share for result in results))

    def gain(self, own: Shooter | None = None, enemy: Shooter | None = None) -> float:
        """In share, had the sides been these. The model gives the change in log odds, and the real share the level."""
        after, before = self._share(own or self.own, enemy or self.enemy), self._share(self.own, self.enemy)
        return self.gain_by_log_odds(log_odds(after) - log_odds(before))

    def gain_by_log_odds(self, change: float) -> float:
        level = log_odds(self.share)
        return 1 / (1 + exp(-level - change)) - 1 / (1 + exp(-level))

    def _share(self, own: Shooter, enemy: Shooter) -> float:
        sides = own, enemy
        hits = [self._hits(own)[:, np.newaxis], self._hits(enemy)]
        collisions = (own.ramming + enemy.ramming) / 2
        drains = [
            side.shots * side.power + side.crashes + collisions + taken * other.damage - landed * _regained(side)
            for side, other, landed, taken in zip(sides, sides[::-1], hits, hits[::-1], strict=True)
        ]
        turns = _ENERGY / np.maximum(np.maximum(*drains), 1e-3)
        # Soft, so that a small change is not lost between two steps of luck.
        wins = 0.5 + 0.5 * np.tanh((drains[1] - drains[0]) * turns / 5)
        scores = [
            (turns * (landed * side.damage * (1 + _KILL_BONUS * won) + side.ramming) + _FOR_SURVIVING * won).mean()
            for side, landed, won in zip(sides, hits, (wins, 1 - wins), strict=True)
        ]
        return float(scores[0] / sum(scores))

    def _hits(self, side: Shooter) -> np.ndarray:
        """In a turn, at each step of luck."""
        rate = side.shots * side.hit_rate
        spread = log(1 + (1 - side.hit_rate) / max(rate * self.turns, 1)) ** 0.5
        return rate * np.exp(spread * _LUCK - spread**2 / 2)


def _regained(side: Shooter) -> float:
    """By a hit: three times the power of a bullet that does its usual damage."""
    return 3 * min(side.damage / 4, (side.damage + 2) / 6)

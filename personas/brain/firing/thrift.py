"""Thrift: firing less than the power policy would, when that should score better.

Below a hit rate of about one in eight, a shot costs the shooter more energy than its target, and a round against a
good dodger goes to whoever spends less. So play the rest of the round forward at each power, as two steady drains of
energy with the luck of hits on top, and weigh the damage dealt against the chance of surviving.
"""

from math import sqrt

from personas.brain.policy import policy_genes
from personas.brain.tracking.threats import THREATS
from personas.game.rules import (
    CLASSIC,
    ENERGY_PER_POWER_HIT,
    MIN_POWER,
    REFERENCE_SPEED,
    bullet_damage,
    bullet_speed,
    gun_heat_after,
)
from personas.genes import Part, number
from personas.jit import Record, kernel
from personas.maths import clamp, rough_exp

SURVIVAL_POINTS = 60.0
KILL_BONUS = 0.2
_LOGISTIC_FIT = 1.7  # scales the logistic curve to the normal distribution
_CANDIDATES = (0.1, 0.25, 0.49, 0.99, 1.49, 1.99, 2.49)  # a gun cools in whole turns, so each is the most for its wait

THRIFT = Part(
    name="thrift",
    help="Fires lighter than the power policy would when saving energy is likelier to win the round.",
    genes=(
        number("thrift_floor", 0.1, 0.1, 3, "", "Thrift picks no power below this."),
        number("thrift_greed", 1, 0.2, 5, "", "What damage dealt is worth, beside its points."),
        number("thrift_doubt", 0.8, 0.3, 3, "", "How much luck to expect in the rest of the round."),
        *policy_genes("greed", "Be less thrifty", "dodging", "light", "lead"),
        *policy_genes("floor", "Raise thrift's floor", "light", "lead"),
    ),
    idle={"thrift_floor": 3, "floor_by_light": 0, "floor_by_lead": 0},
    uses=(THREATS,),
)


@kernel
def turns_per_shot(setup: Record, power: float) -> float:
    """On average over nearby powers. A classic gun cools on the turn that it fires."""
    return gun_heat_after(power) / setup.gun_cooling + (0.5 if CLASSIC else 1.5)


@kernel
def _flows(brain: Record, power: float, hit_rate: float) -> tuple[float, float, float]:
    """For a gun, per turn: the energy spent, the damage dealt, and the variance of their difference."""
    shots = 1.0 / turns_per_shot(brain.setup, power)
    swing = bullet_damage(power) + ENERGY_PER_POWER_HIT * power
    spent = power * (1.0 - ENERGY_PER_POWER_HIT * hit_rate)
    return shots * spent, shots * hit_rate * bullet_damage(power), shots * hit_rate * (1.0 - hit_rate) * swing * swing


@kernel
def _outlook(brain: Record, power: float, hit_rate: float, their_hit_rate: float) -> float:
    mine, theirs = brain.me.energy, max(0.0, brain.power.enemy_energy)
    spent, dealt, variance = _flows(brain, power, min(1.0, hit_rate * bullet_speed(power) / REFERENCE_SPEED))
    their_spent, taken, their_variance = _flows(brain, brain.threats.last_power, their_hit_rate)
    my_drain, their_drain = max(1e-4, spent + taken), max(1e-4, their_spent + dealt)
    turns = min(mine / my_drain, theirs / their_drain)
    lead = (mine - my_drain * turns) - (theirs - their_drain * turns)
    # The enemy will save energy too when it runs low, which adds doubt of its own.
    spread = brain.genes.thrift_doubt * sqrt(turns * (variance + their_variance) + 0.01 * theirs * theirs + 0.1)
    win = 1.0 / (1.0 + rough_exp(-_LOGISTIC_FIT * lead / spread))
    my_points = win * SURVIVAL_POINTS + brain.policy.greed * dealt * turns * (1.0 + KILL_BONUS * win)
    their_points = (1.0 - win) * SURVIVAL_POINTS + taken * turns * (1.0 + KILL_BONUS * (1.0 - win))
    return (my_points + brain.power.points) / (my_points + their_points + brain.power.points + brain.power.their_points)


@kernel
def thrifty_power(brain: Record, most: float, hit_rate: float) -> float:
    """`hit_rate` is ours for a bullet of the reference speed."""
    threats = brain.threats
    their_hit_rate = clamp((threats.hits + 1.5) / (threats.shots + 20.0), 0.0, 1.0)
    best, best_outlook = most, _outlook(brain, max(most, MIN_POWER), hit_rate, their_hit_rate)
    for power in _CANDIDATES:
        if brain.policy.floor <= power < most:
            outlook = _outlook(brain, power, hit_rate, their_hit_rate)
            if outlook > best_outlook:
                best, best_outlook = power, outlook
    return best

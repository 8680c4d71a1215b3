"""Guns that extrapolate what the enemy is doing now, and learn nothing."""

from personas.brain.learning.prediction import extrapolate
from personas.brain.waves import lead_for
from personas.genes import Gun, number
from personas.jit import Record, kernel


@kernel
def _aim_head_on(brain: Record, wave: Record) -> float:
    return 0.0


@kernel
def _aim_linear(brain: Record, wave: Record) -> float:
    return brain.genes.linear_gain * lead_for(wave, extrapolate(wave, brain.enemy, brain.turn, 0.0, brain.setup))


@kernel
def _aim_circular(brain: Record, wave: Record) -> float:
    spin = brain.genes.circular_curve * brain.enemy.spin
    return lead_for(wave, extrapolate(wave, brain.enemy, brain.turn, spin, brain.setup))


HEAD_ON = Gun(name="head-on", help="Fires at where the enemy is.", aim=_aim_head_on)
LINEAR = Gun(
    name="linear",
    help="Supposes that the enemy keeps its speed and heading, until a wall stops it.",
    genes=(number("linear_gain", 1, 0.2, 1.2, "", "The part of the linear lead to take."),),
    aim=_aim_linear,
)
CIRCULAR = Gun(
    name="circular",
    help="Supposes that the enemy keeps its speed and its rate of turn.",
    genes=(number("circular_curve", 1, 0.2, 1.2, "", "The part of the enemy's rate of turn to carry forward."),),
    aim=_aim_circular,
)

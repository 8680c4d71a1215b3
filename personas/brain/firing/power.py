"""How hard to fire."""

from personas.brain.firing.steps import halfway_above, nearest_step
from personas.brain.firing.thrift import SURVIVAL_POINTS, THRIFT, thrifty_power
from personas.brain.policy import blind_chance, policy_genes
from personas.game.rules import MAX_POWER, MIN_POWER, REFERENCE_SPEED, bullet_damage, bullet_speed
from personas.genes import Part, number, toggle
from personas.jit import Record, kernel, record
from personas.maths import clamp
from personas.senses import BULLET_HIT_ENEMY, BULLET_HIT_ME

RESERVE = 0.1  # never fired, so that a shot cannot disable us
_PRIOR_HITS = 3.0
_BOOST_RAMP = 0.1  # of hit rate, from no boost to all of it

POWER = Part(
    name="power",
    help="Picks each shot's power by range, both energies and hit rate, and never more than a kill needs.",
    genes=(
        number("power", 1.95, 0.1, 3, "", "The usual bullet power."),
        number("power_boost", 1.1, 0, 2, "", "Power added when a hit is likely."),
        number("power_boost_rate", 0.22, 0.08, 0.6, "", "The expected hit rate at which the boost begins."),
        number("power_taper", 0.1, 0, 0.5, "", "Power taken off for each 100 px beyond 450."),
        number("power_confidence", 0.2, 0, 1.5, "", "Power added for each 30 of energy that we lead by, or taken off."),
        number("power_low_energy", 10, 1, 80, "energy", "Below this energy, unlikely shots shrink with it."),
        toggle("power_steps", "off", "Round to 0.45, 0.95 and so on, which waste no cooling and mislead many surfers."),
        toggle("thrift", "on", "Fire lighter still when saving energy is likelier to win the round."),
        *policy_genes("power", "Fire heavier", "closing", "crowding", "hitting", "dodging", "light"),
    ),
    state=record(hits="f8", blind_hits="f8", enemy_energy="f8", points="f8", their_points="f8"),
    may_use={"thrift": THRIFT},
)


@kernel
def hit_rate(brain: Record) -> float:
    """Expected at the present distance, from how far we have beaten chance so far."""
    skill = (brain.power.hits + _PRIOR_HITS) / (brain.power.blind_hits + _PRIOR_HITS)
    return min(1.0, skill * blind_chance(brain.distance))


@kernel
def count_shots(brain: Record) -> None:
    senses, power = brain.senses, brain.power
    if senses.scanned:
        power.enemy_energy = senses.scan.energy
    if senses.fired and not brain.shield.up:
        power.blind_hits += blind_chance(brain.distance) * bullet_speed(senses.shot.power) / REFERENCE_SPEED
    for index in range(senses.impact_count):
        impact = senses.impacts[index]
        damage = bullet_damage(impact.bullet.power)
        if impact.kind == BULLET_HIT_ENEMY:
            power.hits += not brain.shield.up
            power.enemy_energy -= damage
            power.points += damage + (SURVIVAL_POINTS if power.enemy_energy < 0.0 else 0.0)
        elif impact.kind == BULLET_HIT_ME:
            power.their_points += damage + (SURVIVAL_POINTS if senses.energy < 0.0 else 0.0)


@kernel
def kill_power(energy: float) -> float:
    """A bot dies only below zero."""
    return max(MIN_POWER, (energy / 4.0 if energy < 4.0 else (energy + 2.0) / 6.0) + 0.001)


@kernel
def affordable(brain: Record, power: float) -> float:
    """The power cut to what a kill needs and what we can spare; below MIN_POWER, that is no shot."""
    kill = kill_power(brain.power.enemy_energy)
    return min(power, halfway_above(kill) if brain.genes.power_steps else kill, brain.me.energy - RESERVE)


@kernel
def _wanted_power(brain: Record) -> float:
    genes, energy = brain.genes, brain.me.energy
    if brain.shield.up:
        return clamp(affordable(brain, genes.shield_power), MIN_POWER, MAX_POWER)
    likely = clamp((hit_rate(brain) - genes.power_boost_rate) / _BOOST_RAMP, 0.0, 1.0)
    power = genes.power - genes.power_taper * max(0.0, brain.distance - 450.0) * (1 / 100)
    power += genes.power_confidence * clamp((energy - brain.power.enemy_energy) * (1 / 30), -1.0, 1.0)
    power *= min(1.0, energy / genes.power_low_energy)
    power += likely * (max(genes.power, power) + genes.power_boost - power)
    power = clamp(affordable(brain, power + brain.policy.extra_power), MIN_POWER, MAX_POWER)
    return thrifty_power(brain, power, hit_rate(brain)) if genes.thrift else power


@kernel
def choose_power(brain: Record) -> float:
    power = _wanted_power(brain)
    if not brain.genes.power_steps:
        return power
    kills = power >= kill_power(brain.power.enemy_energy)
    return max(affordable(brain, halfway_above(power) if kills else nearest_step(power)), MIN_POWER)

"""Ramming, which overrides the mover for a while when one of its triggers holds."""

from personas.brain.firing.power import hit_rate
from personas.brain.movers.steering import drive_along
from personas.brain.policy import policy_genes
from personas.brain.tracking.threats import count_incoming
from personas.game.rules import MAX_SPEED, MIN_POWER, RAM_DAMAGE, bullet_damage
from personas.genes import Part, number, toggle, whole
from personas.jit import Record, kernel, record
from personas.maths import length
from personas.senses import BULLET_HIT_ME

_DAMAGE_WINDOW = 15.0  # turns
_DESPERATE_ENERGY = 5.0
_DESPERATE_RANGE = 150.0
_PLAN_RANGE = 250.0
_PLAN_LEAD = 20.0

RAMMING = Part(
    name="ramming",
    help="Charges the enemy when a trigger holds; gives up under fire or after a while, and then waits.",
    genes=(
        toggle("ram_finisher", "on", "Ram an enemy that is nearly dead and weaker than we are."),
        number("ram_finisher_energy", 0.1, 0.05, 30, "energy", "Nearly dead is below this.", ram_finisher="on"),
        number("ram_finisher_range", 700, 80, 900, "px", "Finish only from nearer than this.", ram_finisher="on"),
        toggle("ram_desperation", "on", "Ram at close range when both bots are nearly dead."),
        toggle("ram_opportunity", "off", "Ram when near and well ahead in energy."),
        number("ram_opportunity_range", 200, 60, 400, "px", "Near is within this.", ram_opportunity="on"),
        number("ram_opportunity_lead", 15, 0, 60, "energy", "Well ahead is by this much.", ram_opportunity="on"),
        toggle("ram_plan", "off", "Ram when near and ahead in energy but the gun is failing."),
        number("ram_plan_hit_rate", 0.15, 0.02, 0.5, "", "A gun fails below this hit rate.", ram_plan="on"),
        number("ram_abort_damage", 2.0, 0.1, 4, "energy/turn", "Give up when taking damage faster than this."),
        whole("ram_duration", 120, 10, 200, "turns", "Give up after this long."),
        whole("ram_cooldown", 30, 0, 120, "turns", "The wait after giving up."),
        *policy_genes("ram", "Ram from farther off", "closing", "dodging", "lead"),
    ),
    state=record(turns="i8", rest_until="i8", damage_rate="f8", hold_fire="?"),
)


@kernel
def charge(brain: Record) -> None:
    """Drives at where the enemy will soon be."""
    enemy, me = brain.enemy, brain.me
    ahead = min(brain.distance / (2.0 * MAX_SPEED), 12.0) * enemy.speed
    dx, dy = enemy.x + enemy.cos * ahead - me.x, enemy.y + enemy.sin * ahead - me.y
    distance = length(dx, dy) + 1e-9
    drive_along(brain, dx / distance, dy / distance, MAX_SPEED)


@kernel
def _is_triggered(brain: Record) -> bool:
    genes, mine, theirs = brain.genes, brain.me.energy, brain.power.enemy_energy
    # The policy stretches or shrinks every trigger's range, and needs no other trigger within its own reach.
    distance = brain.distance - brain.policy.ram_reach
    # A collision costs us as much as the enemy.
    if mine <= theirs or mine <= RAM_DAMAGE:
        return False
    if genes.ram_finisher and theirs < genes.ram_finisher_energy and distance < genes.ram_finisher_range:
        # An enemy that cannot fire again can wait until its last bullets have passed.
        return theirs > MIN_POWER or count_incoming(brain) == 0
    if distance < 0.0 or (genes.ram_desperation and mine < _DESPERATE_ENERGY and distance < _DESPERATE_RANGE):
        return True
    lead = mine - theirs
    if genes.ram_opportunity and lead > genes.ram_opportunity_lead and distance < genes.ram_opportunity_range:
        return True
    return (
        genes.ram_plan != 0
        and lead > _PLAN_LEAD
        and distance < _PLAN_RANGE
        and hit_rate(brain) < genes.ram_plan_hit_rate
    )


@kernel
def consider_ramming(brain: Record) -> None:
    ramming, senses, genes = brain.ramming, brain.senses, brain.genes
    if brain.first_sight:
        ramming.turns = ramming.rest_until = 0
        ramming.damage_rate = 0.0
    ramming.damage_rate *= 1.0 - 1.0 / _DAMAGE_WINDOW
    for index in range(senses.impact_count):
        if senses.impacts[index].kind == BULLET_HIT_ME:
            ramming.damage_rate += bullet_damage(senses.impacts[index].bullet.power) / _DAMAGE_WINDOW
    ramming.hold_fire = False
    if brain.turn < ramming.rest_until or not _is_triggered(brain):
        ramming.turns = 0
    elif ramming.turns >= genes.ram_duration or (ramming.turns > 0 and ramming.damage_rate > genes.ram_abort_damage):
        ramming.turns = 0
        ramming.rest_until = brain.turn + genes.ram_cooldown
    else:
        ramming.turns += 1
        # A kill by ramming scores more than one by a bullet, and a disabled enemy cannot get away.
        ramming.hold_fire = brain.power.enemy_energy < MIN_POWER
        charge(brain)

"""The policy: how distance, escape, power, thrift and ramming change with the kind of enemy.

Each is a weighted sum of signs. A sign is about 0 in an even duel at range, and about 1 against the kind of enemy that
it detects, so a weight can cure one match and leave the others alone. With every weight at 0 the policy does nothing.
"""

from personas.game.rules import MAX_POWER, MAX_SPEED, MIN_POWER, REFERENCE_SPEED, bullet_speed
from personas.genes import Gene, Part, number
from personas.jit import Record, kernel, record
from personas.maths import clamp
from personas.senses import BULLET_HIT_ME

_SIGNS = {
    "closing": "an enemy that keeps driving at us",
    "crowding": "an enemy within 300 px",
    "hitting": "an enemy that we hit more often than chance",
    "dodging": "an enemy that hits us less often than chance",
    "light": "an enemy that fires light",
    "lead": "a lead in energy",
}
_STRIDE = 4  # turns between updates
_CLOSING_MEMORY = 400.0  # turns
_CLOSING_DOUBT = 10.0  # turns
_PRIOR_HITS = 3.0
_POWER_MEMORY = 12.0  # shots
_USUAL_POWER = 1.8

POLICY = Part(
    name="policy",
    help="Reads what kind of enemy this is, for the genes named `*_by_*`.",
    state=record(
        watched="f8",  # turns
        approach="f8",  # the enemy's mean speed towards us
        their_energy="f8",
        their_lightness="f8",  # the usual power less theirs
        their_hits="f8",
        their_blind_hits="f8",
        signs=record(**dict.fromkeys(_SIGNS, "f8")),
        distance="f8",  # what the parts go by, from here on
        escape="f8",
        extra_power="f8",
        greed="f8",
        floor="f8",
        ram_reach="f8",
        shelter="f8",
    ),
)


def policy_genes(output: str, effect: str, *signs: str, **needs: str) -> tuple[Gene, ...]:
    """An output's weights. They belong to the part that heeds it, and so are active just when that part is."""
    return tuple(
        number(f"{output}_by_{sign}", 0, -1, 1, "", f"{effect} for {_SIGNS[sign]}.", **needs) for sign in signs
    )


@kernel
def blind_chance(distance: float) -> float:
    """About how often a shot anywhere in the escape range hits."""
    return min(1.0, 45.0 / distance)


@kernel
def _watch(brain: Record) -> None:
    """Not every brain tracks threats, so this takes any fitting drop in energy for a shot."""
    policy, senses = brain.policy, brain.senses
    if senses.scanned:
        policy.watched = min(policy.watched + 1.0, _CLOSING_MEMORY)
        policy.approach -= (brain.enemy.retreat + policy.approach) / (policy.watched + _CLOSING_DOUBT)
        drop = policy.their_energy - senses.scan.energy
        if MIN_POWER - 1e-6 < drop < MAX_POWER + 1e-6 and not senses.hit_bot and not brain.first_sight:
            policy.their_lightness += (_USUAL_POWER - drop - policy.their_lightness) * (1 / _POWER_MEMORY)
            policy.their_blind_hits += blind_chance(brain.distance) * bullet_speed(drop) * (1 / REFERENCE_SPEED)
    policy.their_energy = brain.power.enemy_energy
    for index in range(senses.impact_count):
        policy.their_hits += senses.impacts[index].kind == BULLET_HIT_ME


@kernel
def _onset(value: float) -> float:
    """From 0 to 1, and slow to leave 0, so that what ordinary enemies do counts for next to nothing."""
    part = clamp(value, 0.0, 1.0)
    return part * part


@kernel
def _either_way(value: float) -> float:
    return _onset(value) - _onset(-value)


@kernel
def _read_signs(brain: Record) -> None:
    policy, power, signs = brain.policy, brain.power, brain.policy.signs
    signs.closing = _onset(policy.approach * (2 / MAX_SPEED) - 0.2)
    signs.crowding = _onset((300.0 - brain.distance) * (1 / 200))
    signs.hitting = _onset((power.hits + _PRIOR_HITS) / (power.blind_hits + _PRIOR_HITS) - 1.0)
    signs.dodging = _onset(1.0 - (policy.their_hits + _PRIOR_HITS) / (policy.their_blind_hits + _PRIOR_HITS))
    signs.light = _either_way(policy.their_lightness * (1 / _USUAL_POWER))
    signs.lead = _either_way((brain.me.energy - power.enemy_energy) * (1 / 60))


@kernel
def _multiplier(amount: float) -> float:
    """Like exp(amount) near 0, and exactly 1 there."""
    return 1.0 + amount if amount >= 0.0 else 1.0 / (1.0 - amount)


@kernel
def adapt(brain: Record) -> None:
    _watch(brain)
    if brain.turn % _STRIDE and not brain.first_sight:
        return
    _read_signs(brain)
    policy, genes, signs = brain.policy, brain.genes, brain.policy.signs
    policy.distance = genes.distance * _multiplier(
        2.0 * genes.distance_by_closing * signs.closing
        + genes.distance_by_hitting * signs.hitting
        + genes.distance_by_dodging * signs.dodging
        + genes.distance_by_light * signs.light
        + genes.distance_by_lead * signs.lead
    )
    policy.escape = _multiplier(
        5.0 * (genes.escape_by_closing * signs.closing + genes.escape_by_crowding * signs.crowding)
    )
    policy.extra_power = 2.5 * (
        genes.power_by_closing * signs.closing
        + genes.power_by_crowding * signs.crowding
        + genes.power_by_hitting * signs.hitting
        + genes.power_by_dodging * signs.dodging
        + 0.5 * genes.power_by_light * signs.light
    )
    policy.greed = genes.thrift_greed * _multiplier(
        3.0 * genes.greed_by_dodging * signs.dodging
        + 3.0 * genes.greed_by_light * signs.light
        + 3.0 * genes.greed_by_lead * signs.lead
    )
    policy.floor = genes.thrift_floor + 10.0 * (genes.floor_by_light * signs.light + genes.floor_by_lead * signs.lead)
    policy.shelter = genes.blend_shelter * _multiplier(10.0 * genes.shelter_by_dodging * signs.dodging)
    policy.ram_reach = 300.0 * (
        genes.ram_by_closing * signs.closing + genes.ram_by_dodging * signs.dodging + genes.ram_by_lead * signs.lead
    )

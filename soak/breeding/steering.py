"""Moves the genes `distance` and `power` until measured behaviour lies well inside a role."""

from archive_server.models import Rules, Standing
from archive_server.promotion import ENTRY_MARGIN
from personas.genes import Value
from personas.genome import GENES, Genome
from personas.roles import Behaviour, Role
from soak.breeding.space import ROLE_GENES
from soak.opponents.stock import NEUTRAL

ROLE_STEP = 0.15  # of a gene's range: the least step across a border
_ENOUGH = 1.06 * ENTRY_MARGIN  # margins deep: a child of a parent that hugs the border would fall short by chance
_AIM = 1.3
# Behaviour follows its gene only so far: opponents want their own distance, walls get in the way, and energy runs low.
_RESPONSE = {"distance": 0.55, "power": 0.8}
_COMFORTABLY_IN_ROLE = 0.8
_POWER_GENES = {gene.name for gene in GENES.values() if gene.part == GENES["power"].part}
# The boost makes any persona heavy against opponents that are easy to hit, and thrift makes it light against the rest.
_POWER_HABITS: dict[int, dict[str, Value]] = {
    -1: {"power_boost": 0, "thrift": GENES["thrift"].default},
    1: {"power_boost": GENES["power_boost"].default, "thrift": "off"},
}


def steer(genome: Genome, standing: Standing | None, role: Role, rules: Rules) -> Genome:
    """Leaves alone an axis that is deep enough: a deeper role is not a better one. Unmeasured, genes are believed."""
    believed = Behaviour(*(float(genome[name]) - float(NEUTRAL[name]) for name in ROLE_GENES)).depth_in(role)
    depths = standing.preference.depth_in(role) if standing else believed
    erratic = standing is not None and standing.role == role and standing.in_role < _COMFORTABLY_IN_ROLE
    needed = _ENOUGH if standing else _AIM
    if standing is None or erratic or depths.power < needed * rules.power_margin:
        plain = genome.replace(_POWER_HABITS[role.power_sign])
        if plain.hash != genome.hash:  # what was measured of its power no longer holds
            genome, depths, erratic = plain, Behaviour(depths.distance, believed.power), False
    steps = {}
    for name, depth, margin in zip(ROLE_GENES, depths, (rules.distance_margin, rules.power_margin), strict=True):
        if depth < needed * margin:
            least = ROLE_STEP * _range_of(name) if depth <= 0 else 0
            to_border, beyond = max(-depth, 0), _AIM * margin - max(depth, 0)
            steps[name] = max(to_border + beyond / _RESPONSE[name], least)
    if erratic and not steps:
        shallower = ROLE_GENES[depths.distance * rules.power_margin > depths.power * rules.distance_margin]
        steps[shallower] = ROLE_STEP / 2 * _range_of(shallower)
    signs = _signs(role)
    return genome.replace({name: round(float(genome[name]) + signs[name] * step, 2) for name, step in steps.items()})


def genes_of_another_role(role: Role, other: Role) -> set[str]:
    """The genes that set these two roles apart, so that what suits one says nothing of the other."""
    names = {"distance"} if role.distance_sign != other.distance_sign else set()
    return names | _POWER_GENES if role.power_sign != other.power_sign else names


def room_of(standing: Standing, role: Role, rules: Rules) -> Behaviour:
    """How far a child may move toward each border. Below zero, it must move away from it."""
    depth = standing.preference.depth_in(role)
    return depth.minus(Behaviour(_ENOUGH * rules.distance_margin, _ENOUGH * rules.power_margin))


def keep_inside(child: Genome, parent: Genome, standing: Standing, role: Role, rules: Rules) -> Genome:
    """Lets the child's role genes move toward a border only by as much room as the parent has."""
    limits = {}
    for (name, sign), spare in zip(_signs(role).items(), room_of(standing, role, rules), strict=True):
        room = max(spare, 0)
        if sign * (float(parent[name]) - float(child[name])) > room:
            limits[name] = round(float(parent[name]) - sign * room, 2) if room else parent[name]
    return child.replace(limits) if limits else child


def _signs(role: Role) -> dict[str, int]:
    return {"distance": role.distance_sign, "power": role.power_sign}


def _range_of(name: str) -> float:
    return GENES[name].high - GENES[name].low

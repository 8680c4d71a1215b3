"""Moves the genes `distance` and `power` until measured behaviour lies well inside a role."""

from archive_server.epoch_spec import Rules
from archive_server.models import Standing
from personas.genes import Value
from personas.genome import GENES, Genome
from personas.roles import Behaviour, Role
from soak.opponents.stock import believed_preference
from soak.search.space import ROLE_GENES

_ROLE_STEP = 0.15  # of a gene's range: the least step across a border
_ENOUGH = 1.08  # margins deep: a child of a parent that hugs the border would fall short by chance
_AIM, _BLIND_AIM = 1.2, 1.3
# Behaviour follows its gene only so far: opponents want their own distance, walls get in the way, and energy runs low.
_RESPONSE = {"distance": 0.55, "power": 0.8}
COMFORTABLY_IN_ROLE = 0.8
# The boost makes any persona heavy against opponents that are easy to hit, and thrift makes it light against the rest.
_POWER_HABITS: dict[int, dict[str, Value]] = {
    -1: {"power_boost": 0, **{name: GENES[name].default for name in ("thrift", "thrift_floor")}},
    1: {"power_boost": GENES["power_boost"].default, "thrift": "off"},
}


def steer(genome: Genome, standing: Standing | None, role: Role, rules: Rules) -> Genome:
    """Leaves alone an axis that is deep enough: a deeper role is not a better one. Unmeasured, genes are believed."""
    believed = believed_preference(genome).depth_in(role)
    depths = standing.preference.depth_in(role) if standing else believed
    erratic = standing is not None and standing.role == role and standing.in_role < COMFORTABLY_IN_ROLE
    if standing is None or depths.power <= 0:
        plain = genome.replace(_POWER_HABITS[role.power_sign])
        if plain != genome:  # what was measured of its power no longer holds
            genome, depths = plain, Behaviour(depths.distance, believed.power)
    steps = {}
    for name, depth, margin in zip(ROLE_GENES, depths, (rules.distance_margin, rules.power_margin), strict=True):
        if depth < (_ENOUGH if standing else _BLIND_AIM) * margin:
            least = _ROLE_STEP * _range_of(name) if depth <= 0 else 0
            to_border, beyond = max(-depth, 0), (_AIM if standing else _BLIND_AIM) * margin - max(depth, 0)
            steps[name] = max(to_border + beyond / _RESPONSE[name], least)
    if erratic and not steps:
        shallower = ROLE_GENES[depths.distance * rules.power_margin > depths.power * rules.distance_margin]
        steps[shallower] = _ROLE_STEP / 2 * _range_of(shallower)
    signs = {"distance": role.distance_sign, "power": role.power_sign}
    return genome.replace({name: round(float(genome[name]) + signs[name] * step, 2) for name, step in steps.items()})


def _range_of(name: str) -> float:
    return GENES[name].high - GENES[name].low

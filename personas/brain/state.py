"""All the parts of a brain, which of them a genome uses, and the record that holds their state."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from personas.brain.firing.gunnery import GUNNERY
from personas.brain.firing.power import POWER
from personas.brain.guns.choices import ALL_GUNS
from personas.brain.learning.neighbours import SEARCH
from personas.brain.melee.fighting import CROWD
from personas.brain.melee.focus import FOCUS
from personas.brain.movers.ramming import RAMMING
from personas.brain.policy import POLICY
from personas.brain.tracking.perception import POSE, TRACK
from personas.brain.tracking.radar import RADAR
from personas.brain.user_parts import ALL_MOVERS, is_users
from personas.dice import DICE
from personas.game.rules import SETUP
from personas.genes import Gene, Part, Value, choice
from personas.genes.declarations import faults_of
from personas.kernel_layout import extensible
from personas.part_files import PartError
from personas.senses import INTENT, MESSAGE, SENSES

CHOICE = Part(
    name="choice",
    help="Which gun and which mover.",
    genes=(
        choice("gun", "blend", tuple(gun.name for gun in ALL_GUNS), "The gun."),
        choice("mover", "surf", tuple(mover.name for mover in ALL_MOVERS), "The mover."),
    ),
)
_ALWAYS = (CHOICE, POLICY, POWER, RAMMING, RADAR, GUNNERY, FOCUS, CROWD)


def _with_helpers(parts: Iterable[Part], is_on: Callable[[str], bool] = lambda gene: True) -> list[Part]:
    found = list(dict.fromkeys(helper for part in parts for helper in part.with_helpers()))
    more = [other for part in found for gene, other in part.may_use.items() if is_on(gene) and other not in found]
    return _with_helpers(found + more, is_on) if more else found


def active_parts(genome: Mapping[str, Value]) -> list[Part]:
    gun = [gun for gun in ALL_GUNS if gun.name == genome["gun"]]
    mover = [mover for mover in ALL_MOVERS if mover.name == genome["mover"]]
    return _with_helpers([*_ALWAYS, *gun, *mover], lambda gene: genome[gene] == "on")


def genes_of(parts: list[Part]) -> list[Gene]:
    """Refuses a name that is declared twice, since one of the two would silently stand for both."""
    owners: dict[str, Part] = {}
    names = [(f"part {part.key}", part) for part in parts]
    names += [(f"gene {gene.name}", part) for part in parts for gene in part.genes]
    for name, part in names:
        if first := owners.get(name):
            place = (first if is_users(first) and not is_users(part) else part).place
            raise PartError(f"{place}: the {name} is declared twice: by {first.name} and by {part.name}")
        owners[name] = part
    return [gene for part in parts for gene in part.genes]


PARTS = _with_helpers([*_with_helpers(_ALWAYS), *ALL_GUNS, *ALL_MOVERS])
_GENES = genes_of(PARTS)

# What users' parts add lies in room that every brain keeps free, so the built-in kernels are compiled only once.
_USERS = [part for part in PARTS if is_users(part)]
USER_GENES = [gene.name for part in _USERS for gene in part.genes]
USER_SWITCHES = [gene for part in PARTS if part not in _USERS for gene, used in part.may_use.items() if used in _USERS]
_ROOM_FOR_GENES, _ROOM_FOR_USES, _ROOM_FOR_STATE = 2048, 64, 2 << 20  # bytes

_COMMON: dict[str, Any] = dict(  # noqa: C408
    senses=SENSES,
    intent=INTENT,
    message=MESSAGE,  # for its teammates, sent with the intent
    setup=SETUP,
    dice=DICE,
    warning="f8",
    aim_noise="f8",
    planning_interval="i8",
    round="i8",
    turn="i8",
    seen_turn="i8",  # when the enemy was last scanned; 0 until it is in this round
    first_sight="?",  # parts start their round on this turn
    may_plan="?",  # the skill lets the mover change its plan this turn
    me=POSE,
    enemy=POSE,
    distance="f8",
    bearing="f8",
    toward_x="f8",
    toward_y="f8",
    next_x="f8",
    next_y="f8",
    genes=extensible(
        "genes",
        USER_GENES + USER_SWITCHES,
        _ROOM_FOR_GENES,
        **{gene.name: "i8" if gene.choices or gene.integer else "f8" for gene in _GENES},
    ),
    uses=extensible("uses", [part.key for part in _USERS], _ROOM_FOR_USES, **{part.key: "?" for part in PARTS}),
)
_STATES: dict[str, Any] = {"my_track": TRACK, "enemy_track": TRACK, "search": SEARCH}


def _check_users_parts() -> None:
    genes = {gene.name: gene for gene in _GENES}
    for part in _USERS:
        if fault := next(faults_of(part, genes, reserved=_COMMON | _STATES), None):
            raise PartError(f"{part.place}: {fault}")


_check_users_parts()
BRAIN = extensible(
    "brain",
    [part.key for part in _USERS if part.state is not None],
    _ROOM_FOR_STATE,
    **_COMMON,
    **{part.key: part.state for part in _ALWAYS if part.state is not None},  # a short offset takes fewer instructions
    **_STATES,
    **{part.key: part.state for part in PARTS if part.state is not None and part not in _ALWAYS},
)

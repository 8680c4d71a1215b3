"""All the parts of a brain, which of them a genome uses, and the record that holds their state."""

from collections.abc import Callable, Iterable, Mapping

from personas.brain.firing.gunnery import GUNNERY
from personas.brain.firing.power import POWER
from personas.brain.guns.choices import ALL_GUNS
from personas.brain.learning.neighbours import SEARCH
from personas.brain.melee.focus import FOCUS
from personas.brain.movers import MOVERS
from personas.brain.movers.ramming import RAMMING
from personas.brain.policy import POLICY
from personas.brain.tracking.perception import POSE, TRACK
from personas.brain.tracking.radar import RADAR
from personas.dice import DICE
from personas.errors import PersonasError
from personas.game.rules import SETUP
from personas.genes import Gene, Part, Value, choice
from personas.kernel_layout import extensible
from personas.senses import INTENT, MESSAGE, SENSES

CHOICE = Part(
    name="choice",
    help="Which gun and which mover.",
    genes=(
        choice("gun", "blend", tuple(gun.name for gun in ALL_GUNS), "The gun."),
        choice("mover", "surf", tuple(mover.name for mover in MOVERS), "The mover."),
    ),
)
_ALWAYS = (CHOICE, POLICY, POWER, RAMMING, RADAR, GUNNERY, FOCUS)


def _with_helpers(parts: Iterable[Part], is_on: Callable[[str], bool] = lambda gene: True) -> list[Part]:
    found = list(dict.fromkeys(helper for part in parts for helper in part.with_helpers()))
    more = [other for part in found for gene, other in part.may_use.items() if is_on(gene) and other not in found]
    return _with_helpers(found + more, is_on) if more else found


def active_parts(genome: Mapping[str, Value]) -> list[Part]:
    gun = [gun for gun in ALL_GUNS if gun.name == genome["gun"]]
    mover = [mover for mover in MOVERS if mover.name == genome["mover"]]
    return _with_helpers([*_ALWAYS, *gun, *mover], lambda gene: genome[gene] == "on")


def genes_of(parts: list[Part]) -> list[Gene]:
    """Refuses a name that is declared twice, since one of the two would silently stand for both."""
    genes = [gene for part in parts for gene in part.genes]
    owners: dict[str, str] = {}
    for name, owner in [(f"part {part.key}", part.name) for part in parts] + [
        (f"gene {g.name}", g.part) for g in genes
    ]:
        if name in owners:
            raise PersonasError(f"the {name} is declared twice: by {owners[name]} and by {owner}")
        owners[name] = owner
    return genes


PARTS = _with_helpers([*_with_helpers(_ALWAYS), *ALL_GUNS, *MOVERS])
_GENES = genes_of(PARTS)

BRAIN = extensible(
    "brain",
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
    genes=extensible("genes", **{gene.name: "i8" if gene.choices or gene.integer else "f8" for gene in _GENES}),
    uses=extensible("uses", **{part.key: "?" for part in PARTS}),
    my_track=TRACK,
    enemy_track=TRACK,
    search=SEARCH,
    **{part.key: part.state for part in PARTS if part.state is not None},
)

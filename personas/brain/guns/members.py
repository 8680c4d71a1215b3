"""What the guns that run other guns share."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from personas.brain.guns import GUNS
from personas.brain.guns.geometric import HEAD_ON
from personas.brain.user_parts import GUN_SLOTS, SINGLE_GUNS, USER_AIMS, USER_LESSONS, USER_OPINIONS, USER_WATCHES
from personas.genes import Gene, Gun, Value, toggle
from personas.jit import Record, kernel, record, switch

MEMBERS = record(count="i8", guns=("i8", GUN_SLOTS))  # places in SINGLE_GUNS

aim_with = switch([gun.aim for gun in GUNS], float, USER_AIMS)
opine_with = switch([gun.opine for gun in GUNS], late=USER_OPINIONS)
_learn_with = switch([gun.learn for gun in GUNS], late=USER_LESSONS)
_watch_with = switch([gun.watch for gun in GUNS], late=USER_WATCHES)


def gun_of_guns(*, name: str, guns: Sequence[Gun], on: Sequence[str], genes: tuple[Gene, ...], **rest: Any) -> Gun:
    """A gun with a switch for each of `guns`. Its state has `members`: those that are on, or else head-on."""
    switches = {f"{name}_{gun.key}": gun for gun in guns}
    toggles = [
        toggle(gene, "on" if gun.name in on else "off", f"{name.title()} the {gun.name} gun.")
        for gene, gun in switches.items()
    ]
    return Gun(name=name, genes=(*toggles, *genes), may_use=switches, start=partial(_enlist, switches), **rest)


def _enlist(switches: Mapping[str, Gun], state: Record, genome: Mapping[str, Value]) -> None:
    chosen = [gun for gene, gun in switches.items() if genome[gene] == "on"] or [HEAD_ON]
    state["members"]["count"] = len(chosen)
    state["members"]["guns"][: len(chosen)] = [SINGLE_GUNS.index(gun) for gun in chosen]


@kernel
def teach_members(brain: Record, members: Record, wave: Record) -> None:
    for member in range(members.count):
        _learn_with(members.guns[member], brain, wave)


@kernel
def show_members(brain: Record, members: Record, enemy: Record) -> None:
    for member in range(members.count):
        _watch_with(members.guns[member], brain, enemy)

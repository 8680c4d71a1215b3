"""Phantom-bullet dodging: it imagines a few bullets on each wave, and keeps away from those that are near."""

from personas.brain.movers.steering import BODY, ORBITING, circle_enemy, copy_body, lean, predict_orbit
from personas.brain.tracking.threats import THREATS, is_incoming, threat
from personas.brain.waves import factor_at, half_width_at, radius
from personas.game.rules import MAX_SPEED
from personas.genes import Mover, number
from personas.jit import Record, kernel, record
from personas.maths import length

_REMEMBERED = 4
_HORIZON = 40
_RETHINK_TURNS = 3


@kernel
def _closeness(factor: float, phantom: float, width: float) -> float:
    miss = (factor - phantom) / width
    return 1.0 / (1.0 + miss * miss)


@kernel
def _menace(brain: Record, wave: Record, x: float, y: float) -> float:
    phantom, genes = brain.phantom, brain.genes
    factor, width = factor_at(wave, x, y), genes.phantom_width * half_width_at(wave, wave.distance)
    menace = _closeness(factor, 0.0, width) + genes.phantom_lead * _closeness(
        factor, abs(wave.lateral) / MAX_SPEED, width
    )
    for index in range(min(phantom.found, _REMEMBERED)):
        menace += genes.phantom_learning * _closeness(factor, phantom.factors[index], width)
    return menace


@kernel
def _try(brain: Record, way: float) -> float:
    """The menace of the phantoms in range if we go this way, or stop for way 0, until each has passed."""
    body, me = brain.phantom.body, brain.me
    copy_body(me, body)
    outward, turn, total = lean(brain), brain.turn, 0.0
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        gap = length(me.x - wave.x, me.y - wave.y) - radius(wave, brain.turn)
        if is_incoming(brain, wave) and gap < brain.genes.phantom_range:
            while way != 0.0 and turn < brain.turn + min(_HORIZON, gap / wave.speed):
                predict_orbit(brain, body, way, outward)
                turn += 1
            total += _menace(brain, wave, body.x, body.y) / (100.0 + gap)
    return total


@kernel
def _drive(brain: Record, intent: Record) -> None:
    phantom = brain.phantom
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        if wave.bullet_found and serial >= phantom.next_unlearned:
            phantom.next_unlearned = serial + 1
            phantom.factors[phantom.found % _REMEMBERED] = wave.bullet_factor
            phantom.found += 1
    if brain.first_sight or (brain.may_plan and brain.turn >= phantom.until):
        phantom.until = brain.turn + _RETHINK_TURNS
        ahead, least = brain.me.way, 1e30
        for way in (ahead, -ahead, 0.0):
            menace = _try(brain, way) * (brain.genes.phantom_inertia if way != ahead else 1.0)
            if menace < least:
                least, phantom.way = menace, way
    circle_enemy(brain, phantom.way or brain.me.way, MAX_SPEED if phantom.way else 0.0)


PHANTOM = Mover(
    name="phantom",
    help="Imagines bullets head-on, at the linear lead and where it was last shot at, and dodges the near ones.",
    genes=(
        number("phantom_range", 350, 100, 700, "px", "Phantoms further off than this are ignored."),
        number("phantom_width", 2, 0.5, 6, "half-widths", "How wide a berth it gives them."),
        number("phantom_lead", 0.6, 0, 2, "", "The weight of the linear phantom, beside the head-on one."),
        number("phantom_learning", 0.8, 0, 2, "", "The weight of a phantom where one of the last four bullets was."),
        number("phantom_inertia", 1.1, 1, 2, "", "How many times better a stop or a reversal must be."),
    ),
    state=record(
        way="f8",
        until="i8",
        found="i8",
        next_unlearned="i8",
        factors=("f8", _REMEMBERED),
        body=BODY,
    ),
    uses=(THREATS, ORBITING),
    drive=_drive,
)

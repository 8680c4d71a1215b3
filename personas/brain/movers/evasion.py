"""Getting away from a chaser, which an orbit cannot do: it ends at a wall, with the chaser behind.

A route is three directions and the turns at which they change. Each turn it plays its best route so far and a few new
ones forward, against a chaser that heads it off, and takes the one with the least danger from bullets and nearness.
"""

from personas.brain.movers.danger import DANGER, assessment, covered, danger_between
from personas.brain.movers.steering import BODY, copy_body, drive_along, predict_along
from personas.brain.tracking.threats import is_noticed, threat
from personas.brain.waves import radius
from personas.dice import roll
from personas.game.rules import BODY_REACH, BOT_RADIUS, MAX_SPEED, RAM_DAMAGE, bullet_damage
from personas.genes import Part, number, whole
from personas.jit import Record, kernel, record
from personas.maths import PI, length, rough_cos_sin, wrap

_LEGS = 3
_MOST_WAVES = 4
_LONGEST_LEAD = 10.0  # turns
_TOUCHING = 2.0 * BOT_RADIUS + 6.0
_CORNER = 160.0  # px
_TWEAK = 0.5  # radians

_ROUTE = record(directions=("f8", _LEGS), ends=("i8", _LEGS))  # a leg ends before that turn

EVASION = Part(
    name="evasion",
    help="Tries many routes against an enemy that keeps driving at us, and takes the safest.",
    genes=(
        number("evade_range", 450, 60, 600, "px", "It evades a chaser that is nearer than this."),
        number("evade_approach", 3.5, 0.5, 7, "px/turn", "A chaser comes at us this fast, on average."),
        number("evade_fear", 0.15, 0.02, 1, "energy", "The cost of a turn at 60 px from it."),
        number("evade_corner_fear", 10, 0, 30, "energy", "The cost of a route that ends in a corner."),
        whole("evade_horizon", 42, 12, 60, "turns", "How far it looks ahead. Each turn costs time."),
        whole("evade_routes", 24, 2, 48, "", "How many new routes it tries each turn. Each costs time."),
    ),
    state=record(
        active="?",
        best=_ROUTE,
        tried=_ROUTE,
        me=BODY,
        chaser=BODY,
        wave_count="i8",
        waves=(record(serial="i8", low="f8", high="f8"), _MOST_WAVES),
    ),
    uses=(DANGER,),
    costly=("evade_horizon", "evade_routes"),
)


@kernel
def is_chased(brain: Record) -> bool:
    return bool(brain.policy.approach > brain.genes.evade_approach and brain.distance < brain.genes.evade_range)


@kernel
def _list_waves(brain: Record) -> None:
    evasion = brain.evasion
    evasion.wave_count = 0
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        if not wave.spent and is_noticed(brain, wave) and evasion.wave_count < _MOST_WAVES:
            evasion.waves[evasion.wave_count].serial = serial
            evasion.wave_count += 1


@kernel
def _meet_waves(brain: Record, turn: int, is_last: bool) -> None:
    """A wave that is still behind us at the end is taken to find us there."""
    evasion, me = brain.evasion, brain.evasion.me
    for index in range(evasion.wave_count):
        met = evasion.waves[index]
        wave = threat(brain, met.serial)
        front = max(0.0, radius(wave, turn + 0.5))
        gap = length(me.x - wave.x, me.y - wave.y) - front
        if -BODY_REACH - wave.speed < gap and (gap < BODY_REACH or is_last):
            low, high = covered(wave, me.x, me.y, max(0.0, front - wave.speed), 1e9 if is_last else front)
            met.low, met.high = min(met.low, low), max(met.high, high)


@kernel
def _chase(brain: Record) -> float:
    """Moves the chaser by a turn, and gives its distance."""
    me, chaser = brain.evasion.me, brain.evasion.chaser
    distance = length(me.x - chaser.x, me.y - chaser.y)
    if distance > _TOUCHING:
        lead = me.speed * min(_LONGEST_LEAD, distance * (0.5 / MAX_SPEED))
        dx, dy = me.x + me.cos * lead - chaser.x, me.y + me.sin * lead - chaser.y
        shrink = 1.0 / (length(dx, dy) + 1e-9)
        predict_along(brain, chaser, dx * shrink, dy * shrink)
    return max(distance, _TOUCHING)


@kernel
def _cornered(setup: Record, x: float, y: float) -> float:
    """1 in a corner, and 0 along a wall or in the open."""
    return max(0.0, 1.0 - min(x, setup.width - x) / _CORNER) * max(0.0, 1.0 - min(y, setup.height - y) / _CORNER)


@kernel
def _cost_of(brain: Record, route: Record, enough: float) -> float:
    """Or anything from `enough` up, once it is sure to be as much."""
    evasion, genes, me = brain.evasion, brain.genes, brain.evasion.me
    copy_body(brain.me, me)
    copy_body(brain.enemy, evasion.chaser)
    for index in range(evasion.wave_count):
        assessed = assessment(brain, threat(brain, evasion.waves[index].serial))
        evasion.waves[index].low, evasion.waves[index].high = assessed.low, assessed.high
    cost, turn, last_turn = 0.0, brain.turn, brain.turn + genes.evade_horizon
    for leg in range(_LEGS):
        dx, dy = rough_cos_sin(route.directions[leg])
        while turn < (last_turn if leg == _LEGS - 1 else min(route.ends[leg], last_turn)) and cost < enough:
            turn += 1
            predict_along(brain, me, dx, dy)
            distance = _chase(brain)
            cost += genes.evade_fear * 40.0 / (distance - 20.0)
            if distance <= _TOUCHING:
                cost += 2.0 * RAM_DAMAGE
                me.speed *= (me.cos * (evasion.chaser.x - me.x) + me.sin * (evasion.chaser.y - me.y)) * me.speed < 0.0
            _meet_waves(brain, turn, turn == last_turn)
    for index in range(evasion.wave_count):
        met = evasion.waves[index]
        wave = threat(brain, met.serial)
        cost += danger_between(assessment(brain, wave), met.low, met.high) * bullet_damage(wave.power)
    return float(cost + genes.evade_corner_fear * _cornered(brain.setup, me.x, me.y))


@kernel
def _invent(brain: Record, afresh: bool) -> None:
    """A new route, or the best with one leg changed. Each leg of a new one bends from the one before."""
    route, dice = brain.evasion.tried, brain.dice
    brain.evasion.tried = brain.evasion.best
    if afresh:
        direction, end = brain.bearing + PI, brain.turn
        for leg in range(_LEGS):
            direction += PI * (roll(dice) - roll(dice))
            end += 1 + int(roll(dice) * brain.genes.evade_horizon * 0.5)
            route.directions[leg], route.ends[leg] = wrap(direction), end
    else:
        leg = int(roll(dice) * _LEGS)
        route.directions[leg] = wrap(route.directions[leg] + 2.0 * _TWEAK * (roll(dice) - roll(dice)))
        route.ends[leg] += int(roll(dice) * 7.0) - 3


@kernel
def _drop_past_legs(brain: Record) -> None:
    best = brain.evasion.best
    while best.ends[0] <= brain.turn:
        for leg in range(1, _LEGS):
            best.directions[leg - 1], best.ends[leg - 1] = best.directions[leg], best.ends[leg]
        best.ends[_LEGS - 1] = brain.turn + brain.genes.evade_horizon


@kernel
def evade(brain: Record) -> bool:
    """Drives, and says so, while we are chased."""
    evasion, was_active = brain.evasion, brain.evasion.active and not brain.first_sight
    evasion.active = is_chased(brain)
    if not evasion.active:
        return False
    if not was_active:
        _invent(brain, True)
        evasion.best = evasion.tried
    if brain.may_plan:
        _list_waves(brain)
        least = _cost_of(brain, evasion.best, 1e9)
        for attempt in range(brain.genes.evade_routes):
            _invent(brain, 2 * attempt < brain.genes.evade_routes)
            cost = _cost_of(brain, evasion.tried, least)
            if cost < least:
                least, evasion.best = cost, evasion.tried
    _drop_past_legs(brain)
    dx, dy = rough_cos_sin(evasion.best.directions[0])
    drive_along(brain, dx, dy, MAX_SPEED)
    return True

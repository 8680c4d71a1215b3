"""Wave surfing.

A bot in this game can stop dead, and a stopped bot is the narrowest target. So one predicted run in each direction
yields every plan of the form "run this many turns, then stop", down to stopping now and up to never stopping. The most
hopeful few for the first wave are each followed through the next waves in the same way.
"""

from math import sqrt

from personas.brain.beliefs import BrainView, point
from personas.brain.classic import classic_speed
from personas.brain.learning.profile import weight_below
from personas.brain.movers.danger import DANGER, assess_waves, assessment, covered, covered_in_wait
from personas.brain.movers.evasion import EVASION, evade
from personas.brain.movers.shadows import OWN_BULLET
from personas.brain.movers.steering import (
    BODY,
    ORBITING,
    along_walls,
    copy_body,
    drive_along,
    lean,
    orbit_direction,
    predict_along,
    predict_orbit,
)
from personas.brain.tracking.threats import is_incoming, threat
from personas.brain.waves import radius
from personas.game.rules import BODY_REACH, BOT_RADIUS, CLASSIC, MAX_SPEED, bullet_damage
from personas.genes import Mover, number, toggle, whole
from personas.jit import Record, inlined, kernel, record
from personas.maths import length

_MOST_WAVES = 3
_LONGEST_RUN = 80
_NEAR = 160.0  # inside this, the enemy's body matters more than where its waves began
_WALL_ZONE = 90.0
_UNTRIED = 1e30
_ROAM_TURNS = 14
# What the later waves cost after one plan bounds what they are likely to cost after another.
_LEAST_LATER = 0.75  # of their cost after the best plan so far
_ALIKE_WITHIN = 250.0  # px: from a plan this far off, a cost says nothing
_UNLIKE_MOVING = 0.1  # the part of it that a plan may save by ending at speed, or by not doing so

# Where a plan leaves us, and the turn on which its wave has passed.
_STOP = record(
    body=BODY,
    free_turn="i8",
    run="i8",
    way="f8",
    cost="f8",
    least_later="f8",
    low="f8",
    high="f8",
    danger_below_low="f8",
    danger_below_high="f8",
)
_RUNNER = record(body=BODY, dx="f8", dy="f8", low="f8", high="f8", arrived="?")  # a predicted run, one way round
_STOPS = (_STOP, 2 * _LONGEST_RUN)


@inlined
def _place_cost(brain: Record, x: float, y: float) -> float:
    """A multiplier: 1 in the open at the wanted distance. It is what keeps a dodge from diving at the enemy."""
    genes, setup = brain.genes, brain.setup
    dx, dy = x - brain.enemy.x, y - brain.enemy.y
    square, wanted = dx * dx + dy * dy + 400.0, brain.policy.distance * brain.policy.distance
    cost = 1.0 + genes.surf_dive_fear * (wanted / square - 1.0) if square < wanted else square * (1.0 / wanted)
    side = max(0.0, 1.0 - (min(x, setup.width - x) - BOT_RADIUS) * (1 / _WALL_ZONE))
    end = max(0.0, 1.0 - (min(y, setup.height - y) - BOT_RADIUS) * (1 / _WALL_ZONE))
    return cost * (1.0 + genes.surf_wall_fear * (side + end) * (side + end))


@kernel
def _centre(brain: Record, wave: Record) -> tuple[float, float]:
    return (brain.enemy.x, brain.enemy.y) if brain.distance < _NEAR else (wave.x, wave.y)


@kernel
def _run_clear(wave: Record, stop: Record, front: float) -> None:
    """A bot that is running as a wave passes its centre runs on, while the wave can still hit its far corners."""
    body = stop.body
    for turns in (1.0, 2.0, 3.0):
        x, y = body.x + body.cos * body.speed * turns, body.y + body.sin * body.speed * turns
        low, high = covered(wave, x, y, front + (turns - 1.0) * wave.speed, front + turns * wave.speed)
        stop.low, stop.high = min(stop.low, low), max(stop.high, high)


@kernel
def _brake(brain: Record, wave: Record, stop: Record) -> None:
    """A classic bot cannot stop dead, so a plan that ends at speed goes on until it is at rest."""
    body, gap, front = stop.body, 1.0, 0.0
    while body.speed != 0.0 and gap > 0.0:
        body.speed = classic_speed(body.speed, 0.0)
        body.x, body.y = body.x + body.cos * body.speed, body.y + body.sin * body.speed
        stop.free_turn += 1
        front = radius(wave, stop.free_turn + 0.5)
        gap = length(body.x - wave.x, body.y - wave.y) - front
        if gap < BODY_REACH:
            low, high = covered(wave, body.x, body.y, front - wave.speed, front)
            stop.low, stop.high = min(stop.low, low), max(stop.high, high)
    if gap <= 0.0:
        _run_clear(wave, stop, front)
        return
    low, high = covered(wave, body.x, body.y, front, 1e9)
    stop.low, stop.high = min(stop.low, low), max(stop.high, high)
    stop.free_turn += 1 + int(gap / wave.speed)


@inlined
def _price(brain: Record, wave: Record, stop: Record) -> None:
    below = assessment(brain, wave).danger_below
    stop.danger_below_low, stop.danger_below_high = weight_below(below, stop.low), weight_below(below, stop.high)
    chance = max(0.0, stop.danger_below_high - stop.danger_below_low) + brain.genes.surf_place_weight
    stop.cost = chance * bullet_damage(wave.power) * _place_cost(brain, stop.body.x, stop.body.y)


@inlined
def _stop_here(brain: Record, wave: Record, runner: Record, stop: Record, distance: float, front: float) -> None:
    body = runner.body
    stop.body = body
    stop.low, stop.high = runner.low, runner.high
    if CLASSIC and runner.arrived:
        _run_clear(wave, stop, front)
    elif CLASSIC and body.speed != 0.0:
        _brake(brain, wave, stop)
    else:
        if runner.arrived or CLASSIC:
            low, high = covered(wave, body.x, body.y, front, 1e9)
        else:
            low, high = covered_in_wait(wave, body.x - wave.x, body.y - wave.y, 1.0 / distance)
        stop.low, stop.high = min(stop.low, low), max(stop.high, high)
        if not runner.arrived:
            stop.free_turn += 1 + int((distance - front) * (1.0 / wave.speed))
            stop.body.speed = 0.0
    _price(brain, wave, stop)


@kernel
def list_stops(brain: Record, stops: Record, wave: Record, start: Record, skip: int) -> int:
    """Fills `stops` with the plans for this wave from `start`, and returns how many there are.

    With a `skip` of 1 it steers and weighs a stop only every other turn, which is near enough for a later wave.
    The two runs are predicted side by side, so that the processor works on one while it waits for the other.
    """
    surf, assessed, count = brain.surf, assessment(brain, wave), 0
    sideways = 1.0 / sqrt(1.0 + surf.outward * surf.outward)
    outward = surf.outward * sideways
    for side in range(2):
        runner = surf.runners[side]
        runner.body = start.body
        runner.low, runner.high, runner.arrived = assessed.low, assessed.high, False
    for run in range(_LONGEST_RUN):
        turn = start.free_turn + run
        front = max(0.0, radius(wave, turn + 0.5))
        for side in range(2):
            runner, way = surf.runners[side], 1.0 - 2.0 * side
            body = runner.body
            if runner.arrived:
                continue
            if run:
                predict_along(brain, body, runner.dx, runner.dy)
            out_x, out_y = body.x - wave.x, body.y - wave.y
            square = out_x * out_x + out_y * out_y + 1e-9
            if square < (front + BODY_REACH) * (front + BODY_REACH):
                runner.arrived = square <= front * front
                if run:
                    low, high = covered(wave, body.x, body.y, front - wave.speed, front)
                    runner.low, runner.high = min(runner.low, low), max(runner.high, high)
            is_last = runner.arrived or run == _LONGEST_RUN - 1
            if run & skip and not is_last:
                continue
            distance = sqrt(square)
            if brain.distance < _NEAR:
                out_x, out_y = body.x - brain.enemy.x, body.y - brain.enemy.y
                runner.dx, runner.dy = orbit_direction(brain, body.x, body.y, out_x, out_y, way, surf.outward)
            elif not is_last:
                dx, dy = outward * out_x - way * sideways * out_y, outward * out_y + way * sideways * out_x
                shrink = 1.0 / distance
                runner.dx, runner.dy = along_walls(brain, body.x, body.y, dx * shrink, dy * shrink, way)
            if (run or side == 0) and (is_last or brain.genes.surf_stops):
                stop = stops[count]
                count += 1
                stop.run, stop.way, stop.free_turn, stop.least_later = run, way, turn, 0.0
                _stop_here(brain, wave, runner, stop, distance, front)
        if surf.runners[0].arrived & surf.runners[1].arrived:
            break
    return count


@kernel
def cheapest(stops: Record, count: int) -> Record:
    best, least = 0, stops[0].cost
    for index in range(1, count):
        cost = stops[index].cost
        best, least = index if cost < least else best, min(least, cost)
    return stops[best]


@kernel
def _follow_up(brain: Record, first: Record, least: float) -> float:
    """A plan's cost over all the waves, or an estimate once it has little hope of being less than `least`."""
    surf = brain.surf
    surf.tried[0] = first
    total, weight, best_to_come = first.cost, 1.0, least - surf.plan[0].cost
    for later in range(1, surf.wave_count):
        if least < _UNTRIED and total + _LEAST_LATER * best_to_come >= least:
            return total + _LEAST_LATER * best_to_come
        count = list_stops(brain, surf.later_stops, threat(brain, surf.serials[later]), surf.tried[later - 1], 1)
        surf.tried[later] = cheapest(surf.later_stops, count)
        weight *= brain.genes.surf_next_wave
        total += weight * surf.tried[later].cost
        best_to_come -= weight * surf.plan[later].cost
    return total


@kernel
def start_from_now(brain: Record) -> None:
    copy_body(brain.me, brain.surf.start.body)
    brain.surf.start.free_turn = brain.turn


@kernel
def _most_hopeful(brain: Record, count: int, tried: Record, later: float, floor: float) -> tuple[int, float]:
    """The plan that may yet cost least, and that cost, now that the later waves cost `later` after `tried`."""
    stops, spacing, best, least = brain.surf.stops, brain.genes.surf_spacing, 0, _UNTRIED
    x, y, moving = tried.body.x, tried.body.y, tried.body.speed != 0.0
    for index in range(count):
        stop = stops[index]
        dx, dy = stop.body.x - x, stop.body.y - y
        unlike = (abs(dx) + abs(dy)) * (1 / _ALIKE_WITHIN) + _UNLIKE_MOVING * (moving | (stop.body.speed != 0.0))
        bound = _UNTRIED if dx * dx + dy * dy <= spacing * spacing else later * (1.0 - unlike)
        stop.least_later = max(stop.least_later, bound)
        hope = stop.cost + max(stop.least_later, floor)
        best, least = index if hope < least else best, min(least, hope)
    return best, least


@kernel
def _plan(brain: Record) -> None:
    surf, wave = brain.surf, threat(brain, brain.surf.serials[0])
    start_from_now(brain)
    count = list_stops(brain, surf.stops, wave, surf.start, 0)
    surf.centre_x, surf.centre_y = _centre(brain, wave)
    stop, least, floor = cheapest(surf.stops, count), _UNTRIED, 0.0
    for _ in range(brain.genes.surf_options):
        total = _follow_up(brain, stop, least)
        if total < least:
            least, floor = total, _LEAST_LATER * (total - stop.cost)
            surf.way, surf.stop_turn = stop.way, brain.turn + stop.run
            surf.next_way = surf.tried[min(1, surf.wave_count - 1)].way
            for place in range(surf.wave_count):
                surf.plan[place] = surf.tried[place]
        index, hope = _most_hopeful(brain, count, stop, total - stop.cost, floor)
        if hope >= least:
            break
        stop = surf.stops[index]


@kernel
def _roam(brain: Record) -> None:
    """With no wave in the air, goes whichever way leads to the better place."""
    surf = brain.surf
    start_from_now(brain)
    surf.centre_x, surf.centre_y = brain.enemy.x, brain.enemy.y
    least = _UNTRIED
    for way in (1.0, -1.0):
        surf.body = surf.start.body
        for _ in range(_ROAM_TURNS):
            predict_orbit(brain, surf.body, way, surf.outward)
        cost = _place_cost(brain, surf.body.x, surf.body.y) * (0.9 if way == brain.me.way else 1.0)
        if cost < least:
            least, surf.way, surf.next_way = cost, way, way
    surf.stop_turn = brain.turn + _LONGEST_RUN


@kernel
def _order_waves(brain: Record) -> bool:
    """Lists the waves that arrive soonest. Says whether the list or their danger changed."""
    surf, me = brain.surf, brain.me
    count_before, first_before = surf.wave_count, surf.serials[0]
    count = 0
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        if is_incoming(brain, wave):
            arrival = wave.fire_time + length(me.x - wave.x, me.y - wave.y) / wave.speed
            place = count
            while place > 0 and surf.arrivals[place - 1] > arrival:
                surf.arrivals[place], surf.serials[place] = surf.arrivals[place - 1], surf.serials[place - 1]
                place -= 1
            surf.arrivals[place], surf.serials[place] = arrival, serial
            count = min(count + 1, brain.genes.surf_waves)
    surf.wave_count = count
    changed = count != count_before or surf.serials[0] != first_before
    for place in range(count):
        changed |= assessment(brain, threat(brain, surf.serials[place])).changed_turn == brain.turn
    return changed


@kernel
def _drive(brain: Record, intent: Record) -> None:
    surf, me = brain.surf, brain.me
    assess_waves(brain)
    if brain.uses.evasion and evade(brain):
        surf.outdated, surf.has_goal, surf.wave_count = True, False, 0
        return
    surf.outdated |= _order_waves(brain) or brain.first_sight or brain.senses.hit_bot or brain.ramming.turns > 0
    # A surfer that cannot stop holds a place by changing its mind.
    restless = brain.distance < _NEAR or surf.wave_count == 0 or not brain.genes.surf_stops
    surf.outdated |= restless and brain.turn >= surf.planned_turn + 3
    if surf.outdated and brain.may_plan:
        surf.outdated, surf.planned_turn, surf.has_goal = False, brain.turn, surf.wave_count > 0
        surf.outward = lean(brain)
        if surf.wave_count:
            _plan(brain)
        else:
            _roam(brain)
    if brain.turn < surf.stop_turn:
        dx, dy = orbit_direction(brain, me.x, me.y, me.x - surf.centre_x, me.y - surf.centre_y, surf.way, surf.outward)
        drive_along(brain, dx, dy, MAX_SPEED)
    else:
        dx, dy = orbit_direction(brain, me.x, me.y, -brain.toward_x, -brain.toward_y, surf.next_way, surf.outward)
        drive_along(brain, dx, dy, 0.0)
        if CLASSIC and abs(me.speed) > 2.0:  # the plan is to brake in a straight line
            intent.turn_rate = 0.0


def _draw(brain: Record, view: BrainView) -> None:
    if brain["surf"]["has_goal"]:
        view.goal = point(brain["surf"]["plan"][0]["body"])


SURF = Mover(
    name="surf",
    help="Predicts its own motion exactly, and runs to the place on the coming waves that is least likely to be hit.",
    genes=(
        toggle("surf_stops", "on", "Consider stopping dead, and not only running either way."),
        toggle("evade", "off", "Leave the orbit to get away from an enemy that keeps driving at us."),
        whole("surf_waves", 2, 1, _MOST_WAVES, "", "How many waves it looks ahead. Each costs time."),
        whole("surf_options", 4, 1, 16, "", "The most plans for the first wave that it follows through the next."),
        number("surf_spacing", 6, 0, 60, "px", "The least distance between those plans."),
        number("surf_next_wave", 0.9, 0.05, 1.2, "", "What each wave counts for, beside the one before it."),
        number("surf_dive_fear", 0.8, 0, 3, "", "How much worse a place is for being nearer than wanted."),
        number("surf_wall_fear", 0.03, 0, 0.6, "", "How much worse a place is for being by a wall or in a corner."),
        number("surf_place_weight", 0.024, 0, 0.1, "", "The danger that every place has, for those two to work on."),
    ),
    state=record(
        outdated="?",
        has_goal="?",
        planned_turn="i8",
        stop_turn="i8",
        way="f8",
        next_way="f8",
        outward="f8",
        centre_x="f8",
        centre_y="f8",
        wave_count="i8",
        serials=("i8", _MOST_WAVES + 1),
        arrivals=("f8", _MOST_WAVES + 1),
        plan=(_STOP, _MOST_WAVES),
        tried=(_STOP, _MOST_WAVES),
        others=(
            record(count="i8", least="f8", low="f8", high="f8", stops=_STOPS),
            _MOST_WAVES,
        ),  # for a gun that looks for cover
        bullet=OWN_BULLET,
        body=BODY,
        runners=(_RUNNER, 2),
        start=_STOP,
        stops=_STOPS,
        later_stops=_STOPS,
    ),
    uses=(DANGER, ORBITING),
    may_use={"evade": EVASION},
    costly=("surf_waves", "surf_options"),
    drive=_drive,
    draw=_draw,
)

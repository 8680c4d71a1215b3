"""Wave surfing.

A bot in this game can stop dead, and a stopped bot is the narrowest target. So one predicted run in each direction
yields every plan of the form "run this many turns, then stop", down to stopping now and up to never stopping. The best
few for the first wave are each followed through the next waves in the same way.
"""

from personas.brain.beliefs import BrainView, point
from personas.brain.classic import classic_speed
from personas.brain.movers.danger import DANGER, assess_waves, assessment, covered, danger_between
from personas.brain.movers.shadows import OWN_BULLET
from personas.brain.movers.steering import (
    BODY,
    ORBITING,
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

# Where a plan leaves us, and the turn on which its wave has passed.
_STOP = record(body=BODY, free_turn="i8", run="i8", way="f8", cost="f8", low="f8", high="f8")
_STOPS = (_STOP, 2 * _LONGEST_RUN)


@inlined
def _place_cost(brain: Record, x: float, y: float) -> float:
    """A multiplier: 1 in the open at the wanted distance. It is what keeps a dodge from diving at the enemy."""
    genes, setup = brain.genes, brain.setup
    dx, dy = x - brain.enemy.x, y - brain.enemy.y
    nearness = brain.policy.distance * brain.policy.distance / (dx * dx + dy * dy + 400.0)
    cost = 1.0 + genes.surf_dive_fear * (nearness - 1.0) if nearness > 1.0 else 1.0 / nearness
    side = max(0.0, 1.0 - (min(x, setup.width - x) - BOT_RADIUS) * (1 / _WALL_ZONE))
    end = max(0.0, 1.0 - (min(y, setup.height - y) - BOT_RADIUS) * (1 / _WALL_ZONE))
    return cost * (1.0 + genes.surf_wall_fear * (side + end) * (side + end))


@kernel
def _centre(brain: Record, wave: Record) -> tuple[float, float]:
    return (brain.enemy.x, brain.enemy.y) if brain.distance < _NEAR else (wave.x, wave.y)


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
    low, high = covered(wave, body.x, body.y, front, 1e9)
    stop.low, stop.high = min(stop.low, low), max(stop.high, high)
    stop.free_turn += 1 + int(gap / wave.speed) if gap > 0.0 else 0
    chance = danger_between(assessment(brain, wave), stop.low, stop.high) + brain.genes.surf_place_weight
    stop.cost = chance * bullet_damage(wave.power) * _place_cost(brain, body.x, body.y)


@kernel
def list_stops(brain: Record, stops: Record, wave: Record, start: Record, skip: int) -> int:
    """Fills `stops` with the plans for this wave from `start`, and returns how many there are.

    With a `skip` of 1 it steers and weighs a stop only every other turn, which is near enough for a later wave.
    """
    surf, assessed, body = brain.surf, assessment(brain, wave), brain.surf.body
    centre_x, centre_y = _centre(brain, wave)
    damage, count = bullet_damage(wave.power), 0
    for way in (1.0, -1.0):
        surf.body = start.body
        low, high, dx, dy = assessed.low, assessed.high, 0.0, 0.0
        for run in range(_LONGEST_RUN):
            turn = start.free_turn + run
            front = radius(wave, turn + 0.5)
            if run:
                if (run - 1) & skip == 0:
                    dx, dy = orbit_direction(
                        brain, body.x, body.y, body.x - centre_x, body.y - centre_y, way, surf.outward
                    )
                predict_along(brain, body, dx, dy)
            gap = length(body.x - wave.x, body.y - wave.y) - front
            if run and gap < BODY_REACH:
                passing_low, passing_high = covered(wave, body.x, body.y, front - wave.speed, front)
                low, high = min(low, passing_low), max(high, passing_high)
            if (run or way > 0.0) and (
                gap <= 0.0 or run == _LONGEST_RUN - 1 or (brain.genes.surf_stops and not run & skip)
            ):
                waiting_low, waiting_high = covered(wave, body.x, body.y, front, 1e9)
                stop = stops[count]
                stop.low, stop.high = min(low, waiting_low), max(high, waiting_high)
                chance = danger_between(assessed, stop.low, stop.high)
                count += 1
                stop.body, stop.run, stop.way, stop.free_turn = body, run, way, turn
                stop.cost = (chance + brain.genes.surf_place_weight) * damage * _place_cost(brain, body.x, body.y)
                if gap > 0.0:
                    stop.free_turn += 1 + int(gap / wave.speed)
                    stop.body.speed = 0.0
                    if CLASSIC and body.speed != 0.0:
                        stop.body.speed, stop.free_turn, stop.low, stop.high = body.speed, turn, low, high
                        _brake(brain, wave, stop)
            if gap <= 0.0:
                break
    return count


@kernel
def cheapest(stops: Record, count: int) -> Record:
    best = 0
    for index in range(1, count):
        if stops[index].cost < stops[best].cost:
            best = index
    return stops[best]


@kernel
def _follow_up(brain: Record, first: Record) -> tuple[float, float]:
    """The cost of the later waves after a plan for the first, and the way to go next."""
    surf = brain.surf
    surf.tried[0] = first
    total, weight, next_way = 0.0, 1.0, first.way
    for later in range(1, surf.wave_count):
        count = list_stops(brain, surf.later_stops, threat(brain, surf.serials[later]), surf.tried[later - 1], 1)
        surf.tried[later] = cheapest(surf.later_stops, count)
        weight *= brain.genes.surf_next_wave
        total += weight * surf.tried[later].cost
        next_way = surf.tried[later].way if later == 1 else next_way
    return total, next_way


@kernel
def start_from_now(brain: Record) -> None:
    copy_body(brain.me, brain.surf.start.body)
    brain.surf.start.free_turn = brain.turn


@kernel
def _plan(brain: Record) -> None:
    surf, wave = brain.surf, threat(brain, brain.surf.serials[0])
    start_from_now(brain)
    count = list_stops(brain, surf.stops, wave, surf.start, 0)
    surf.centre_x, surf.centre_y = _centre(brain, wave)
    least, least_later, spacing = _UNTRIED, 0.0, brain.genes.surf_spacing
    for _ in range(brain.genes.surf_options):
        stop = cheapest(surf.stops, count)
        # Another plan seldom halves what the later waves cost.
        if stop.cost + 0.5 * least_later >= least:
            break
        later_cost, next_way = _follow_up(brain, stop)
        if stop.cost + later_cost < least:
            least, least_later = stop.cost + later_cost, later_cost
            surf.way, surf.next_way, surf.stop_turn = stop.way, next_way, brain.turn + stop.run
            for place in range(surf.wave_count):
                surf.plan[place] = surf.tried[place]
        for index in range(count):
            dx, dy = surf.stops[index].body.x - stop.body.x, surf.stops[index].body.y - stop.body.y
            if dx * dx + dy * dy <= spacing * spacing:
                surf.stops[index].cost = _UNTRIED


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
        whole("surf_waves", 2, 1, _MOST_WAVES, "", "How many waves it looks ahead. Each costs time."),
        whole(
            "surf_options", 4, 1, 16, "", "Plans for the first wave that it follows through the next. Each costs time."
        ),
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
        others=(record(count="i8", least="f8", stops=_STOPS), _MOST_WAVES),  # for a gun that looks for cover
        bullet=OWN_BULLET,
        body=BODY,
        start=_STOP,
        stops=_STOPS,
        later_stops=_STOPS,
    ),
    uses=(DANGER, ORBITING),
    costly=("surf_waves", "surf_options"),
    drive=_drive,
    draw=_draw,
)

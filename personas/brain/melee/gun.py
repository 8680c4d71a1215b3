"""The gun of a melee. It plays every enemy forward, and fires along the line that is worth the most.

So two enemies in line draw the shot, and a teammate in the line turns it away.
"""

from personas.brain.firing.power import RESERVE, kill_power
from personas.brain.learning.neighbours import find, gather
from personas.brain.melee.film import FRAMES, MOMENTS, frame_at
from personas.brain.melee.others import MAX_OTHERS, STALE_TURNS
from personas.brain.shots import turns_to_cool
from personas.brain.simd import LANES
from personas.brain.waves import inside_walls
from personas.dice import roll_bell
from personas.game.rules import BODY_HALF_WIDTH, MAX_GUN_TURN, MAX_POWER, MAX_SPEED, MIN_POWER, bullet_speed
from personas.genes import Part, number, whole
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, RADIANS, TAU, clamp, length, rough_atan2, wrap

_BINS = 1024  # around the compass; a power of two
_PER_RADIAN = _BINS / TAU
_FIRST_AIM_TURNS = 6.0  # before a shot: time to swing the gun a third of the way round
_AIM_TOLERANCE = 6.0  # px at the target
_WEAK = 16.0  # energy that one bullet can take
_FORBIDDEN = -1e6

_VOTE = record(slot="i8", angle="f8", half_width="f8", chance="f8")  # a place where an enemy may be

MELEE_GUN = Part(
    name="melee-gun",
    help="In a melee, picks the target, the aim and the power together, from how each enemy has moved before.",
    melee=True,
    genes=(
        whole("melee_neighbours", 30, 3, 100, "", "How many like situations of each enemy vote."),
        number("melee_gun_width", 1.5, 0.6, 4, "half-widths", "How far each vote spreads."),
        number("melee_near_target", 0.5, 0, 3, "", "How much it favours near targets, beyond their being easier."),
        number("melee_weak_target", 0.5, 0, 4, "", "How much it favours a target that is nearly dead."),
        number("melee_team_target", 0.3, 0, 3, "", "How much it favours the target of a teammate."),
        number("melee_swing_cost", 0.1, 0, 1, "", "What each turn of waiting for the gun takes off a shot's worth."),
        number("melee_team_berth", 50, 20, 150, "px", "The nearest that it fires past a teammate."),
        number("melee_power", 1.8, 0.1, 3, "", "The power at 500 px."),
        number("melee_power_taper", 0.35, 0, 1, "", "Power taken off for each 100 px further, or added when nearer."),
        number("melee_power_crowd", 0.5, -1, 2, "", "Power added while many enemies are alive."),
        number("melee_power_chance", 1, 0, 8, "", "Power added for the chance of a hit."),
        number(
            "melee_low_energy", 25, 1, 100, "energy", "Below this energy its shots shrink, so that it lives longer."
        ),
    ),
    state=record(
        target="i8",  # a slot
        team_target="i8",  # a bot's id
        aim="f8",
        chance="f8",
        power="f8",
        noise="f8",
        aimed_turn="i8",
        has_aimed="?",  # since the last shot
        count="i8",
        chances=("f8", MAX_OTHERS),
        worth=("f8", _BINS),
        votes=(_VOTE, MAX_OTHERS * (LANES + 2)),
    ),
)


@kernel
def _vote(brain: Record, slot: int, x: float, y: float, weight: float) -> None:
    gun = brain.melee_gun
    vote = gun.votes[gun.count]
    gun.count += 1
    dx, dy = x - brain.next_x, y - brain.next_y
    vote.slot, vote.angle, vote.chance = slot, rough_atan2(dy, dx), weight
    vote.half_width = BODY_HALF_WIDTH / max(2.0 * BODY_HALF_WIDTH, length(dx, dy))


@kernel
def _play_forward(brain: Record, slot: int, moment: Record, speed: float, weight: float) -> None:
    """Votes for where the bullet would meet the enemy if it moved as it did from that moment, walls allowing."""
    other, film = brain.others.bots[slot], brain.films.films[slot]
    start, now = frame_at(film, moment.frame), film.now
    step = flight_start = brain.turn - other.seen_turn
    gap = other.distance
    while film.length - moment.frame < FRAMES:
        step += max(1, int(gap / (speed + MAX_SPEED)))
        frame = frame_at(film, moment.frame + step)
        if moment.frame + step >= film.length or frame.take != start.take:
            return
        dx, dy = float(frame.x - start.x), float(frame.y - start.y)
        along, across = dx * moment.cos + dy * moment.sin, (dy * moment.cos - dx * moment.sin) * moment.side * now.side
        x, y = other.pose.x + along * now.cos - across * now.sin, other.pose.y + along * now.sin + across * now.cos
        gap = length(x - brain.next_x, y - brain.next_y) - (step - flight_start) * speed
        if gap <= 0.0:
            held_x, held_y = inside_walls(brain.setup, x, y)
            beyond = length(x - held_x, y - held_y) * (1 / BODY_HALF_WIDTH)
            _vote(brain, slot, held_x, held_y, weight / (1.0 + beyond * beyond))
            return


@kernel
def _poll(brain: Record, slot: int, speed: float) -> None:
    """An enemy's votes, whose chances add up to 1. Before it is known, it stands or drives straight on."""
    gun, search, other, film = brain.melee_gun, brain.search, brain.others.bots[slot], brain.films.films[slot]
    first, memory, pose = gun.count, film.memory, other.pose
    _vote(brain, slot, other.x, other.y, 0.06 if other.energy >= MIN_POWER else 1e3)
    run = pose.speed * other.distance / speed
    x, y = inside_walls(brain.setup, other.x + pose.cos * run, other.y + pose.sin * run)
    _vote(brain, slot, x, y, 0.05)
    find(search, memory, film, MOMENTS)
    count, cutoff = gather(search, memory, min(brain.genes.melee_neighbours, 4 + memory.stored // 8))
    for index in range(count):
        lane = search.chosen[index]
        kept = (memory.stored // LANES - search.pages_back[lane]) * LANES + lane
        nearness = 1.0 - search.distances[lane] / cutoff
        _play_forward(brain, slot, film.moments[kept & (MOMENTS - 1)], speed, nearness)
    total = 0.2  # a few votes that agree are not yet a certainty
    for index in range(first, gun.count):
        total += gun.votes[index].chance
    for index in range(first, gun.count):
        gun.votes[index].chance /= total


@kernel
def _prize(brain: Record, other: Record) -> float:
    genes = brain.genes
    prize = 1.0 + genes.melee_near_target * 400.0 / (other.distance + 100.0)
    prize *= 1.0 + genes.melee_weak_target * _WEAK / (_WEAK + max(0.0, other.energy))
    return prize * (1.0 + genes.melee_team_target * (other.bot == brain.melee_gun.team_target))


@kernel
def _hump(offset: float, width: float) -> float:
    part = max(0.0, 1.0 - offset * offset / (width * width))
    return part * part


@kernel
def _spread(gun: Record, angle: float, width: float, height: float) -> None:
    middle, reach = (angle + TAU) * _PER_RADIAN, width * _PER_RADIAN
    for index in range(int(middle - reach) + 1, int(middle + reach) + 1):
        gun.worth[index & (_BINS - 1)] += height * _hump(index - middle, reach)


@kernel
def _spare(brain: Record, friend: Record, speed: float) -> None:
    """Rules out the lines to where a teammate is, and to where it is going."""
    width, run = min(1.4, brain.genes.melee_team_berth / friend.distance), friend.pose.speed * friend.distance / speed
    for part in (0.0, 0.3, 0.6):
        x, y = inside_walls(
            brain.setup, friend.x + friend.pose.cos * run * part, friend.y + friend.pose.sin * run * part
        )
        _spread(brain.melee_gun, rough_atan2(y - brain.next_y, x - brain.next_x), width, _FORBIDDEN)


@kernel
def _best_line(brain: Record, turns: float) -> float:
    """Sets the aim, and gives its worth. The gun has `turns` in which to swing."""
    gun, heading, most = brain.melee_gun, brain.senses.gun_direction * RADIANS, 0.0
    for index in range(_BINS):
        if gun.worth[index] > most:
            late = abs(wrap(index / _PER_RADIAN - heading)) * (DEGREES / MAX_GUN_TURN) - turns
            worth = gun.worth[index] / (1.0 + brain.genes.melee_swing_cost * (late + 1.0 if late > 0.0 else 0.0))
            if worth > most:
                most, gun.aim = worth, index / _PER_RADIAN
    return most


@kernel
def choose_aim(brain: Record, power: float, turns: float) -> bool:
    """Sets the aim, its likeliest victim and its chance of a hit. False if no line is worth a shot."""
    gun, others, speed = brain.melee_gun, brain.others, bullet_speed(power)
    width = brain.genes.melee_gun_width * 1.5
    gun.count = 0
    for index in range(_BINS):
        gun.worth[index] = 0.0
    for slot in range(others.count):
        other, first = others.bots[slot], gun.count
        gun.chances[slot] = 0.0
        if other.alive and other.friend:
            _spare(brain, other, speed)
        elif other.alive and brain.turn - other.seen_turn <= STALE_TURNS:
            _poll(brain, slot, speed)
        prize = _prize(brain, other)
        for index in range(first, gun.count):
            _spread(gun, gun.votes[index].angle, width * gun.votes[index].half_width, prize * gun.votes[index].chance)
    if _best_line(brain, turns) == 0.0:
        return False
    gun.chance = 0.0
    for index in range(gun.count):
        vote = gun.votes[index]
        chance = vote.chance * _hump(wrap(vote.angle - gun.aim), width * vote.half_width) * (2.0 / width)
        gun.chance += chance
        gun.chances[vote.slot] += chance
        if gun.chances[vote.slot] > gun.chances[gun.target]:
            gun.target = vote.slot
    return True


@kernel
def _choose_power(brain: Record) -> float:
    genes, target, energy = brain.genes, brain.others.bots[brain.melee_gun.target], brain.me.energy
    power = genes.melee_power - genes.melee_power_taper * (target.distance - 500.0) * (1 / 100)
    power += genes.melee_power_crowd * min(1.0, (brain.senses.enemy_count - 1) * (1 / 8))
    power += genes.melee_power_chance * (min(1.0, brain.melee_gun.chance) - 0.25)
    # From close by, a hit returns more energy than the shot costs.
    power *= min(1.0, energy / genes.melee_low_energy * max(1.0, 200.0 / target.distance))
    return clamp(min(power, kill_power(target.energy), energy - RESERVE), MIN_POWER, MAX_POWER)


@kernel
def work_melee_gun(brain: Record) -> None:
    """A bullet leaves along the gun as it stands now, so it is last turn's aim that is fired."""
    gun, senses, intent = brain.melee_gun, brain.senses, brain.intent
    heading, wait = senses.gun_direction * RADIANS, turns_to_cool(brain)
    if senses.fired or brain.turn == 1:
        gun.noise, gun.has_aimed, gun.aimed_turn = brain.aim_noise * roll_bell(brain.dice), False, -1
    on_mark = abs(wrap(gun.aim + gun.noise - heading)) * brain.others.bots[gun.target].distance < _AIM_TOLERANCE
    can_pay = senses.energy - RESERVE >= max(gun.power, MIN_POWER)
    if senses.gun_heat == 0.0 and gun.aimed_turn == brain.turn - 1 and on_mark and can_pay:
        intent.firepower = gun.power
    elif senses.energy - RESERVE >= MIN_POWER and (wait <= 2.0 or (wait <= _FIRST_AIM_TURNS and not gun.has_aimed)):
        gun.power, gun.has_aimed, target = _choose_power(brain), True, gun.target
        found = choose_aim(brain, gun.power, max(1.0, wait))
        if found and wait <= 1.0 and gun.target != target:  # the power was chosen for another
            gun.power = _choose_power(brain)
            found = choose_aim(brain, gun.power, 1.0)
        gun.aimed_turn = brain.turn if found and wait <= 1.0 else -1
    elif not gun.has_aimed:
        gun.aim = brain.others.bots[gun.target].bearing
    intent.gun_turn_rate = clamp(wrap(gun.aim + gun.noise - heading) * DEGREES, -MAX_GUN_TURN, MAX_GUN_TURN)

"""Minimum-risk movement in a melee. It weighs short drives by the shots that they meet and the place where they end."""

from personas.brain.learning.profile import BINS_PER_FACTOR, factor_bin
from personas.brain.melee.crossfire import SLOTS, shot_at
from personas.brain.melee.others import aimed_at
from personas.brain.movers.steering import BODY, copy_body, drive_along, predict_along
from personas.brain.tracking.perception import pose_at
from personas.brain.waves import factor_at, half_width_at, radius
from personas.dice import roll, roll_between
from personas.game.rules import BOT_RADIUS, MAX_SPEED
from personas.genes import Part, number, whole
from personas.jit import Record, kernel, record
from personas.maths import TAU, clamp, length, rough_cos_sin

_DIRECTIONS = 16
_STOPS = (4, 9, 15, 22, 30)  # the turns after which a drive may end
_LONGEST = _STOPS[-1]
_REPLAN_TURNS = 4
_NEAR = 300.0  # px: the distance at which an enemy's risk is about 1
_BERTH = 3.5 * BOT_RADIUS
_FRESH_GROUND = 70.0  # px

MELEE_MOVER = Part(
    name="melee-mover",
    help="In a melee, takes the least risky of many short drives, by the shots in the air and the bots around.",
    melee=True,
    genes=(
        number("melee_dodge", 1.5, 0, 6, "", "The risk of each point of damage that it expects from shots in the air."),
        number("melee_dodge_patience", 15, 3, 80, "turns", "A shot that is this far off counts half."),
        number("melee_crowding", 1, 0, 4, "", "The risk of being near any enemy."),
        number("melee_attention", 2, 0, 8, "", "The risk of being an enemy's nearest target."),
        number("melee_radial", 0.6, 0, 3, "", "The risk of driving towards or away from an enemy that aims at us."),
        number("melee_respect", 0.5, 0, 1, "", "How much more it fears an enemy that has more energy."),
        number("melee_restless", 0.4, 0, 3, "", "The risk of staying where it is or has just been."),
        number("melee_whim", 0.2, 0, 3, "", "A random risk in each drive, which no gun can learn."),
        number("melee_corner_liking", 0, -2, 2, "", "How much it likes corners."),
        number("melee_wall_fear", 0.1, 0, 2, "", "The risk of a place at a wall, where it has less room to dodge."),
        number("melee_hunt", 0, 0, 6, "", "How hard it closes on its target."),
        number("melee_scavenge", 0.3, 0, 6, "", "How hard it closes on a target that has less energy."),
        number("melee_team_spacing", 0.5, 0, 4, "", "The risk of being near a teammate."),
        whole("melee_reach", _LONGEST, _STOPS[1], _LONGEST, "turns", "The longest drive."),
    ),
    state=record(
        dx="f8",  # the plan: drive this way until that turn, and then stand
        dy="f8",
        until="i8",
        planned_turn="i8",
        least="f8",
        body=BODY,
        xs=("f8", _LONGEST + 1),  # the drive that is being weighed, turn by turn
        ys=("f8", _LONGEST + 1),
        count="i8",  # of the shots that it knows to be coming
        serials=("i8", SLOTS),
        meetings=("i8", SLOTS),  # the turn of that drive on which each is met
        dangers=("f8", SLOTS),
    ),
)


@kernel
def _shot_risk(brain: Record, shot: Record, x: float, y: float) -> float:
    """The damage to expect from it, if we meet it there."""
    wave = shot.wave
    distance = max(BOT_RADIUS, length(x - wave.x, y - wave.y))
    chance = shot.danger[factor_bin(factor_at(wave, x, y))] * 2.0 * BINS_PER_FACTOR * half_width_at(wave, distance)
    turns = max(0.0, (wave.distance - radius(wave, brain.turn)) / wave.speed)
    return shot.damage * chance / (1.0 + turns / brain.genes.melee_dodge_patience)


@kernel
def _meeting(brain: Record, wave: Record, turns: int) -> int:
    """The turn of the drive on which the wave reaches us, or its last."""
    mover, step = brain.melee_mover, 1
    while step < turns:
        gap = length(mover.xs[step] - wave.x, mover.ys[step] - wave.y) - radius(wave, brain.turn + step + 0.5)
        if gap <= 0.0:
            break
        step += max(1, int(gap / (wave.speed + MAX_SPEED)))
    return min(step, turns)


@kernel
def _bot_risk(brain: Record, other: Record, x: float, y: float, dx: float, dy: float, run: float) -> float:
    """Of a drive of `run` px along (dx, dy) to (x, y)."""
    genes, me = brain.genes, brain.me
    distance = max(BOT_RADIUS, length(other.x - x, other.y - y))
    nearness, risk = _NEAR / distance, 0.0
    if other.distance < run + _BERTH:
        ahead = clamp((other.x - me.x) * dx + (other.y - me.y) * dy, 0.0, run)
        passing = length(me.x + ahead * dx - other.x, me.y + ahead * dy - other.y)
        risk = max(0.0, min(_BERTH, other.distance) - passing)
    if other.friend:
        return risk + genes.melee_team_spacing * nearness * nearness
    radial = ((other.x - me.x) * dx + (other.y - me.y) * dy) / other.distance
    strength = 1.0 + genes.melee_respect * (other.energy - me.energy) / (abs(other.energy) + me.energy + 1.0) * 2.0
    attention = aimed_at(other, distance) * (genes.melee_attention + genes.melee_radial * radial * radial)
    return risk + max(0.05, strength) * nearness * (genes.melee_crowding * nearness + attention)


@kernel
def _nearness(pose: Record, x: float, y: float) -> float:
    dx, dy = pose.x - x, pose.y - y
    return 1.0 / (1.0 + (dx * dx + dy * dy) * (1 / (_FRESH_GROUND * _FRESH_GROUND)))


@kernel
def _place_risk(brain: Record, x: float, y: float) -> float:
    genes, setup, me, others = brain.genes, brain.setup, brain.me, brain.others
    run = length(x - me.x, y - me.y) + 1e-9
    dx, dy = (x - me.x) / run, (y - me.y) / run
    side, end = min(x, setup.width - x), min(y, setup.height - y)
    risk = genes.melee_corner_liking * length(side, end) * (1 / _NEAR)
    risk += genes.melee_wall_fear * 2.0 * BOT_RADIUS * (1.0 / side + 1.0 / end)
    risk += genes.melee_restless * (
        _nearness(me, x, y) + _nearness(pose_at(brain.crossfire.track, brain.turn - 20), x, y)
    )
    for slot in range(others.count):
        if others.bots[slot].alive:
            risk += _bot_risk(brain, others.bots[slot], x, y, dx, dy, run)
    target = others.bots[brain.melee_gun.target]
    if target.alive and not target.friend:
        pull = genes.melee_hunt + genes.melee_scavenge * max(0.0, 1.0 - target.energy / (me.energy + 1.0))
        risk += pull * length(target.x - x, target.y - y) * (1 / _NEAR)
    return risk


@kernel
def _predict(brain: Record, dx: float, dy: float, turns: int) -> None:
    """Fills in the drive, and the turn on which it meets each shot."""
    mover = brain.melee_mover
    copy_body(brain.me, mover.body)
    mover.xs[0], mover.ys[0] = mover.body.x, mover.body.y
    for step in range(1, turns + 1):
        predict_along(brain, mover.body, dx, dy)
        mover.xs[step], mover.ys[step] = mover.body.x, mover.body.y
    for index in range(mover.count):
        shot = shot_at(brain, mover.serials[index])
        step = mover.meetings[index] = _meeting(brain, shot.wave, turns)
        mover.dangers[index] = _shot_risk(brain, shot, mover.xs[step], mover.ys[step])


@kernel
def _weigh(brain: Record, dx: float, dy: float, turns: int, whim: float) -> None:
    """Makes the predicted drive, cut off after `turns`, the plan if it is the least risky so far."""
    mover, danger = brain.melee_mover, 0.0
    x, y = mover.xs[turns], mover.ys[turns]
    risk = _place_risk(brain, x, y) + whim * roll(brain.dice)
    if risk >= mover.least:
        return
    for index in range(mover.count):
        met_on_the_way = mover.meetings[index] <= turns
        danger += (
            mover.dangers[index] if met_on_the_way else _shot_risk(brain, shot_at(brain, mover.serials[index]), x, y)
        )
    risk += brain.genes.melee_dodge * danger
    if risk < mover.least:
        mover.least, mover.dx, mover.dy, mover.until = risk, dx, dy, brain.turn + turns


@kernel
def _plan(brain: Record) -> None:
    mover, crossfire, genes = brain.melee_mover, brain.crossfire, brain.genes
    mover.count = 0
    for serial in range(crossfire.oldest, crossfire.next):
        wave = shot_at(brain, serial).wave
        if not wave.spent and brain.turn >= wave.noticed_turn:
            mover.serials[mover.count] = serial
            mover.count += 1
    # The plan in hand is weighed first, and gives way only to a better one.
    left = max(0, mover.until - brain.turn) if mover.planned_turn < brain.turn else 0
    mover.least, mover.planned_turn = 1e30, brain.turn
    _predict(brain, mover.dx, mover.dy, min(left, _LONGEST))
    _weigh(brain, mover.dx, mover.dy, min(left, _LONGEST), 0.5 * genes.melee_whim)
    first = roll_between(brain.dice, 0.0, TAU)
    for index in range(_DIRECTIONS):
        dx, dy = rough_cos_sin(first + index * (TAU / _DIRECTIONS))
        _predict(brain, dx, dy, genes.melee_reach)
        for turns in _STOPS:
            if turns < genes.melee_reach + 4:
                _weigh(brain, dx, dy, min(turns, genes.melee_reach), genes.melee_whim)


@kernel
def drive_in_melee(brain: Record) -> None:
    mover = brain.melee_mover
    waited = brain.turn - mover.planned_turn
    is_due = brain.crossfire.news or brain.senses.hit_bot or waited >= _REPLAN_TURNS or brain.turn == mover.until
    if waited <= 0 or (is_due and waited >= brain.planning_interval):
        _plan(brain)
    drive_along(brain, mover.dx, mover.dy, MAX_SPEED if brain.turn < mover.until else 0.0)

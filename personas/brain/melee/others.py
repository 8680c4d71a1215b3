"""What a melee brain believes of every other bot, from scans that are old and partial."""

from math import sqrt

from personas.brain.melee.focus import SWEEP_TURNS, is_teammate
from personas.brain.tracking.perception import POSE, place
from personas.brain.waves import inside_walls
from personas.game.rules import ENERGY_PER_POWER_HIT, MAX_BOTS, START_GUN_HEAT, bullet_damage
from personas.genes import Part
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, RADIANS, length, rough_atan2, sign, wrap
from personas.senses import BULLET_HIT_ENEMY, BULLET_HIT_ME

MAX_OTHERS = MAX_BOTS - 1
STALE_TURNS = SWEEP_TURNS + 4  # a scan that is older says little
_COASTING_TURNS = 4  # for which an unseen bot is taken to drive on
_FAR = 1e4

OTHER = record(
    bot="i8",
    friend="?",
    alive="?",  # as far as we know, and seen in this round
    missed="?",  # the radar has passed over its place since it was last seen
    news="?",  # a sighting came this turn
    seen_turn="i8",
    pose=POSE,  # as last seen; `way` is its gear
    turn_before="i8",  # of the sighting before that one; 0 if there was none in this round
    pose_before=POSE,
    energy="f8",  # after the hits that we know of
    drop="f8",  # in energy between those two sightings, that no hit of ours or on us explains
    x="f8",  # where it probably is now
    y="f8",
    distance="f8",
    bearing="f8",
    rival_x="f8",  # its nearest enemy but for us
    rival_y="f8",
    rival_distance="f8",
    cool_turn="i8",  # the first on which it could fire
)

OTHERS = Part(
    name="others",
    help="In a melee, keeps track of every other bot.",
    melee=True,
    state=record(
        round="i8", count="i8", enemies="i8", friends="i8", radar="f8", enemy_seen_turn="i8", bots=(OTHER, MAX_OTHERS)
    ),
)


@kernel
def slot_of(others: Record, bot: int) -> int:
    """A bot keeps its slot for the whole battle. -1 for one that has none."""
    for slot in range(others.count):
        if others.bots[slot].bot == bot:
            return slot
    return -1


@kernel
def begin_turn(brain: Record) -> None:
    others, senses = brain.others, brain.senses
    for slot in range(others.count):
        other = others.bots[slot]
        other.news = False
        if senses.round != others.round:
            other.alive, other.seen_turn = False, 0
    if senses.round != others.round:
        others.round, others.radar, others.enemy_seen_turn = senses.round, senses.radar_direction, 0


@kernel
def sight(brain: Record, seen: Record, turn: int) -> None:
    """Takes in a scan of that turn, our own or a teammate's."""
    others = brain.others
    slot = slot_of(others, seen.bot)
    if slot < 0 and others.count < MAX_OTHERS and seen.bot != brain.senses.bot:
        slot = others.count
        others.count += 1
        others.bots[slot].bot, others.bots[slot].friend = seen.bot, is_teammate(brain.senses, seen.bot)
    if slot < 0 or turn <= others.bots[slot].seen_turn:
        return
    other = others.bots[slot]
    pose = other.pose
    if not other.news:
        other.turn_before, other.pose_before, other.drop = other.seen_turn, pose, 0.0
    turns = turn - other.seen_turn
    place(pose, seen, turns)
    pose.acceleration /= turns
    gear = sign(pose.speed) if pose.speed != 0.0 else pose.way
    pose.since_reversal = pose.since_reversal + turns if gear == pose.way else 0.5 * turns
    pose.way = gear
    if other.seen_turn == 0:
        pose.spin = pose.acceleration = pose.since_reversal = 0.0
        pose.way, other.cool_turn = sign(pose.speed), int(START_GUN_HEAT / brain.setup.gun_cooling)
    else:
        other.drop += other.energy - seen.energy
    other.energy, other.seen_turn = seen.energy, turn
    other.alive, other.news, other.missed = True, True, False
    if not other.friend:
        others.enemy_seen_turn = turn


@kernel
def _read_hits(brain: Record) -> None:
    senses = brain.senses
    for index in range(senses.impact_count):
        impact = senses.impacts[index]
        slot = slot_of(brain.others, impact.bot)
        if slot < 0:
            continue
        other = brain.others.bots[slot]
        if impact.kind == BULLET_HIT_ENEMY:
            other.energy -= bullet_damage(impact.bullet.power)
        elif impact.kind == BULLET_HIT_ME:
            other.energy += ENERGY_PER_POWER_HIT * impact.bullet.power


@kernel
def _locate(brain: Record, other: Record, sweep: float) -> None:
    senses, pose = brain.senses, other.pose
    unseen = senses.turn - other.seen_turn
    run = pose.speed * min(unseen, _COASTING_TURNS)
    other.x, other.y = inside_walls(brain.setup, pose.x + pose.cos * run, pose.y + pose.sin * run)
    other.distance = max(1.0, length(other.x - senses.x, other.y - senses.y))
    other.bearing = rough_atan2(other.y - senses.y, other.x - senses.x)
    behind_radar = wrap(senses.radar_direction * RADIANS - other.bearing) * DEGREES * sign(sweep)
    other.missed |= unseen > 1 and 0.0 < behind_radar < abs(sweep)
    if other.friend and other.missed and unseen > STALE_TURNS:
        other.alive = False


@kernel
def _count_living(others: Record) -> None:
    others.enemies = others.friends = 0
    for slot in range(others.count):
        other = others.bots[slot]
        others.enemies += other.alive and not other.friend
        others.friends += other.alive and other.friend


@kernel
def _bury_one(others: Record) -> None:
    """Not every server says who died. It is one that we shot dead, or else the one that has been missing longest."""
    dead, earliest = -1, 1 << 62
    for slot in range(others.count):
        other = others.bots[slot]
        last_alive = -1 if other.energy < 0.0 else other.seen_turn
        if other.alive and not other.friend and (other.missed or last_alive < 0) and last_alive < earliest:
            dead, earliest = slot, last_alive
    if dead >= 0:
        others.bots[dead].alive = False
        others.enemies -= 1


@kernel
def _find_rival(others: Record, slot: int) -> None:
    other, least = others.bots[slot], _FAR * _FAR
    for index in range(others.count):
        rival = others.bots[index]
        square = (rival.x - other.x) * (rival.x - other.x) + (rival.y - other.y) * (rival.y - other.y)
        if square < least and rival.alive and index != slot:
            least, other.rival_x, other.rival_y = square, rival.x, rival.y
    other.rival_distance = sqrt(least)


@kernel
def track_others(brain: Record) -> None:
    others, senses = brain.others, brain.senses
    for index in range(senses.sighting_count):
        sight(brain, senses.sightings[index], senses.turn)
    _read_hits(brain)
    sweep = wrap((senses.radar_direction - others.radar) * RADIANS) * DEGREES
    others.radar = senses.radar_direction
    for slot in range(others.count):
        if others.bots[slot].alive:
            _locate(brain, others.bots[slot], sweep)
    _count_living(others)
    if others.enemies > senses.enemy_count:
        _bury_one(others)
    for slot in range(others.count):
        if others.bots[slot].alive:
            _find_rival(others, slot)


@kernel
def aimed_at(other: Record, distance: float) -> float:
    """The chance that a bot shoots at us, if we are that far from it. Most shoot at their nearest enemy."""
    ratio = distance / max(1.0, other.rival_distance)
    square = ratio * ratio
    return 1.0 / (1.0 + square * square * square)

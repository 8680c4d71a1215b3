"""The shots of several enemies, inferred from drops in their energy, and where each one's bullet is likely to be."""

from personas.brain.learning.profile import BUMP, EDGE, PROFILE, add_bump, clear, shape_bump
from personas.brain.melee.others import MAX_OTHERS, STALE_TURNS, aimed_at, slot_of
from personas.brain.tracking.perception import MEMORY, POSE, TRACK, pose_at
from personas.brain.waves import WAVE, factor_at, half_width_at, inside_walls, launch, radius
from personas.game.rules import BODY_REACH, MAX_POWER, MAX_SPEED, MIN_POWER, bullet_damage, gun_heat_after
from personas.genes import Part, number
from personas.jit import Record, kernel, record
from personas.maths import RADIANS, clamp, length, rough_cos_sin, sign
from personas.senses import BULLET_HIT_BULLET, BULLET_HIT_ME

SLOTS = 64  # a power of two
_KEPT_BULLETS = 32  # of each enemy; a power of two
_SLACK = 1e-6
_USUAL_POWER = 2.0

SHOT = record(wave=WAVE, slot="i8", damage="f8", danger=PROFILE)
# A bullet that hit us or one of ours: where it was aimed, and what its shooter saw.
_FOUND = record(factor="f8", lateral="f8", retreat="f8", distance="f8", share="f8")
_SHOOTER = record(power="f8", found="i8", bullets=(_FOUND, _KEPT_BULLETS))

CROSSFIRE = Part(
    name="crossfire",
    help="In a melee, infers every enemy's shots, and learns from their hits where each one aims.",
    melee=True,
    genes=(
        number("melee_stray_fire", 0.1, 0, 0.6, "", "The least chance that any shot is meant for us."),
        number("melee_masked_shot", 0.6, 0, 1, "", "Belief in a shot whose drop in energy a hit may have hidden."),
        number("melee_head_on", 1, 0, 3, "hits", "How much it expects a shot straight at it, before it has learnt."),
        number("melee_leading", 0.6, 0, 3, "hits", "How much it expects a shot that leads it."),
        number("melee_bystander", 0.5, 0, 2, "", "The danger of a shot that is meant for a bot in line with us."),
        number("melee_danger_width", 2.2, 0.8, 6, "half-widths", "How far each expected shot spreads."),
        number("melee_danger_focus", 3, 0, 12, "", "How much more a hit counts if it came in a like situation."),
        number("melee_danger_memory", 8, 1, 40, "hits", "The age at which a hit counts half."),
    ),
    state=record(
        oldest="i8",  # serials: the shots in the air are those from `oldest` up to `next`
        next="i8",
        news="?",  # the mover learns of a shot this turn
        round="i8",
        seen=POSE,  # us, as a shooter saw us
        bump=BUMP,
        track=TRACK,
        shots=(SHOT, SLOTS),
        shooters=(_SHOOTER, MAX_OTHERS),
    ),
)


@kernel
def shot_at(brain: Record, serial: int) -> Record:
    return brain.crossfire.shots[serial & (SLOTS - 1)]


@kernel
def _add_shot(brain: Record, slot: int, x: float, y: float, left_turn: int, power: float) -> Record:
    """A bullet leaves from where its shooter stood at `left_turn`, along a gun that was aimed the turn before."""
    crossfire, seen = brain.crossfire, brain.crossfire.seen
    then = pose_at(crossfire.track, left_turn - 1)
    dx, dy = then.x - x, then.y - y
    per_distance = then.speed / max(1.0, length(dx, dy))
    seen.x, seen.y = then.x, then.y
    seen.lateral, seen.retreat = (
        (dx * then.sin - dy * then.cos) * per_distance,
        (dx * then.cos + dy * then.sin) * per_distance,
    )
    seen.way = sign(dx * then.sin - dy * then.cos) * then.way
    crossfire.oldest = max(crossfire.oldest, crossfire.next - SLOTS + 1)
    shot = shot_at(brain, crossfire.next)
    crossfire.next += 1
    wave = shot.wave
    launch(wave, x, y, left_turn - 0.5, power, seen)
    wave.noticed_turn = max(brain.turn, left_turn + 1 + int(max(0.0, wave.distance / wave.speed - brain.warning)))
    shot.slot, shot.damage = slot, bullet_damage(power)
    clear(shot.danger)
    shape_bump(crossfire.bump, brain.genes.melee_danger_width * half_width_at(wave, wave.distance))
    return shot


@kernel
def _expect_at(brain: Record, shot: Record, x: float, y: float, weight: float) -> None:
    wave = shot.wave
    factor = factor_at(wave, x, y)
    if abs(factor) < EDGE and (x - wave.x) * wave.sight_x + (y - wave.y) * wave.sight_y > 0.0:
        add_bump(shot.danger, brain.crossfire.bump, factor, weight)


@kernel
def add_known_shot(brain: Record, slot: int, bullet: Record, left_turn: int) -> None:
    """A teammate's, which it has told us of."""
    cos, sin = rough_cos_sin(bullet.direction * RADIANS)
    shot = _add_shot(brain, slot, bullet.x, bullet.y, left_turn, bullet.power)
    _expect_at(brain, shot, bullet.x + 100.0 * cos, bullet.y + 100.0 * sin, 1.0)


@kernel
def _likeness(brain: Record, wave: Record, found: Record, age: int) -> float:
    genes = brain.genes
    lateral = (abs(wave.lateral) - found.lateral) * (1 / MAX_SPEED)
    retreat = (wave.retreat - found.retreat) * (0.5 / MAX_SPEED)
    distance = (wave.distance - found.distance) * (1 / 600)
    unlike = 1.0 + genes.melee_danger_focus * (lateral * lateral + retreat * retreat + distance * distance)
    return found.share / (unlike * unlike * (1.0 + age / genes.melee_danger_memory))


@kernel
def _expect_aim(brain: Record, shot: Record, belief: float) -> None:
    """Spreads the shot over the guns that most bots have, and over where this one has hit before."""
    genes, wave, bump = brain.genes, shot.wave, brain.crossfire.bump
    other, shooter = brain.others.bots[shot.slot], brain.crossfire.shooters[shot.slot]
    share = genes.melee_stray_fire + (1.0 - genes.melee_stray_fire) * aimed_at(other, wave.distance)
    _expect_at(brain, shot, other.rival_x, other.rival_y, belief * (1.0 - share) * genes.melee_bystander)
    kept, total = min(shooter.found, _KEPT_BULLETS), genes.melee_head_on + genes.melee_leading + _SLACK
    for age in range(kept):
        total += _likeness(brain, wave, shooter.bullets[(shooter.found - 1 - age) & (_KEPT_BULLETS - 1)], age)
    scale = belief * share / total
    for age in range(kept):
        found = shooter.bullets[(shooter.found - 1 - age) & (_KEPT_BULLETS - 1)]
        add_bump(shot.danger, bump, found.factor, scale * _likeness(brain, wave, found, age))
    add_bump(shot.danger, bump, 0.0, scale * genes.melee_head_on)
    then = pose_at(brain.crossfire.track, int(wave.fire_time - 0.5))
    run = then.speed * wave.distance / (wave.speed - wave.retreat)
    x, y = inside_walls(brain.setup, then.x + then.cos * run, then.y + then.sin * run)
    _expect_at(brain, shot, x, y, scale * genes.melee_leading)


@kernel
def _infer_shot(brain: Record, slot: int) -> None:
    """It fired at some time between two sightings, and most likely as soon as its gun was cool."""
    other, shooter = brain.others.bots[slot], brain.crossfire.shooters[slot]
    turns, belief = other.seen_turn - other.turn_before, 1.0
    if other.turn_before == 0 or turns > STALE_TURNS or abs(other.drop) < MIN_POWER - _SLACK:
        return
    if 0.0 < other.drop < MAX_POWER + _SLACK:
        shooter.power = clamp(other.drop, MIN_POWER, MAX_POWER)
    elif other.cool_turn <= other.seen_turn:
        shooter.power, belief = shooter.power or _USUAL_POWER, brain.genes.melee_masked_shot
    else:
        return
    earliest = min(max(other.turn_before + 1, other.cool_turn), other.seen_turn)
    other.cool_turn = earliest + int(gun_heat_after(shooter.power) / brain.setup.gun_cooling)
    left_turn = (earliest + other.seen_turn) // 2 - 1
    part, before, now = (left_turn - other.turn_before) / turns, other.pose_before, other.pose
    x, y = before.x + part * (now.x - before.x), before.y + part * (now.y - before.y)
    _expect_aim(brain, _add_shot(brain, slot, x, y, left_turn, shooter.power), belief)


@kernel
def _learn_from(brain: Record, slot: int, bullet: Record) -> None:
    """Its own direction is exact, whereas the origin of the wave that it rides is a guess."""
    crossfire, matched, least = brain.crossfire, -1, 80.0
    for serial in range(crossfire.oldest, crossfire.next):
        wave = shot_at(brain, serial).wave
        off_wave = abs(length(bullet.x - wave.x, bullet.y - wave.y) - radius(wave, brain.turn - 0.5))
        if shot_at(brain, serial).slot == slot and not wave.bullet_found and off_wave < least:
            matched, least = serial, off_wave
    if matched < 0 or slot < 0:
        return
    wave, shooter = shot_at(brain, matched).wave, crossfire.shooters[slot]
    wave.bullet_found = wave.spent = True
    found = shooter.bullets[shooter.found & (_KEPT_BULLETS - 1)]
    shooter.found += 1
    found.factor = factor_at(wave, bullet.x, bullet.y)
    found.lateral, found.retreat, found.distance = abs(wave.lateral), wave.retreat, wave.distance
    found.share = 0.2 + 0.8 * aimed_at(brain.others.bots[slot], wave.distance)


@kernel
def note_own_pose(brain: Record) -> None:
    crossfire, me = brain.crossfire, brain.me
    me.way = sign(me.speed) if me.speed != 0.0 else sign(me.way)
    for back in range(1 if crossfire.round == brain.round else MEMORY):
        crossfire.track.poses[(brain.turn - back) & (MEMORY - 1)] = me
    if crossfire.round != brain.round:
        crossfire.round, crossfire.oldest = brain.round, crossfire.next


@kernel
def track_crossfire(brain: Record) -> None:
    crossfire, senses, me = brain.crossfire, brain.senses, brain.me
    for slot in range(brain.others.count):
        if brain.others.bots[slot].news and not brain.others.bots[slot].friend:
            _infer_shot(brain, slot)
    for index in range(senses.impact_count):
        impact = senses.impacts[index]
        if impact.kind == BULLET_HIT_ME or impact.kind == BULLET_HIT_BULLET:
            _learn_from(brain, slot_of(brain.others, impact.bot), impact.other)
    crossfire.news = False
    for serial in range(crossfire.oldest, crossfire.next):
        wave = shot_at(brain, serial).wave
        crossfire.news |= wave.noticed_turn == brain.turn
        past = radius(wave, brain.turn) - length(me.x - wave.x, me.y - wave.y)
        wave.spent |= past > BODY_REACH
        # It stays a little longer, since its bullet may come later than we thought.
        if serial == crossfire.oldest and past > 4.0 * BODY_REACH:
            crossfire.oldest += 1

"""The enemy's shots, inferred from drops in its energy, and its gun heat, inferred from those."""

from math import inf

from personas.brain.tracking.perception import pose_at
from personas.brain.waves import WAVE, describe, factor_at, launch, mark_crossing, radius
from personas.game.rules import (
    BODY_REACH,
    BOT_RADIUS,
    CLASSIC,
    ENERGY_PER_POWER_HIT,
    INACTIVITY_DAMAGE,
    MAX_POWER,
    MAX_SPEED,
    MIN_POWER,
    RAM_DAMAGE,
    START_GUN_HEAT,
    bullet_damage,
    gun_heat_after,
    nearest_wall,
    wall_damage,
)
from personas.genes import Part, toggle
from personas.jit import Record, kernel, record
from personas.maths import RADIANS, clamp, length, rough_cos_sin
from personas.senses import BULLET_HIT_BULLET, BULLET_HIT_ENEMY, BULLET_HIT_ME

SLOTS = 32  # a power of two
_SLACK = 1e-6
_HEAT_WAVES_BELOW = 2  # with this many real waves in the air, a third is too far off to matter

THREATS = Part(
    name="threats",
    help="Tracks the enemy's waves and gun heat.",
    genes=(
        toggle("gun_heat_waves", "off", "Start dodging a shot when the enemy's gun cools, before its energy drops."),
    ),
    state=record(
        oldest="i8",  # serials: the waves in the air are those from `oldest` up to `next`
        next="i8",
        expected_energy="f8",
        last_scan="i8",
        idle_turns="i8",
        gun_heat="f8",
        cool_turns="i8",  # for which its gun has been cool
        last_power="f8",
        shots="f8",
        hits="f8",
        news="?",  # the mover learns of a wave this turn
        waves=(WAVE, SLOTS),
    ),
    costly=("gun_heat_waves",),
)


@kernel
def threat(brain: Record, serial: int) -> Record:
    return brain.threats.waves[serial & (SLOTS - 1)]


@kernel
def is_noticed(brain: Record, wave: Record) -> bool:
    return brain.turn >= wave.noticed_turn


@kernel
def is_incoming(brain: Record, wave: Record) -> bool:
    return not wave.spent and not wave.crossed and is_noticed(brain, wave)


@kernel
def count_incoming(brain: Record) -> int:
    count = 0
    for serial in range(brain.threats.oldest, brain.threats.next):
        count += is_incoming(brain, threat(brain, serial))
    return count


@kernel
def _add_wave(brain: Record, x: float, y: float, left_turn: int, power: float) -> Record:
    """A bullet leaves from where its shooter stood at `left_turn`, along a gun that was aimed the turn before."""
    threats = brain.threats
    threats.oldest = max(threats.oldest, threats.next - SLOTS + 1)
    wave = threat(brain, threats.next)
    launch(wave, x, y, left_turn - 0.5, power, pose_at(brain.my_track, left_turn - 1))
    describe(wave, brain.my_track, left_turn - 1, brain.setup)
    wave.serial = threats.next
    wave.noticed_turn = brain.turn + int(max(0.0, wave.distance / wave.speed - brain.warning))
    threats.next += 1
    return wave


@kernel
def _wall_loss(brain: Record, drop: float, gun_was_cool: bool) -> float:
    """How much of an energy drop a wall explains. The speed of impact is hidden; a shot is likely like the last."""
    enemy, before, setup = brain.enemy, pose_at(brain.enemy_track, brain.turn - 1), brain.setup
    wall_gap = nearest_wall(setup, enemy.x, enemy.y) - BOT_RADIUS
    if enemy.speed != 0.0 or wall_gap > _SLACK or (enemy.x == before.x and enemy.y == before.y):
        return 0.0
    pace = abs(before.speed)
    for change in (1.0, 0.0, -2.0):
        if abs(drop - wall_damage(clamp(pace + change, 0.0, MAX_SPEED))) < _SLACK:
            return drop
    softest, hardest = wall_damage(max(pace - 2.0, 0.0)), wall_damage(min(pace + 1.0, MAX_SPEED))
    if not gun_was_cool or drop <= hardest:
        return drop
    # A classic bot can hit a wall at any speed, as it brakes.
    return clamp(drop - brain.threats.last_power, softest, hardest) if CLASSIC else hardest


@kernel
def _detect_shot(brain: Record) -> None:
    threats, senses = brain.threats, brain.senses
    gun_was_cool = threats.gun_heat < _SLACK
    threats.gun_heat = max(0.0, threats.gun_heat - brain.setup.gun_cooling)
    if senses.hit_bot:
        threats.expected_energy -= RAM_DAMAGE
    if not senses.scanned:
        return
    drop = threats.expected_energy - senses.scan.energy
    unseen_turns = brain.turn - threats.last_scan - 1
    threats.expected_energy, threats.last_scan = senses.scan.energy, brain.turn
    power = drop - _wall_loss(brain, drop, gun_was_cool)
    if CLASSIC and senses.hit_bot and abs(power - RAM_DAMAGE) < _SLACK:  # each bot rammed the other
        return
    # A classic bot may fire the last of its energy, however little.
    lightest = _SLACK if CLASSIC and senses.scan.energy < _SLACK else MIN_POWER - _SLACK
    if unseen_turns <= 2 and lightest < power < MAX_POWER + _SLACK:
        origin = pose_at(brain.enemy_track, brain.turn - 1)
        threats.last_power = clamp(power, MIN_POWER, MAX_POWER)
        threats.gun_heat = gun_heat_after(threats.last_power)
        if CLASSIC:  # a gun cools on the turn that it fires
            threats.gun_heat -= brain.setup.gun_cooling
        _add_wave(brain, origin.x, origin.y, brain.turn - 1, threats.last_power).real = True


@kernel
def _match_bullet(brain: Record, bullet: Record, shot_down: bool) -> None:
    cos, sin = rough_cos_sin(bullet.direction * RADIANS)
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        flown = radius(wave, brain.turn - 0.5)
        off_origin = length(bullet.x - cos * flown - wave.x, bullet.y - sin * flown - wave.y)
        if wave.real and not wave.spent and off_origin < 45.0:
            wave.bullet_found = wave.spent = True
            wave.shot_down, wave.bullet_angle = shot_down, bullet.direction * RADIANS
            wave.bullet_factor = factor_at(wave, wave.x + 100.0 * cos, wave.y + 100.0 * sin)
            return


@kernel
def _read_impacts(brain: Record) -> None:
    """A scan's energy leaves out this turn's hits and inactivity, so they count towards the next one."""
    threats, senses = brain.threats, brain.senses
    for index in range(senses.impact_count):
        impact = senses.impacts[index]
        if impact.kind == BULLET_HIT_BULLET:
            _match_bullet(brain, impact.other, True)
            continue
        threats.idle_turns = 0
        if impact.kind == BULLET_HIT_ENEMY:
            threats.expected_energy -= bullet_damage(impact.bullet.power)
        elif impact.kind == BULLET_HIT_ME:
            threats.expected_energy += ENERGY_PER_POWER_HIT * impact.bullet.power
            threats.hits += not brain.shield.up
            _match_bullet(brain, impact.bullet, False)
    if threats.idle_turns > brain.setup.inactivity_turns:
        threats.expected_energy -= INACTIVITY_DAMAGE
    threats.idle_turns += 1


@kernel
def _imagine_shot(brain: Record) -> None:
    threats, enemy = brain.threats, brain.enemy
    cools_next_turn = _SLACK <= threats.gun_heat < brain.setup.gun_cooling + _SLACK
    if cools_next_turn and enemy.energy > MIN_POWER and count_incoming(brain) < _HEAT_WAVES_BELOW:
        x, y = enemy.x + enemy.cos * enemy.speed, enemy.y + enemy.sin * enemy.speed
        _add_wave(brain, x, y, brain.turn + 1, min(threats.last_power, enemy.energy)).imagined = True


@kernel
def _advance_waves(brain: Record) -> None:
    threats, me = brain.threats, brain.me
    threats.news = False
    for serial in range(threats.oldest, threats.next):
        wave = threat(brain, serial)
        distance, flown = length(me.x - wave.x, me.y - wave.y), radius(wave, brain.turn)
        threats.news |= brain.turn == wave.noticed_turn
        if wave.imagined:
            wave.spent |= brain.turn > wave.fire_time + 1.0
        elif not wave.crossed and flown + 0.5 * wave.speed >= distance:
            mark_crossing(wave, me, distance)
            threats.shots += not brain.shield.up
        wave.spent |= flown - 0.5 * wave.speed > distance + BODY_REACH


@kernel
def track_threats(brain: Record) -> None:
    threats = brain.threats
    if brain.first_sight:
        threats.oldest = threats.next
        threats.expected_energy, threats.last_scan = brain.enemy.energy, brain.turn
        threats.idle_turns = brain.turn - 1
        # As it was last turn. A classic gun has not cooled yet on the first.
        cooled_turns = brain.turn - (2 if CLASSIC else 1)
        threats.gun_heat = max(0.0, START_GUN_HEAT - brain.setup.gun_cooling * cooled_turns)
        threats.last_power = threats.last_power or 2.0
    # A wave stays for the turn on which it ends, so that the mover can learn from it.
    while threats.oldest < threats.next:
        oldest = threat(brain, threats.oldest)
        if not (oldest.spent and (oldest.crossed or oldest.imagined)):
            break
        threats.oldest += 1
    _detect_shot(brain)
    threats.cool_turns = threats.cool_turns + 1 if threats.gun_heat < _SLACK else 0
    _read_impacts(brain)
    if brain.genes.gun_heat_waves and brain.warning == inf:
        _imagine_shot(brain)
    _advance_waves(brain)

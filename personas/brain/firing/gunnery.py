"""Following our waves, turning the gun and pulling the trigger."""

from personas.brain.firing.power import RESERVE, affordable, choose_power
from personas.brain.firing.steps import misleading
from personas.brain.guns.choices import aim_gun, show_gun, teach_gun
from personas.brain.shield import SHIELD
from personas.brain.shield.intercept import fire_shield
from personas.brain.shots import SLOTS, turns_to_cool
from personas.brain.waves import PHASE, describe, launch, mark_crossing, radius
from personas.dice import roll_bell
from personas.game.rules import MAX_GUN_TURN, MAX_SPEED, MIN_POWER
from personas.genes import Part, number, toggle
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, RADIANS, clamp, length, rough_atan2, wrap

_NEVER = 1 << 62
_AIMING_TURNS = 2  # the gun gets a rough aim one turn before the real one, as it turns only 20 degrees a turn
_AIM_TOLERANCE = 6.0  # px at the target

GUNNERY = Part(
    name="gunnery",
    help="Turns the gun and fires when it is cool and on its mark.",
    genes=(
        toggle("shield", "off", "Open by standing still and shooting the enemy's bullets down."),
        number("aim_jitter", 0, 0, 4, "px", "A random error in each shot, which no bullet shield can predict."),
    ),
    state=record(aim="f8", aimed_turn="i8", power="f8", noise="f8", lead="f8", finishing="?"),
    may_use={"shield": SHIELD},
)


@kernel
def _follow_waves(brain: Record) -> None:
    shots, enemy = brain.shots, brain.enemy
    for serial in range(shots.oldest, shots.next):
        slot = serial & (SLOTS - 1)
        if shots.due[slot] > brain.turn:
            continue
        wave = shots.waves[slot]
        distance = length(enemy.x - wave.x, enemy.y - wave.y)
        gap = distance - radius(wave, brain.turn + 0.5)
        if gap > 0.0:
            shots.due[slot] = brain.turn + int(gap / (wave.speed + MAX_SPEED))
            continue
        shots.due[slot] = _NEVER
        if brain.senses.scanned and gap > -3.0 * wave.speed:
            mark_crossing(wave, enemy, distance)
            teach_gun(brain.genes.gun, brain, wave)
    while shots.oldest < shots.next and shots.due[shots.oldest & (SLOTS - 1)] == _NEVER:
        shots.oldest += 1


@kernel
def study(brain: Record) -> None:
    """Lets the guns see this turn, and learn from the waves that reach the enemy on it."""
    shots = brain.shots
    if brain.first_sight:
        shots.oldest = shots.next
        shots.fired_turn = -SLOTS
    if brain.senses.fired:
        shots.fired_turn = brain.turn
        # The bullet was aimed two turns ago, and ordered one turn ago.
        if shots.next - 2 >= shots.oldest:
            shots.waves[(shots.next - 2) & (SLOTS - 1)].real = True
    _follow_waves(brain)
    show_gun(brain.genes.gun, brain, brain.enemy)


@kernel
def frame(brain: Record, wave: Record, x: float, y: float, fire_time: float, power: float) -> None:
    """Fills in a wave as the guns need it."""
    launch(wave, x, y, fire_time, power, brain.enemy)
    if brain.uses.shots:
        describe(wave, brain.enemy_track, brain.turn, brain.setup)
        until_next = brain.senses.gun_heat / brain.setup.gun_cooling - 1.0
        wave.features[PHASE] = clamp(min(until_next, brain.turn - brain.shots.fired_turn + 2.0) * (1 / 8), 0.0, 1.0)


@kernel
def send_wave(brain: Record, x: float, y: float, fire_time: float, power: float) -> Record:
    """This turn's wave, which `study` will follow."""
    shots = brain.shots
    shots.oldest = max(shots.oldest, shots.next - SLOTS + 1)
    slot = shots.next & (SLOTS - 1)
    wave = shots.waves[slot]
    frame(brain, wave, x, y, fire_time, power)
    wave.serial = shots.next
    shots.due[slot] = 0
    shots.next += 1
    return wave


@kernel
def choose_lead(brain: Record, wave: Record) -> float:
    return aim_gun(brain.genes.gun, brain, wave)


@kernel
def _trigger(brain: Record) -> float:
    """A bullet leaves along the gun as it stands now, so it is last turn's aim that is fired."""
    gunnery, senses = brain.gunnery, brain.senses
    if senses.gun_heat > 0.0 or gunnery.aimed_turn != brain.turn - 1 or brain.ramming.hold_fire:
        return 0.0
    power = affordable(brain, gunnery.power)
    off_mark = abs(wrap(gunnery.aim - senses.gun_direction * RADIANS)) * brain.distance
    if power < MIN_POWER or off_mark >= _AIM_TOLERANCE:
        return 0.0
    return misleading(power, senses.energy) if brain.genes.power_steps else power


@kernel
def work_gun(brain: Record) -> None:
    gunnery, senses, intent = brain.gunnery, brain.senses, brain.intent
    if brain.uses.shots:
        study(brain)
    if senses.fired or brain.first_sight:
        gunnery.noise = brain.aim_noise * roll_bell(brain.dice)
        if brain.genes.aim_jitter > 0.0:
            gunnery.noise += brain.genes.aim_jitter * roll_bell(brain.dice) / brain.distance
    intent.firepower = _trigger(brain)
    wait = turns_to_cool(brain)
    armed = not brain.ramming.hold_fire and senses.energy - RESERVE >= MIN_POWER
    aiming = wait <= _AIMING_TURNS and intent.firepower == 0.0 and armed
    final = wait <= 1.0
    if (aiming and final) or brain.first_sight:
        gunnery.power = choose_power(brain)
    gunnery.aim = brain.bearing
    if aiming or brain.uses.shots:
        wave = send_wave(brain, brain.next_x, brain.next_y, brain.turn + 0.5, gunnery.power)
        if aiming:
            # When the gun could not swing to last turn's aim, finish the swing: a new aim might lie as far off again.
            finishing = gunnery.aimed_turn == brain.turn - 1 and not gunnery.finishing
            gunnery.finishing = finishing
            if not finishing:
                wave.aimed = final
                gunnery.lead = choose_lead(brain, wave)
            gunnery.aim = rough_atan2(wave.sight_y, wave.sight_x) + gunnery.lead + gunnery.noise
            gunnery.aimed_turn = brain.turn if final and senses.scanned else -1
    turn = wrap(gunnery.aim - senses.gun_direction * RADIANS) * DEGREES
    intent.gun_turn_rate = clamp(turn, -MAX_GUN_TURN, MAX_GUN_TURN)
    if brain.uses.shield and brain.shield.up:
        fire_shield(brain)

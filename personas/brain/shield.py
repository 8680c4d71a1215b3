"""The bullet shield: stand still, work out each shot's exact angle, and shoot the bullet down.

Bullets that fly along one line never cross, so for each shot it steps aside, fires, and steps back. That takes three
turns, and a gun that learns sees a target that never left. When a bullet gets past and the damage is more than the
shield has earned, it hands over to the mover while there is still time to dodge.
"""

from personas.brain.firing.power import RESERVE
from personas.brain.movers.steering import drive_along, would_hit_wall
from personas.brain.shots import turns_to_cool
from personas.brain.tracking.perception import pose_at
from personas.brain.tracking.threats import SLOTS, THREATS, count_incoming, is_noticed, threat
from personas.brain.waves import direction_of, factor_at, factor_scale, radius
from personas.dice import roll_bell
from personas.game.rules import BOT_RADIUS, MAX_GUN_TURN, MIN_POWER, START_GUN_HEAT, bullet_damage, bullet_speed
from personas.genes import Part, number
from personas.jit import Record, kernel, record
from personas.maths import DEGREES, RADIANS, atan2, clamp, sign, wrap

# A reading of the enemy's gun is a place that it aims from, and an offset that it adds.
_WHERE_IT_FIRES, _WHERE_IT_WAS, _WHERE_IT_EXPECTED, _ORIGINS = range(4)
_NO_OFFSET, _SAME_ANGLE, _SAME_FACTOR, _OFFSETS = range(4)
_READINGS = _ORIGINS * _OFFSETS
_EXACT = 1e-5  # in guess factors
_MEMORY = 0.9  # of a reading's record, from one shot to the next

_STANDING, _FIRING, _RETURNING = range(3)
_ASIDE_TURNS = 2
_POWERS = 8  # a heavier bullet is slower, which moves the meeting; none of these takes longer to cool
_POWER_STEP = 0.05
_ENOUGH_OVERLAP = 2.0  # px
_PROOF = 24.0  # shots
_SILENCE = 40  # turns, beyond the time that a gun takes to cool
_SETTLED = 1 << 62
_RAMMING_RANGE = 200.0
_POINT_BLANK = 70.0  # px, from which no shot can be stopped in time

SHIELD = Part(
    name="shield",
    help="Opens each round by standing still and shooting the enemy's bullets down, for as long as that works.",
    tactical=True,
    genes=(
        number("shield_patience", 12, 0, 60, "energy", "The damage that it will stand for at first, to learn from."),
        number("shield_tolerance", 0.1, 0, 0.5, "", "More damage that it will stand for, per point of energy stopped."),
        number("shield_step", 0.09, 0.02, 1, "px", "How far it steps aside. More is surer, but easier to see."),
    ),
    state=record(
        up="?",
        failed="?",  # for the rest of the battle
        spent="f8",  # of its patience
        stopped="f8",  # shots
        quiet="i8",  # turns with no bullet on its way
        phase="i8",
        step="f8",
        power="f8",
        aim="f8",
        next="i8",  # the serial of the first wave that it has not answered
        shots=(record(due="i8", factor="f8", studied="?"), SLOTS),  # `due` is the turn when the bullets should meet
        errors=("f8", _READINGS),
        offsets=("f8", _READINGS),
    ),
    uses=(THREATS,),
)


@kernel
def _unit(wave: Record, reading: int) -> float:
    """Guess factors per unit of a reading's offset."""
    return factor_scale(wave) if reading // _ORIGINS == _SAME_ANGLE else 1.0


@kernel
def _head_on(brain: Record, wave: Record, reading: int) -> float:
    """The guess factor of a shot aimed straight at us from the reading's origin, a turn before it left."""
    if reading % _ORIGINS == _WHERE_IT_FIRES:
        return 0.0
    aimed_turn = int(wave.fire_time - 0.5)
    me, enemy = pose_at(brain.my_track, aimed_turn), pose_at(brain.enemy_track, aimed_turn)
    ahead = enemy.speed if reading % _ORIGINS == _WHERE_IT_EXPECTED else 0.0
    return factor_at(wave, wave.x + me.x - enemy.x - enemy.cos * ahead, wave.y + me.y - enemy.y - enemy.sin * ahead)


@kernel
def _predict(brain: Record, wave: Record, reading: int) -> float:
    return _head_on(brain, wave, reading) + brain.shield.offsets[reading] * _unit(wave, reading)


@kernel
def _study(brain: Record, wave: Record) -> None:
    """Marks every reading against a bullet that was found."""
    shield = brain.shield
    for reading in range(_READINGS):
        wrong = abs(_predict(brain, wave, reading) - wave.bullet_factor) > _EXACT
        shield.errors[reading] = _MEMORY * shield.errors[reading] + wrong
        if reading // _ORIGINS != _NO_OFFSET:
            shield.offsets[reading] = (wave.bullet_factor - _head_on(brain, wave, reading)) / _unit(wave, reading)


@kernel
def _patience_left(brain: Record) -> float:
    """It doubles over the first few stops, which show that the gun can be read."""
    return brain.genes.shield_patience * (1.0 + min(1.0, brain.shield.stopped / _PROOF)) - brain.shield.spent


@kernel
def _review(brain: Record) -> None:
    """Learns from the shots that it has answered, and counts those that got past."""
    shield = brain.shield
    for serial in range(brain.threats.oldest, shield.next):
        wave, shot = threat(brain, serial), shield.shots[serial & (SLOTS - 1)]
        if wave.bullet_found and not shot.studied:
            shot.studied = True
            _study(brain, wave)
        if shot.due == _SETTLED:
            continue
        if wave.bullet_found and not wave.crossed and brain.turn <= shot.due:
            shot.due = _SETTLED
            shield.stopped += 1.0
            shield.spent -= brain.genes.shield_tolerance * wave.power
        elif brain.turn >= shot.due:
            shot.due = _SETTLED
            shield.spent += bullet_damage(wave.power)
            for reading in range(_READINGS):
                shield.errors[reading] += abs(_predict(brain, wave, reading) - shot.factor) < _EXACT
    rammed = brain.policy.signs.closing > 0.5 and brain.distance < _RAMMING_RANGE and brain.threats.next > 0
    shield.failed |= _patience_left(brain) < 0.0 or rammed


@kernel
def _meeting(wave: Record, distance: float, power: float, left_turn: int) -> tuple[int, float, float]:
    """The turn when a bullet of ours meets the wave head-on, and the radii that both then sweep."""
    speed = bullet_speed(power)
    turn = left_turn + 1 + int((distance - radius(wave, left_turn + 0.5) - speed) / (speed + wave.speed))
    turn = max(turn, left_turn + 1)
    tail = distance - (turn - left_turn) * speed
    return turn, max(radius(wave, turn - 0.5), tail - speed), min(radius(wave, turn + 0.5), tail)


@kernel
def _answer(brain: Record, wave: Record, shot: Record) -> None:
    """Plans a step this turn and a shot on the next. If none can work, the shot is due at once."""
    shield, me, best = brain.shield, brain.me, 0
    for reading in range(_READINGS):
        if shield.errors[reading] < shield.errors[best]:
            best = reading
    shot.factor = _predict(brain, wave, best)
    cos, sin = direction_of(wave, shot.factor)
    # Away from the bullet's line; from on the line always the same way round, so that a gun sees one kind of move.
    aside = cos * (me.y - wave.y) - sin * (me.x - wave.x)
    step = brain.genes.shield_step * sign(cos * me.sin - sin * me.cos) * sign(aside + 0.5 * brain.genes.shield_step)
    if would_hit_wall(brain.setup, me.x + me.cos * step, me.y + me.sin * step):
        step = -step
    x, y = me.x + me.cos * step, me.y + me.sin * step
    distance, widest = (x - wave.x) * cos + (y - wave.y) * sin, 0.0
    for heavier in range(_POWERS):
        power = MIN_POWER + heavier * _POWER_STEP
        turn, near, far = _meeting(wave, distance, power, brain.turn + 1)
        # A bullet still hits on the turn that it is destroyed.
        in_time = radius(wave, turn + 0.5) < distance - BOT_RADIUS
        if in_time and widest < min(far - near, _ENOUGH_OVERLAP) and power <= me.energy - RESERVE:
            widest, middle = far - near, 0.5 * (near + far)
            shot.due, shield.phase, shield.step, shield.power = turn, _FIRING, step, power
            shield.aim = atan2(wave.y + sin * middle - y, wave.x + cos * middle - x)
    shield.aim += brain.aim_noise * roll_bell(brain.dice)


@kernel
def _would_be_seen(brain: Record) -> bool:
    """A learning gun notes where we are when a shot's wave passes, even if the bullet was stopped."""
    for serial in range(brain.threats.oldest, brain.shield.next):
        wave = threat(brain, serial)
        if wave.real and not wave.crossed and radius(wave, brain.turn + _ASIDE_TURNS + 1.0) > wave.distance:
            return True
    return False


@kernel
def _answer_next_wave(brain: Record) -> None:
    shield, wave = brain.shield, threat(brain, brain.shield.next)
    if wave.real and (not is_noticed(brain, wave) or turns_to_cool(brain) > 1.0):
        return
    if brain.turn <= wave.noticed_turn + _ASIDE_TURNS and _would_be_seen(brain):
        return
    shot = shield.shots[shield.next & (SLOTS - 1)]
    shield.next += 1
    shot.due, shot.studied = brain.turn if wave.real else _SETTLED, False
    # Trading the lightest bullets wins nothing unless we are ahead.
    stalemate = wave.power < 2.0 * MIN_POWER and brain.me.energy <= brain.power.enemy_energy + wave.power
    point_blank = wave.distance < _POINT_BLANK and _patience_left(brain) < bullet_damage(wave.power)
    if wave.real and (stalemate or point_blank):
        shield.up = False
    elif wave.real:
        _answer(brain, wave, shot)


@kernel
def raise_shield(brain: Record) -> None:
    """While the shield is up, overrides the mover and keeps the gun from its own shots."""
    shield, threats, intent = brain.shield, brain.threats, brain.intent
    if brain.first_sight:
        shield.up, shield.phase, shield.next, shield.quiet = not shield.failed, _STANDING, threats.next, 0
    if not shield.up:
        return
    shield.next = max(shield.next, threats.oldest)
    _review(brain)
    # Two shields would otherwise wait for each other for ever.
    shield.quiet = 0 if count_incoming(brain) else shield.quiet + 1
    silent = shield.quiet > _SILENCE + START_GUN_HEAT / brain.setup.gun_cooling
    harmless = silent or (brain.power.enemy_energy < MIN_POWER and shield.quiet > 0)
    shield.up = not (shield.failed or harmless)
    if shield.up and shield.phase == _STANDING and brain.me.speed == 0.0 and shield.next < threats.next:
        _answer_next_wave(brain)
    if not shield.up:
        brain.surf.outdated = True
        return
    brain.ramming.hold_fire = True
    drive_along(brain, -brain.toward_y, brain.toward_x, 0.0)
    if shield.phase != _STANDING:
        # It goes back along the very same line, so it must not turn; and it must stop before it can reverse.
        intent.turn_rate = 0.0
        if brain.me.speed == 0.0:
            intent.target_speed = shield.step if shield.phase == _FIRING else -shield.step


@kernel
def fire_shield(brain: Record) -> None:
    """After the gun's own turn."""
    shield, senses, intent = brain.shield, brain.senses, brain.intent
    if shield.phase == _RETURNING and intent.target_speed != 0.0:
        shield.phase = _STANDING
    elif shield.phase == _FIRING and brain.me.speed == 0.0 and intent.target_speed != 0.0:
        turn = wrap(shield.aim - senses.gun_direction * RADIANS) * DEGREES
        intent.gun_turn_rate = clamp(turn, -MAX_GUN_TURN, MAX_GUN_TURN)
    elif shield.phase == _FIRING:
        intent.firepower = shield.power if shield.power <= senses.energy - RESERVE else 0.0
        shield.phase = _RETURNING

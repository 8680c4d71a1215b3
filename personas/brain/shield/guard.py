"""Follows each enemy bullet while the shield is up, and raises and lowers it."""

from personas.brain.firing.power import affordable
from personas.brain.movers.evasion import is_chased
from personas.brain.shield import ANSWERED, PAST, SETTLED, WAITING
from personas.brain.shield.account import MOVER, SHIELDED, begin_round, keep_account
from personas.brain.shield.footwork import stand
from personas.brain.shield.intercept import is_on_the_mark, shot_on
from personas.brain.shield.reading import likeliest_angle, note_miss, note_origins, rule_out, study
from personas.brain.tracking.threats import is_noticed, threat
from personas.game.rules import MAX_POWER, MIN_POWER, bullet_damage, bullet_speed, gun_heat_after
from personas.jit import Record, kernel

_POWER_MEMORY = 0.45
_ONE_HIT = 12.0  # energy; only a hit can show a gun's offset
_HEALTHY = 70.0  # energy
_MOST_STOPPED = 200.0  # energy
_LESSON = 0.4  # what a hit counts for if it got past an answer, and shows how the gun can be read
_ENOUGH_TO_FIGHT = 60.0  # energy
_ANSWER_COST = 0.12  # energy
_ANSWER_TURNS = 2.0  # to notice a shot and aim
_SPARE_ENERGY = 5.0
_SILENCE = 40  # turns
_NEARLY_DEAD = 25.0  # energy
_CLOSING_TURNS = 8.0
_SETTLING_TURNS = 7.0
_CHASE_TURNS = 120.0  # before which a chaser looks like any bot that is finding its range


@kernel
def _settle(brain: Record, wave: Record, shot: Record) -> None:
    shield = brain.shield
    if wave.bullet_found:
        foreseen = shot.at_rest and study(shield.reader, wave, shot, brain.genes.shield_memory)
        shield.surprises += -1 if foreseen else int(shot.at_rest and not wave.shot_down)
        if wave.shot_down:
            shield.stopped = min(shield.stopped + wave.power, _MOST_STOPPED)
        else:
            shield.taken += bullet_damage(wave.power)
            shield.harm += bullet_damage(wave.power) * (_LESSON if foreseen and shot.covered > 0.0 else 1.0)
    elif shot.at_rest and shot.stage == PAST:
        note_miss(shield.reader, wave, shot)
    shot.stage = SETTLED


@kernel
def _follow(brain: Record, wave: Record, shot: Record) -> None:
    shield = brain.shield
    if shot.known_serial != wave.serial + 1:
        shot.known_serial, shot.stage, shot.covered = wave.serial + 1, WAITING, 0.0
        note_origins(brain, wave, shot)
        shield.their_power += _POWER_MEMORY * (wave.power - shield.their_power)
    if wave.spent and shot.stage != SETTLED:
        _settle(brain, wave, shot)
    elif shot.stage == ANSWERED and brain.turn >= shot.due:
        shot.stage = PAST
        if shot.at_rest:
            rule_out(shield.reader, wave, shot)


@kernel
def _follow_all(brain: Record) -> None:
    """Chooses the oldest bullet that has no answer yet, once the gun is about to be cool."""
    shield, waiting = brain.shield, 0
    shield.coming = 0.0
    shield.quiet = 0 if brain.threats.gun_heat > 0.0 else shield.quiet + 1
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        if wave.real and is_noticed(brain, wave):
            _follow(brain, wave, shot_on(brain, wave))
            shield.quiet *= wave.spent
            shield.coming += bullet_damage(wave.power) * (shot_on(brain, wave).stage == PAST)
            if waiting == 0 and shot_on(brain, wave).stage == WAITING:
                waiting = serial + 1
    if waiting != shield.target:
        shield.aimed_turn = -1
    shield.waiting, shield.target = waiting, waiting if brain.senses.gun_heat <= brain.setup.gun_cooling else 0
    if shield.target > 0 and not is_on_the_mark(brain):
        wave = threat(brain, waiting - 1)
        shot_on(brain, wave).angle = likeliest_angle(shield.reader, wave, shot_on(brain, wave))


@kernel
def _is_within(brain: Record, distance: float) -> bool:
    return bool(brain.distance + _CLOSING_TURNS * min(0.0, brain.enemy.retreat) < distance)


@kernel
def _check_hold(brain: Record) -> None:
    """Hands over if the enemy is too near, cannot be read, is winning the round, or fires so light as to outlast us."""
    shield, genes, their_energy = brain.shield, brain.genes, brain.power.enemy_energy
    too_near = not shield.opening and _is_within(brain, genes.shield_range)
    chased = brain.uses.evasion and brain.policy.watched > _CHASE_TURNS and is_chased(brain)
    patience = _ONE_HIT + genes.shield_patience
    feared = genes.shield_foresight * shield.coming * (shield.taken > 0.0)  # only a hit can teach it the gun
    unread = shield.surprises >= genes.shield_surprises
    bearable = (patience + genes.shield_tolerance * shield.stopped) * (1.0 - genes.shield_foresight * unread)
    outlasted = _ANSWER_COST * their_energy > shield.their_power * (brain.me.energy - _SPARE_ENERGY)
    losing = shield.taken > patience and brain.me.energy < min(their_energy, _ENOUGH_TO_FIGHT)
    if too_near or chased or shield.harm + feared > bearable or losing or outlasted:
        shield.account.conceded[SHIELDED] += genes.shield_setback + feared
        shield.account.hopeless = unread or (outlasted and their_energy > _HEALTHY)
        shield.up = False
    # Two shields would otherwise wait for each other for ever.
    shield.up &= shield.quiet <= _SILENCE or their_energy <= _NEARLY_DEAD


@kernel
def _open_round(brain: Record) -> None:
    shield = brain.shield
    # What is left of a melee is no opening.
    shield.up = shield.opening = begin_round(shield.account, brain.genes) and brain.threats.gun_heat > 0.0
    shield.target = shield.quiet = 0
    shield.aside, shield.taken, shield.harm, shield.their_power = 0.0, 0.0, 0.0, MAX_POWER


@kernel
def guard(brain: Record) -> None:
    shield = brain.shield
    if brain.first_sight:
        _open_round(brain)
    keep_account(shield.account, brain.senses)
    if not shield.up:
        if brain.threats.oldest >= shield.first_unseen:  # the bullets that were aimed at it are gone
            shield.account.charged = MOVER
        return
    shield.first_unseen = brain.threats.next
    _follow_all(brain)
    shield.opening &= brain.threats.gun_heat > _SETTLING_TURNS * brain.setup.gun_cooling
    shield.backing_off = shield.opening and _is_within(brain, brain.genes.shield_room)
    _check_hold(brain)
    brain.surf.outdated = True


@kernel
def _can_spare_a_shot(brain: Record) -> bool:
    """The answer to the enemy's next bullet may wait, if that bullet has far to fly."""
    shield, genes = brain.shield, brain.genes
    if shield.waiting > 0:
        return False
    if brain.power.enemy_energy < MIN_POWER or shield.quiet > _SILENCE:
        return True
    busy = brain.senses.gun_heat + gun_heat_after(affordable(brain, genes.shield_power))
    delay = (busy - brain.threats.gun_heat) / brain.setup.gun_cooling - _ANSWER_TURNS
    nearest = brain.distance + delay * min(0.0, brain.enemy.retreat)
    flight = (nearest - genes.shield_range) / bullet_speed(shield.their_power)
    return bool(shield.stopped > 0.0 and brain.me.energy > genes.shield_reserve and delay < genes.shield_delay * flight)


@kernel
def hold_shield(brain: Record) -> None:
    """In place of the mover."""
    brain.ramming.hold_fire = not _can_spare_a_shot(brain)
    if not brain.shield.backing_off:
        stand(brain)

"""Bullets: firing, flight and hits."""

from math import sqrt

from personas.game.arena.geometry import bullets_cross, heading_vector, normalize, segment_touches_bot
from personas.game.arena.world import (
    BULLET_HIT_BOT,
    BULLET_HIT_BULLET,
    BULLET_HIT_WALL,
    FIRED,
    NOBODY,
    add_event,
    is_alive,
    is_enabled,
    nearest_enemy,
    other_than,
    tally_of,
)
from personas.game.rules import ENERGY_PER_POWER_HIT, MAX_POWER, MIN_POWER, bullet_damage, bullet_speed, gun_heat_after
from personas.jit import Record, inlined, kernel
from personas.maths import DEGREES, atan2

# A segment is under 20 long and a bot's radius is 18.
_OUT_OF_REACH = 40.0


@kernel
def _look_ahead(bullet: Record) -> None:
    flown = bullet_speed(bullet.power) * (bullet.age + 1)
    bullet.next_x, bullet.next_y = bullet.start_x + bullet.cos * flown, bullet.start_y + bullet.sin * flown


@kernel
def cool_or_fire(world: Record, index: int) -> None:
    bot = world.bots[index]
    if bot.gun_heat != 0.0 or not is_enabled(bot):
        bot.gun_heat = max(0.0, bot.gun_heat - world.setup.gun_cooling)
        return
    requested = bot.intent.firepower
    if requested < MIN_POWER or bot.energy <= requested:
        return
    bullet = world.bullets[world.bullet_count]
    world.bullet_count += 1
    world.last_bullet_id += 1
    bullet.id = world.last_bullet_id
    bullet.owner = index
    bullet.power = min(requested, MAX_POWER)
    bullet.direction = bot.gun_direction
    if bot.intent.fire_assist and bot.first_scanned != NOBODY and bot.gun_direction == bot.radar_direction:
        target = world.bots[bot.first_scanned]  # nobody has moved since last turn's scan
        bullet.direction = normalize(atan2(target.y - bot.y, target.x - bot.x) * DEGREES)
    bullet.cos, bullet.sin = heading_vector(bullet.direction)
    bullet.start_x = bullet.x = bot.x
    bullet.start_y = bullet.y = bot.y
    bullet.age = 0
    _look_ahead(bullet)
    bullet.range = sqrt(nearest_enemy(world, index, world.bot_count)[1])
    bullet.spent = False
    bot.gun_heat = gun_heat_after(bullet.power)
    bot.energy -= requested
    add_event(world, FIRED, index).bullet = bullet


@kernel
def _sweep_up(world: Record) -> None:
    kept = 0
    for index in range(world.bullet_count):
        if not world.bullets[index].spent:
            world.bullets[kept] = world.bullets[index]
            kept += 1
    world.bullet_count = kept


@kernel
def fly_bullets(world: Record) -> None:
    events_before = world.event_count
    for index in range(world.bullet_count):
        bullet = world.bullets[index]
        bullet.age += 1
        bullet.x, bullet.y = bullet.next_x, bullet.next_y
        _look_ahead(bullet)
        if bullet.x <= 0.0 or bullet.y <= 0.0 or bullet.x >= world.setup.width or bullet.y >= world.setup.height:
            bullet.spent = True
            add_event(world, BULLET_HIT_WALL, bullet.owner).bullet = bullet
    if world.event_count != events_before:
        _sweep_up(world)


@kernel
def _strike(world: Record, bullet: Record, struck: int) -> None:
    shooter, victim, tally = world.bots[bullet.owner], world.bots[struck], tally_of(world, bullet.owner, struck)
    damage = bullet_damage(bullet.power)
    tally.bullet_damage += min(damage, max(victim.energy, 0.0))
    if is_alive(victim) and victim.energy - damage < 0.0:
        tally.bullet_kill = True
    victim.energy -= damage
    if shooter.in_play:
        shooter.energy += ENERGY_PER_POWER_HIT * bullet.power
    world.idle_turns = 0
    bullet.spent = True
    event = add_event(world, BULLET_HIT_BOT, bullet.owner)
    event.bullet = bullet
    event.victim, event.energy = struck, victim.energy


@inlined
def resolve_hits(world: Record, bots: int) -> None:
    """Hits use the segment that a bullet is about to fly, a step ahead of its reported position."""
    events_before = world.event_count
    for index in range(world.bullet_count):
        bullet = world.bullets[index]
        for later in range(index + 1, world.bullet_count):
            other = world.bullets[later]
            if bullets_cross(bullet, other):
                bullet.spent = other.spent = True
                event = add_event(world, BULLET_HIT_BULLET, bullet.owner)
                event.bullet = bullet
                event.other = other
    # A bullet that was just destroyed can still hit, and so one bullet hits every bot that it touches.
    for index in range(world.bullet_count):
        bullet = world.bullets[index]
        for number in range(bots - 1):
            struck = other_than(bullet.owner, number)
            victim = world.bots[struck]
            near = (abs(bullet.x - victim.x) < _OUT_OF_REACH) & (abs(bullet.y - victim.y) < _OUT_OF_REACH)
            if (
                near
                and victim.in_play
                and segment_touches_bot(bullet.x, bullet.y, bullet.next_x, bullet.next_y, victim)
            ):
                _strike(world, bullet, struck)
    if world.event_count != events_before:
        _sweep_up(world)

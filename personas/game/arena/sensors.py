"""What the server tells a bot: the only way from the world into a brain."""

from personas import senses as told
from personas.game.arena.world import BULLET_HIT_BOT, BULLET_HIT_BULLET, FIRED, HIT_BOT, other_than
from personas.jit import Record, inlined, kernel


@kernel
def _show(bullet: Record, seen: Record) -> None:
    seen.x, seen.y, seen.direction, seen.power = bullet.x, bullet.y, bullet.direction, bullet.power


@kernel
def _add_impact(senses: Record, kind: int, bullet: Record, other: Record, bot: int) -> None:
    if senses.impact_count < told.MAX_IMPACTS:
        impact = senses.impacts[senses.impact_count]
        senses.impact_count += 1
        impact.kind, impact.bot = kind, bot
        _show(bullet, impact.bullet)
        _show(other, impact.other)


@kernel
def _show_bot(target: Record, scan: Record) -> None:
    scan.x, scan.y, scan.direction, scan.speed = target.x, target.y, target.direction, target.speed
    scan.energy, scan.bot = target.shown_energy, target.id


@inlined
def tell(world: Record, index: int, bots: int, senses: Record) -> None:
    bot = world.bots[index]
    senses.round, senses.turn = world.round, world.turn
    senses.x, senses.y, senses.speed = bot.x, bot.y, bot.speed
    senses.direction, senses.gun_direction, senses.radar_direction = (
        bot.direction,
        bot.gun_direction,
        bot.radar_direction,
    )
    senses.energy, senses.gun_heat = bot.energy, bot.gun_heat
    senses.hit_wall = bot.hit_wall
    senses.enemy_count = bot.enemy_count
    senses.scanned, senses.fired, senses.hit_bot = bot.scanned != 0, False, False
    senses.impact_count = senses.sighting_count = 0
    for number in range(bots - 1 if bot.scanned else 0):
        other = other_than(index, number)
        if bot.scanned >> other & 1:
            _show_bot(world.bots[other], senses.scan if bots == 2 else senses.sightings[senses.sighting_count])
            senses.sighting_count += bots > 2
    for number in range(world.event_count):
        event = world.events[number]
        if event.bot == index:
            if event.kind == FIRED:
                senses.fired = True
                _show(event.bullet, senses.shot)
            elif event.kind == HIT_BOT:
                senses.hit_bot = True
            elif event.kind == BULLET_HIT_BOT:
                _add_impact(senses, told.BULLET_HIT_ENEMY, event.bullet, event.bullet, world.bots[event.victim].id)
            elif event.kind == BULLET_HIT_BULLET:
                _add_impact(senses, told.BULLET_HIT_BULLET, event.bullet, event.other, world.bots[event.other.owner].id)
        if event.kind == BULLET_HIT_BOT and event.victim == index:
            _add_impact(senses, told.BULLET_HIT_ME, event.bullet, event.bullet, world.bots[event.bot].id)
        elif event.kind == BULLET_HIT_BULLET and event.other.owner == index:
            _add_impact(senses, told.BULLET_HIT_BULLET, event.other, event.bullet, world.bots[event.bot].id)

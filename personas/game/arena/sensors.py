"""What the server tells a bot: the only way from the world into a brain."""

from personas import senses as told
from personas.game.arena.world import BULLET_HIT_BOT, BULLET_HIT_BULLET, FIRED, HIT_BOT
from personas.jit import Record, kernel


@kernel
def _show(bullet: Record, seen: Record) -> None:
    seen.x, seen.y, seen.direction, seen.power = bullet.x, bullet.y, bullet.direction, bullet.power


@kernel
def _add_impact(senses: Record, kind: int, bullet: Record, other: Record) -> None:
    if senses.impact_count < told.MAX_IMPACTS:
        impact = senses.impacts[senses.impact_count]
        senses.impact_count += 1
        impact.kind = kind
        _show(bullet, impact.bullet)
        _show(other, impact.other)


@kernel
def tell(world: Record, side: int, senses: Record) -> None:
    bot, enemy = world.bots[side], world.bots[1 - side]
    senses.round, senses.turn = world.round, world.turn
    senses.x, senses.y, senses.speed = bot.x, bot.y, bot.speed
    senses.direction, senses.gun_direction, senses.radar_direction = (
        bot.direction,
        bot.gun_direction,
        bot.radar_direction,
    )
    senses.energy, senses.gun_heat = bot.energy, bot.gun_heat
    senses.hit_wall = bot.hit_wall
    senses.scanned = bot.scanned
    if bot.scanned:
        scan = senses.scan
        scan.x, scan.y, scan.direction, scan.speed = enemy.x, enemy.y, enemy.direction, enemy.speed
        scan.energy = bot.scanned_energy
    senses.fired = senses.hit_bot = False
    senses.impact_count = 0
    for index in range(world.event_count):
        event = world.events[index]
        mine = event.side == side
        if event.kind == FIRED and mine:
            senses.fired = True
            _show(event.bullet, senses.shot)
        elif event.kind == HIT_BOT:
            senses.hit_bot = True
        elif event.kind == BULLET_HIT_BOT:
            _add_impact(senses, told.BULLET_HIT_ENEMY if mine else told.BULLET_HIT_ME, event.bullet, event.bullet)
        elif event.kind == BULLET_HIT_BULLET:
            if mine:
                _add_impact(senses, told.BULLET_HIT_BULLET, event.bullet, event.other)
            if event.other.side == side:
                _add_impact(senses, told.BULLET_HIT_BULLET, event.other, event.bullet)

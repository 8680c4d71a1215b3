"""One turn of Tank Royale, as the official server plays it. Each phase ends for both bots before the next begins."""

from personas.dice import roll
from personas.game.arena.bullets import cool_or_fire, fly_bullets, resolve_hits
from personas.game.arena.geometry import clip_to_walls, heading_vector, normalize, segment_touches_bot
from personas.game.arena.scoring import score_round
from personas.game.arena.world import DIED, HIT_BOT, HIT_WALL, SCANNED, add_event, is_alive, is_disabled, is_enabled
from personas.game.rules import (
    BOT_RADIUS,
    INACTIVITY_DAMAGE,
    MAX_GUN_TURN,
    MAX_RADAR_TURN,
    RADAR_RANGE,
    RAM_DAMAGE,
    START_ENERGY,
    START_GUN_HEAT,
    max_body_turn,
    next_speed,
    wall_damage,
)
from personas.jit import Record, kernel
from personas.maths import DEGREES, RADIANS, atan2, clamp, rough_cos_sin

_START_CELL = 50


@kernel
def advance(world: Record) -> None:
    """Plays the next turn, or the next round's first."""
    if world.round_over:
        _start_round(world)
    world.turn += 1
    world.event_count = 0
    for side in range(2):
        cool_or_fire(world, side)
    for side in range(2):
        _move(world.bots[side])
    for side in range(2):
        _hit_walls(world, side)
    _collide(world)
    for side in range(2):
        _scan(world, side)
    fly_bullets(world)
    resolve_hits(world)
    _punish_inactivity(world)
    _end_turn(world)


@kernel
def _start_round(world: Record) -> None:
    """Places the bots for turn 1, which runs without intents."""
    world.round += 1
    world.turn = world.idle_turns = world.last_bullet_id = world.bullet_count = 0
    world.round_over = False
    columns, rows = int(world.setup.width) // _START_CELL, int(world.setup.height) // _START_CELL
    cell_width, cell_height = int(world.setup.width) // columns, int(world.setup.height) // rows
    cells = columns * rows
    cell = int(roll(world.dice) * cells)
    for side in range(2):
        bot = world.bots[side]
        bot.x = (cell % columns) * cell_width + BOT_RADIUS + roll(world.dice) * (cell_width - 2 * BOT_RADIUS)
        bot.y = (cell // columns) * cell_height + BOT_RADIUS + roll(world.dice) * (cell_height - 2 * BOT_RADIUS)
        bot.direction = bot.gun_direction = bot.radar_direction = 360.0 * roll(world.dice)
        bot.energy = START_ENERGY
        bot.gun_heat = START_GUN_HEAT
        bot.speed = 0.0
        bot.hit_wall = bot.scanned = bot.won_round = bot.intent.rescan = False
        bot.tally.bullet_damage = 0.0
        bot.tally.rams = 0
        bot.tally.bullet_kill = bot.tally.ram_kill = False
        _halt(bot.intent)
        cell = (cell + 1 + int(roll(world.dice) * (cells - 1))) % cells


@kernel
def _halt(intent: Record) -> None:
    intent.target_speed = intent.turn_rate = intent.gun_turn_rate = intent.radar_turn_rate = intent.firepower = 0.0


@kernel
def _move(bot: Record) -> None:
    bot.old_x, bot.old_y = bot.x, bot.y
    bot.turned = False
    if not is_enabled(bot):
        return
    intent = bot.intent
    bot.speed = next_speed(bot.speed, intent.target_speed)
    cos, sin = heading_vector(bot.direction)
    bot.x += cos * bot.speed
    bot.y += sin * bot.speed

    limit = max_body_turn(bot.speed)
    body = bot.turn_rate = clamp(intent.turn_rate, -limit, limit)
    gun = bot.gun_turn_rate = clamp(intent.gun_turn_rate, -MAX_GUN_TURN, MAX_GUN_TURN)
    radar = bot.radar_turn_rate = clamp(intent.radar_turn_rate, -MAX_RADAR_TURN, MAX_RADAR_TURN)
    gun_swing = body + gun
    if intent.adjust_gun_for_body_turn:
        gun_swing -= body
    sweep = gun_swing + radar
    if intent.adjust_radar_for_gun_turn:
        sweep -= gun
        if intent.adjust_gun_for_body_turn:
            sweep += body
    if intent.adjust_radar_for_body_turn:
        sweep -= body
    direction = normalize(bot.direction + body)
    gun_direction = normalize(bot.gun_direction + gun_swing)
    radar_direction = normalize(bot.radar_direction + sweep)
    bot.turned = (
        radar_direction != bot.radar_direction or gun_direction != bot.gun_direction or direction != bot.direction
    )
    bot.direction, bot.gun_direction, bot.radar_direction = direction, gun_direction, radar_direction
    bot.radar_sweep = sweep


@kernel
def _hit_walls(world: Record, side: int) -> None:
    bot = world.bots[side]
    clipped = clip_to_walls(bot, world.setup)
    # An event last turn suppresses this one and its damage, so grinding along a wall hurts every other turn.
    bot.hit_wall = clipped and not bot.hit_wall
    if bot.hit_wall:
        bot.energy -= wall_damage(bot.speed)
        add_event(world, HIT_WALL, side)
    if clipped:
        bot.speed = 0.0


@kernel
def _is_ramming(bot: Record, victim: Record) -> bool:
    bearing = atan2(victim.y - bot.y, victim.x - bot.x) * DEGREES - bot.direction
    off_nose = abs(bearing + 360.0 if bearing < -180.0 else bearing)
    return (bot.speed > 0.0 and off_nose < 90.0) or (bot.speed < 0.0 and off_nose > 90.0)


@kernel
def _collide(world: Record) -> None:
    first, second = world.bots[0], world.bots[1]
    dx, dy = second.x - first.x, second.y - first.y
    if dx * dx + dy * dy <= 4.0 * BOT_RADIUS * BOT_RADIUS:
        ramming = (_is_ramming(first, second), _is_ramming(second, first))
        for side in range(2):
            bot, victim = world.bots[side], world.bots[1 - side]
            was_alive = is_alive(victim)
            victim.energy -= RAM_DAMAGE
            bot.x, bot.y = bot.old_x, bot.old_y
            if ramming[side]:
                bot.speed = 0.0
                bot.tally.rams += 1
                bot.tally.ram_kill |= was_alive and not is_alive(victim)
            event = add_event(world, HIT_BOT, side)
            event.energy = victim.energy
            event.rammed = ramming[side]
    for side in range(2):
        clip_to_walls(world.bots[side], world.setup)


@kernel
def _radar_finds(bot: Record, enemy: Record) -> bool:
    dx, dy = enemy.x - bot.x, enemy.y - bot.y
    if dx * dx + dy * dy > (RADAR_RANGE + BOT_RADIUS) * (RADAR_RANGE + BOT_RADIUS):
        return False
    # A locked radar rests well within the enemy, where the last bits decide nothing.
    cos, sin = rough_cos_sin(bot.radar_direction * RADIANS)
    if abs(cos * dy - sin * dx) < BOT_RADIUS - 0.01 and 0.0 < cos * dx + sin * dy < RADAR_RANGE:
        return True
    cos, sin = heading_vector(bot.radar_direction)
    front_x, front_y = cos * RADAR_RANGE, sin * RADAR_RANGE
    if segment_touches_bot(bot.x, bot.y, bot.x + front_x, bot.y + front_y, enemy):
        return True
    back = normalize(bot.radar_direction - bot.radar_sweep)
    if back == bot.radar_direction:
        return False
    cos, sin = heading_vector(back)
    back_x, back_y = cos * RADAR_RANGE, sin * RADAR_RANGE
    left_of_back, left_of_front = back_x * dy > back_y * dx, front_x * dy > front_y * dx
    between = left_of_back != left_of_front and left_of_back == (bot.radar_sweep > 0.0)
    return between or segment_touches_bot(bot.x, bot.y, bot.x + back_x, bot.y + back_y, enemy)


@kernel
def _scan(world: Record, side: int) -> None:
    bot, enemy = world.bots[side], world.bots[1 - side]
    looking = bot.turned or bot.x != bot.old_x or bot.y != bot.old_y or bot.intent.rescan
    bot.scanned = looking and _radar_finds(bot, enemy)
    if bot.scanned:
        bot.scanned_energy = enemy.energy
        add_event(world, SCANNED, side)


@kernel
def _punish_inactivity(world: Record) -> None:
    if world.idle_turns > world.setup.inactivity_turns:
        for side in range(2):
            world.bots[side].energy -= INACTIVITY_DAMAGE
    world.idle_turns += 1


@kernel
def _end_turn(world: Record) -> None:
    disabled = 0
    for side in range(2):
        bot = world.bots[side]
        if is_disabled(bot):
            disabled += 1
            _halt(bot.intent)
        elif not is_alive(bot):
            world.round_over = True
            add_event(world, DIED, side)
    if disabled == 2 and world.bullet_count == 0:
        world.round_over = True
    if world.round_over:
        score_round(world)

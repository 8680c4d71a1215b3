"""One turn of Tank Royale, as the official server plays it. Each phase ends for all bots before the next begins."""

from personas.dice import roll
from personas.game.arena.bullets import cool_or_fire, fly_bullets, resolve_hits
from personas.game.arena.geometry import clip_to_walls, heading_vector, normalize
from personas.game.arena.scanning import scan
from personas.game.arena.scoring import POINTS_FOR_OUTLIVING, score_round
from personas.game.arena.world import (
    DIED,
    HIT_BOT,
    HIT_WALL,
    NOBODY,
    add_event,
    is_alive,
    is_disabled,
    is_enabled,
    tally_of,
)
from personas.game.rules import (
    BOT_RADIUS,
    DROID_ENERGY,
    INACTIVITY_DAMAGE,
    MAX_GUN_TURN,
    MAX_RADAR_TURN,
    RAM_DAMAGE,
    START_ENERGY,
    START_GUN_HEAT,
    max_body_turn,
    next_speed,
    wall_damage,
)
from personas.jit import Record, inlined, kernel
from personas.maths import DEGREES, atan2, clamp

_START_CELL = 50


@inlined
def advance(world: Record, bots: int) -> None:
    """Plays the next turn, or the next round's first. `bots` is the world's count, passed so as to be a constant."""
    if world.round_over:
        _start_round(world)
    world.turn += 1
    world.event_count = 0
    for index in range(bots):
        world.bots[index].in_play, world.bots[index].scanned = is_alive(world.bots[index]), 0
    for index in range(bots):
        if world.bots[index].in_play:
            cool_or_fire(world, index)
    for index in range(bots):
        _move(world.bots[index])
    for index in range(bots):
        if world.bots[index].in_play:
            _hit_walls(world, index)
    _collide(world, bots)
    for index in range(bots):
        if world.bots[index].in_play:
            scan(world, index, bots)
    fly_bullets(world)
    resolve_hits(world, bots)
    _punish_inactivity(world)
    _end_turn(world, bots)


@kernel
def _is_taken(world: Record, cell: int, bots: int) -> bool:
    for index in range(bots):  # noqa: SIM110 (a kernel has no `any`)
        if world.bots[index].start_cell == cell:
            return True
    return False


@kernel
def _place_bots(world: Record) -> None:
    """Each at a random spot in a cell of its own."""
    columns, rows = int(world.setup.width) // _START_CELL, int(world.setup.height) // _START_CELL
    cell_width, cell_height = int(world.setup.width) // columns, int(world.setup.height) // rows
    cells = columns * rows
    cell, placed = int(roll(world.dice) * cells), 0
    while placed < world.bot_count:
        if not _is_taken(world, cell, placed):
            bot = world.bots[placed]
            bot.start_cell = cell
            bot.x = (cell % columns) * cell_width + BOT_RADIUS + roll(world.dice) * (cell_width - 2 * BOT_RADIUS)
            bot.y = (cell // columns) * cell_height + BOT_RADIUS + roll(world.dice) * (cell_height - 2 * BOT_RADIUS)
            bot.direction = bot.gun_direction = bot.radar_direction = 360.0 * roll(world.dice)
            placed += 1
        cell = (cell + 1 + int(roll(world.dice) * (cells - 1))) % cells


@kernel
def _start_round(world: Record) -> None:
    """Readies the bots for turn 1, which runs without intents."""
    world.round += 1
    world.turn = world.idle_turns = world.last_bullet_id = world.bullet_count = 0
    world.round_over = False
    _place_bots(world)
    for index in range(world.bot_count):
        bot = world.bots[index]
        bot.energy = DROID_ENERGY if bot.droid else START_ENERGY
        bot.gun_heat = START_GUN_HEAT
        bot.speed = bot.survival = 0.0
        bot.hit_wall = bot.won_round = bot.intent.rescan = False
        bot.first_scanned = NOBODY
        _halt(bot.intent)
        for victim in range(world.bot_count):
            tally = tally_of(world, index, victim)
            tally.bullet_damage, tally.rams = 0.0, 0
            tally.bullet_kill = tally.ram_kill = False
    _count_enemies(world)


@kernel
def _count_enemies(world: Record) -> None:
    """To a dying bot, the server counts its teammates too."""
    for index in range(world.bot_count):
        bot = world.bots[index]
        bot.enemy_count = 0
        for other in range(world.bot_count):
            bot.enemy_count += is_alive(world.bots[other]) and (world.bots[other].side != bot.side or not is_alive(bot))


@kernel
def _halt(intent: Record) -> None:
    intent.target_speed = intent.turn_rate = intent.gun_turn_rate = intent.radar_turn_rate = intent.firepower = 0.0


@kernel
def _move(bot: Record) -> None:
    bot.old_x, bot.old_y = bot.x, bot.y
    bot.turned, bot.acted = False, is_enabled(bot)
    if not bot.acted:
        return
    intent = bot.intent
    bot.speed = next_speed(bot.speed, intent.target_speed)
    if bot.speed != 0.0:
        if bot.direction != bot.vector_direction or bot.direction == 0.0:  # which a new bot has
            bot.cos, bot.sin = heading_vector(bot.direction)
            bot.vector_direction = bot.direction
        bot.x += bot.cos * bot.speed
        bot.y += bot.sin * bot.speed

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
def _hit_walls(world: Record, index: int) -> None:
    bot = world.bots[index]
    clipped = clip_to_walls(bot, world.setup)
    # An event last turn suppresses this one and its damage, so grinding along a wall hurts every other turn.
    bot.hit_wall = clipped and not bot.hit_wall
    if bot.hit_wall:
        bot.energy -= wall_damage(bot.speed)
        add_event(world, HIT_WALL, index)
    if clipped:
        bot.speed = 0.0


@kernel
def _is_ramming(bot: Record, victim: Record) -> bool:
    bearing = atan2(victim.y - bot.y, victim.x - bot.x) * DEGREES - bot.direction
    off_nose = abs(bearing + 360.0 if bearing < -180.0 else bearing)
    return (bot.speed > 0.0 and off_nose < 90.0) or (bot.speed < 0.0 and off_nose > 90.0)


@inlined
def _collide(world: Record, bots: int) -> None:
    """All the pairs are found, as their events, before any bot is put back. So a bot can be put back onto a third."""
    first_event = world.event_count
    for one in range(bots):
        for other in range(one + 1, bots):
            first, second = world.bots[one], world.bots[other]
            dx, dy = second.x - first.x, second.y - first.y
            if dx * dx + dy * dy <= 4.0 * BOT_RADIUS * BOT_RADIUS and first.in_play and second.in_play:
                for index, struck in ((one, other), (other, one)):
                    event = add_event(world, HIT_BOT, index)
                    event.victim, event.rammed = struck, _is_ramming(world.bots[index], world.bots[struck])
    for number in range(first_event, world.event_count):
        event = world.events[number]
        bot, victim = world.bots[event.bot], world.bots[event.victim]
        was_alive = is_alive(victim)
        event.energy = victim.energy = victim.energy - RAM_DAMAGE
        bot.x, bot.y = bot.old_x, bot.old_y
        if event.rammed:
            bot.speed = 0.0
            tally = tally_of(world, event.bot, event.victim)
            tally.rams += 1
            tally.ram_kill |= was_alive and not is_alive(victim)
    for index in range(bots):
        clip_to_walls(world.bots[index], world.setup)


@kernel
def _punish_inactivity(world: Record) -> None:
    if world.idle_turns > world.setup.inactivity_turns:
        for index in range(world.bot_count):
            world.bots[index].energy -= INACTIVITY_DAMAGE
    world.idle_turns += 1


@inlined
def _end_turn(world: Record, bots: int) -> None:
    living_sides = sides_with_disabled = 0  # a bit for each side
    events_before = world.event_count
    for index in range(bots):
        bot = world.bots[index]
        if is_alive(bot):
            living_sides |= 1 << bot.side
        elif bot.in_play:
            add_event(world, DIED, index)
        if is_disabled(bot):
            sides_with_disabled |= 1 << bot.side
            _halt(bot.intent)
    if world.event_count != events_before:
        _count_enemies(world)
        for index in range(bots):
            world.bots[index].survival += POINTS_FOR_OUTLIVING if is_alive(world.bots[index]) else 0.0
    one_side_at_most = living_sides & (living_sides - 1) == 0
    # One disabled bot is enough for its side, however healthy its teammates are.
    world.round_over = one_side_at_most or (sides_with_disabled == living_sides and world.bullet_count == 0)
    if world.round_over:
        score_round(world)

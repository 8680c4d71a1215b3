"""The floor is lava: heat from walls, the middle and guessed bullets, for the movers that pick a cool tile."""

from personas.brain.beliefs import BrainView, TileView, point
from personas.brain.movers.steering import would_hit_wall
from personas.brain.tracking.threats import THREATS, is_noticed, threat
from personas.brain.waves import direction_of, radius
from personas.dice import roll
from personas.game.rules import BOT_RADIUS, MAX_SPEED, nearest_wall
from personas.genes import Part, number
from personas.jit import Record, kernel, record
from personas.maths import length, rough_exp

TILE = 36.0
MOST_TILES = 176
_MOST_GUESSES = 16
_CORE = BOT_RADIUS + 4.0
_AURA = 1.5 * TILE
_CORRIDOR = 30.0

_GUESS = record(x="f8", y="f8", cos="f8", sin="f8", speed="f8", magnitude="f8")
_TILE = record(x="f8", y="f8", heat="f8", weight="f8")


def _draw(brain: Record, view: BrainView) -> None:
    field, limit = brain["heat_field"], float(brain["genes"]["heat_threshold"])
    view.goal = point(field, "goal_")
    view.tiles = [
        TileView(*point(tile), TILE, float(tile["heat"]) / limit, bool(tile["heat"] <= limit))
        for tile in field["tiles"][: field["tile_count"]]
    ]


def _report(field: Record) -> dict[str, float]:
    return {"safe_tile_rate": float(field["safe_picks"] / field["picks"])} if field["picks"] else {}


HEAT_FIELD = Part(
    name="heat-field",
    help="Heats the floor around guessed bullets, along their paths, by the walls and in the middle.",
    genes=(
        number("heat_core", 20, 0, 40, "heat", "The heat on a bullet."),
        number("heat_aura", 10, 0, 30, "heat", "The heat around a bullet."),
        number("heat_corridor", 16, 0, 30, "heat", "The heat along a bullet's path."),
        number("heat_tau", 60, 3, 150, "turns", "The time to arrival over which a path cools to 1/e."),
        number("heat_power_gain", 0.3, 0, 1.5, "", "Extra heat for each unit of power above 1."),
        number("heat_lead", 0.5, 0, 1, "", "The heat of a second guess, at the linear lead, beside the head-on one."),
        number("heat_wall", 12, 0, 40, "heat", "The heat at a wall."),
        number("heat_wall_radiance", 6, 1, 20, "heat/tile", "How fast it falls away from the wall."),
        number("heat_pillar", 0, 0, 40, "heat", "The heat in the middle of the arena, which falls by 10 a tile."),
        number("heat_threshold", 10, 2, 30, "heat", "A tile is safe if the way there is never hotter than this."),
    ),
    state=record(
        goal_x="f8",
        goal_y="f8",
        until="i8",
        unweighed="?",
        picks="i8",
        safe_picks="i8",
        guess_count="i8",
        tile_count="i8",
        guesses=(_GUESS, _MOST_GUESSES),
        tiles=(_TILE, MOST_TILES),
    ),
    uses=(THREATS,),
    draw=_draw,
    report=_report,
)


@kernel
def guess_bullets(brain: Record) -> None:
    """The server never shows enemy bullets, so each wave is taken to carry a head-on one and a linear one."""
    field, genes = brain.heat_field, brain.genes
    field.guess_count = 0
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        if wave.spent or not is_noticed(brain, wave) or field.guess_count == _MOST_GUESSES:
            continue
        magnitude, flown = 1.0 + genes.heat_power_gain * max(0.0, wave.power - 1.0), radius(wave, brain.turn)
        for factor, share in ((0.0, 1.0), (abs(wave.lateral) / MAX_SPEED, genes.heat_lead)):
            guess = field.guesses[field.guess_count]
            field.guess_count += 1
            guess.cos, guess.sin = direction_of(wave, factor)
            guess.x, guess.y = wave.x + guess.cos * flown, wave.y + guess.sin * flown
            guess.speed, guess.magnitude = wave.speed, magnitude * share


@kernel
def _bullet_heat(brain: Record, x: float, y: float, delay: float, staying: bool) -> float:
    """At a place that we reach `delay` turns from now. A path ahead of a bullet burns only those who stay on it."""
    genes, heat = brain.genes, 0.0
    for index in range(brain.heat_field.guess_count):
        guess = brain.heat_field.guesses[index]
        across = abs((y - guess.y) * guess.cos - (x - guess.x) * guess.sin)
        if across > _AURA:
            continue
        along = (x - guess.x) * guess.cos + (y - guess.y) * guess.sin - guess.speed * delay
        distance = length(along, across)
        here = genes.heat_core if distance < _CORE else genes.heat_aura if distance < _AURA else 0.0
        if staying and along > 0.0 and across < _CORRIDOR:
            here += genes.heat_corridor * rough_exp(-along / (guess.speed * genes.heat_tau))
        heat += here * guess.magnitude
    return heat


@kernel
def path_heat(brain: Record, x: float, y: float) -> float:
    """The heat of a tile, or the worst on the straight way to it if that is hotter."""
    me, genes, setup = brain.me, brain.genes, brain.setup
    distance = length(x - me.x, y - me.y)
    turns = distance / MAX_SPEED + min(3.0, distance)
    wall_tiles = (nearest_wall(setup, x, y) - BOT_RADIUS) / TILE
    pillar_tiles = length(x - 0.5 * setup.width, y - 0.5 * setup.height) / TILE
    heat = max(0.0, genes.heat_wall - genes.heat_wall_radiance * wall_tiles) + max(
        0.0, genes.heat_pillar - 10.0 * pillar_tiles
    )
    heat += _bullet_heat(brain, x, y, turns, True)
    steps = int(distance / TILE) + 1
    for step in range(1, steps):
        part = step / steps
        heat = max(heat, _bullet_heat(brain, me.x + (x - me.x) * part, me.y + (y - me.y) * part, turns * part, False))
    return heat


@kernel
def consider_tile(brain: Record, x: float, y: float) -> None:
    field = brain.heat_field
    if field.tile_count < MOST_TILES and not would_hit_wall(brain.setup, x, y):
        tile = field.tiles[field.tile_count]
        field.tile_count += 1
        tile.x, tile.y, tile.heat, tile.weight = x, y, path_heat(brain, x, y), 1.0


@kernel
def draw_tile(brain: Record) -> None:
    """Makes the goal a safe tile, drawn by weight, or else the coolest. Always taking the best would be predictable."""
    field, total, coolest = brain.heat_field, 0.0, 1e30
    field.goal_x, field.goal_y = 0.5 * brain.setup.width, 0.5 * brain.setup.height
    for index in range(field.tile_count):
        tile = field.tiles[index]
        safe = tile.heat <= brain.genes.heat_threshold
        total += tile.weight if safe else 0.0
        if (safe and roll(brain.dice) * total <= tile.weight) or (total == 0.0 and tile.heat < coolest):
            field.goal_x, field.goal_y, coolest = tile.x, tile.y, tile.heat
    field.picks += 1
    field.safe_picks += total > 0.0


@kernel
def goal_caught_fire(brain: Record) -> bool:
    """Whether a shot noticed since the last chance to plan makes the goal unsafe."""
    field = brain.heat_field
    field.unweighed |= brain.threats.news
    if not (field.unweighed and brain.may_plan):
        return False
    field.unweighed = False
    guess_bullets(brain)
    return path_heat(brain, field.goal_x, field.goal_y) > brain.genes.heat_threshold

"""The heat-tile mover, with the ring's range band."""

from math import floor

from personas.brain.beliefs import BrainView, band_around
from personas.brain.movers.heat_field import HEAT_FIELD, TILE, consider_tile, draw_tile, goal_caught_fire, guess_bullets
from personas.brain.movers.steering import RANGE, drive_to
from personas.genes import Mover, choice, number, whole
from personas.jit import Record, kernel, record
from personas.maths import length, rough_exp

_NEVER, _SELF, _ENEMY = range(3)
_BAND_FALLOFF = 60.0  # px
_ARRIVED = 10.0


@kernel
def _outside_band(brain: Record, x: float, y: float) -> float:
    """The band's top is flat: a peak would squeeze it to one radius, which is easy to aim at."""
    off = abs(length(x - brain.enemy.x, y - brain.enemy.y) - brain.policy.distance) - brain.genes.heat_band
    return max(0.0, off) / _BAND_FALLOFF


@kernel
def _pick(brain: Record) -> None:
    field, genes, me = brain.heat_field, brain.genes, brain.me
    guess_bullets(brain)
    field.tile_count = 0
    reach = int(genes.heat_reach / TILE + 1.0)
    for column in range(floor(me.x / TILE) - reach, floor(me.x / TILE) + reach + 1):
        for row in range(floor(me.y / TILE) - reach, floor(me.y / TILE) + reach + 1):
            x, y = (column + 0.5) * TILE, (row + 0.5) * TILE
            if TILE < length(x - me.x, y - me.y) <= genes.heat_reach:
                consider_tile(brain, x, y)
    nearest = 1e30
    for index in range(field.tile_count):
        nearest = min(nearest, _outside_band(brain, field.tiles[index].x, field.tiles[index].y))
    for index in range(field.tile_count):
        tile = field.tiles[index]
        if genes.heat_temperature > 0.0:
            outside = _outside_band(brain, tile.x, tile.y) - nearest
            tile.weight = rough_exp(-outside * outside / genes.heat_temperature)
        if ((tile.x - me.x) * me.cos + (tile.y - me.y) * me.sin) * me.speed < 0.0:
            tile.weight *= genes.heat_reversal
    draw_tile(brain)
    field.until = brain.turn + genes.heat_commitment


@kernel
def _drive(brain: Record, intent: Record) -> None:
    field, heat, me = brain.heat_field, brain.heat, brain.me
    watched = brain.enemy if brain.genes.heat_replan == _ENEMY else me
    tile = floor(watched.x / TILE) * 1000 + floor(watched.y / TILE)
    due = brain.first_sight or brain.turn >= field.until or length(field.goal_x - me.x, field.goal_y - me.y) < _ARRIVED
    due |= brain.genes.heat_replan != _NEVER and tile != heat.watched_tile
    if goal_caught_fire(brain) or (due and brain.may_plan):
        heat.watched_tile = tile
        _pick(brain)
    drive_to(brain, field.goal_x, field.goal_y)


def _draw(brain: Record, view: BrainView) -> None:
    view.range_band = band_around(brain, float(brain["genes"]["heat_band"]))


HEAT = Mover(
    name="heat",
    help="Drives to a random safe tile of the heat field, preferring those in a band around the enemy.",
    genes=(
        number("heat_reach", 170, 80, 250, "px", "How far away a tile may be."),
        whole("heat_commitment", 25, 3, 50, "turns", "How long it keeps to a tile that stays safe."),
        choice("heat_replan", "off", ("off", "self", "enemy"), "Whose stepping onto a new tile ends the commitment."),
        number("heat_reversal", 0.5, 0.02, 2, "", "The weight of a tile that means turning back."),
        number("heat_band", 50, 0, 150, "px", "Half the width of the range band."),
        number("heat_temperature", 1, 0, 5, "", "How loosely it keeps to the band. At 0 it ignores the band."),
    ),
    state=record(watched_tile="i8"),
    uses=(HEAT_FIELD, RANGE),
    drive=_drive,
    draw=_draw,
)

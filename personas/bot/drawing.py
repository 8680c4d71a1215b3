"""A brain's view as the official GUI's debug graphics."""

from itertools import pairwise
from math import cos, radians, sin

from robocode_tank_royale.bot_api import BotState, Color
from robocode_tank_royale.bot_api.graphics import GraphicsABC

from personas.brain.beliefs import BrainView, Point, TileView, WaveView

_WAVE = Color.from_rgba(255, 255, 255, 110)
_IMAGINED_WAVE = Color.from_rgba(255, 255, 255, 45)
_RANGE = Color.from_rgba(90, 170, 255, 110)
_PLAN = Color.from_rgb(90, 230, 160)
_AIM = Color.from_rgba(255, 215, 0, 170)
_AIM_LENGTH = 1200.0


def _along(x: float, y: float, direction: float, distance: float) -> Point:
    return x + distance * cos(radians(direction)), y + distance * sin(radians(direction))


def _heat_colour(heat: float, alpha: int) -> Color:
    """Blue at 0, red at 1 and above."""
    red = round(255 * min(max(heat, 0.0), 1.0))
    return Color.from_rgba(red, 70, 255 - red, alpha)


def _pen(graphics: GraphicsABC, colour: Color, width: float = 1.0) -> None:
    graphics.set_stroke_color(colour)
    graphics.set_stroke_width(width)


def _draw_tile(tile: TileView, graphics: GraphicsABC) -> None:
    _pen(graphics, _PLAN, 1.0 if tile.safe else 0.0)
    graphics.set_fill_color(_heat_colour(tile.heat / 2, 70))
    graphics.fill_rectangle(tile.x - tile.size / 2, tile.y - tile.size / 2, tile.size, tile.size)


def _draw_wave(wave: WaveView, graphics: GraphicsABC) -> None:
    _pen(graphics, _IMAGINED_WAVE if wave.imagined else _WAVE)
    graphics.draw_circle(wave.x, wave.y, wave.radius)
    corners = [_along(wave.x, wave.y, edge, wave.radius) for edge in wave.edges]
    for (start, end), danger in zip(pairwise(corners), wave.danger, strict=True):
        _pen(graphics, _heat_colour(danger, 220), 2 + 5 * danger)
        graphics.draw_line(*start, *end)


def draw(view: BrainView, me: BotState, graphics: GraphicsABC) -> None:
    for tile in view.tiles:
        _draw_tile(tile, graphics)
    for wave in view.waves:
        _draw_wave(wave, graphics)
    if view.enemy and view.range_band:
        _pen(graphics, _RANGE)
        for radius in view.range_band:
            graphics.draw_circle(*view.enemy, radius)
    _pen(graphics, _PLAN, 2.0)
    if view.strafe_line:
        graphics.draw_line(*view.strafe_line[0], *view.strafe_line[1])
    if view.goal:
        graphics.draw_circle(*view.goal, 6.0)
    if view.aim is not None:
        _pen(graphics, _AIM)
        graphics.draw_line(me.x, me.y, *_along(me.x, me.y, view.aim, _AIM_LENGTH))

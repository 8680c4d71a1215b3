"""What a brain believes, for drawing. Pixels, and degrees counter-clockwise from east."""

from dataclasses import dataclass, field
from math import atan2, degrees

import numpy as np

from personas.brain.learning.profile import BINS, EDGE
from personas.brain.tracking.threats import SLOTS
from personas.game.rules import MAX_SPEED
from personas.jit import Record

Point = tuple[float, float]
_SLICES = 48


@dataclass(frozen=True)
class WaveView:
    x: float
    y: float
    radius: float
    bearing: float  # of the line of sight to us when it was fired
    power: float
    imagined: bool  # expected from the enemy's gun heat, not yet seen in its energy
    edges: list[float] = field(default_factory=list)  # directions that bound the slices of `danger`, ascending
    danger: list[float] = field(default_factory=list)  # 0 to 1; only a surfer has it


@dataclass(frozen=True)
class TileView:
    x: float  # its centre
    y: float
    size: float
    heat: float  # the worst on the way there, as a multiple of the most that counts as safe
    safe: bool


@dataclass(frozen=True)
class BrainView:
    waves: list[WaveView] = field(default_factory=list)
    tiles: list[TileView] = field(default_factory=list)  # those weighed at the last choice
    goal: Point | None = None  # where the mover is going
    strafe_line: tuple[Point, Point] | None = None
    enemy: Point | None = None  # where it was last seen; the centre of the range band
    range_band: tuple[float, float] | None = None  # inner and outer radius
    aim: float | None = None


def _wave_view(brain: Record, serial: int) -> WaveView:
    wave = brain["threats"]["waves"][serial % SLOTS]
    bearing = degrees(atan2(wave["sight_y"], wave["sight_x"]))
    edges, danger = [], []
    assessed = brain["danger"]["waves"][serial % SLOTS]
    if brain["uses"]["surf"] and assessed["known_serial"] == serial + 1:
        way = int(wave["way"])
        slices = np.diff(assessed["danger_below"][:: BINS // _SLICES])[::way]
        danger = (slices / max(slices.max(), 1e-12)).round(3).tolist()
        sines = np.linspace(-EDGE, EDGE, _SLICES + 1) * MAX_SPEED / wave["speed"]
        edges = (bearing + np.degrees(np.arcsin(sines))).round(2).tolist()
    radius = max(0.0, float((brain["turn"] - wave["fire_time"] - 0.5) * wave["speed"]))
    place = float(wave["x"]), float(wave["y"])
    return WaveView(*place, radius, bearing, float(wave["power"]), bool(wave["imagined"]), edges, danger)


def _point(record: Record, prefix: str = "") -> Point:
    return float(record[prefix + "x"]), float(record[prefix + "y"])


def view_of(brain: Record) -> BrainView:
    if not brain["seen_turn"]:
        return BrainView()
    uses, genes, threats, heat = brain["uses"], brain["genes"], brain["threats"], brain["heat_field"]
    serials = range(threats["oldest"], threats["next"])
    goal = _point(heat, "goal_") if uses["heat_field"] else None
    if uses["surf"] and brain["surf"]["has_goal"]:
        goal = _point(brain["surf"]["plan"][0]["body"])
    half_band = float(genes["heat_band"]) if uses["heat"] else 25.0
    distance, limit = float(brain["policy"]["distance"]), float(genes["heat_threshold"])
    return BrainView(
        waves=[_wave_view(brain, serial) for serial in serials if not threats["waves"][serial % SLOTS]["spent"]],
        tiles=[
            TileView(*_point(tile), 36.0, float(tile["heat"]) / limit, bool(tile["heat"] <= limit))
            for tile in heat["tiles"][: heat["tile_count"]]
        ],
        goal=goal,
        strafe_line=(_point(brain["strafe"], "from_"), _point(brain["strafe"], "to_")) if uses["strafe"] else None,
        enemy=_point(brain["enemy"]),
        range_band=(max(0.0, distance - half_band), distance + half_band) if uses["range"] else None,
        aim=degrees(brain["gunnery"]["aim"]) % 360,
    )

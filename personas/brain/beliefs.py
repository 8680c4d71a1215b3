"""What a brain believes, for drawing. Pixels, and degrees counter-clockwise from east."""

from dataclasses import dataclass, field
from math import atan2, degrees

from personas.brain.tracking.threats import SLOTS
from personas.genes import Part
from personas.jit import Record

Point = tuple[float, float]


@dataclass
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


@dataclass
class BrainView:
    waves: list[WaveView] = field(default_factory=list)
    tiles: list[TileView] = field(default_factory=list)  # those weighed at the last choice
    goal: Point | None = None  # where the mover is going
    strafe_line: tuple[Point, Point] | None = None
    enemy: Point | None = None  # where it was last seen; the centre of the range band
    range_band: tuple[float, float] | None = None  # inner and outer radius
    aim: float | None = None


def point(record: Record, prefix: str = "") -> Point:
    return float(record[prefix + "x"]), float(record[prefix + "y"])


def band_around(brain: Record, half_width: float) -> tuple[float, float]:
    distance = float(brain["policy"]["distance"])
    return max(0.0, distance - half_width), distance + half_width


def waves_in_air(brain: Record) -> list[Record]:
    threats = brain["threats"]
    waves = [threats["waves"][serial % SLOTS] for serial in range(threats["oldest"], threats["next"])]
    return [wave for wave in waves if not wave["spent"]]


def wave_view(brain: Record, wave: Record) -> WaveView:
    bearing = degrees(atan2(wave["sight_y"], wave["sight_x"]))
    radius = max(0.0, float((brain["turn"] - wave["fire_time"] - 0.5) * wave["speed"]))
    return WaveView(*point(wave), radius, bearing, float(wave["power"]), bool(wave["imagined"]))


def view_of(brain: Record, parts: list[Part]) -> BrainView:
    view, is_duelling = BrainView(), bool(brain["seen_turn"])
    if is_duelling:
        view.waves = [wave_view(brain, wave) for wave in waves_in_air(brain)]
        view.enemy = point(brain["enemy"])
        view.range_band = band_around(brain, 25.0) if brain["uses"]["range"] else None
        view.aim = degrees(brain["gunnery"]["aim"]) % 360
    for part in parts:
        if part.draw and part.melee != is_duelling:
            part.draw(brain, view)
    return view

"""A table of mean leads, by sideways speed and distance."""

from math import sqrt

from personas.brain.shots import SHOTS
from personas.brain.waves import lead_for
from personas.game.rules import REFERENCE_SPEED
from personas.genes import Gun, number
from personas.jit import Record, kernel, record
from personas.maths import bin_of, rough_atan2, rough_cos_sin

_SPEEDS = 17  # -8 to 8
_RANGES = 8
_RANGE_STEP = 125.0

_CELL = record(cos="f8", sin="f8")


@kernel
def _cell_of(wave: Record) -> tuple[int, int]:
    return bin_of(wave.lateral, -8.5, 8.5, _SPEEDS), bin_of(wave.distance, 0.0, _RANGES * _RANGE_STEP, _RANGES)


@kernel
def _warm_start(brain: Record, enemy: Record) -> None:
    grid, weight = brain.lead_grid, brain.genes.lead_grid_prior
    if grid.ready:
        return
    grid.ready = True
    for row in range(_SPEEDS):
        sine = (row - 8.0) / REFERENCE_SPEED
        for column in range(_RANGES):
            cell = grid.cells[row, column]
            cell.cos, cell.sin = weight * sqrt(1.0 - sine * sine), weight * sine


@kernel
def _learn(brain: Record, wave: Record) -> None:
    cell = brain.lead_grid.cells[_cell_of(wave)]
    cos, sin = rough_cos_sin(lead_for(wave, wave.factor * wave.speed / REFERENCE_SPEED))
    kept = 1.0 - 1.0 / brain.genes.lead_grid_memory
    cell.cos, cell.sin = kept * cell.cos + cos, kept * cell.sin + sin


@kernel
def _aim(brain: Record, wave: Record) -> float:
    row, column = _cell_of(wave)
    spread = brain.genes.lead_grid_spread
    cos = sin = 0.0
    for near_row in range(max(0, row - 1), min(_SPEEDS, row + 2)):
        for near_column in range(max(0, column - 1), min(_RANGES, column + 2)):
            cell = brain.lead_grid.cells[near_row, near_column]
            weight = (1.0 if near_row == row else spread) * (1.0 if near_column == column else spread)
            cos, sin = cos + weight * cell.cos, sin + weight * cell.sin
    return rough_atan2(sin, cos) * REFERENCE_SPEED / wave.speed


LEAD_GRID = Gun(
    name="lead-grid",
    help="A 17 x 8 grid of circular means of the lead that was needed, started from the linear lead.",
    genes=(
        number("lead_grid_prior", 0.1, 0.01, 50, "waves", "What the linear lead counts for at the start."),
        number("lead_grid_spread", 0.5, 0, 1, "", "What a neighbouring cell counts for."),
        number("lead_grid_memory", 500, 5, 2000, "waves", "How many waves a cell's mean lasts."),
    ),
    state=record(ready="?", cells=(_CELL, (_SPEEDS, _RANGES))),
    uses=(SHOTS,),
    aim=_aim,
    learn=_learn,
    watch=_warm_start,
)

"""What a shot's shadow would be worth to a surfer: the damage that it can expect to be spared."""

from personas.brain.learning.profile import weight_below
from personas.brain.movers.danger import assessment, danger_between
from personas.brain.movers.shadows import FRINGE_CHANCE, NO_SPAN, send_bullet, shadow_of, with_fringe
from personas.brain.movers.surf import cheapest, list_stops, start_from_now
from personas.brain.tracking.threats import threat
from personas.game.rules import CLASSIC, bullet_damage
from personas.jit import Record, kernel

_OTHER_PLAN = 0.8  # what shelter elsewhere counts for: going there may spoil the dodge after it


@kernel
def survey_cover(brain: Record) -> None:
    """Lists every place that we could take on each planned wave, if we keep to the plan for those before it."""
    surf = brain.surf
    start_from_now(brain)
    for place in range(surf.wave_count):
        others, start = surf.others[place], surf.plan[place - 1] if place else surf.start
        others.count = list_stops(brain, others.stops, threat(brain, surf.serials[place]), start, 1)
        others.least, others.low, others.high = cheapest(others.stops, others.count).cost, NO_SPAN, -NO_SPAN
        for index in range(others.count):
            others.low, others.high = (
                min(others.low, others.stops[index].low),
                max(others.high, others.stops[index].high),
            )


@kernel
def _saving_elsewhere(assessed: Record, others: Record, low: float, high: float, damage: float) -> float:
    least = others.least
    below_low, below_high = weight_below(assessed.danger_below, low), weight_below(assessed.danger_below, high)
    for index in range(others.count):
        stop = others.stops[index]
        sheltered = min(below_high, stop.danger_below_high) - max(below_low, stop.danger_below_low)
        least = min(least, stop.cost - damage * sheltered)
    return _OTHER_PLAN * (others.least - least)


@kernel
def _saving(brain: Record, place: int, low: float, high: float, surveyed: bool) -> float:
    """Of a shadow on the wave at that place in the plan."""
    surf, wave = brain.surf, threat(brain, brain.surf.serials[place])
    assessed, damage = assessment(brain, wave), bullet_damage(wave.power)
    planned, others, saving = surf.plan[place], surf.others[place], 0.0
    if (low < planned.high) & (high > planned.low):
        saving = danger_between(assessed, max(low, planned.low), min(high, planned.high)) * damage
    if surveyed & (low < others.high) & (high > others.low):
        saving = max(saving, _saving_elsewhere(assessed, others, low, high, damage))
    return saving


@kernel
def shelter_from(brain: Record, shot: Record, cos: float, sin: float, surveyed: bool) -> float:
    """If next turn's bullet leaves in this direction. Once `surveyed`, we may also change our plan to use it."""
    surf, total = brain.surf, 0.0
    send_bullet(surf.bullet, shot.x, shot.y, cos, sin, shot.speed, brain.turn + 1)
    for place in range(surf.wave_count if brain.genes.bullet_shadows else 0):
        wave = threat(brain, surf.serials[place])
        low, high = shadow_of(surf.bullet, wave)
        saving = _saving(brain, place, low, high, surveyed)
        if CLASSIC:
            low, high = with_fringe(surf.bullet, wave, low, high)
            saving += FRINGE_CHANCE * (_saving(brain, place, low, high, surveyed) - saving)
        total += saving
    return total

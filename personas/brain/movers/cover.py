"""What a shot's shadow would be worth to a surfer: the damage that it can expect to be spared."""

from personas.brain.movers.danger import assessment, danger_between
from personas.brain.movers.shadows import send_bullet, shadow_of
from personas.brain.movers.surf import cheapest, list_stops, start_from_now
from personas.brain.tracking.threats import threat
from personas.game.rules import bullet_damage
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
        others.least = cheapest(others.stops, others.count).cost


@kernel
def _sheltered(assessed: Record, stop: Record, low: float, high: float) -> float:
    return danger_between(assessed, max(low, stop.low), min(high, stop.high))


@kernel
def _saving_elsewhere(assessed: Record, others: Record, low: float, high: float, damage: float) -> float:
    least = others.least
    for index in range(others.count):
        stop = others.stops[index]
        if stop.low < high and stop.high > low:
            least = min(least, stop.cost - damage * _sheltered(assessed, stop, low, high))
    return _OTHER_PLAN * (others.least - least)


@kernel
def shelter_from(brain: Record, shot: Record, cos: float, sin: float, surveyed: bool) -> float:
    """If next turn's bullet leaves in this direction. Once `surveyed`, we may also change our plan to use it."""
    surf, total = brain.surf, 0.0
    send_bullet(surf.bullet, shot.x, shot.y, cos, sin, shot.speed, brain.turn + 1)
    for place in range(surf.wave_count if brain.genes.bullet_shadows else 0):
        wave = threat(brain, surf.serials[place])
        low, high = shadow_of(surf.bullet, wave)
        if low < high:
            assessed, damage = assessment(brain, wave), bullet_damage(wave.power)
            saving = _sheltered(assessed, surf.plan[place], low, high) * damage
            if surveyed:
                saving = max(saving, _saving_elsewhere(assessed, surf.others[place], low, high, damage))
            total += saving
    return total

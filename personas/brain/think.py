"""One turn of thought. The arena, the console's live view and the real server all call `think`."""

from personas.brain.firing.gunnery import work_gun
from personas.brain.firing.power import count_shots
from personas.brain.melee.fighting import aim_last_duel, fight_melee
from personas.brain.melee.focus import choose_focus, is_crowded, look_around
from personas.brain.movers.choices import drive_with
from personas.brain.movers.ramming import consider_ramming
from personas.brain.movers.steering import avoid_walls
from personas.brain.policy import adapt
from personas.brain.shield.guard import guard, hold_shield
from personas.brain.tracking.perception import perceive
from personas.brain.tracking.radar import is_lost, patrol, sweep_radar
from personas.brain.tracking.threats import track_threats
from personas.jit import Record, inlined, kernel
from personas.maths import clamp


@inlined
def _duel(brain: Record) -> None:
    intent = brain.intent
    perceive(brain)
    if brain.seen_turn:
        brain.may_plan = brain.planning_interval == 1 or brain.first_sight or brain.turn % brain.planning_interval == 0
        count_shots(brain)
        adapt(brain)
        if brain.uses.threats:
            track_threats(brain)
        if brain.uses.shield and not brain.focus.crowded:
            guard(brain)
        if brain.first_sight or not brain.shield.up or brain.shield.backing_off:
            drive_with(brain.genes.mover, brain, intent)
            consider_ramming(brain)
        if brain.shield.up:
            hold_shield(brain)
    if is_lost(brain):
        patrol(brain)
    intent.turn_rate = clamp(intent.turn_rate, -10.0, 10.0)
    avoid_walls(brain)
    if brain.seen_turn:
        work_gun(brain)
    sweep_radar(brain)


@kernel
def think(brain: Record) -> None:
    intent = brain.intent
    intent.target_speed = intent.turn_rate = intent.gun_turn_rate = intent.firepower = 0.0
    if is_crowded(brain):
        if brain.uses.melee and fight_melee(brain):
            return
        choose_focus(brain)
    _duel(brain)
    if brain.focus.crowded:
        if brain.uses.melee:
            aim_last_duel(brain)
        look_around(brain)

"""Stop-and-go: it stands still while the enemy aims, so that a gun which leads its target fires head-on, then moves."""

from personas.brain.movers.blind import is_diving
from personas.brain.movers.steering import ORBITING, circle_enemy
from personas.brain.tracking.threats import THREATS, threat
from personas.dice import roll, roll_between
from personas.game.rules import gun_heat_after
from personas.genes import Mover, number
from personas.jit import Record, kernel, record

_AIMING_TURNS = 2.0  # we must be seen standing this long before the enemy's gun is cool
_SHORTEST_RUN = 7.0  # turns that take a bot's body clear of where its centre stood


@kernel
def _set_off(brain: Record) -> None:
    state, genes = brain.stop_and_go, brain.genes
    spare = gun_heat_after(brain.threats.last_power) / brain.setup.gun_cooling - _AIMING_TURNS
    part = genes.stop_go_run * roll_between(brain.dice, 1.0 - genes.stop_go_spread, 1.0)
    state.until = brain.turn + int(max(_SHORTEST_RUN, part * spare))
    if roll(brain.dice) < genes.stop_go_reverse:
        state.way = -state.way


@kernel
def _drive(brain: Record, intent: Record) -> None:
    state, genes = brain.stop_and_go, brain.genes
    if brain.first_sight:
        state.way, state.until, state.shot_at = brain.me.way, 0, False
    for serial in range(brain.threats.oldest, brain.threats.next):
        wave = threat(brain, serial)
        state.shot_at |= wave.real and wave.noticed_turn == brain.turn
    if brain.may_plan:
        if state.shot_at:
            state.shot_at = False
            _set_off(brain)
        if is_diving(brain, state.way):
            state.way = -state.way
    going = brain.turn < state.until or brain.distance < genes.stop_go_alarm
    circle_enemy(brain, state.way, genes.stop_go_speed if going else 0.0)


STOP_AND_GO = Mover(
    name="stop-and-go",
    help="Stands until the enemy fires, then runs, and stops again before its next shot. Simple guns always miss it.",
    genes=(
        number("stop_go_run", 1, 0.4, 2.5, "", "How long it runs. Above 1 it is still going at the next shot."),
        number("stop_go_spread", 0.2, 0, 1, "", "The most that is taken off a run at random, as a part of it."),
        number("stop_go_reverse", 0, 0, 1, "", "The chance that it sets off the other way."),
        number("stop_go_speed", 8, 3, 8, "px/turn", "Its top speed."),
        number("stop_go_alarm", 150, 0, 400, "px", "Nearer the enemy than this, it does not stop."),
    ),
    state=record(way="f8", until="i8", shot_at="?"),
    uses=(THREATS, ORBITING),
    drive=_drive,
)

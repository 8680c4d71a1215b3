"""A gun for an enemy that copies our moves: it fires at where our own plan will lead the copy.

For each of several delays, it fits the enemy's velocity to ours of that long before, along each axis by itself. That
covers a reflection in the centre or in either axis, at any scale, and a plain copy.
"""

from math import sqrt

from personas.brain.shots import SHOTS
from personas.brain.tracking.perception import pose_at
from personas.brain.waves import factor_at, inside_walls, lead_for
from personas.game.rules import MAX_SPEED
from personas.genes import Gun, number
from personas.jit import Record, kernel, record
from personas.maths import length

_DELAYS = 24
_DELAY_STEP = 3  # turns
_STRIDE = 2  # turns between the moves that it studies


@kernel
def _watch(brain: Record, enemy: Record) -> None:
    if brain.turn % _STRIDE:
        return
    gun, kept = brain.anti_mirror, 1.0 - _STRIDE / brain.genes.anti_mirror_memory
    for index in range(min(_DELAYS, brain.turn // _DELAY_STEP)):
        fit, me = gun.fits[index], pose_at(brain.my_track, brain.turn - index * _DELAY_STEP)
        my_x, my_y = me.cos * me.speed, me.sin * me.speed
        fit.both_x = kept * fit.both_x + my_x * enemy.cos * enemy.speed
        fit.both_y = kept * fit.both_y + my_y * enemy.sin * enemy.speed
        fit.mine_x = kept * fit.mine_x + my_x * my_x
        fit.mine_y = kept * fit.mine_y + my_y * my_y


@kernel
def _best_fit(brain: Record) -> int:
    best, most = 0, 0.0
    for index in range(_DELAYS):
        fit = brain.anti_mirror.fits[index]
        explained = fit.both_x * fit.both_x / (fit.mine_x + 1.0) + fit.both_y * fit.both_y / (fit.mine_y + 1.0)
        if explained > most:
            best, most = index, explained
    return best


@kernel
def _our_place(brain: Record, turn: int) -> tuple[float, float]:
    """Where we were, or where a surfer plans to be. Other movers are taken to keep going."""
    pose = pose_at(brain.my_track, min(turn, brain.turn))
    x, y, since = pose.x, pose.y, brain.turn
    if turn <= since:
        return x, y
    if not brain.uses.surf:
        ahead = pose.speed * (turn - since)
        return inside_walls(brain.setup, x + pose.cos * ahead, y + pose.sin * ahead)
    for place in range(brain.surf.wave_count):
        stop = brain.surf.plan[place]
        if turn < stop.free_turn:
            dx, dy = stop.body.x - x, stop.body.y - y
            part = min(1.0, MAX_SPEED * max(0, turn - since) / sqrt(dx * dx + dy * dy + 1.0))
            return x + dx * part, y + dy * part
        x, y, since = stop.body.x, stop.body.y, stop.free_turn
    return x, y


@kernel
def _aim(brain: Record, wave: Record) -> float:
    best, enemy, gain = _best_fit(brain), brain.enemy, brain.genes.anti_mirror_gain
    fit, copied_turn = brain.anti_mirror.fits[best], brain.turn - best * _DELAY_STEP
    start_x, start_y = _our_place(brain, copied_turn)
    x, y = enemy.x, enemy.y
    # The second pass corrects the flight time.
    for _ in range(2):
        end_x, end_y = _our_place(brain, copied_turn + 1 + int(length(x - wave.x, y - wave.y) / wave.speed))
        x, y = inside_walls(
            brain.setup,
            enemy.x + gain * (end_x - start_x) * fit.both_x / (fit.mine_x + 1.0),
            enemy.y + gain * (end_y - start_y) * fit.both_y / (fit.mine_y + 1.0),
        )
    return lead_for(wave, factor_at(wave, x, y))


ANTI_MIRROR = Gun(
    name="anti-mirror",
    help="Learns how the enemy copies our moves, and fires at where our own plan will take it.",
    genes=(
        number("anti_mirror_memory", 2000, 100, 5000, "turns", "How long what it has seen of the copying lasts."),
        number("anti_mirror_gain", 1.2, 0.6, 1.8, "", "Scales the fitted copy, which a ragged one makes too small."),
    ),
    state=record(fits=(record(both_x="f8", both_y="f8", mine_x="f8", mine_y="f8"), _DELAYS)),
    uses=(SHOTS,),
    aim=_aim,
    watch=_watch,
)

"""The compiled loop of a battle: the arena steps, and each brain is told what it may know and answers."""

from personas.brain.think import think
from personas.game.arena.sensors import tell
from personas.game.arena.turn import advance
from personas.game.counts import count_turn
from personas.jit import Array, entry


@entry
def play(worlds: Array, counts: Array, first: Array, second: Array, rounds: int, ticks: int) -> None:
    """Plays until the last round ends, or for `ticks`. An empty array stands for a side that is driven from outside."""
    world = worlds[0]
    for _ in range(ticks):
        if world.round_over and world.round >= rounds:
            return
        advance(world)
        count_turn(counts[0], world)
        for side in range(2):
            brains = second if side else first
            if len(brains):
                tell(world, side, brains[0].senses)
                think(brains[0])
                world.bots[side].intent = brains[0].intent

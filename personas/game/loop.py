"""The compiled loop of a battle: the arena steps, and each brain is told what it may know and answers."""

from personas.brain.think import think
from personas.game.arena.sensors import tell
from personas.game.arena.turn import advance
from personas.game.counts import count_turn
from personas.jit import Array, Record, entry, inlined, kernel
from personas.senses import MAX_MESSAGES


@kernel
def _pass_messages(world: Record, brains: Array, thinking: Array, index: int) -> None:
    """What a bot's teammates said with their last intents."""
    senses = brains[index].senses
    senses.message_count = 0
    for other in range(world.bot_count):
        sender = world.bots[other]
        is_heard = other != index and sender.side == world.bots[index].side and sender.acted and thinking[other]
        if is_heard and world.turn > 1 and brains[other].message.count and senses.message_count < MAX_MESSAGES:
            senses.messages[senses.message_count] = brains[other].message
            senses.messages[senses.message_count].sender = sender.id
            senses.message_count += 1


@inlined
def _step(world: Record, counts: Record, brains: Array, thinking: Array, bots: int) -> None:
    advance(world, bots)
    count_turn(counts, world, bots)
    for index in range(bots if world.has_teams else 0):
        _pass_messages(world, brains, thinking, index)
    for index in range(bots):
        if thinking[index] and world.bots[index].in_play:
            tell(world, index, bots, brains[index].senses)
            think(brains[index])
            world.bots[index].intent = brains[index].intent


@entry
def play(worlds: Array, counts: Array, brains: Array, thinking: Array, rounds: int, ticks: int) -> None:
    """Plays until the last round ends, or for `ticks`. A bot that is not `thinking` is driven from outside."""
    world = worlds[0]
    for _ in range(ticks):
        if world.round_over and world.round >= rounds:
            return
        if world.bot_count == 2:  # the same code, with its loops unrolled
            _step(world, counts[0], brains, thinking, 2)
        else:
            _step(world, counts[0], brains, thinking, world.bot_count)

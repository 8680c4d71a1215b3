"""Where a pattern matcher would fire at us. A surfer's stops and starts repeat, and no flattener sees that."""

from personas.brain.learning.matching import MOVES, find_match, log_move, replay
from personas.brain.learning.profile import add_bump
from personas.genes import Part, number, toggle
from personas.jit import Array, Record, kernel

_SHORTEST, _LONGEST = 3, 33  # turns

SELF_MATCH = Part(
    name="self-match",
    help="Matches our own latest moves against our past, as a pattern gun would.",
    genes=(
        toggle("self_match", "on", "Expect a bullet where a pattern matcher would fire."),
        number("self_match_trust", 0.15, 0.01, 1, "", "Trust in that at first.", self_match="on"),
    ),
    state=MOVES,
)


@kernel
def log_own_move(brain: Record) -> None:
    log_move(brain, brain.self_match, brain.me)


@kernel
def add_self_match(brain: Record, opinion: Array, bump: Array, wave: Record, pose: Record, aimed_turn: int) -> None:
    """`pose` is ours on the turn when the enemy took its aim."""
    moves = brain.self_match
    find_match(moves, moves.latest - max(0, brain.turn - aimed_turn), wave.distance, _SHORTEST, _LONGEST)
    if moves.match:
        add_bump(opinion, bump, replay(moves, wave, pose, aimed_turn, 0.0, brain.setup), 1.0)

"""The bullet shield: stand still, work out each shot's exact angle, and shoot the bullet down.

Most guns fire straight at a bot that has never moved, so their angle can be known exactly. It does not dodge a bullet
that gets past: a learning gun notes the move, and is then harder to read for the rest of the battle.

reading    the angle at which the enemy fired
intercept  the shot that meets its bullet
footwork   the tiny step that lets two bullets cross
account    whether the shield or the mover concedes less
guard      follows each bullet, and raises and lowers the shield
"""

from personas.brain.shield.account import ACCOUNT
from personas.brain.shield.reading import ORIGINS, READER
from personas.brain.tracking.threats import SLOTS, THREATS
from personas.genes import Part, number, whole
from personas.jit import record

# What has become of an enemy bullet.
WAITING, ANSWERED, PAST, SETTLED = range(4)

_SHOT = record(
    known_serial="i8",  # the wave's serial plus one, so that zeroed memory knows no wave
    stage="i8",
    at_rest="?",  # we stood still when it was aimed
    due="i8",  # the turn by which we should hear that the bullets met
    origins=("f8", ORIGINS),
    angle="f8",  # as we expect it
    covered="f8",  # how far from that our answer would still stop it
)

SHIELD = Part(
    name="shield",
    help="Stands still and shoots the enemy's bullets down, in those rounds in which that should concede less.",
    genes=(
        number("shield_patience", 12, 0, 60, "energy", "The damage that it stands for in a round, beyond one hit."),
        number("shield_tolerance", 0.1, 0, 0.5, "", "More damage that it will stand for, per point of energy stopped."),
        number("shield_foresight", 0, 0, 1, "", "How far it counts hits to come, which it could still dodge."),
        whole("shield_surprises", 2, 1, 8, "hits", "It tries no other round after so many that it could not foresee."),
        number("shield_step", 0.09, 0.001, 1, "px", "Its least step off a bullet's line. More is easier to see."),
        number("shield_memory", 0.95, 0.3, 1, "", "How much of a reading's record it keeps from one shot to the next."),
        number("shield_range", 60, 40, 300, "px", "It hands over to the mover before the enemy comes this near."),
        number("shield_room", 100, 0, 400, "px", "It backs off from a start that is nearer than this."),
        number("shield_setback", 10, 0, 60, "points", "What it holds against itself when it has to hand over."),
        number("shield_rival", 0.025, 0.001, 0.2, "", "What it expects the mover to concede, for each point scored."),
        number("shield_hope", 250, 0, 2000, "points", "Its credit for another try, which the mover's rounds earn it."),
        number("shield_power", 3, 0.1, 3, "", "The power of the shots that it can spare for the enemy."),
        number("shield_delay", 0.55, 0, 0.9, "", "The part of its flight that a bullet may wait for such a shot."),
        number("shield_reserve", 50, 0, 100, "energy", "It spares no shot below this."),
    ),
    state=record(
        up="?",
        opening="?",  # there is still time to move before the enemy's first shot
        backing_off="?",
        stopped="f8",  # energy
        taken="f8",  # damage, in this round
        harm="f8",  # the same, less what taught it something
        surprises="i8",  # hits that no reading had foreseen, less the bullets that one had
        coming="f8",  # damage, of the bullets in the air that have got past
        their_power="f8",  # of late
        quiet="i8",  # turns with the enemy's gun cool and no bullet on its way
        aside="f8",  # how far it has stepped from its place
        waiting="i8",  # the serial, plus one, of the oldest bullet that has no answer
        target="i8",  # the same, once the gun is about to be cool
        first_unseen="i8",  # the serial of the first bullet since it was last up
        aimed_turn="i8",
        aim="f8",
        power="f8",
        shots=(_SHOT, SLOTS),
        reader=READER,
        account=ACCOUNT,
    ),
    uses=(THREATS,),
)

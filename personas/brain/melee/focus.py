"""The duel parts know one enemy. In a crowd this picks the nearest for them, and hides the others."""

from personas.game.rules import MAX_RADAR_TURN
from personas.genes import Part
from personas.jit import Record, kernel, record
from personas.maths import length

SWEEP_TURNS = 8  # one revolution of the radar
_SWEEP_EVERY = 48
_CLEARLY_NEARER = 0.85

FOCUS = Part(
    name="focus",
    help="In a battle of more than two, picks the one enemy that the duel parts fight.",
    state=record(crowded="?", bot="i8", distance="f8", enemy_count="i8"),
)


@kernel
def is_crowded(brain: Record) -> bool:
    """Whether the battle began with more than two bots."""
    brain.focus.crowded |= brain.senses.enemy_count + brain.senses.teammate_count > 1
    return brain.focus.crowded


@kernel
def is_teammate(senses: Record, bot: int) -> bool:
    found = False
    for index in range(senses.teammate_count):
        found |= senses.teammates[index] == bot
    return found


@kernel
def _hide_other_impacts(senses: Record, bot: int) -> None:
    kept = 0
    for index in range(senses.impact_count):
        if senses.impacts[index].bot == bot:
            senses.impacts[kept] = senses.impacts[index]
            kept += 1
    senses.impact_count = kept


@kernel
def choose_focus(brain: Record) -> None:
    focus, senses = brain.focus, brain.senses
    # It may be dead: not every server says so.
    lost = senses.round != brain.round or senses.turn - brain.seen_turn > SWEEP_TURNS + 1
    chosen, least = -1, 1e9 if lost or senses.enemy_count < focus.enemy_count else _CLEARLY_NEARER * focus.distance
    nearest = 0.0
    for index in range(senses.sighting_count):
        seen = senses.sightings[index]
        distance = length(seen.x - senses.x, seen.y - senses.y)
        if seen.bot == focus.bot and (chosen < 0 or _CLEARLY_NEARER * distance < least):
            chosen, least, nearest = index, _CLEARLY_NEARER * distance, distance
        elif distance < least and not is_teammate(senses, seen.bot):
            chosen, least, nearest = index, distance, distance
    senses.scanned = chosen >= 0
    if senses.scanned:
        senses.scan = senses.sightings[chosen]
        if senses.scan.bot != focus.bot:
            brain.seen_turn = 0  # so the duel parts begin their round anew
        focus.bot, focus.distance, focus.enemy_count = senses.scan.bot, nearest, senses.enemy_count
    _hide_other_impacts(senses, focus.bot)


@kernel
def look_around(brain: Record) -> None:
    """A locked radar would never see a nearer enemy, so it makes a whole turn now and then."""
    if brain.senses.enemy_count > 1 and (brain.senses.turn - 1) % _SWEEP_EVERY < SWEEP_TURNS:
        brain.intent.radar_turn_rate = MAX_RADAR_TURN

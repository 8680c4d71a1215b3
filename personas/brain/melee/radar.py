"""The radar of a melee: it sweeps towards whichever bot it has gone longest without seeing."""

from personas.brain.shots import turns_to_cool
from personas.game.rules import MAX_RADAR_TURN
from personas.genes import Part, whole
from personas.jit import Record, kernel, record
from personas.maths import PI, RADIANS, sign, wrap

_SHOT_IS_NEAR = 4.0  # turns

MELEE_RADAR = Part(
    name="melee-radar",
    help="In a melee, sweeps for the bot that it has gone longest without seeing.",
    melee=True,
    genes=(
        whole("melee_radar_target", 3, 0, 8, "turns", "Just before a shot, the target counts as this much staler."),
    ),
    state=record(way="f8"),
)


@kernel
def sweep_for_stalest(brain: Record) -> None:
    others, radar, senses = brain.others, brain.melee_radar, brain.senses
    heading, way, stalest = senses.radar_direction * RADIANS, sign(radar.way), -1.0
    all_placed = others.enemies >= senses.enemy_count
    favoured = brain.melee_gun.target if turns_to_cool(brain) <= _SHOT_IS_NEAR else -1
    for slot in range(others.count):
        other = others.bots[slot]
        if other.alive:
            all_placed &= not other.missed
            offset = wrap(other.bearing - heading)
            staleness = brain.turn - other.seen_turn + 1.0 - abs(offset) / (PI + 0.01)  # the nearer of two as stale
            staleness += brain.genes.melee_radar_target if slot == favoured else 0
            if staleness > stalest:
                stalest, way = staleness, sign(offset)
    # While a bot is not where we thought, only a whole turn is sure to find it.
    radar.way = way if all_placed else sign(radar.way)
    brain.intent.radar_turn_rate = radar.way * MAX_RADAR_TURN

"""What a brain is told each turn, and what it answers. Angles are in degrees, as on the wire.

Senses hold only what the real server tells a bot: nothing of enemy bullets in flight, nor of the enemy's gun, radar or
gun heat, and the enemy itself only on a turn when the radar found it.

A duel needs none of the fields that name a bot. With more than two bots, the brain reads `sightings` in place of
`scan`, and then narrows `scan` and `impacts` to the one enemy that its duel parts are to fight.
"""

from personas.game.rules import MAX_BOTS
from personas.jit import record

BULLET_HIT_ENEMY = 0  # `bullet` is ours
BULLET_HIT_ME = 1  # `bullet` is the enemy's
BULLET_HIT_BULLET = 2  # `bullet` is ours, and `other` is the one that it met
MAX_IMPACTS = 16
MAX_MESSAGES = 4  # heard in a turn: enough for a team of five
MESSAGE_NUMBERS = 48
LARGEST_IN_MESSAGE = 1e9

SEEN_BULLET = record(x="f8", y="f8", direction="f8", power="f8")
IMPACT = record(kind="i8", bullet=SEEN_BULLET, other=SEEN_BULLET, bot="i8")  # `bot` is the other party's id
SCAN = record(x="f8", y="f8", direction="f8", speed="f8", energy="f8", bot="i8")
# What teammates tell each other. Only brains know what the numbers mean, and with none there is no message.
# On the wire it is one string: the numbers, with spaces between.
MESSAGE = record(sender="i8", count="i8", numbers=("f8", MESSAGE_NUMBERS))

SENSES = record(
    round="i8",
    turn="i8",
    x="f8",
    y="f8",
    direction="f8",
    gun_direction="f8",
    radar_direction="f8",
    speed="f8",
    energy="f8",
    gun_heat="f8",
    hit_wall="?",
    hit_bot="?",
    scanned="?",
    fired="?",
    scan=SCAN,  # read only if `scanned`
    shot=SEEN_BULLET,  # read only if `fired`: the bullet as its BulletFiredEvent gives it
    impact_count="i8",
    impacts=(IMPACT, MAX_IMPACTS),
    bot="i8",  # our own id; ids are above 0
    enemy_count="i8",  # of those alive
    teammate_count="i8",  # dead or alive
    sighting_count="i8",
    message_count="i8",
    sightings=(SCAN, MAX_BOTS),  # every scan of this turn, teammates' included, in the order of their ids
    teammates=("i8", MAX_BOTS),
    messages=(MESSAGE, MAX_MESSAGES),  # in the order of their senders' ids
)

# A brain always sets the three adjust flags, and never `rescan` or `fire_assist`.
INTENT = record(
    target_speed="f8",
    turn_rate="f8",
    gun_turn_rate="f8",
    radar_turn_rate="f8",
    firepower="f8",
    adjust_gun_for_body_turn="?",
    adjust_radar_for_body_turn="?",
    adjust_radar_for_gun_turn="?",
    rescan="?",
    fire_assist="?",
)

"""What teammates tell each other every turn. A message's numbers are:

    turn | target's id | shot: x, y, direction, power (0 for none) | scans: id, x, y, direction, speed, energy ...

The first scan is of the sender itself.
"""

from personas.brain.melee.crossfire import add_known_shot
from personas.brain.melee.others import sight, slot_of
from personas.game.rules import MAX_POWER, MIN_POWER
from personas.genes import Part
from personas.jit import Record, kernel, record
from personas.senses import MESSAGE_NUMBERS, SCAN, SEEN_BULLET

_HEAD, _SCAN_NUMBERS = 6, 6
_OLDEST_NEWS = 4  # turns

TEAM = Part(
    name="team",
    help="In a team, shares its scans, its target and its shots.",
    melee=True,
    state=record(scan=SCAN, shot=SEEN_BULLET),
)


@kernel
def _add_scan(message: Record, seen: Record) -> None:
    numbers, at = message.numbers, message.count
    if at + _SCAN_NUMBERS <= MESSAGE_NUMBERS:
        numbers[at], numbers[at + 1], numbers[at + 2] = seen.bot, seen.x, seen.y
        numbers[at + 3], numbers[at + 4], numbers[at + 5] = seen.direction, seen.speed, seen.energy
        message.count += _SCAN_NUMBERS


@kernel
def tell_team(brain: Record) -> None:
    message, senses, numbers, shot = brain.message, brain.senses, brain.message.numbers, brain.senses.shot
    numbers[0], numbers[1] = senses.turn, brain.others.bots[brain.melee_gun.target].bot
    numbers[2], numbers[3], numbers[4], numbers[5] = shot.x, shot.y, shot.direction, shot.power if senses.fired else 0.0
    message.count = _HEAD
    _add_scan(message, senses)
    for index in range(senses.sighting_count):
        _add_scan(message, senses.sightings[index])


@kernel
def _is_ours(brain: Record, message: Record) -> bool:
    """A teammate of another make may say anything, and a late message may be from the round before."""
    numbers, age = message.numbers, brain.senses.turn - message.numbers[0]
    return message.count >= _HEAD + _SCAN_NUMBERS and numbers[_HEAD] == message.sender and 0 <= age <= _OLDEST_NEWS


@kernel
def hear_scans(brain: Record) -> None:
    scan = brain.team.scan
    for index in range(brain.senses.message_count):
        message = brain.senses.messages[index]
        numbers = message.numbers
        for number in range((message.count - _HEAD) // _SCAN_NUMBERS if _is_ours(brain, message) else 0):
            at = _HEAD + number * _SCAN_NUMBERS
            scan.bot, scan.x, scan.y = int(numbers[at]), numbers[at + 1], numbers[at + 2]
            scan.direction, scan.speed, scan.energy = numbers[at + 3], numbers[at + 4], numbers[at + 5]
            sight(brain, scan, int(numbers[0]))


@kernel
def hear_plans(brain: Record) -> None:
    shot = brain.team.shot
    brain.melee_gun.team_target = 0
    for index in range(brain.senses.message_count):
        message = brain.senses.messages[index]
        numbers = message.numbers
        if _is_ours(brain, message):
            brain.melee_gun.team_target = int(numbers[1])
            shot.x, shot.y, shot.direction, shot.power = numbers[2], numbers[3], numbers[4], numbers[5]
            if MIN_POWER <= shot.power <= MAX_POWER:
                add_known_shot(brain, slot_of(brain.others, message.sender), shot, int(numbers[0]) - 1)

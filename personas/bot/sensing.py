"""Turns the official API's tick into a brain's senses."""

from robocode_tank_royale.bot_api import BulletState, events

from personas.game.rules import MAX_BOTS
from personas.jit import Record
from personas.senses import (
    BULLET_HIT_BULLET,
    BULLET_HIT_ENEMY,
    BULLET_HIT_ME,
    LARGEST_IN_MESSAGE,
    MAX_IMPACTS,
    MAX_MESSAGES,
    MESSAGE_NUMBERS,
)

_Impact = tuple[int, BulletState, BulletState, int]


def _seen(bullet: BulletState) -> tuple[float, float, float, float]:
    return bullet.x, bullet.y, bullet.direction, bullet.power


def _impacts(tick: events.TickEvent) -> list[_Impact]:
    """In the order in which they happened, since the server shuffles a tick's events."""
    collisions, hits = [], []
    for event in tick.events:
        if isinstance(event, events.BulletHitBulletEvent):
            collisions.append((BULLET_HIT_BULLET, event.bullet, event.hit_bullet, event.hit_bullet.owner_id))
        elif isinstance(event, events.BulletHitBotEvent):
            hits.append((BULLET_HIT_ENEMY, event.bullet, event.bullet, event.victim_id))
        elif isinstance(event, events.HitByBulletEvent):
            hits.append((BULLET_HIT_ME, event.bullet, event.bullet, event.bullet.owner_id))

    def age(impact: _Impact) -> list[int]:
        ids = [impact[1].bullet_id, impact[2].bullet_id]
        return [*sorted(ids), ids[0], impact[3]]

    return (sorted(collisions, key=age) + sorted(hits, key=age))[:MAX_IMPACTS]


def _numbers_in(message: object) -> list[float]:
    """A teammate of another make may say anything, and that counts as nothing."""
    try:
        numbers = [float(word) for word in str(message).split(" ")]
    except ValueError:
        return []
    return (
        numbers if len(numbers) <= MESSAGE_NUMBERS and all(abs(each) < LARGEST_IN_MESSAGE for each in numbers) else []
    )


def _hear(tick: events.TickEvent, senses: Record) -> None:
    teammates = senses["teammates"][: senses["teammate_count"]]
    heard = [each for each in tick.events if isinstance(each, events.TeamMessageEvent) and each.sender_id in teammates]
    senses["message_count"] = min(len(heard), MAX_MESSAGES)
    for event, message in zip(sorted(heard, key=lambda event: event.sender_id), senses["messages"], strict=False):
        numbers = _numbers_in(event.message)
        message["sender"], message["count"], message["numbers"][: len(numbers)] = event.sender_id, len(numbers), numbers


def sense(tick: events.TickEvent, senses: Record) -> None:
    me = tick.bot_state
    senses["round"], senses["turn"] = tick.round_number, tick.turn_number
    for name in (
        "x",
        "y",
        "direction",
        "gun_direction",
        "radar_direction",
        "speed",
        "energy",
        "gun_heat",
        "enemy_count",
    ):
        senses[name] = getattr(me, name)

    happened = {type(event): event for event in tick.events}
    senses["hit_wall"] = events.HitWallEvent in happened
    senses["hit_bot"] = events.HitBotEvent in happened
    senses["fired"] = events.BulletFiredEvent in happened
    if fired := happened.get(events.BulletFiredEvent):
        senses["shot"] = _seen(fired.bullet)

    scans = [event for event in tick.events if isinstance(event, events.ScannedBotEvent)][:MAX_BOTS]
    senses["scanned"], senses["sighting_count"] = bool(scans), len(scans)
    for index, scan in enumerate(sorted(scans, key=lambda scan: scan.scanned_bot_id)):
        seen = scan.x, scan.y, scan.direction, scan.speed, scan.energy, scan.scanned_bot_id
        senses["scan"] = senses["sightings"][index] = seen

    impacts = _impacts(tick)
    senses["impact_count"] = len(impacts)
    for index, (kind, bullet, other, bot) in enumerate(impacts):
        senses["impacts"][index] = kind, _seen(bullet), _seen(other), bot
    if senses["teammate_count"]:
        _hear(tick, senses)

"""Turns the official API's tick into a brain's senses."""

from collections.abc import Collection
from math import hypot

from robocode_tank_royale.bot_api import BulletState, events

from personas.jit import Record
from personas.senses import BULLET_HIT_BULLET, BULLET_HIT_ENEMY, BULLET_HIT_ME, MAX_IMPACTS

_SWEEP_TURNS = 8  # one revolution of the radar
_SWEEP_EVERY = 48
_LOST_AFTER = 2 * _SWEEP_TURNS
_CLEARLY_NEARER = 0.85


class Focus:
    """A brain knows one enemy. In a melee, this picks the nearest for it."""

    def __init__(self, teammates: Collection[int] = ()) -> None:
        self.target: int | None = None
        self._teammates = teammates
        self._distance = 0.0
        self._seen = 0

    def scan(self, tick: events.TickEvent) -> events.ScannedBotEvent | None:
        """This turn's scan of the target, which may have just changed."""
        me = tick.bot_state
        scans = {
            event.scanned_bot_id: (hypot(event.x - me.x, event.y - me.y), event)
            for event in tick.events
            if isinstance(event, events.ScannedBotEvent) and event.scanned_bot_id not in self._teammates
        }
        if self.target in scans:
            self._distance, self._seen = scans[self.target][0], tick.turn_number
        elif tick.turn_number == 1 or tick.turn_number - self._seen > _LOST_AFTER:
            self.target = None  # dead, perhaps: not every server says so
        if scans:
            nearest = min(scans, key=lambda bot: scans[bot][0])
            if self.target is None or scans[nearest][0] < _CLEARLY_NEARER * self._distance:
                self.target, self._distance, self._seen = nearest, scans[nearest][0], tick.turn_number
        return scans[self.target][1] if self.target in scans else None

    def concerns(self, bot_id: int) -> bool:
        return self.target in (None, bot_id)

    @staticmethod
    def looks_around(tick: events.TickEvent) -> bool:
        """A locked radar would never see a nearer enemy, so in a melee it makes a whole turn now and then."""
        return tick.bot_state.enemy_count > 1 and (tick.turn_number - 1) % _SWEEP_EVERY < _SWEEP_TURNS


def _seen(bullet: BulletState) -> tuple[float, float, float, float]:
    return bullet.x, bullet.y, bullet.direction, bullet.power


def _impacts(tick: events.TickEvent, focus: Focus) -> list[tuple[int, BulletState, BulletState]]:
    """In the order in which they happened, since the server shuffles a tick's events."""
    collisions, hits = [], []
    for event in tick.events:
        if isinstance(event, events.BulletHitBulletEvent):
            collisions.append((BULLET_HIT_BULLET, event.bullet, event.hit_bullet))
        elif isinstance(event, events.BulletHitBotEvent) and focus.concerns(event.victim_id):
            hits.append((BULLET_HIT_ENEMY, event.bullet, event.bullet))
        elif isinstance(event, events.HitByBulletEvent) and focus.concerns(event.bullet.owner_id):
            hits.append((BULLET_HIT_ME, event.bullet, event.bullet))

    def age(impact: tuple[int, BulletState, BulletState]) -> list[int]:
        ids = [impact[1].bullet_id, impact[2].bullet_id]
        return [*sorted(ids), ids[0]]

    return (sorted(collisions, key=age) + sorted(hits, key=age))[:MAX_IMPACTS]


def sense(tick: events.TickEvent, focus: Focus, senses: Record) -> None:
    me = tick.bot_state
    senses["round"], senses["turn"] = tick.round_number, tick.turn_number
    for name in ("x", "y", "direction", "gun_direction", "radar_direction", "speed", "energy", "gun_heat"):
        senses[name] = getattr(me, name)

    happened = {type(event): event for event in tick.events}
    senses["hit_wall"] = events.HitWallEvent in happened
    senses["hit_bot"] = events.HitBotEvent in happened
    senses["fired"] = events.BulletFiredEvent in happened
    if fired := happened.get(events.BulletFiredEvent):
        senses["shot"] = _seen(fired.bullet)

    scan = focus.scan(tick)
    senses["scanned"] = scan is not None
    if scan:
        senses["scan"] = scan.x, scan.y, scan.direction, scan.speed, scan.energy

    impacts = _impacts(tick, focus)
    senses["impact_count"] = len(impacts)
    for index, (kind, bullet, other) in enumerate(impacts):
        senses["impacts"][index] = kind, _seen(bullet), _seen(other)

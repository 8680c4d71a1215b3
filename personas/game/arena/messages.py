"""The current tick in the official server's JSON shapes."""

from collections.abc import Mapping
from math import floor
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from personas.game.arena import Arena
from personas.game.arena import world as kinds
from personas.game.rules import bullet_damage
from personas.jit import Record

Message = dict[str, Any]


class SentEvent(NamedTuple):
    message: Message  # without its turnNumber
    to: tuple[int, ...]  # the ids of the bots that receive it
    observed: bool = True


class _Fields:
    """Reads some of a record's fields, under new names, in one call. That costs what numpy takes for one of them."""

    def __init__(self, record: np.dtype, names: Mapping[str, str]) -> None:
        layout, end = "=", 0
        self._names = sorted(names, key=lambda name: _offset(record, names[name]))
        for name in self._names:
            start, kind = _offset(record, names[name]), record[names[name]]
            layout += f"{start - end}x" + {"f": "d", "i": "q", "b": "?"}[kind.kind]
            end = start + kind.itemsize
        self._unpack = Struct(layout).unpack_from

    def read(self, memory: memoryview, start: int = 0) -> Message:
        return dict(zip(self._names, self._unpack(memory, start)))  # noqa: B905 (a keyword makes it much slower)


def _offset(record: np.dtype, name: str) -> int:
    assert record.fields is not None
    return record.fields[name][1]


def _starts(name: str) -> range:
    """Where each record of one of the world's arrays begins."""
    start, array = _offset(kinds.WORLD, name), kinds.WORLD[name]
    return range(start, start + array.itemsize, array.base.itemsize)


def _same(*names: str) -> dict[str, str]:
    return {name: name for name in names}


_BOTS, _BULLETS, _EVENTS = _starts("bots"), _starts("bullets"), _starts("events")
_OWN_BULLET, _OTHER_BULLET = _offset(kinds.EVENT, "bullet"), _offset(kinds.EVENT, "other")
_OWNER, _SIDE = _offset(kinds.BULLET, "side"), Struct("=q").unpack_from
_CLOCK = _Fields(kinds.WORLD, {"roundNumber": "round", "turnNumber": "turn"})
_COUNTS = _Fields(kinds.WORLD, _same("bullet_count", "event_count", "round_over"))
_STATUS = _Fields(kinds.BOT, _same("energy", "scanned_energy", "won_round"))
_POSE = _Fields(kinds.BOT, _same("x", "y", "direction", "speed"))
_EVENT = _Fields(kinds.EVENT, _same("kind", "side", "energy", "rammed"))
_BULLET = _Fields(kinds.BULLET, {"bulletId": "id", "ownerId": "side"} | _same("power", "x", "y", "direction"))
_STATE = _Fields(
    kinds.BOT,
    {
        **_same("energy", "x", "y", "direction", "speed"),
        "gunDirection": "gun_direction",
        "radarDirection": "radar_direction",
        "radarSweep": "radar_sweep",
        "turnRate": "turn_rate",
        "gunTurnRate": "gun_turn_rate",
        "radarTurnRate": "radar_turn_rate",
        "gunHeat": "gun_heat",
    },
)


def _bot(arena: Arena, side: int) -> Record:
    return arena.array[0]["bots"][side]


def clock(arena: Arena) -> Message:
    return _CLOCK.read(arena.memory)


def bot_state(arena: Arena, side: int) -> Message:
    state = _STATE.read(arena.memory, _BOTS[side])
    state["enemyCount"] = int(_STATUS.read(arena.memory, _BOTS[1 - side])["energy"] >= 0)
    return state


def _bullet(arena: Arena, start: int) -> Message:
    bullet = _BULLET.read(arena.memory, start)
    bullet["ownerId"] = arena.ids[bullet["ownerId"]]
    return bullet


def bullet_states(arena: Arena, side: int | None = None) -> list[Message]:
    """The bullets in flight: all, or those of one side."""
    starts = _BULLETS[: _COUNTS.read(arena.memory)["bullet_count"]]
    return [_bullet(arena, at) for at in starts if side is None or _SIDE(arena.memory, at + _OWNER)[0] == side]


def _translate(arena: Arena, start: int) -> list[SentEvent]:
    event = _EVENT.read(arena.memory, start)
    side = event["side"]
    me, other = arena.ids[side], arena.ids[1 - side]
    message: Message
    match event["kind"]:
        case kinds.SCANNED:
            message = {"type": "ScannedBotEvent", "scannedByBotId": me, "scannedBotId": other}
            message["energy"] = _STATUS.read(arena.memory, _BOTS[side])["scanned_energy"]
            message |= _POSE.read(arena.memory, _BOTS[1 - side])
        case kinds.FIRED:
            message = {"type": "BulletFiredEvent", "bullet": _bullet(arena, start + _OWN_BULLET)}
        case kinds.BULLET_HIT_WALL:
            message = {"type": "BulletHitWallEvent", "bullet": _bullet(arena, start + _OWN_BULLET)}
        case kinds.HIT_WALL:
            message = {"type": "BotHitWallEvent", "victimId": me}
        case kinds.HIT_BOT:
            enemy = _POSE.read(arena.memory, _BOTS[1 - side])
            message = {"type": "BotHitBotEvent", "victimId": other, "botId": me, "energy": event["energy"]}
            message |= {"x": enemy["x"], "y": enemy["y"], "rammed": event["rammed"]}
        case kinds.BULLET_HIT_BOT:
            bullet = _bullet(arena, start + _OWN_BULLET)
            message = {"type": "BulletHitBotEvent", "victimId": other, "bullet": bullet}
            message |= {"damage": bullet_damage(bullet["power"]), "energy": event["energy"]}
            return [SentEvent(message, arena.ids)]
        case kinds.BULLET_HIT_BULLET:
            pair = _bullet(arena, start + _OWN_BULLET), _bullet(arena, start + _OTHER_BULLET)
            return [
                SentEvent(
                    {"type": "BulletHitBulletEvent", "bullet": own, "hitBullet": met}, (own["ownerId"],), observed
                )
                for (own, met), observed in ((pair, True), (pair[::-1], False))
            ]
        case _:
            return [SentEvent({"type": "BotDeathEvent", "victimId": me}, ())]
    return [SentEvent(message, (me,))]


def events(arena: Arena) -> list[SentEvent]:
    """This tick's events, in the server's order."""
    counts = _COUNTS.read(arena.memory)
    happened = [event for start in _EVENTS[: counts["event_count"]] for event in _translate(arena, start)]
    if counts["round_over"]:
        winners = [arena.ids[side] for side in range(2) if _STATUS.read(arena.memory, _BOTS[side])["won_round"]]
        happened += [SentEvent({"type": "WonRoundEvent"}, (winner,), observed=False) for winner in winners]
    return happened


def _exact_total(arena: Arena, side: int) -> float:
    score = _bot(arena, side)["score"]
    damage = score["bullet_damage"] + score["bullet_kill_bonus"] + score["ram_damage"] + score["ram_kill_bonus"]
    return float(damage + score["survival"] + score["last_survivor_bonus"])


def _half_up(points: float) -> int:
    return floor(points + 0.5)


def total_score(arena: Arena, side: int) -> int:
    return _half_up(_exact_total(arena, side))


def _points(arena: Arena, side: int) -> Message:
    score = arena.bots[side].score
    return {
        "survival": _half_up(score.survival),
        "lastSurvivorBonus": _half_up(score.last_survivor_bonus),
        "bulletDamage": _half_up(score.bullet_damage),
        "bulletKillBonus": int(score.bullet_kill_bonus),
        "ramDamage": _half_up(score.ram_damage),
        "ramKillBonus": _half_up(score.ram_kill_bonus),
        "totalScore": total_score(arena, side),
        "firstPlaces": int(score.first_places),
        "secondPlaces": int(score.second_places),
        "thirdPlaces": 0,
    }


def results(arena: Arena) -> list[Message]:
    """The cumulative results that observers get, best first, without the bots' names."""
    totals = [_exact_total(arena, side) for side in range(2)]
    best = max(totals)
    return [
        {"id": arena.ids[side], "rank": 2 if totals[side] < best else int(best > 0), **_points(arena, side)}
        for side in sorted(range(2), key=lambda side: (-totals[side], arena.ids[side]))
    ]


def bot_results(arena: Arena, side: int) -> Message:
    """The cumulative results that a bot gets. Its rank stays as it was after the first round."""
    return {"rank": 1 if arena.world.leader_after_first_round == side else 2, **_points(arena, side)}

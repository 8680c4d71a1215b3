"""The current tick in the official server's JSON shapes."""

from collections.abc import Iterator, Mapping, Sequence
from math import floor
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from personas.game.arena import Arena
from personas.game.arena import world as kinds
from personas.game.rules import bullet_damage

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
_OWNER, _WHOLE = _offset(kinds.BULLET, "owner"), Struct("=q").unpack_from
_IN_PLAY, _SCANNED = _offset(kinds.BOT, "in_play"), _offset(kinds.BOT, "scanned")
_KIND = _offset(kinds.EVENT, "kind")
_CLOCK = _Fields(kinds.WORLD, {"roundNumber": "round", "turnNumber": "turn"})
_COUNTS = _Fields(kinds.WORLD, _same("bullet_count", "event_count", "round_over"))
_PLACE = _Fields(kinds.BOT, _same("x", "y"))
_SHOWN = _Fields(kinds.BOT, {"scannedBotId": "id", "energy": "shown_energy"} | _same("x", "y", "direction", "speed"))
_EVENT = _Fields(kinds.EVENT, _same("kind", "bot", "victim", "energy", "rammed"))
_BULLET = _Fields(kinds.BULLET, {"bulletId": "id", "ownerId": "owner"} | _same("power", "x", "y", "direction"))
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
        "enemyCount": "enemy_count",
    },
)


def clock(arena: Arena) -> Message:
    return _CLOCK.read(arena.memory)


def is_in_play(arena: Arena, bot: int) -> bool:
    """A bot is in the tick on which it dies, and in no later one of that round."""
    return bool(arena.memory[_BOTS[bot] + _IN_PLAY])


def bot_state(arena: Arena, bot: int) -> Message:
    return _STATE.read(arena.memory, _BOTS[bot])


def _bullet(arena: Arena, start: int) -> Message:
    bullet = _BULLET.read(arena.memory, start)
    bullet["ownerId"] = arena.ids[bullet["ownerId"]]
    return bullet


def bullet_states(arena: Arena, bot: int | None = None) -> list[Message]:
    """The bullets in flight: all, or those of one bot."""
    starts = _BULLETS[: _COUNTS.read(arena.memory)["bullet_count"]]
    return [_bullet(arena, at) for at in starts if bot is None or _WHOLE(arena.memory, at + _OWNER)[0] == bot]


def _translate(arena: Arena, start: int) -> list[SentEvent]:
    event = _EVENT.read(arena.memory, start)
    me, victim = arena.ids[event["bot"]], arena.ids[event["victim"]]
    message: Message
    match event["kind"]:
        case kinds.FIRED:
            message = {"type": "BulletFiredEvent", "bullet": _bullet(arena, start + _OWN_BULLET)}
        case kinds.BULLET_HIT_WALL:
            message = {"type": "BulletHitWallEvent", "bullet": _bullet(arena, start + _OWN_BULLET)}
        case kinds.HIT_WALL:
            message = {"type": "BotHitWallEvent", "victimId": me}
        case kinds.HIT_BOT:
            message = {"type": "BotHitBotEvent", "victimId": victim, "botId": me, "energy": event["energy"]}
            message |= _PLACE.read(arena.memory, _BOTS[event["victim"]]) | {"rammed": event["rammed"]}
        case kinds.BULLET_HIT_BOT:
            bullet = _bullet(arena, start + _OWN_BULLET)
            message = {"type": "BulletHitBotEvent", "victimId": victim, "bullet": bullet}
            message |= {"damage": bullet_damage(bullet["power"]), "energy": event["energy"]}
            return [SentEvent(message, (me, victim))]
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


def _scans(arena: Arena) -> Iterator[SentEvent]:
    for start, me in zip(_BOTS, arena.ids, strict=False):
        (scanned,) = _WHOLE(arena.memory, start + _SCANNED)
        for other in range(scanned.bit_length()):
            if scanned >> other & 1:
                shown = _SHOWN.read(arena.memory, _BOTS[other])
                yield SentEvent({"type": "ScannedBotEvent", "scannedByBotId": me} | shown, (me,))


def _team_event(arena: Arena, sender: int, sent: Mapping[str, Any]) -> SentEvent:
    """The server does not check that a receiver is a teammate."""
    event = {"type": "TeamMessageEvent", "senderId": arena.ids[sender]}
    event |= {"message": sent["message"], "messageType": sent["messageType"]}
    receivers = arena.teammates(sender) if sent.get("receiverId") is None else [sent["receiverId"]]
    return SentEvent(event, tuple(receivers), observed=False)


def events(arena: Arena) -> list[SentEvent]:
    """This tick's events, in the server's order. A bot that is out of play is sent none, whatever `to` says."""
    counts = _COUNTS.read(arena.memory)
    starts = _EVENTS[: counts["event_count"]]
    translated = [event for start in starts for event in _translate(arena, start)]
    before_scans = sum(_WHOLE(arena.memory, start + _KIND)[0] <= kinds.HIT_BOT for start in starts)
    happened = [*translated[:before_scans], *_scans(arena), *translated[before_scans:]]
    for sender, sent in arena.team_messages():
        happened.append(_team_event(arena, sender, sent))
    if counts["round_over"]:
        winners = tuple(int(bot.id) for bot in arena.bots if bot.won_round)
        happened.append(SentEvent({"type": "WonRoundEvent"}, winners, observed=False))
    return happened


def exact_score(arena: Arena, bots: Sequence[int]) -> dict[str, float]:
    """Of one bot or a team, in the rounds that have ended: the fields of SCORE, and the `total`."""
    scores = arena.array[0]["bots"]["score"]
    columns = zip(*(scores[bot].item() for bot in bots), strict=True)
    score = dict(zip(scores.dtype.names, map(sum, columns), strict=True))
    damage = score["bullet_damage"] + score["bullet_kill_bonus"] + score["ram_damage"] + score["ram_kill_bonus"]
    return score | {"total": damage + score["survival"] + score["last_survivor_bonus"]}


def half_up(points: float) -> int:
    return floor(points + 0.5)


def _points(score: Mapping[str, float]) -> Message:
    return {
        "survival": half_up(score["survival"]),
        "lastSurvivorBonus": half_up(score["last_survivor_bonus"]),
        "bulletDamage": half_up(score["bullet_damage"]),
        "bulletKillBonus": int(score["bullet_kill_bonus"]),
        "ramDamage": half_up(score["ram_damage"]),
        "ramKillBonus": half_up(score["ram_kill_bonus"]),
        "totalScore": half_up(score["total"]),
        "firstPlaces": score["first_places"],
        "secondPlaces": score["second_places"],
        "thirdPlaces": score["third_places"],
    }


def results(arena: Arena) -> list[Message]:
    """The cumulative results that observers get, a row for each side, best first, without names."""
    scores = [exact_score(arena, members) for members in arena.sides]
    totals, rows = [score["total"] for score in scores], []
    for (first, *_), score in zip(arena.sides, scores, strict=True):
        team, rank = arena.teams[first], 1 + sum(total > score["total"] for total in totals) if any(totals) else 0
        row = {"id": arena.ids[first] if team is None else team, "isTeam": team is not None, "rank": rank}
        rows.append(row | _points(score))
    return sorted(rows, key=lambda row: (row["rank"], row["id"]))


def bot_results(arena: Arena, bot: int) -> Message:
    """The cumulative results that a bot gets: its own, not its team's. Its rank stays as it was after round 1."""
    return {"rank": int(arena.bots[bot].first_rank), **_points(exact_score(arena, [bot]))}

"""The current tick in the official server's JSON shapes."""

from math import floor
from typing import Any, NamedTuple

from personas.game.arena import Arena
from personas.game.arena import world as kinds
from personas.game.rules import bullet_damage
from personas.jit import Record

Message = dict[str, Any]

_BOT_FIELDS = {
    "energy": "energy",
    "x": "x",
    "y": "y",
    "direction": "direction",
    "gunDirection": "gun_direction",
    "radarDirection": "radar_direction",
    "radarSweep": "radar_sweep",
    "speed": "speed",
    "turnRate": "turn_rate",
    "gunTurnRate": "gun_turn_rate",
    "radarTurnRate": "radar_turn_rate",
    "gunHeat": "gun_heat",
}


class Event(NamedTuple):
    message: Message  # without its turnNumber
    to: tuple[int, ...]  # the ids of the bots that receive it
    observed: bool = True


def _bot(arena: Arena, side: int) -> Record:
    # Indexing a plain array by name is many times faster than a record's attributes.
    return arena.array[0]["bots"][side]


def bot_state(arena: Arena, side: int) -> Message:
    bot = _bot(arena, side)
    state: Message = {wire: float(bot[field]) for wire, field in _BOT_FIELDS.items()}
    return state | {"enemyCount": int(_bot(arena, 1 - side)["energy"] >= 0)}


def _bullet(arena: Arena, bullet: Record) -> Message:
    identity = {"bulletId": int(bullet["id"]), "ownerId": arena.ids[bullet["side"]]}
    return identity | {field: float(bullet[field]) for field in ("power", "x", "y", "direction")}


def bullet_states(arena: Arena) -> list[Message]:
    """Every bullet in flight. A bot is told only of those that it owns."""
    world = arena.array[0]
    return [_bullet(arena, bullet) for bullet in world["bullets"][: world["bullet_count"]]]


def _translate(arena: Arena, event: Record) -> list[Event]:
    side = int(event["side"])
    me, other = arena.ids[side], arena.ids[1 - side]
    enemy = _bot(arena, 1 - side)
    place = {"x": float(enemy["x"]), "y": float(enemy["y"])}
    message: Message
    match int(event["kind"]):
        case kinds.SCANNED:
            seen = {"energy": float(_bot(arena, side)["scanned_energy"])} | place
            seen |= {"direction": float(enemy["direction"]), "speed": float(enemy["speed"])}
            message = {"type": "ScannedBotEvent", "scannedByBotId": me, "scannedBotId": other, **seen}
        case kinds.FIRED:
            message = {"type": "BulletFiredEvent", "bullet": _bullet(arena, event["bullet"])}
        case kinds.BULLET_HIT_WALL:
            message = {"type": "BulletHitWallEvent", "bullet": _bullet(arena, event["bullet"])}
        case kinds.HIT_WALL:
            message = {"type": "BotHitWallEvent", "victimId": me}
        case kinds.HIT_BOT:
            message = {"type": "BotHitBotEvent", "victimId": other, "botId": me, "energy": float(event["energy"])}
            message |= {**place, "rammed": bool(event["rammed"])}
        case kinds.BULLET_HIT_BOT:
            bullet = _bullet(arena, event["bullet"])
            message = {"type": "BulletHitBotEvent", "victimId": other, "bullet": bullet}
            message |= {"damage": bullet_damage(bullet["power"]), "energy": float(event["energy"])}
            return [Event(message, arena.ids)]
        case kinds.BULLET_HIT_BULLET:
            pair = _bullet(arena, event["bullet"]), _bullet(arena, event["other"])
            return [
                Event({"type": "BulletHitBulletEvent", "bullet": own, "hitBullet": met}, (own["ownerId"],), observed)
                for (own, met), observed in ((pair, True), (pair[::-1], False))
            ]
        case _:
            return [Event({"type": "BotDeathEvent", "victimId": me}, ())]
    return [Event(message, (me,))]


def events(arena: Arena) -> list[Event]:
    """This tick's events, in the server's order."""
    world = arena.array[0]
    happened = [event for raw in world["events"][: world["event_count"]] for event in _translate(arena, raw)]
    winners = [arena.ids[side] for side in range(2) if _bot(arena, side)["won_round"]]
    return happened + [Event({"type": "WonRoundEvent"}, (winner,), observed=False) for winner in winners]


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

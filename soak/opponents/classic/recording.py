"""A classic battle as a Tank Royale recording, which the console plays and the ruler reads."""

from collections import defaultdict
from collections.abc import Sequence
from math import cos, degrees, sin
from pathlib import Path

from personas.game.arena import Arena
from personas.game.arena.messages import Message
from personas.game.battle import BattleResult
from personas.game.recorder import Recorder
from personas.game.rules import bullet_damage, bullet_speed
from soak.opponents.classic.course import BULLET_HIT_BULLET, BULLET_HIT_ROBOT, DEAD, HIT_ROBOT, HIT_WALL, Course

_STATE_EVENTS = {HIT_WALL: "BotHitWallEvent", HIT_ROBOT: "BotHitBotEvent", DEAD: "BotDeathEvent"}
_Moment = tuple[int, int]  # round and turn


def _direction(heading: float) -> float:
    return (90.0 - degrees(heading)) % 360.0


def _bullets(course: Course) -> tuple[dict[_Moment, list[Message]], dict[_Moment, list[Message]]]:
    """Those in flight on each turn, and their events."""
    flying: dict[_Moment, list[Message]] = defaultdict(list)
    events: dict[_Moment, list[Message]] = defaultdict(list)
    for number, row in enumerate(course.bullets.tolist(), start=1):
        played, left, owner, x, y, heading, power, end, fate, victim = row
        played, left, end = int(played), int(left), int(end)
        bullet = {"bulletId": number, "ownerId": int(owner) + 1, "power": power, "direction": _direction(heading)}
        dx, dy = bullet_speed(power) * sin(heading), bullet_speed(power) * cos(heading)
        path = [bullet | {"x": x + dx * flown, "y": y + dy * flown} for flown in range(end - left + 1)]
        events[played, left + 1].append({"type": "BulletFiredEvent", "bullet": path[0]})
        for turn, state in enumerate(path[1:-1], start=left + 1):
            flying[played, turn].append(state)
        ending: Message = {"type": "BulletHitBulletEvent" if fate == BULLET_HIT_BULLET else "BulletHitWallEvent"}
        if fate == BULLET_HIT_ROBOT:
            ending = {"type": "BulletHitBotEvent", "victimId": int(victim) + 1, "damage": bullet_damage(power)}
        events[played, end].append(ending | {"bullet": path[-1]})
    return flying, events


def _results(result: BattleResult, seats: Arena) -> list[Message]:
    ranked = sorted(zip(seats.sides, result.sides, strict=True), key=lambda entry: -entry[1].score)
    return [
        {
            "id": seats.teams[bots[0]] or bots[0] + 1,
            "isTeam": len(bots) > 1,
            "rank": rank,
            "survival": round(side.points.survival),
            "lastSurvivorBonus": round(side.points.last_survivor_bonus),
            "bulletDamage": round(side.points.bullet_damage),
            "bulletKillBonus": round(side.points.bullet_kill_bonus),
            "ramDamage": round(side.points.ram_damage),
            "ramKillBonus": round(side.points.ram_kill_bonus),
            "totalScore": side.score,
            "firstPlaces": side.rounds_won,
        }
        for rank, (bots, side) in enumerate(ranked, start=1)
    ]


def write_recording(path: Path, course: Course, names: Sequence[str], result: BattleResult) -> None:
    flying, events = _bullets(course)
    seats = Arena(course.setup, teams=[side + 1 if course.side_of.count(side) > 1 else None for side in course.side_of])
    with Recorder(path, names, course.setup, result.rounds, seats) as recorder:
        dead: set[tuple[int, int]] = set()
        last_rows = set(course.last_rows.tolist())
        for row, robots in enumerate(course.states.tolist()):
            moment = int(robots[0][0]), int(robots[0][1])
            states = []
            for identity, (_, _, x, y, body, gun, radar, speed, energy, gun_heat, state) in zip(
                recorder.identities, robots, strict=True
            ):
                if (moment[0], identity["id"]) in dead:
                    continue
                if state in _STATE_EVENTS:
                    events[moment].append({"type": _STATE_EVENTS[state], "victimId": identity["id"]})
                if state == DEAD:
                    dead.add((moment[0], identity["id"]))
                states.append(
                    identity
                    | {"x": x, "y": y, "speed": speed, "gunHeat": gun_heat, "direction": _direction(body)}
                    | {"gunDirection": _direction(gun), "radarDirection": _direction(radar)}
                    | {"energy": -1.0 if state == DEAD else energy}  # a bot of Tank Royale is dead only below zero
                )
            clock = {"roundNumber": moment[0], "turnNumber": moment[1]}
            tick = {"botStates": states, "bulletStates": flying[moment], "events": events[moment]}
            recorder.put("TickEventForObserver", **clock, **tick)
            if row in last_rows:
                recorder.put("RoundEndedEventForObserver", **clock)
        recorder.end_game(_results(result, seats))

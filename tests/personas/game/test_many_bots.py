"""What holds in the arena for any number of bots and any teams."""

import gzip
import json
import random
from dataclasses import astuple, replace

import pytest

from personas.errors import PersonasError
from personas.game import protocol
from personas.game.arena import Arena, messages
from personas.game.battle import Battle, fight
from personas.game.recorder import Recorder
from personas.game.rules import MAX_BOTS, bullet_damage
from personas.game.setup import MELEE, Setup
from soak.opponents.stock import OPPONENTS

SMALL = Setup(400, 400, 1.0, 30)
SPINNER, RAMMER = OPPONENTS["spinner"], OPPONENTS["rammer"]


def random_arena(rng, bots):
    teams = [1, None, *(rng.choice([None, None, 1, 2, 3]) for _ in range(bots - 2))]
    return Arena(SMALL, rng.getrandbits(32), teams, droids=[bot for bot in range(bots) if rng.random() < 0.2])


def random_ticks(arena, rng):
    """One round of wild intents. Each tick gives the bots' states before and after it, and its events."""
    after = []
    while not (after and arena.world.round_over):
        for bot in rng.sample(range(len(arena.ids)), 2):
            turns = {name: rng.uniform(-50, 50) for name in ("targetSpeed", "turnRate", "gunTurnRate", "radarTurnRate")}
            arena.set_intent(bot, turns | {"firepower": rng.uniform(0, 3), "fireAssist": rng.random() < 0.5})
        arena.advance()
        before, after = after, [messages.bot_state(arena, bot) for bot in range(len(arena.ids))]
        yield before, after, [event.message for event in messages.events(arena)]


def energy_explained(bot_id, events):
    change = 0.0
    for event in events:
        own = event.get("bullet", {}).get("ownerId") == bot_id
        power = event["bullet"]["power"] if "bullet" in event else 0
        if event["type"] == "BulletHitBotEvent":
            change += 3 * power * own - bullet_damage(power) * (event["victimId"] == bot_id)
        change -= power * (event["type"] == "BulletFiredEvent" and own)
        change -= 0.6 * (event["type"] == "BotHitBotEvent" and event["victimId"] == bot_id)
    return change


@pytest.mark.parametrize("bots", [2, 3, 4, 5, 7, 10, 17, MAX_BOTS])
def test_a_round_keeps_the_rules_whatever_the_bots_do(bots):
    rng = random.Random(bots)
    arena, deaths, outlived = random_arena(rng, bots), [], [0] * bots
    for before, after, events in random_ticks(arena, rng):
        if not before:
            assert len({(state["x"] // 50, state["y"] // 50) for state in after}) == bots
            assert [state["energy"] for state in after] == [120 if bot in arena.droids else 100 for bot in range(bots)]
            continue
        at_wall = {event["victimId"] for event in events if event["type"] == "BotHitWallEvent"}
        died = [event["victimId"] for event in events if event["type"] == "BotDeathEvent"]
        for bot, (was, now) in enumerate(zip(before, after, strict=True)):
            assert protocol.gets_tick(arena, bot) == (bot + 1 not in deaths)
            if bot + 1 in deaths:
                assert now["energy"] < 0 and (now["x"], now["y"]) == (was["x"], was["y"])
                assert all(bot + 1 not in (event.get("victimId"), event.get("scannedBotId")) for event in events)
                continue
            assert 18 <= now["x"] <= 382 and 18 <= now["y"] <= 382 and abs(now["speed"]) <= 8
            unexplained = was["energy"] + energy_explained(bot + 1, events) - now["energy"]
            assert -1e-9 < unexplained < 0.1 + 3 * (bot + 1 in at_wall) + 1e-9
            assert (now["energy"] < 0) == (bot + 1 in died)
            outlived[bot] += bool(died) and bot + 1 not in died
            living_enemies = [
                each["energy"] >= 0 and side != arena.side_of[bot]
                for each, side in zip(after, arena.side_of, strict=True)
            ]
            assert now["energy"] < 0 or now["enemyCount"] == sum(living_enemies)
        assert not any(event.get("scannedByBotId", 0) - 1 in arena.droids for event in events)
        deaths += died
    assert [messages.bot_results(arena, bot)["survival"] for bot in range(bots)] == [50 * turns for turns in outlived]
    assert sorted(messages.bot_results(arena, bot)["rank"] for bot in range(bots)) == list(range(1, bots + 1))
    assert sum(row["survival"] for row in messages.results(arena)) == 50 * sum(outlived) > 0


def test_a_team_message_reaches_the_teammates_once():
    arena, note = Arena(SMALL, teams=[7, None, 7, 7]), {"message": "{}", "messageType": "Note"}
    arena.advance()
    arena.set_intent(0, {"teamMessages": [note, note | {"message": "x" * 4097}]})

    def senders_heard():
        arena.advance()
        ticks = [protocol.bot_tick(arena, bot, [{}] * 4) for bot in range(4)]
        return [[event["senderId"] for event in tick["events"] if "senderId" in event] for tick in ticks]

    assert senders_heard() == [[], [], [1], [1]]
    assert senders_heard() == [[], [], [], []]


@pytest.mark.parametrize("sides", [[SPINNER], [(SPINNER, SPINNER)], [SPINNER] * (MAX_BOTS + 1), [SPINNER, ()]])
def test_a_battle_that_cannot_be_is_refused(sides):
    with pytest.raises(PersonasError, match="needs"):
        fight(*sides)


def test_the_figures_of_many_sides_add_up():
    sides = (RAMMER, SPINNER), SPINNER, OPPONENTS["wall-follower"]
    result = fight(*sides, rounds=4, seed=1)
    team, spinner, follower = result.sides
    assert result.share == team.score / sum(side.score for side in result.sides)
    assert all(sum(astuple(side.points)) == pytest.approx(side.score, abs=0.5) for side in result.sides)
    assert follower.measures["wall_distance"] < team.measures["wall_distance"]
    assert follower.measures["corner_distance"] < team.measures["corner_distance"]
    assert follower.measures["attention"] < spinner.measures["attention"]
    assert replace(fight(*sides, rounds=4, seed=1, setup=MELEE.setup), cpu_seconds=result.cpu_seconds) == result


def test_a_recording_has_every_tank_and_a_row_for_each_side(tmp_path):
    battle, path = Battle((RAMMER, RAMMER), SPINNER, SPINNER, rounds=1, setup=SMALL), tmp_path / "melee.battle.gz"
    with Recorder(path, [each.name for each in battle.personas], SMALL, 1, battle.arena) as recorder:
        while not battle.over:
            battle.advance()
            recorder.write(battle)
    started, *ticks, _, ended = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    assert [each.get("teamId") for each in started["participants"]] == [1, 1, None, None]
    assert len(ticks[0]["botStates"]) == 4 > len(ticks[-1]["botStates"])
    scores = dict(zip(["rammer and rammer (2)", "spinner", "spinner (2)"], battle.result().sides, strict=True))
    assert {row["name"]: row["totalScore"] for row in ended["results"]} == {n: s.score for n, s in scores.items()}

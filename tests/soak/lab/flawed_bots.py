"""A small, sound bot, and the same with one planted flaw. It orbits, reverses at random, and leads its shots."""

from tests.soak.opponents.bots import write_bot

_CODE = """
import math, random
FLAW = %r
way, reverse_at, enemy = 1, 0, None

def off(angle, start):
    return (angle - start + 180) %% 360 - 180

def answer(tick):
    global way, reverse_at, enemy
    me, turn = tick["botState"], tick["turnNumber"]
    if turn == 1:
        random.seed(me["x"])
        reverse_at, enemy = 0, None
    enemy = next((event for event in tick["events"] if event["type"] == "ScannedBotEvent"), enemy)
    intent = {"type": "BotIntent", "adjustGunForBodyTurn": True, "adjustRadarForGunTurn": True,
              "adjustRadarForBodyTurn": True, "radarTurnRate": 45, "firepower": 0}
    if enemy is None:
        return json.dumps(intent)
    dx, dy = enemy["x"] - me["x"], enemy["y"] - me["y"]
    bearing = math.degrees(math.atan2(dy, dx))
    if enemy["turnNumber"] >= turn - 1:
        sweep = off(bearing, me["radarDirection"])
        intent["radarTurnRate"] = sweep + math.copysign(12, sweep)
    across = enemy["speed"] * math.sin(math.radians(enemy["direction"] - bearing))
    lead = 0 if FLAW == "head-on" else math.degrees(math.asin(across / 15.5)) * (0.3 + turn // 14 %% 4 / 5)
    intent["gunTurnRate"] = off(bearing + lead, me["gunDirection"])
    intent["firepower"] = 1.5 if me["energy"] > 5 and abs(intent["gunTurnRate"]) < 20 else 0
    if turn >= reverse_at:
        way, reverse_at = -way, turn + (24 if FLAW == "reversals" else 5 + random.expovariate(1 / 25))
    heading = bearing + way * (80 if math.hypot(dx, dy) > 400 else 105)
    near_wall = lambda reach, angle: not (
        30 < me["x"] + reach * math.cos(math.radians(angle)) < 770
        and 30 < me["y"] + reach * math.sin(math.radians(angle)) < 570
    )
    for _ in range(0 if FLAW == "walls" else 30):
        heading -= 6 * way * near_wall(140, heading)
    swing = off(heading, me["direction"])
    gear = 1 if abs(swing) < 90 else -1
    intent["turnRate"] = swing if gear > 0 else off(heading, me["direction"] + 180)
    brake = FLAW != "walls" and near_wall(12 * gear, me["direction"]) and near_wall(40 * gear, me["direction"])
    intent["targetSpeed"] = 0 if brake else 8 * gear
    return json.dumps(intent)
"""


def write_flawed_bot(flaw, name="Orbiter"):
    return write_bot(name, _CODE % flaw)

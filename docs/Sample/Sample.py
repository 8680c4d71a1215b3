"""A small Tank Royale bot with three knobs. It circles its enemy, and fires ahead of it."""

import math
import os

from robocode_tank_royale.bot_api import Bot
from robocode_tank_royale.bot_api.events import HitWallEvent, ScannedBotEvent

POWER = float(os.environ.get("POWER", "1.9"))
DISTANCE = float(os.environ.get("DISTANCE", "200"))
LEAD = float(os.environ.get("LEAD", "1"))


class Sample(Bot):
    way = 1  # round the enemy

    def run(self) -> None:
        self.adjust_gun_for_body_turn = self.adjust_radar_for_gun_turn = self.adjust_radar_for_body_turn = True
        while self.running:
            self.go()
            self.radar_turn_rate = self.radar_turn_rate or 45

    def on_scanned_bot(self, enemy: ScannedBotEvent) -> None:
        bearing, distance = self.direction_to(enemy.x, enemy.y), self.distance_to(enemy.x, enemy.y)
        behind = self.calc_radar_bearing(bearing)
        self.radar_turn_rate = behind + math.copysign(10, behind)

        inwards = 25 if distance > DISTANCE else -25
        self.turn_rate = self.calc_bearing(bearing + 90 - self.way * inwards)
        self.target_speed = 8 * self.way

        sideways = enemy.speed * math.sin(math.radians(enemy.direction - bearing))
        lead = math.degrees(math.asin(sideways / self.calc_bullet_speed(POWER)))
        self.gun_turn_rate = self.calc_gun_bearing(bearing + LEAD * lead)
        self.set_fire(POWER)

    def on_hit_wall(self, wall: HitWallEvent) -> None:
        self.way = -self.way


Sample().start()

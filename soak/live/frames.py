"""A battle's tick as a picture needs it: tanks, bullets, what just happened, and one brain's thoughts."""

from collections.abc import Iterator
from math import cos, radians, sin
from typing import Any

from personas.brain.beliefs import TileView
from personas.game.arena.messages import Message, bot_state, bullet_states, events, is_in_play
from personas.game.battle import Battle
from personas.game.recorder import distinct
from soak.opponents.bout import Bout

Json = dict[str, Any]

MAX_BATTLE_TURNS = 300_000
MAX_ROUND_TURNS = 20_000

_BARREL = 28
_BOT_FIELDS = {
    "x": "x",
    "y": "y",
    "direction": "direction",
    "gun": "gunDirection",
    "radar": "radarDirection",
    "speed": "speed",
    "energy": "energy",
}


def battle_of(bout: Bout) -> Battle:
    personas = iter(bout.personas)
    sides = [[next(personas) for _ in side] for side in bout.sides]
    return Battle(*sides, rounds=bout.rounds, seed=bout.seed, setup=bout.setup)


def cast_of(battle: Battle) -> Json:
    """The names of its bots and of its sides. In a duel, colours tell two of one name apart."""
    names = [persona.name for persona in battle.personas if persona]
    names = distinct(names) if len(names) > 2 else names
    return {"names": names, "side_names": [" and ".join(names[bot] for bot in side) for side in battle.arena.sides]}


class Camera:
    """Films a battle through the eyes of one bot."""

    def __init__(self, battle: Battle, bot: int) -> None:
        self._battle, self._bot = battle, bot
        self._tiles: list[TileView] = []

    def frame(self) -> Json:
        arena = self._battle.arena
        states = [(side, bot_state(arena, bot)) for bot, side in enumerate(arena.side_of)]
        bots = [
            {"side": side} | {name: round(state[wire], 2) for name, wire in _BOT_FIELDS.items()}
            for side, state in states
        ]
        return {
            "round": int(arena.array[0]["round"]),
            "turn": int(arena.array[0]["turn"]),
            "round_over": self._battle.round_over,
            "bots": bots,
            "bullets": [self._bullet(bullet) for bullet in bullet_states(arena)],
            "events": list(self._events(bots)),
            "view": self._thoughts(),
        }

    def _bullet(self, bullet: Message) -> Json:
        side = self._battle.arena.side_of[self._battle.arena.ids.index(bullet["ownerId"])]
        return {"side": side} | {name: round(bullet[name], 2) for name in ("x", "y", "direction", "power")}

    def _events(self, bots: list[Json]) -> Iterator[Json]:
        for message in (event.message for event in events(self._battle.arena) if event.observed):
            bullet = self._bullet(message["bullet"]) if "bullet" in message else {}
            bot = self._battle.arena.ids.index(message["victimId"]) if "victimId" in message else 0
            side, victim = bots[bot]["side"], {"victim": bot, "x": bots[bot]["x"], "y": bots[bot]["y"]}
            match message["type"]:
                case "BulletFiredEvent":
                    heading = radians(bullet["direction"])
                    muzzle = {"x": bullet["x"] + _BARREL * cos(heading), "y": bullet["y"] + _BARREL * sin(heading)}
                    yield bullet | muzzle | {"kind": "shot"}
                case "BulletHitBotEvent":
                    yield bullet | victim | {"kind": "hit", "damage": message["damage"]}
                case "BulletHitBulletEvent":
                    yield bullet | {"kind": "clash"}
                case "BulletHitWallEvent":
                    yield bullet | {"kind": "miss"}
                case "BotHitWallEvent" | "BotHitBotEvent":
                    yield victim | {"kind": "bump", "side": side}
                case "BotDeathEvent":
                    yield victim | {"kind": "death", "side": side}

    def _thoughts(self) -> Json | None:
        brain = self._battle.brains[self._bot]
        if brain is None or not is_in_play(self._battle.arena, self._bot):
            return None
        view = brain.view()
        # The tiles are most of a frame's size and seldom change, so None stands for "as before".
        unchanged, self._tiles = view.tiles == self._tiles, view.tiles
        tiles = None if unchanged else [[round(t.x), round(t.y), t.size, round(t.heat, 1), t.safe] for t in view.tiles]
        return vars(view) | {"tiles": tiles}

"""Tank Royale for two, exactly as the official server plays it."""

from collections.abc import Mapping
from functools import cached_property
from struct import Struct
from typing import Any

from personas.game.arena.turn import advance
from personas.game.arena.world import WORLD
from personas.game.setup import Setup
from personas.jit import Array, Record, allocate, by_attribute, entry

# In the order of INTENT's fields, with what an omitted or null field means.
WIRE_INTENT = {
    "targetSpeed": 0.0,
    "turnRate": 0.0,
    "gunTurnRate": 0.0,
    "radarTurnRate": 0.0,
    "firepower": 0.0,
    "adjustGunForBodyTurn": False,
    "adjustRadarForBodyTurn": False,
    "adjustRadarForGunTurn": False,
    "rescan": False,
    "fireAssist": True,
}
_INTENT = Struct("=5d5?")


@entry
def _advance(worlds: Array) -> None:
    advance(worlds[0])


class Arena:
    """A world and the Python handle on it. `ids` are the bots' ids on the wire, by side."""

    def __init__(self, setup: Setup, seed: int = 0, ids: tuple[int, int] = (1, 2)) -> None:
        self.setup = setup
        self.ids = ids
        self.array = allocate(WORLD)
        self.memory = self.array.view("u1").data
        world = self.array[0]
        world["setup"], world["dice"], world["round_over"] = setup.fields, (seed,), True
        intents = world["bots"]["intent"]
        self._intents = [intents[side : side + 1].view("u1").data for side in range(2)]

    @cached_property
    def world(self) -> Record:
        return by_attribute(self.array)

    @cached_property
    def bots(self) -> tuple[Record, Record]:
        bots = self.array[0]["bots"]
        return by_attribute(bots[:1]), by_attribute(bots[1:])

    def advance(self) -> None:
        """Plays one tick: the next turn, or the next round's first."""
        _advance(self.array)

    def intent(self, side: int) -> Record:
        """The side's standing intent, which repeats until it is changed."""
        return self.bots[side].intent

    def set_intent(self, side: int, message: Mapping[str, Any]) -> None:
        """Replaces the side's whole intent with a BotIntent's."""
        given = [default if (value := message.get(name)) is None else value for name, default in WIRE_INTENT.items()]
        _INTENT.pack_into(self._intents[side], 0, *given)

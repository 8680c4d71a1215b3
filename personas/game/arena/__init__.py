"""Tank Royale for any number of bots, exactly as the official server plays it."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from struct import Struct
from typing import Any

from personas.errors import PersonasError
from personas.game.arena.turn import advance
from personas.game.arena.world import WORLD
from personas.game.rules import MAX_BOTS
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
    advance(worlds[0], worlds[0].bot_count)


class Arena:
    """A world and the Python handle on it.

    `teams` has, for each bot, its team's id on the wire, or None. `droids` are numbers of bots. `ids` are the bots' ids
    on the wire, which else count from 1.
    """

    def __init__(
        self,
        setup: Setup,
        seed: int = 0,
        teams: Sequence[int | None] = (None, None),
        droids: Collection[int] = (),
        ids: Sequence[int] = (),
    ) -> None:
        sides: dict[tuple[bool, int], list[int]] = {}
        for bot, team in enumerate(teams):
            sides.setdefault((False, bot) if team is None else (True, team), []).append(bot)
        if len(sides) < 2 or len(teams) > MAX_BOTS:
            raise PersonasError(
                f"a battle needs two sides or more, and at most {MAX_BOTS} bots: this has {len(teams)} on {len(sides)}"
            )
        self.setup, self.teams, self.droids = setup, tuple(teams), droids
        self.ids = tuple(ids or range(1, len(teams) + 1))
        self.sides = list(sides.values())  # the bots of each
        self.side_of = [next(s for s, members in enumerate(self.sides) if bot in members) for bot in range(len(teams))]
        self.array = allocate(WORLD)
        self.memory = self.array.view("u1").data
        world = self.array[0]
        world["setup"], world["dice"], world["round_over"], world["bot_count"] = setup.fields, (seed,), True, len(teams)
        world["has_teams"] = len(sides) < len(teams)
        self._bots = bots = world["bots"][: len(teams)]
        bots["id"], bots["side"], bots["droid"] = self.ids, self.side_of, [bot in droids for bot in range(len(teams))]
        self.team_message_limits = 5, 4096  # server 1.1.0's: the most in one intent, and the characters of each
        self._team_messages: dict[int, tuple[tuple[int, int], list[Mapping[str, Any]]]] = {}

    @cached_property
    def world(self) -> Record:
        return by_attribute(self.array)

    @cached_property
    def bots(self) -> list[Record]:
        return [by_attribute(self._bots[bot : bot + 1]) for bot in range(len(self.ids))]

    @cached_property
    def _intents(self) -> list[memoryview]:
        return [self._bots["intent"][bot : bot + 1].view("u1").data for bot in range(len(self.ids))]

    def teammates(self, bot: int) -> list[int]:
        """Their ids."""
        return [self.ids[other] for other in self.sides[self.side_of[bot]] if other != bot]

    def advance(self) -> None:
        """Plays one tick: the next turn, or the next round's first."""
        _advance(self.array)

    def intent(self, bot: int) -> Record:
        """The bot's standing intent, which repeats until it is changed."""
        return self.bots[bot].intent

    def set_intent(self, bot: int, message: Mapping[str, Any]) -> None:
        """Replaces the bot's whole intent with a BotIntent's."""
        given = [default if (value := message.get(name)) is None else value for name, default in WIRE_INTENT.items()]
        _INTENT.pack_into(self._intents[bot], 0, *given)
        if sent := message.get("teamMessages"):
            most, longest = self.team_message_limits
            kept = [each for each in sent[:most] if len(each["message"]) <= longest]
            self._team_messages[bot] = (self.array[0]["round"], self.array[0]["turn"] + 1), kept

    def team_messages(self) -> list[tuple[int, Mapping[str, Any]]]:
        """Those that `set_intent` was given and that left this turn, with their senders. None is ever sent again."""
        return [
            (bot, message)
            for bot, (due, messages) in self._team_messages.items()
            if due == (self.array[0]["round"], self.array[0]["turn"]) and self._bots[bot]["acted"]
            for message in messages
        ]

"""The server tells a bot neither who it fought nor what they scored, so a second connection observes the results.

Nothing from it reaches the brain: ticks are not even parsed.
"""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosedError, WebSocketException
from websockets.frames import CloseCode

from personas.bot.tank import ServerBattle

_PATIENCE_SECONDS = 2.0


@dataclass(frozen=True)
class Placing:
    opponents: tuple[str, ...]
    share: float


def _own_row(rows: list[dict[str, Any]], battle: ServerBattle) -> dict[str, Any] | None:
    """A team's row sums its members' scores, and has the team's id, which may equal any bot's."""
    if battle.team_id:
        return next((row for row in rows if row.get("isTeam") and str(row["id"]) == battle.team_id.strip()), None)
    assert battle.last_round is not None
    matches = [row for row in rows if row["totalScore"] == battle.last_round.results.total_score]
    return max(matches, key=lambda row: (not row.get("isTeam"), row["id"] == battle.bot_id), default=None)


class Scoreboard:
    def __init__(self, url: str, secret: str | None, warn: Callable[[str], None]) -> None:
        self._url, self._secret, self._warn = url, secret, warn
        self._round_ends: deque[dict[str, Any]] = deque(maxlen=16)
        self._task: asyncio.Task[None] | None = None

    def watch(self) -> None:
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._observe())

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def placing(self, battle: ServerBattle) -> Placing | None:
        """How the battle stood after its last whole round, if the server let us see."""
        deadline = asyncio.get_running_loop().time() + _PATIENCE_SECONDS
        while (found := self._find(battle)) is None:
            if self._task is None or self._task.done() or asyncio.get_running_loop().time() > deadline:
                return None
            await asyncio.sleep(0.01)
        return found

    def _find(self, battle: ServerBattle) -> Placing | None:
        ours = battle.last_round
        assert ours is not None
        for ended in reversed(self._round_ends):
            rows = ended["results"]
            same_round = (ended["roundNumber"], ended["turnNumber"]) == (ours.round_number, ours.turn_number)
            own = _own_row(rows, battle)
            if same_round and own:
                names = sorted(f"{row['name']} {row['version']}" for row in rows if row is not own)
                total = sum(row["totalScore"] for row in rows)
                return Placing(tuple(names), own["totalScore"] / total if total else 1 / len(rows))
        return None

    async def _observe(self) -> None:
        joined = False
        try:
            async with connect(self._url, proxy=None, compression=None, max_size=2**24, close_timeout=0.2) as socket:
                handshake = {"type": "ObserverHandshake", "name": "Personas", "version": "1", "secret": self._secret}
                await socket.send(json.dumps(handshake | {"sessionId": json.loads(await socket.recv())["sessionId"]}))
                joined = True
                while True:
                    message = await socket.recv(decode=False)
                    if b'"RoundEndedEventForObserver"' in message:
                        ended = json.loads(message)
                        if ended["type"] == "RoundEndedEventForObserver":  # and not a bot's output that quotes it
                            self._round_ends.append(ended)
        except (OSError, WebSocketException, ValueError, KeyError, TypeError) as error:
            closed = error.rcvd if isinstance(error, ConnectionClosedError) else None
            if closed and closed.code == CloseCode.POLICY_VIOLATION:
                self._warn(
                    "The server hides opponents and shares: set CONTROLLER_SECRET to one of its controller secrets."
                )
            elif not joined:
                self._warn("The server takes no observer, so opponents and shares stay unknown.")

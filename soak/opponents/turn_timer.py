"""How long to wait for a bot's intent: long enough that load causes no skips, but briefly if it skips often."""

import time

from personas.game.protocol import TURN_TIMEOUT_MICROSECONDS
from soak.opponents.connection import Misbehaved

OFFICIAL_SECONDS = TURN_TIMEOUT_MICROSECONDS / 1e6

_REGAINED_SECONDS = 0.0002  # for each answer
_OVERDUE_SECONDS = 0.001
_LAST_CHANCES = 3  # turns of a new round
_LONG_SILENCE_TURNS = 30


class TurnTimer:
    """The wait starts at a tenth of `timeout` and halves with each skip, down to the official server's.

    A bot whose loop is stuck starts afresh with the next round. So one that has been silent for `timeout` has gone only
    if a new round does not wake it; until then the round is played out with hardly a wait.
    Its clock is `perf_counter`, since `monotonic` has steps of 16 ms on Windows.
    """

    def __init__(self, timeout: float) -> None:
        self.turns = self.skipped_turns = self.slow_turns = self.silent_turns = 0
        self._timeout = timeout
        self._longest = self._allowance = max(timeout / 10, OFFICIAL_SECONDS)
        self._asked = self._silent_since = 0.0
        self._silent_from = (0, 0)
        self._clock = (0, 0)
        self._has_woken = self._arrived = False

    @property
    def unanswered(self) -> tuple[int, int]:
        """The round and turn of the first tick that still waits for an answer."""
        return self._silent_from if self.silent_turns else self._clock

    def start(self, round_number: int, turn: int) -> None:
        self._asked, self._clock = time.perf_counter(), (round_number, turn)
        self.turns += 1
        self._arrived = False
        if not self.silent_turns:
            self._silent_since, self._silent_from = self._asked, self._clock

    def seconds_left(self) -> float:
        wait = self._allowance
        if self._overdue():
            wait = self._longest if self._clock[0] > self._silent_from[0] else _OVERDUE_SECONDS
        return max(self._asked + wait - time.perf_counter(), 0)

    def official_seconds_left(self) -> float:
        return self._asked + OFFICIAL_SECONDS - time.perf_counter()

    def arrived(self) -> None:
        """The answer is there, though it may be read only after another bot's."""
        self._arrived = True

    def answered(self) -> None:
        self.slow_turns += not self._arrived and self.official_seconds_left() < 0
        self._allowance = min(self._allowance + _REGAINED_SECONDS, self._longest)
        self._has_woken |= self.silent_turns >= _LONG_SILENCE_TURNS
        self.silent_turns = 0

    def skipped(self) -> None:
        self.skipped_turns += 1
        self.silent_turns += 1
        self._allowance = max(self._allowance / 2, OFFICIAL_SECONDS)
        if self._overdue() and self._clock[0] > self._silent_from[0] and self._clock[1] >= _LAST_CHANCES:
            raise self.gone()

    def seconds_to_prove_alive(self) -> float | None:
        """At the battle's end, for a bot in its first long silence. None for any other."""
        if self.silent_turns < _LONG_SILENCE_TURNS or self._has_woken:
            return None
        return max(self._silent_since + self._timeout - time.perf_counter(), 0)

    def gone(self) -> Misbehaved:
        return Misbehaved(f"sent no intent within {self._timeout:g} s, nor any later")

    def _overdue(self) -> bool:
        return self._asked - self._silent_since > self._timeout
